#pragma once

// Mutexes that Clang's thread-safety analysis can follow. `./dev lint` fails if a member marked `GUARDED_BY` is used
// without its mutex.

#include <mutex>
#include <shared_mutex>

// NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef __clang__
#define MEMOOR_ANNOTATE(attribute) __attribute__((attribute))
#else
#define MEMOOR_ANNOTATE(attribute)
#endif
// NOLINTEND(bugprone-macro-parentheses)

/// On a data member: it may be used only while the mutex is held.
#define GUARDED_BY(mutex) MEMOOR_ANNOTATE(guarded_by(mutex))
/// On a function or lambda: its caller holds the mutex, alone or shared.
#define REQUIRES(...) MEMOOR_ANNOTATE(requires_capability(__VA_ARGS__))
#define REQUIRES_SHARED(...) MEMOOR_ANNOTATE(requires_shared_capability(__VA_ARGS__))

#include <chrono>
#include <condition_variable>
#include <stop_token>

namespace memoor {

template <class Standard>
class MEMOOR_ANNOTATE(capability("mutex")) BasicMutex : public Standard {};

using Mutex = BasicMutex<std::mutex>;
using RecursiveMutex = BasicMutex<std::recursive_mutex>;
using TimedMutex = BasicMutex<std::timed_mutex>;
using SharedMutex = BasicMutex<std::shared_mutex>;

/// Holds a mutex for a scope. It is a `std::unique_lock`, so a condition variable can wait on it.
template <class Standard>
class MEMOOR_ANNOTATE(scoped_lockable) Lock : public std::unique_lock<Standard> {
 public:
  explicit Lock(BasicMutex<Standard>& mutex) MEMOOR_ANNOTATE(acquire_capability(mutex))
      : std::unique_lock<Standard>(mutex) {}
  /// Gives up after the timeout. Test the lock before you use what the mutex guards.
  Lock(BasicMutex<Standard>& mutex, std::chrono::milliseconds timeout) MEMOOR_ANNOTATE(acquire_capability(mutex))
      : std::unique_lock<Standard>(mutex, timeout) {}
  ~Lock() MEMOOR_ANNOTATE(release_capability()) = default;

  void lock() MEMOOR_ANNOTATE(acquire_capability()) { std::unique_lock<Standard>::lock(); }
  void unlock() MEMOOR_ANNOTATE(release_capability()) { std::unique_lock<Standard>::unlock(); }
};

/// Holds a mutex for a scope, together with other readers.
class MEMOOR_ANNOTATE(scoped_lockable) ReadLock : std::shared_lock<std::shared_mutex> {
 public:
  explicit ReadLock(SharedMutex& mutex) MEMOOR_ANNOTATE(acquire_shared_capability(mutex)) : shared_lock(mutex) {}
  ~ReadLock() MEMOOR_ANNOTATE(release_capability()) = default;
};

/// Sleeps and gives true. A stop request ends the sleep at once, and gives false.
inline bool interruptible_sleep(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
}

}  // namespace memoor
