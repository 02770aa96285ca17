#pragma once

#include <unordered_map>

#include "search/index/text_store.hpp"

namespace memoor::search {

/// Caches the posting lists of recent query terms. Common terms are the slowest to read from the full-text index, and
/// are also the terms that questions repeat. Any thread may call it.
class PostingCache {
 public:
  explicit PostingCache(TextStore& texts) : texts_(texts) {}

  /// Visits a term's postings in batches, until `visit` returns false or the passage `last` is reached. `last` must
  /// already be stored. The postings may include removed passages.
  Result<> each(const std::string& term, PassageId last, const std::function<bool(std::span<const Posting>)>& visit);

 private:
  struct List {
    std::vector<Posting> postings;
    /// The list is complete up to this id. Ids only rise, so that part never has to be read again.
    PassageId read_to = 0;
  };

  List& list_of(const std::string& term) REQUIRES(mutex_);

  TextStore& texts_;
  Mutex mutex_;
  /// Two generations. When `recent_` is full, it replaces `older_`. A list that is used moves back to `recent_`.
  std::unordered_map<std::string, List> recent_ GUARDED_BY(mutex_);
  std::unordered_map<std::string, List> older_ GUARDED_BY(mutex_);
  size_t recent_bytes_ GUARDED_BY(mutex_) = 0;
};

}  // namespace memoor::search
