#pragma once

#include <map>
#include <set>

#include "access/client.hpp"
#include "tidy/finding.hpp"
#include "tidy/options.hpp"

namespace memoor::tidy {

using Records = std::span<const StoredRecord>;

/// A finding, with the data that only the rules need.
struct Detection {
  Finding finding;
  /// These become the finding's `memories`.
  std::vector<StoredRecord> records;
  /// The finding counts as dismissed once all of these keys are dismissed.
  Digests dismissal_keys;

  /// Sets the finding's id from the keys and the records' texts.
  Detection with_id() &&;
  StoredFinding to_stored() const;
};
using MaybeDetection = Result<std::optional<Detection>>;

/// Decides whether records make a finding. Scans, lists and fixes all use it, so a finding's transactions are always
/// made from the current records. It caches what it reads, so make a new one for each request.
class Detector {
 public:
  Detector(const TidyOptions& options, Instant time) : options_(options), time_(time) {}

  /// For any kind but `old_proposal`.
  MaybeDetection detect(vault::View& view, FindingKind kind, Records records);
  MaybeDetection detect(vault::View& view, const vault::TransactionInfo& proposal) const;
  /// Detects a stored finding again, from the records in their files. Gives nothing if it no longer applies.
  MaybeDetection recheck(vault::View& view, const StoredFinding& listed);

 private:
  MaybeDetection detect_expired(vault::View& view, const StoredRecord& stored) const;
  MaybeDetection detect_unconfirmed(vault::View& view, const StoredRecord& stored) const;
  MaybeDetection detect_changed_dependency(vault::View& view, const StoredRecord& stored) const;
  MaybeDetection detect_broken_links(vault::View& view, const StoredRecord& stored);
  Result<bool> is_page_without_records(vault::View& view, const std::string& name);

  TidyOptions options_;
  Instant time_;
  access::Client owner_ = access::local_owner();
  /// Each is read when it is first needed.
  std::optional<std::set<std::string>> pages_without_records_;
  std::optional<std::map<Digest, vault::TransactionInfo>> proposals_;
};

/// The `source` of tidy's transactions.
inline constexpr std::string_view kSource = "memoor tidy";
/// A lower similarity never makes two records duplicates.
inline constexpr float kMinSimilarity = 0.45F;

/// A dismissed finding comes back if `detail` changes.
Digest dismissal_key(FindingKind kind, std::string_view id, std::string_view detail = {});
/// Whether a transaction could change the record.
bool is_changeable(const vault::View& view, const StoredRecord& stored);
/// Adds a transaction on the record to the finding. Returns the transaction, so that the caller can set more members.
Result<Json*> add_transaction(vault::View& view, Detection& found, std::string_view operation,
                              const StoredRecord& stored, std::string_view reason);
/// The items of one list field of all the records, without repeats.
std::vector<std::string> merged_list(Records records, std::vector<std::string> Record::* list);

/// The rules for several records. Each takes the records in any order, and leaves out those that do not belong.
/// `detect_duplicates` only checks that nothing rules a duplicate out, so first choose records with `seem_to_repeat`.
MaybeDetection detect_duplicates(vault::View& view, Records records, Instant time);
MaybeDetection detect_contradiction(vault::View& view, Records pair, Instant time);
MaybeDetection detect_fragments(vault::View& view, Records records, Instant time);

/// Whether two records are alike enough to ask the owner if they are one fact. `similarity` comes from
/// `search::ClosePair`; without it only the words count.
bool seem_to_repeat(const StoredRecord& one, const StoredRecord& other, Instant time, float similarity = 0);
/// A key that is equal for records that can be merged into one note. Empty for a record that is not a fragment.
std::string fragment_group(const vault::View& view, const StoredRecord& stored);

}  // namespace memoor::tidy
