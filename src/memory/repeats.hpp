#pragma once

// What a new record repeats, rewords or contradicts.

#include "memory/core.hpp"
#include "memory/draft.hpp"
#include "record/wording.hpp"

namespace memoor {

/// A record that is close to a new one.
struct Candidate {
  /// One in the vault, or an earlier item of the same request.
  std::string id;
  std::optional<size_t> item;
  /// Of the text that was compared.
  std::string repeat_key;
  Likeness likeness = Likeness::unrelated;
  double similarity = 0;
  /// Whether their vectors are as close as the `threshold` setting asks.
  bool is_near = false;
};

/// The candidates of each transaction, the closest first. It embeds text, so it runs before the writer's turn.
Result<std::vector<std::vector<Candidate>>> find_candidates(Core& core, const access::Client& caller,
                                                            const Submission& submission);

/// The record or own proposal that says exactly this already; if there are several, one in the same repository.
Result<std::optional<vault::Stored>> find_duplicate(Draft& draft, const Record& record);

struct Neighbours {
  /// The one that the new record is to replace or extend.
  std::optional<vault::Stored> partner;
  std::vector<std::pair<vault::Stored, Candidate>> related;
};
/// Sorts the candidates that are still as they were compared.
Result<Neighbours> sort_candidates(Draft& draft, const Transaction& transaction, const Record& record,
                                   std::span<const Candidate> candidates, MergeMode mode);

}  // namespace memoor
