#pragma once

#include "search/index/vectorizer.hpp"
#include "search/rank/signals.hpp"

namespace memoor::search {

/// The points that a passage gets whatever the question is.
float static_score(const PassageInfo& passage);

/// From 0 to 1: whether a passage has the role that a question about the user, or about the state of work, asks for.
float asked_role(const MessageKinds& kinds, const Roles& roles);

/// The passages that a filter admits, in reading order, as columns that are quick to scan. A passage's ordinal is its
/// index in that order. Valid until the corpus changes.
struct FilteredPassages {
  FilteredPassages(const Corpus& corpus, const Filter& filter);

  /// The ordinal of a passage that the filter does not admit.
  static constexpr uint32_t kExcluded = UINT32_MAX;

  size_t size() const { return positions.size(); }
  uint32_t ordinal_of(PassageId id) const {
    const auto offset = static_cast<size_t>(id - first_id);
    return offset < ordinals_by_id.size() ? ordinals_by_id[offset] : kExcluded;
  }
  PassageId last_id() const { return first_id + std::ssize(ordinals_by_id) - 1; }

  // Indexed by ordinal.
  std::vector<Position> positions;
  std::vector<uint32_t> partitions;
  std::vector<uint8_t> traits;
  std::vector<int32_t> days;
  /// With a tiny bonus for recency.
  std::vector<float> static_scores;

  struct DateMention {
    uint32_t ordinal = 0;
    int32_t first_day = 0;
    uint16_t days = 0;
  };
  std::vector<DateMention> mentions;
  /// The ordinals of the passages that have no vector in memory.
  std::vector<uint32_t> without_vector;
  /// A short document that may have a role besides `other` and `reference`.
  struct WithRole {
    uint32_t ordinal = 0;
    /// The mean probability that the passages of its source are reference material.
    float source_is_reference = 0;
  };
  std::vector<WithRole> with_a_role;
  /// Whether any of the passages still waits for its links.
  bool has_unlinked = false;
  /// An even sample of the passages.
  std::vector<Position> sample;
  /// Only the fields that do not depend on the question are set.
  CorpusStatistics statistics;

  PassageId first_id = 0;
  std::vector<uint32_t> ordinals_by_id;
  std::vector<uint32_t> ordinals_by_slot;
  /// For each partition of the corpus, whether one of the passages is in it.
  std::vector<bool> used_partitions;
  /// When the first of the passages expires.
  Instant first_expiry = Instant::max();
};

/// Caches the passages of the last few filters, since most queries use the same filters. Any thread may call it.
class FilterCache {
 public:
  std::shared_ptr<const FilteredPassages> get(const Corpus& corpus, const Filter& filter);

 private:
  struct CachedFilter {
    std::vector<uint8_t> admitted_partitions;
    Filter filter;
    std::shared_ptr<const FilteredPassages> passages;
  };

  Mutex mutex_;
  uint64_t corpus_version_ GUARDED_BY(mutex_) = 0;
  /// The most recently used first.
  std::vector<CachedFilter> cache_ GUARDED_BY(mutex_);
};

struct RetrievalRequest {
  const Question& question;
  const Filter& filter;
  std::set<std::string> lowered_scopes;
  std::optional<ModelVector> vector;
  /// At least this many documents with the question's words become candidates, if there are so many.
  size_t min_candidates = 0;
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
Result<Retrieved> retrieve(const Corpus& corpus, const FilteredPassages& admitted, TextStore& texts,
                           const RetrievalRequest& request, const RemoteMatches& remote = {});

/// For each partition, the points that its passages lose for being in a lowered scope.
std::vector<float> scope_penalties(std::span<const Partition> partitions, const std::set<std::string>& lowered_scopes);

}  // namespace memoor::search
