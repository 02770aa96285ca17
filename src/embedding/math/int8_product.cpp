#include "embedding/math/int8_product.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__ARM_FEATURE_DOTPROD)
#include <arm_neon.h>
#endif

#include <cstring>
#include <utility>

namespace memoor::embedding {
namespace {

constexpr size_t kPanel = PackedWeights::kPanel;
/// One instruction multiplies and adds this many columns of an output.
constexpr size_t kStep = 4;

/// A few rows and outputs, whose sums a kernel keeps in registers.
struct Tile {
  const Int8Rows& inputs;
  size_t first_row = 0;
  const uint8_t* weights = nullptr;
  /// A panel to fetch into the cache meanwhile. With few rows, memory would otherwise be slower than the arithmetic.
  const uint8_t* upcoming = nullptr;
  float* sums = nullptr;
  size_t sums_stride = 0;

  const int8_t* first_input() const { return inputs.values.data() + (first_row * inputs.depth); }
  float* sums_of(size_t row) const { return sums + (row * sums_stride); }
  int32_t correction(size_t row) const { return inputs.corrections[first_row + row]; }
};

int32_t four_bytes(const void* first) {
  int32_t bytes = 0;
  std::memcpy(&bytes, first, sizeof bytes);
  return bytes;
}

struct PortableKernel {
  static constexpr size_t kMaxRows = 1, kPanels = 1;

  template <size_t>
  static void run(const Tile& tile) {
    std::array<int32_t, kPanel * kStep> sums{};
    std::array<int8_t, kPanel * kStep> inputs{};
    for (size_t column = 0; column < tile.inputs.depth; column += kStep) {
      for (size_t at = 0; at < inputs.size(); at += kStep) std::memcpy(&inputs[at], tile.first_input() + column, kStep);
      for (size_t at = 0; at < sums.size(); ++at) sums[at] += inputs[at] * tile.weights[(column * kPanel) + at];
    }
    for (size_t output = 0; output < kPanel; ++output) {
      const int32_t* parts = &sums[output * kStep];
      tile.sums[output] = static_cast<float>(tile.correction(0) + parts[0] + parts[1] + parts[2] + parts[3]);
    }
  }
};

#if defined(__x86_64__)

// The sums have types of their own: GCC copies an `__m256i` to another register before each addition.
using Int16x16 [[gnu::vector_size(32)]] = uint16_t;
using Int32x16 [[gnu::vector_size(64)]] = int32_t;

struct Avx2Kernel {
  static constexpr size_t kMaxRows = 6, kPanels = 1;

  template <size_t Rows>
  [[gnu::target("avx2")]] static void run(const Tile& tile) {
    const size_t depth = tile.inputs.depth, blocks = depth / Matrix::kBlock;
    const int8_t* input = tile.first_input();
    const uint8_t *weights = tile.weights, *upcoming = tile.upcoming;
    const auto* corrections = &tile.inputs.half_corrections[tile.first_row * blocks];
    Integers sums[Rows][2];
#pragma GCC unroll 6
    for (size_t row = 0; row < Rows; ++row) sums[row][0] = sums[row][1] = Integers{};
    for (size_t block = 0; block < blocks; ++block) {
      Int16x16 halves[Rows][2];
#pragma GCC unroll 6
      for (size_t row = 0; row < Rows; ++row) {
        halves[row][0] = halves[row][1] = Int16x16(_mm256_set1_epi32(four_bytes(&corrections[(row * blocks) + block])));
      }
#pragma GCC unroll 1
      for (const int8_t* end = input + Matrix::kBlock; input != end; input += kStep) {
        __builtin_prefetch(upcoming, 0, 2);
        const __m256i left = _mm256_load_si256(reinterpret_cast<const __m256i*>(weights));
        const __m256i right = _mm256_load_si256(reinterpret_cast<const __m256i*>(weights) + 1);
#pragma GCC unroll 6
        for (size_t row = 0; row < Rows; ++row) {
          const __m256i inputs = _mm256_set1_epi32(four_bytes(input + (row * depth)));
          halves[row][0] += Int16x16(_mm256_maddubs_epi16(left, inputs));
          halves[row][1] += Int16x16(_mm256_maddubs_epi16(right, inputs));
        }
        weights += kPanel * kStep;
        upcoming += kPanel * kStep;
      }
#pragma GCC unroll 12
      for (size_t at = 0; at < 2 * Rows; ++at) {
        sums[at / 2][at % 2] += Integers(_mm256_madd_epi16(__m256i(halves[at / 2][at % 2]), _mm256_set1_epi16(1)));
      }
    }
#pragma GCC unroll 12
    for (size_t at = 0; at < 2 * Rows; ++at) {
      as_lanes(tile.sums_of(at / 2))[at % 2] = _mm256_cvtepi32_ps(__m256i(sums[at / 2][at % 2]));
    }
  }
};

struct VnniKernel {
  static constexpr size_t kMaxRows = 8, kPanels = 2;

