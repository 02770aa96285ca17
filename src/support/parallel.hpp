#pragma once

// Shares the steps of one request among the processors, to shorten the wait for its answer.

#include <cstddef>
#include <functional>

namespace memoor {

/// How many threads one piece of work may use: one for each processor, up to four.
unsigned parallel_threads();

/// Calls `step` for each index below `count`, and returns when all calls have. The calling thread starts with index 0,
/// and idle helper threads join in. It takes every step that they have not begun, so it never waits for one to wake.
/// Steps may be as short as a few microseconds, and may call this again. A step's exception reaches the caller.
void parallel_for(size_t count, const std::function<void(size_t)>& step);

/// The same for two steps.
inline void in_parallel(const std::function<void()>& first, const std::function<void()>& second) {
  parallel_for(2, [&](size_t index) { index == 0 ? first() : second(); });
}

}  // namespace memoor
