#pragma once

#include "search/index/posting_cache.hpp"
#include "search/index/vectorizer.hpp"
#include "search/rank/filtered_passages.hpp"

namespace memoor::search {

struct RetrievalRequest {
  const Question& question;
  const Filter& filter;
  std::set<std::string> lowered_scopes;
  std::optional<ModelVector> vector;
};

/// What PostgreSQL found for a request.
struct RemoteMatches {
  /// One list for each term. If unset, the local index is used.
  std::optional<std::vector<std::vector<Posting>>> postings;
  /// The nearest passages by cosine. They always become candidates.
  std::vector<PassageId> nearest;
};

/// First-stage retrieval. It gives every admitted passage a few cheap scores, and keeps the best by each score, with
/// their context. If few passages are admitted, it keeps all.
Result<Retrieved> retrieve(const Corpus& corpus, const FilteredPassages& admitted, PostingCache& postings,
                           const RetrievalRequest& request, const RemoteMatches& remote = {});

/// For each partition, the points that its passages lose for being in a lowered scope.
std::vector<float> scope_penalties(std::span<const Partition> partitions, const std::set<std::string>& lowered_scopes);

}  // namespace memoor::search
