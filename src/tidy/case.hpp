#pragma once

// What the rules of tidying share.

#include <span>

#include "tidy/ledger.hpp"

namespace memoor::tidy {

using Records = std::span<const vault::StoredRecord>;

/// The `source` of what tidying does.
inline constexpr std::string_view kSource = "memoor tidy";

/// A finding before it is shown.
struct Case {
  Finding finding;
  /// These become its `memories`.
  std::vector<vault::StoredRecord> records;
  /// It counts as dismissed once all of these are.
  Digests marks;

  /// Gives it its id.
  Case named() &&;
  Entry entry() const;
};
using Verdict = Result<std::optional<Case>>;

/// `detail` is what must differ for a dismissal not to cover it.
Digest mark_of(FindingKind kind, std::string_view id, std::string_view detail = {});

/// Whether a transaction could change the record.
bool is_changeable(const vault::View& view, const vault::StoredRecord& stored);

/// Adds a transaction on the record to the case's list, and gives it for more members to be set.
Result<Json*> add_step(vault::View& view, Case& found, std::string_view operation, const vault::StoredRecord& stored,
                       std::string_view reason);

/// The rules for several records. Each takes them in any order, and leaves out those that do not belong.
Verdict as_duplicates(vault::View& view, Records records, Instant time);
Verdict as_contradiction(vault::View& view, Records pair, Instant time);
Verdict as_fragments(vault::View& view, Records records, Instant time);

/// Whether nothing in two records rules out that they are one fact. That they are, `as_duplicates` takes on trust.
bool may_repeat(const vault::StoredRecord& one, const vault::StoredRecord& other);

/// Whether they may be one fact and are close enough to ask the owner. `similarity` is that of `search::ClosePair`, and
/// without it only the words count.
bool seem_to_repeat(const vault::StoredRecord& one, const vault::StoredRecord& other, float similarity = 0);
/// Below this, a similarity counts for nothing.
inline constexpr float kLeastSimilarity = 0.45F;

/// Equal for records that can be merged into one note. Empty for a record that is no fragment.
std::string shelf_of_fragment(const vault::View& view, const vault::StoredRecord& stored);

/// The items of one list field of all these records, each once.
std::vector<std::string> gathered(Records records, std::vector<std::string> Record::* list);

}  // namespace memoor::tidy
