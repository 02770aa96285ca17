#include "search/vectors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "sqlite/erasure.hpp"
#include "support/log.hpp"

// The compiler vectorises such a function once for each of these, and the loader picks what the processor has. On ARM,
// NEON is always there. ThreadSanitizer would instrument the choice, which is made before it has started.
#if defined(__x86_64__) && defined(__linux__) && !defined(__SANITIZE_THREAD__)
#define MEMOOR_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define MEMOOR_VECTORISED
#endif

namespace memoor::search {
namespace {

constexpr int kVersion = 1;
constexpr const char* kSchema = "CREATE TABLE vectors(text, model, codes, UNIQUE(text, model))";

/// A probe is finer than the stored vectors, yet coarse enough that 16,000 products fit in 32 bits.
constexpr float kProbeRange = 1'023;

/// The dot products with four vectors. Taken together, they share the reading of the probe and keep memory busy.
MEMOOR_VECTORISED std::array<int32_t, 4> integer_dots(const int16_t* probe, const std::array<const int8_t*, 4>& codes,
                                                      size_t size) {
  const auto [first, second, third, fourth] = codes;
  int32_t one = 0, two = 0, three = 0, four = 0;
  for (size_t at = 0; at < size; ++at) {
    one += probe[at] * first[at];
    two += probe[at] * second[at];
    three += probe[at] * third[at];
    four += probe[at] * fourth[at];
  }
  return {one, two, three, four};
}

MEMOOR_VECTORISED float inverse_length(std::span<const int8_t> codes) {
  int32_t sum = 0;
  for (const int8_t code : codes) sum += code * code;
  return sum == 0 ? 0 : 1 / std::sqrt(static_cast<float>(sum));
}

MEMOOR_VECTORISED void widen(std::span<const int8_t> codes, float scale, float* values) {
  for (const int8_t code : codes) *values++ = scale * static_cast<float>(code);
}

MEMOOR_VECTORISED float float_dot(const float* first, const float* second, size_t size) {
  // Separate sums, because the compiler may not reorder a single one, and each addition waits for the one before.
  constexpr size_t kLanes = 8;
  using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));
  std::array<Lanes, 4> sums{};
  size_t at = 0;
  for (Lanes one, other; at + sums.size() * kLanes <= size;) {
#pragma GCC unroll 4
    for (Lanes& part : sums) {
      std::memcpy(&one, first + at, sizeof one);
      std::memcpy(&other, second + at, sizeof other);
      part += one * other;
      at += kLanes;
    }
  }
  const Lanes all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  float sum = ((all[0] + all[4]) + (all[1] + all[5])) + ((all[2] + all[6]) + (all[3] + all[7]));
  for (; at < size; ++at) sum += first[at] * second[at];
  return sum;
}

MEMOOR_VECTORISED void accumulate(std::span<float> sum, std::span<const float> vector, float scale) {
  for (size_t at = 0; at < sum.size(); ++at) sum[at] += scale * vector[at];
}

constexpr size_t kWordBits = 64;
size_t words_for(size_t dimensions) { return (dimensions + kWordBits - 1) / kWordBits; }

/// Sets a bit for each dimension in which the vector lies above the centre.
MEMOOR_VECTORISED void mark_sides(std::span<const float> vector, std::span<const float> centre, uint64_t* words) {
  for (size_t first = 0; first < vector.size(); first += kWordBits) {
    uint64_t word = 0;
    const size_t count = std::min(kWordBits, vector.size() - first);
    for (size_t bit = 0; bit < count; ++bit) word |= uint64_t{vector[first + bit] > centre[first + bit]} << bit;
    *words++ = word;
  }
}