  template <size_t Rows>
  [[gnu::target("avx512f,avx512vnni")]] static void run(const Tile& tile) {
    const size_t depth = tile.inputs.depth;
    const int8_t* input = tile.first_input();
    const uint8_t *weights = tile.weights, *upcoming = tile.upcoming;
    Int32x16 sums[Rows][2];
#pragma GCC unroll 8
    for (size_t row = 0; row < Rows; ++row) sums[row][0] = sums[row][1] = Int32x16{} + tile.correction(row);
    for (const int8_t* end = input + depth; input != end; input += kStep) {
      __builtin_prefetch(upcoming, 0, 2);
      const __m512i left = _mm512_load_si512(weights);
      const __m512i right = _mm512_load_si512(weights + (kPanel * depth));
#pragma GCC unroll 8
      for (size_t row = 0; row < Rows; ++row) {
        const __m512i inputs = _mm512_set1_epi32(four_bytes(input + (row * depth)));
        sums[row][0] = Int32x16(_mm512_dpbusd_epi32(__m512i(sums[row][0]), left, inputs));
        sums[row][1] = Int32x16(_mm512_dpbusd_epi32(__m512i(sums[row][1]), right, inputs));
      }
      weights += kPanel * kStep;
      upcoming += kPanel * kStep;
    }
#pragma GCC unroll 16
    for (size_t at = 0; at < 2 * Rows; ++at) {
      _mm512_store_ps(tile.sums_of(at / 2) + (at % 2 * kPanel), __builtin_convertvector(sums[at / 2][at % 2], __m512));
    }
  }
};

#elif defined(__ARM_FEATURE_DOTPROD)

struct NeonKernel {
  static constexpr size_t kMaxRows = 6, kPanels = 1;

  template <size_t Rows>
  static void run(const Tile& tile) {
    const size_t depth = tile.inputs.depth;
    const int8_t* input = tile.first_input();
    int32x4_t sums[Rows][4];
#pragma GCC unroll 24
    for (size_t at = 0; at < 4 * Rows; ++at) sums[at / 4][at % 4] = vdupq_n_s32(tile.correction(at / 4));
    for (size_t column = 0; column < depth; column += kStep) {
      __builtin_prefetch(tile.upcoming + (column * kPanel), 0, 2);
      // With its offset, a weight is still below 128.
      const int8x16x4_t weights = vld1q_s8_x4(reinterpret_cast<const int8_t*>(tile.weights) + (column * kPanel));
#pragma GCC unroll 6
      for (size_t row = 0; row < Rows; ++row) {
        const int8x16_t inputs = vreinterpretq_s8_s32(vdupq_n_s32(four_bytes(input + (row * depth) + column)));
#pragma GCC unroll 4
        for (size_t part = 0; part < 4; ++part) sums[row][part] = vdotq_s32(sums[row][part], weights.val[part], inputs);
      }
    }
#pragma GCC unroll 24
    for (size_t at = 0; at < 4 * Rows; ++at) {
      vst1q_f32(tile.sums_of(at / 4) + (at % 4 * 4), vcvtq_f32_s32(sums[at / 4][at % 4]));
    }
  }
};

#endif

template <class Kernel>
void multiply_with(const Int8Rows& inputs, const PackedWeights& weights, Columns outputs, Matrix& sums) {
  static constexpr auto kByRows = []<size_t... Rows>(std::index_sequence<Rows...>) {
    return std::array{&Kernel::template run<Rows + 1>...};
  }(std::make_index_sequence<Kernel::kMaxRows>());
  constexpr size_t kOutputs = Kernel::kPanels * kPanel;
  const size_t tiles = round_up(inputs.rows, Kernel::kMaxRows) / Kernel::kMaxRows;
  const size_t end = outputs.first + outputs.count;
  for (size_t output = outputs.first; output < end; output += kOutputs) {
    const size_t next = output + kOutputs < end ? output + kOutputs : output;
    for (size_t tile = 0, row = 0; tile < tiles; ++tile) {
      // Tiles of equal height, since a low one leaves the multipliers idle.
      const size_t rows = (inputs.rows - row) / (tiles - tile);
      kByRows[rows - 1]({inputs, row, weights.panel_of(output),
                         weights.panel_of(next + (tile % Kernel::kPanels * kPanel)), sums[row] + output,
                         sums.stride()});
      row += rows;
    }
  }
}

}  // namespace

PackedWeights::PackedWeights(size_t outputs, size_t depth) : depth_(depth), values_(outputs * depth, kWeightOffset) {}

void PackedWeights::set(size_t first_output, const Int8Rows& weights) {
  const size_t depth = depth_;
  for (size_t row = 0; row < weights.rows; ++row) {
    const size_t output = first_output + row;
    const int8_t* source = &weights.values[row * depth];
    uint8_t* target = &values_[(output / kPanel * kPanel * depth) + (output % kPanel * kStep)];
    for (size_t column = 0; column < depth; column += kStep) {
      // Adds the offset to four bytes at once. Without their top bits, none carries into the next.
      const uint32_t four =
          ((four_bytes(source + column) & 0x7f7f'7f7fU) + (kWeightOffset * 0x0101'0101U)) & 0x7f7f'7f7fU;
      std::memcpy(target + (column * kPanel), &four, sizeof four);
    }
  }
}

std::span<const InstructionSet> instruction_sets() {
  static const std::vector<InstructionSet> sets = [] {
    std::vector<InstructionSet> found;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vnni")) found.push_back(InstructionSet::avx512_vnni);
    if (__builtin_cpu_supports("avx2")) found.push_back(InstructionSet::avx2);
#elif defined(__ARM_FEATURE_DOTPROD)
    found.push_back(InstructionSet::neon_dot_product);
#endif
    found.push_back(InstructionSet::portable);
    return found;
  }();
  return sets;
}

void multiply(const Int8Rows& inputs, const PackedWeights& weights, Columns outputs, Matrix& sums,
              InstructionSet instructions) {
  switch (instructions) {
#if defined(__x86_64__)
    case InstructionSet::avx512_vnni: return multiply_with<VnniKernel>(inputs, weights, outputs, sums);
    case InstructionSet::avx2: return multiply_with<Avx2Kernel>(inputs, weights, outputs, sums);
#elif defined(__ARM_FEATURE_DOTPROD)
    case InstructionSet::neon_dot_product: return multiply_with<NeonKernel>(inputs, weights, outputs, sums);
#endif
    default: return multiply_with<PortableKernel>(inputs, weights, outputs, sums);
  }
}

}  // namespace memoor::embedding
