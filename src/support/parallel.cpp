#include "support/parallel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <thread>

namespace memoor {
namespace {

/// A helper stays awake this long after its last step. Waking it again would take longer than most steps do.
constexpr auto kStayAwake = std::chrono::microseconds(400);
constexpr size_t kCacheLineBytes = 64;

class Loop {
 public:
  Loop(size_t count, const std::function<void(size_t)>& step) : count_(count), step_(step) {}

  /// Index 0 is kept for the caller.
  void run_from(size_t index) noexcept {
    try {
      for (; index < count_; index = next_++) step_(index);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }
  void join_in() noexcept { run_from(next_++); }
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const size_t count_;
  const std::function<void(size_t)>& step_;
  std::atomic<size_t> next_ = 1;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

/// Where one loop is offered to the helpers.
struct alignas(kCacheLineBytes) Offer {
  std::atomic<bool> is_taken = false;
  std::atomic<Loop*> loop = nullptr;
  /// The helpers that may be using `loop`.
  std::atomic<int> visitors = 0;
};

class Helpers {
 public:
  Helpers() {
    try {
      for (unsigned started = 1; started < parallel_threads(); ++started) std::thread([this] { help(); }).detach();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the callers then do all the work.
    }
  }

  void run(Loop& loop) {
    const auto offer = std::ranges::find_if(offers_, [](Offer& one) { return !one.is_taken.exchange(true); });
    if (offer == offers_.end()) return loop.run_from(0);
    offer->loop = &loop;
    ++offers_made_;
    offers_made_.notify_all();
    loop.run_from(0);
    offer->loop = nullptr;
    for (int visitors = offer->visitors; visitors > 0; visitors = offer->visitors)
      await_change(offer->visitors, visitors);
    offer->is_taken = false;
  }

 private:
  static void await_change(const std::atomic<int>& value, int seen) {
    const auto until = std::chrono::steady_clock::now() + kStayAwake;
    while (value == seen && std::chrono::steady_clock::now() < until) std::this_thread::yield();
    value.wait(seen);
  }

  [[noreturn]] void help() {
    for (;;) {
      const int seen = offers_made_;
      for (Offer& offer : offers_) {
        if (offer.loop == nullptr) continue;
        ++offer.visitors;
        if (Loop* loop = offer.loop) loop->join_in();
        --offer.visitors;
        offer.visitors.notify_one();
      }
      await_change(offers_made_, seen);
    }
  }

  /// With more loops at once than this, the processors are busy anyway.
  std::array<Offer, 4> offers_;
  std::atomic<int> offers_made_ = 0;
};

}  // namespace

unsigned parallel_threads() {
  static const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
  return threads;
}

void parallel_for(size_t count, const std::function<void(size_t)>& step) {
  Loop loop(count, step);
  if (count > 1) {
    // Never freed, since its threads last as long as the program.
    static auto* const helpers = new Helpers;
    helpers->run(loop);
  } else {
    loop.run_from(0);
  }
  loop.rethrow();
}

}  // namespace memoor