/// A probe's offset from the centre, with each dimension rounded to a side and a weight of 0, 1 or 2.
struct Sketch {
  Sketch(std::span<const float> probe, std::span<const float> centre)
      : sides(words_for(probe.size())), counted(sides.size()), doubled(sides.size()) {
    // The steps that round a normal distribution best, in standard deviations.
    constexpr float kCounted = 0.42F, kDoubled = 1.26F;
    mark_sides(probe, centre, sides.data());
    std::vector<float> offset(probe.begin(), probe.end());
    add_scaled(offset, centre, -1);
    const auto dimensions = static_cast<float>(offset.size());
    const float squares = dot(offset, offset);
    const float deviation = std::sqrt(squares / dimensions);
    float kept = 1e-9F;
    for (size_t at = 0; at < offset.size(); ++at) {
      const float size = std::abs(offset[at]);
      for (const auto& [words, least] : {std::pair(&counted, kCounted), std::pair(&doubled, kDoubled)}) {
        if (size <= least * deviation) continue;
        (*words)[at / kWordBits] |= uint64_t{1} << (at % kWordBits);
        ++weight;
        kept += size;
      }
    }
    unit = squares / (kept * std::sqrt(2 * dimensions / std::numbers::pi_v<float>));
  }

  std::vector<uint64_t> sides;
  std::vector<uint64_t> counted;
  std::vector<uint64_t> doubled;
  int weight = 0;
  /// What a weight of 1 on the same side adds to the dot product with an offset of length 1, on average.
  float unit = 0;
};

/// For each slot that has a place, its dot product with the probe. With `c` for the centre, that is the product of
/// their offsets from `c`, which the sides give roughly, plus `probe.c + vector.c - c.c`.
MEMOOR_VECTORISED void rough_dots(const Sketch& sketch, float probe_centrality, float centre_squared,
                                  const uint64_t* sides, const float* centralities, std::span<const uint32_t> places,
                                  std::span<float> dots) {
  const size_t words = sketch.sides.size();
  for (size_t slot = 0; slot < places.size(); ++slot, sides += words) {
    if (places[slot] >= dots.size()) continue;
    int against = 0;
    for (size_t at = 0; at < words; ++at) {
      const uint64_t opposed = sides[at] ^ sketch.sides[at];
      against += std::popcount(opposed & sketch.counted[at]) + std::popcount(opposed & sketch.doubled[at]);
    }
    const float offset = std::sqrt(std::abs(1 - 2 * centralities[slot] + centre_squared));
    dots[places[slot]] = sketch.unit * offset * static_cast<float>(sketch.weight - 2 * against) + probe_centrality +
                         centralities[slot] - centre_squared;
  }
}

/// Rounds a vector to whole numbers up to `range`, and gives the size of one step.
template <class Number>
float round_into(std::span<const float> vector, float range, std::vector<Number>& numbers) {
  float largest = std::numeric_limits<float>::min() * range;
  for (const float value : vector) largest = std::max(largest, std::abs(value));
  const float step = largest / range;
  numbers.reserve(vector.size());
  for (const float value : vector) numbers.push_back(static_cast<Number>(std::lrint(value / step)));
  return step;
}

std::span<const int8_t> codes_in(std::string_view blob) {
  return {reinterpret_cast<const int8_t*>(blob.data()), blob.size()};
}

}  // namespace

Codes quantize(std::span<const float> vector) {
  Codes codes;
  round_into(vector, INT8_MAX, codes);
  return codes;
}

std::vector<float> restore(std::span<const int8_t> codes) {
  std::vector<float> vector(codes.size());
  widen(codes, inverse_length(codes), vector.data());
  return vector;
}

float dot(std::span<const float> first, std::span<const float> second) {
  return float_dot(first.data(), second.data(), first.size());
}

void add_scaled(std::span<float> sum, std::span<const float> vector, float scale) { accumulate(sum, vector, scale); }

uint32_t VectorTable::add(std::span<const int8_t> codes) {
  if (free_slots_.empty()) {
    if (inverse_lengths_.size() % kBlockSlots == 0) {
      blocks_.push_back(std::make_unique_for_overwrite<int8_t[]>(kBlockSlots * dimensions_));
    }
    free_slots_.push_back(static_cast<uint32_t>(inverse_lengths_.size()));
    inverse_lengths_.push_back(0);
    centralities_.push_back(0);
    sides_.resize(slots() * words_for(dimensions_));
  }
  const uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  std::ranges::copy(codes, address(slot));
  inverse_lengths_[slot] = inverse_length(codes);
  const std::vector<float> vector = restore(codes);
  centralities_[slot] = dot(vector, centre_);
  mark_sides(vector, centre_, &sides_[slot * words_for(dimensions_)]);
  return slot;
}

