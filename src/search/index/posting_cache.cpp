#include "search/index/posting_cache.hpp"

#include <algorithm>
#include <utility>

namespace memoor::search {
namespace {

constexpr size_t kRecentBytes = 3'000'000;
constexpr size_t kBytesPerList = 128;
constexpr size_t kFirstBatch = 1'600;

}  // namespace

Result<> PostingCache::each(const std::string& term, PassageId last,
                            const std::function<bool(std::span<const Posting>)>& visit) {
  const Lock lock(mutex_);
  List& list = list_of(term);
  for (size_t seen = 0; visit(std::span(list.postings).subspan(seen)) && list.read_to < last;) {
    seen = list.postings.size();
    const size_t limit = std::max(kFirstBatch, 8 * seen);
    const std::vector<Posting> more = TRY(texts_.postings(term, list.read_to + 1, last, limit));
    list.postings.reserve(seen + more.size());
    list.postings.append_range(more);
    list.read_to = more.size() == limit ? more.back().id : last;
    recent_bytes_ += more.size() * sizeof(Posting);
  }
  return {};
}

PostingCache::List& PostingCache::list_of(const std::string& term) {
  if (recent_bytes_ > kRecentBytes) {
    older_ = std::exchange(recent_, {});
    recent_bytes_ = 0;
  }
  const auto [list, is_new] = recent_.try_emplace(term);
  if (is_new) {
    if (auto old = older_.extract(term)) list->second = std::move(old.mapped());
    recent_bytes_ += kBytesPerList + list->second.postings.size() * sizeof(Posting);
  }
  return list->second;
}

}  // namespace memoor::search
