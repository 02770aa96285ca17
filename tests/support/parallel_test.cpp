#include "support/parallel.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

TEST(Parallel, EveryStepRunsOnceInNestedLoopsOfManyCallers) {
  constexpr size_t kCallers = 6, kOuter = 5, kInner = 40;
  std::vector<int> runs(kCallers * kOuter * kInner);
  {
    std::vector<std::jthread> callers;
    callers.reserve(kCallers);
    for (size_t caller = 0; caller < kCallers; ++caller) {
      callers.emplace_back([&, caller] {
        for (int round = 0; round < 50; ++round) {
          parallel_for(kOuter, [&](size_t outer) {
            parallel_for(kInner, [&](size_t inner) { ++runs[(caller * kOuter + outer) * kInner + inner]; });
          });
        }
      });
    }
  }
  EXPECT_THAT(runs, testing::Each(50));
  parallel_for(0, [](size_t) { FAIL(); });
}

TEST(Parallel, AHelperRunsBesideTheCallerAndHandsOverItsException) {
  if (parallel_threads() == 1) GTEST_SKIP() << "there is one processor";
  std::atomic<bool> has_begun = false;
  const auto second = [&] {
    has_begun = true;
    has_begun.notify_one();
    throw std::runtime_error("from the helper");
  };
  EXPECT_THROW(in_parallel([&] { has_begun.wait(false); }, second), std::runtime_error);
}

}  // namespace
}  // namespace memoor
