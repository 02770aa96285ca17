#include "tidy/rescanner.hpp"

namespace memoor::tidy {
namespace {

constexpr std::chrono::milliseconds kBriefWait(500);
/// A scan that takes less than this needs no rest.
constexpr std::chrono::milliseconds kQuickScan(50);
constexpr int kRestPerWork = 10;

}  // namespace

Result<> Rescanner::request() {
  Lock lock(mutex_);
  if (!is_running_ && std::chrono::steady_clock::now() >= rests_until_) {
    is_running_ = true;
    outcome_ = {};
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    ended_.wait_for(lock, kBriefWait, [&]() REQUIRES(mutex_) { return !is_running_; });
  }
  return outcome_;
}

void Rescanner::run(const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  Result<> outcome = catch_exceptions("Tidying", [&] { return scan_(stop); });
  const auto end = std::chrono::steady_clock::now();
  const Lock lock(mutex_);
  outcome_ = std::move(outcome);
  rests_until_ = end + (end - start - kQuickScan) * kRestPerWork;
  is_running_ = false;
  ended_.notify_all();
}

}  // namespace memoor::tidy
