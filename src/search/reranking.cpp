#include "search/reranking.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "search/ranking.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/sentences.hpp"

namespace memoor::search {
namespace {

using namespace std::chrono_literals;

constexpr auto kRerankPatience = 4s;
constexpr auto kFirstRerankRetry = 250ms;
constexpr auto kLongestRerankRetry = 60'000ms;

/// Points for each unit of the reranker's log-odds. It sees neither dates nor context, so it never decides alone.
constexpr double kJudgement = 0.6;

}  // namespace

Reranking::Reranking(std::unique_ptr<embedding::Reranker> reranker)
    : reranker_(std::move(reranker)),
      downloads_(reranker_->needs_download()),
      thread_([this](const std::stop_token& stop) { load(stop); }) {}

void Reranking::reorder(std::string_view question, std::span<const std::string> texts, std::span<Hit> hits) {
  const size_t count = std::min(hits.size(), kDepth);
  if (count < 2 || question.empty()) return;
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, started_ + kRerankPatience, [this] { return loaded_ || downloads_ || !failure_.empty(); });
  if (!loaded_) return;
  lock.unlock();
  const auto odds = reranker_->judge(question, texts.first(count));
  lock.lock();
  if (!odds) return note_failure(odds.error());
  failure_.clear();

  std::vector<std::pair<double, Hit>> judged;
  judged.reserve(count);
  for (const auto& [hit, own] : std::views::zip(hits, *odds)) {
    judged.emplace_back(points_of(hit.score) + kJudgement * own, hit);
  }
  std::ranges::stable_sort(judged, std::greater(), &std::pair<double, Hit>::first);
  for (size_t place = 0; place < count; ++place) {
    judged[place].second.score = hits[place].score;
    hits[place] = judged[place].second;
  }
}

Health Reranking::qualify(Health health) const {
  const std::scoped_lock lock(mutex_);
  if (health.state != IndexState::fresh) return health;
  if (!failure_.empty()) {
    return {IndexState::degraded, 0, fmt("Search goes without the reranker, and Memoor keeps trying. {}", failure_)};
  }
  if (loaded_) return health;
  return {IndexState::stale, 0,
          fmt("The reranker is {}. Search goes without it.", downloads_ ? "downloading" : "loading")};
}

void Reranking::load(const std::stop_token& stop) {
  for (auto retry = kFirstRerankRetry; !stop.stop_requested(); retry = std::min(2 * retry, kLongestRerankRetry)) {
    const Result<> done = reranker_->load(stop);
    std::unique_lock lock(mutex_);
    changed_.notify_all();
    if (done) {
      loaded_ = true;
      failure_.clear();
      return;
    }
    if (!stop.stop_requested()) note_failure(done.error());
    changed_.wait_for(lock, stop, retry, [] { return false; });
  }
}

void Reranking::note_failure(const Error& error) {
  if (failure_.empty()) log(LogLevel::warning, "The reranker has failed and will be tried again. See `memoor status`.");
  failure_ = sentences_of(error);
}

}  // namespace memoor::search
