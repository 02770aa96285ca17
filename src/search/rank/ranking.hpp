#pragma once

#include "search/index/text_store.hpp"
#include "search/rank/signals.hpp"

namespace memoor::search {

struct Ranked {
  /// In the candidate list.
  size_t index = 0;
  float score = 0;
};

/// The best passage of each document that passes the cut-off, best first. `limit` overrides the query's limit.
std::vector<Ranked> rank(const Signals& signals, const Query& query, size_t limit);

/// Turns a score back into points. Only the differences within one ranking have a meaning.
double points_of(double score);

/// Up to `limit` documents with the best cosines, and as many with the best BM25 scores.
std::vector<Ranked> nearest(const Signals& signals, size_t limit);

/// The documents that missed the cut-off, but are newer than one of the hits and seem to contradict it. Without them,
/// an outdated fact would be returned alone. They get the score of the last hit.
Result<std::vector<Ranked>> corrections(const Signals& signals, std::span<const Ranked> passed, TextStore& texts);

}  // namespace memoor::search
