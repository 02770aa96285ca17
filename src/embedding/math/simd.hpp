#pragma once

// What the code that uses vector instructions shares.

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

// The compiler vectorises such a function once for each of these, and the loader picks what the processor has. On ARM,
// NEON is always there. ThreadSanitizer would instrument the choice, which is made before it has started.
#if defined(__x86_64__) && defined(__linux__) && !defined(__SANITIZE_THREAD__)
#define MEMOOR_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define MEMOOR_VECTORISED
#endif

namespace memoor::embedding {

/// Eight numbers that are worked on at once. They may be read and written at the address of any float.
inline constexpr size_t kLanes = 8;
using Floats [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;
using Integers [[gnu::vector_size(32)]] = int32_t;

inline Floats* as_lanes(float* first) { return reinterpret_cast<Floats*>(first); }
inline const Floats* as_lanes(const float* first) { return reinterpret_cast<const Floats*>(first); }

[[gnu::always_inline]] inline float sum_of(const Floats& x) {
  return ((x[0] + x[4]) + (x[1] + x[5])) + ((x[2] + x[6]) + (x[3] + x[7]));
}

[[gnu::always_inline]] inline float max_of(const Floats& x) {
  float most = x[0];
  for (size_t lane = 1; lane < kLanes; ++lane) most = x[lane] > most ? x[lane] : most;
  return most;
}

/// Adding this to a small float rounds it, and leaves the whole number in the low bits.
inline constexpr float kRounder = 0x1.8p23F;

inline constexpr size_t kCacheLine = 64;
constexpr size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }

template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static T* allocate(size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t(kCacheLine)));
  }
  static void deallocate(T* first, size_t) { ::operator delete(first, std::align_val_t(kCacheLine)); }
  bool operator==(const CacheLineAllocator&) const = default;
};

/// Starts at a cache line, so that no vector instruction reads two.
template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

}  // namespace memoor::embedding
