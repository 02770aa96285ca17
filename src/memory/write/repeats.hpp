#pragma once

// Finds the records that a new record repeats, resembles or contradicts.

#include "memory/vault_reader.hpp"
#include "memory/write/draft.hpp"
#include "search/engine.hpp"
#include "text/wording.hpp"

namespace memoor {

/// What `on_similar: auto` merges: the same words, only the very same text, or also whatever is close in meaning.
enum class MergeMode { same, off, similar };
inline constexpr std::array<std::string_view, 3> kMergeModeNames = {"same", "off", "similar"};
constexpr const auto& names_of(MergeMode) { return kMergeModeNames; }

struct RepeatOptions {
  MergeMode merge = MergeMode::same;
  /// The cosine from which two texts count as close in meaning.
  double threshold = 0.86;
};

/// A record that is close to a new one.
struct Candidate {
  /// A record in the vault has `id`. An earlier item of the same request has its index in `item`.
  std::string id;
  std::optional<size_t> item;
  /// The key of the text that was compared, for noticing that the record has changed since.
  std::string text_key;
  WordingMatch wording = WordingMatch::unrelated;
  double similarity = 0;
  /// Whether their vectors are as close as the `threshold` setting asks.
  bool is_near = false;
};

/// The candidates of each transaction, the closest first. It embeds text, so it must not run on the writer's thread.
Result<std::vector<std::vector<Candidate>>> find_candidates(VaultReader& reader, search::Engine& engine,
                                                            double threshold, const access::Client& caller,
                                                            const Submission& submission);

/// The records and proposals, in the scopes that are compared, that may have the same words as this one.
Result<std::vector<vault::StoredRecord>> find_by_words(vault::View& view, const Record& record);

/// The parts of a request that can tell its record from another record with the same words.
struct RepeatCriteria {
  std::string id, page;
  /// Whether the request gave `recorded_at`.
  bool is_dated = false;
  /// Whether only the very same text is a repeat.
  bool keeps_variants = false;
};

/// The record with the same words, subject and time. Of several, it prefers one in the new record's repository. With
/// `with_proposals`, the caller's own proposals count too.
Result<std::optional<vault::StoredRecord>> find_duplicate(Draft& draft, const Record& record,
                                                          const RepeatCriteria& criteria,
                                                          std::span<const Candidate> candidates, bool with_proposals);

/// Adds the new details of a repeat to the old record. With none, the outcome is `duplicate`. It adds one step.
Result<> draft_repeat(Draft& draft, const vault::StoredRecord& old, const Record& record,
                      const Transaction& transaction);

struct SimilarRecords {
  /// The record that the new one replaces or extends.
  std::optional<vault::StoredRecord> merge_target;
  std::vector<std::pair<vault::StoredRecord, Candidate>> related;
};
/// Divides the candidates into a merge target and related records. It skips those that have changed since the search.
Result<SimilarRecords> classify_candidates(Draft& draft, const Transaction& transaction, const Record& record,
                                           std::span<const Candidate> candidates, MergeMode mode);

}  // namespace memoor