std::vector<float> VectorTable::project(std::span<const float> probe, std::span<const uint32_t> slots) const {
  std::vector<int16_t> numbers;
  const float step = round_into(probe, kProbeRange, numbers);
  std::vector<float> cosines(slots.size());
  for (size_t first = 0; first < slots.size(); first += 4) {
    const auto codes = [&](size_t ahead) { return address(slots[std::min(first + ahead, slots.size() - 1)]); };
    const auto sums = integer_dots(numbers.data(), {codes(0), codes(1), codes(2), codes(3)}, dimensions_);
    for (size_t at = first; at < std::min(first + 4, slots.size()); ++at) {
      cosines[at] = std::clamp(static_cast<float>(sums[at - first]) * step * inverse_lengths_[slots[at]], -1.0F, 1.0F);
    }
  }
  return cosines;
}

void VectorTable::project(std::span<const float> probe, std::span<const uint32_t> places,
                          std::span<float> cosines) const {
  std::vector<uint32_t> slots;
  for (uint32_t slot = 0; slot < places.size(); ++slot) {
    if (places[slot] < cosines.size()) slots.push_back(slot);
  }
  for (size_t at = 0; const float cosine : project(probe, slots)) cosines[places[slots[at++]]] = cosine;
}

void VectorTable::estimate(std::span<const float> probe, std::span<const uint32_t> places,
                           std::span<float> cosines) const {
  rough_dots(Sketch(probe, centre_), dot(probe, centre_), dot(centre_, centre_), sides_.data(), centralities_.data(),
             places, cosines);
}

std::optional<Codes> VectorStore::find(Hash model, Hash text) {
  std::optional<Codes> found;
  std::ignore = use([&](sql::Database& database) {
    return database.each("SELECT codes FROM vectors WHERE text = ? AND model = ?", {text, model},
                         [&](const sql::Row& row) { found.emplace(std::from_range, codes_in(row.view(0))); });
  });
  return found;
}

void VectorStore::each(Hash model, const std::function<void(Hash, std::span<const int8_t>)>& visit) {
  std::ignore = use([&](sql::Database& database) {
    return database.each("SELECT text, codes FROM vectors NOT INDEXED WHERE model = ?", {model},
                         [&](const sql::Row& row) { visit(row.integer(0), codes_in(row.view(1))); });
  });
}

void VectorStore::save(Hash model, std::span<const Hash> texts, std::span<const Codes> vectors) {
  std::ignore = use([&](sql::Database& database) {
    return database.transact([&]() -> Result<> {
      for (size_t at = 0; at < texts.size(); ++at) {
        const sql::Blob codes{{reinterpret_cast<const char*>(vectors[at].data()), vectors[at].size()}};
        TRY(database.run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", {texts[at], model, codes}));
      }
      return {};
    });
  });
}

Result<> VectorStore::keep_only(std::span<const Hash> texts) {
  return use([&](sql::Database& database) -> Result<> {
    std::vector<Hash> unused;
    TRY(database.each("SELECT text FROM vectors", {}, [&](const sql::Row& row) {
      if (!std::ranges::binary_search(texts, row.integer(0))) unused.push_back(row.integer(0));
    }));
    TRY(database.transact([&]() -> Result<> {
      for (const Hash text : unused) TRY(database.run("DELETE FROM vectors WHERE text = ?", {text}));
      return {};
    }));
    return sql::empty_log(database);
  });
}

Result<> VectorStore::use(const std::function<Result<>(sql::Database&)>& work) {
  const std::scoped_lock lock(mutex_);
  if (!database_) {
    database_ = TRY(sql::Database::open_disposable(path_, kVersion, kSchema));
    TRY(database_->script("PRAGMA secure_delete = ON; PRAGMA cache_size = -500"));
  }
  const Result<> done = work(*database_);
  if (done) return done;
  log(LogLevel::warning, done.error().message);
  // A full disk leaves the file sound, and hours of work may be in it.
  if (database_->integer("SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'") != 0) {
    database_.reset();
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }
  return done;
}

}  // namespace memoor::search
