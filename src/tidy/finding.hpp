#pragma once

#include "memory/results.hpp"
#include "support/json.hpp"
#include "vault/view.hpp"

namespace memoor::tidy {

using vault::Digest;
using vault::StoredRecord;
using Digests = std::vector<Digest>;

/// Findings are listed in this order, which is also a good order to apply them in.
enum class FindingKind : uint8_t {
  old_proposal,
  duplicate,
  contradiction,
  expired,
  changed_dependency,
  broken_link,
  unconfirmed,
  no_source,
  fragments,
};
inline constexpr std::array<std::string_view, 9> kFindingKindNames = {
    "old_proposal", "duplicate",   "contradiction", "expired",  "changed_dependency",
    "broken_link",  "unconfirmed", "no_source",     "fragments"};
constexpr const auto& names_of(FindingKind) { return kFindingKindNames; }

using FindingCounts = std::array<size_t, kFindingKindNames.size()>;

/// A problem in the vault, and the change that would fix it.
struct Finding {
  /// The same in every run, while the texts of its records stay the same.
  std::string id;
  FindingKind kind = FindingKind::duplicate;
  /// The problem and the fix, each in one sentence.
  std::string summary, remedy;
  /// For duplicates and contradictions, the first is the record that is kept.
  std::vector<Memory> memories;
  /// JSON, because the owner is shown the exact list for `POST /v1/transactions`. Empty for an old proposal, whose fix
  /// is to reject it.
  Json transactions = Json::array();
  std::optional<TransactionSummary> proposal;
  std::vector<std::string> broken_links;

  /// The earlier and the current text of a dependency. `after` is empty if it was retired with no successor.
  struct DependencyChange {
    std::string id, before, after;
  };
  std::vector<DependencyChange> changes;
};

/// A finding as it is stored between runs.
struct StoredFinding {
  std::string id;
  FindingKind kind = FindingKind::duplicate;
  /// The digests of its records' ids, or of its proposal's id.
  Digests subjects;
  int64_t position = 0;
};

}  // namespace memoor::tidy
