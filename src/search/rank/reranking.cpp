#include "search/rank/reranking.hpp"

#include <algorithm>

#include "search/rank/ranking.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

constexpr std::chrono::seconds kRerankerLoadTimeout{4};
constexpr std::chrono::milliseconds kFirstRerankRetry{250};
constexpr std::chrono::milliseconds kMaxRerankRetry{60'000};

}  // namespace

void Reranking::reorder(std::string_view question, std::span<const std::string> texts, std::span<Hit> hits) {
  const size_t count = std::min(hits.size(), kRerankDepth);
  if (count < 2 || question.empty()) return;
  Lock lock(mutex_);
  changed_.wait_until(lock, started_ + kRerankerLoadTimeout,
                      [this]() REQUIRES(mutex_) { return loaded_ || downloads_ || !failure_.empty(); });
  if (!loaded_) return;
  lock.unlock();
  const auto log_odds = reranker_->score(question, texts.first(count));
  lock.lock();
  if (!log_odds) return record_failure(log_odds.error());
  failure_ = {};

  std::vector<std::pair<double, Hit>> rescored(count);
  for (size_t at = 0; at < count; ++at)
    rescored[at] = {points_of(hits[at].score) + kRerankerPoints * (*log_odds)[at], hits[at]};
  std::ranges::stable_sort(rescored, std::greater(), &std::pair<double, Hit>::first);
  for (size_t at = 0; at < count; ++at) {
    rescored[at].second.score = hits[at].score;
    hits[at] = rescored[at].second;
  }
}

Health Reranking::adjust_health(Health health) const {
  const Lock lock(mutex_);
  if (health.state != IndexState::fresh) return health;
  if (!failure_.empty()) {
    return {IndexState::degraded, 0,
            msg("index.reranker_failed", "Search goes without the reranker, and Memoor keeps trying. {}", failure_)};
  }
  if (loaded_) return health;
  return {IndexState::stale, 0,
          downloads_ ? msg("index.reranker_downloading", "The reranker is downloading. Search goes without it.")
                     : msg("index.reranker_loading", "The reranker is loading. Search goes without it.")};
}

void Reranking::load(const std::stop_token& stop) {
  for (auto retry = kFirstRerankRetry; !stop.stop_requested(); retry = std::min(2 * retry, kMaxRerankRetry)) {
    const Result<> done = reranker_->load(stop);
    Lock lock(mutex_);
    changed_.notify_all();
    if (done) {
      loaded_ = true;
      failure_ = {};
      return;
    }
    if (!stop.stop_requested()) record_failure(done.error());
    changed_.wait_for(lock, stop, retry, [] { return false; });
  }
}

void Reranking::record_failure(const Error& error) {
  if (failure_.empty()) log(LogLevel::warning, "The reranker has failed and will be tried again. See `memoor status`.");
  failure_ = message_with_hint(error);
}

}  // namespace memoor::search
