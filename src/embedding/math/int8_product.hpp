#pragma once

// The product of two matrices of bytes, which is nine tenths of a model's work. It is exact, so every processor gives
// the same sums.
//
// AVX2 multiplies bytes at full speed only while it adds them up in 16 bits. So a block of 64 columns is added up in
// two *halves*: the first two of every four columns, and the last two. A half's sum cannot exceed the product of the
// Euclidean lengths of its inputs and weights, and the quantizer keeps that product within 16 bits.

#include <array>

#include "embedding/math/matrix.hpp"

namespace memoor::embedding {

/// What one side of the product must keep to.
struct Int8Limits {
  float value = 0;
  /// The Euclidean length of a half.
  float length = 0;
};
inline constexpr Int8Limits kInputLimits{127, 204};
inline constexpr Int8Limits kWeightLimits{63, 160};
static_assert(kInputLimits.length * kWeightLimits.length <= INT16_MAX);

/// x86 multiplies a signed byte by an unsigned one, so this is added to every weight.
inline constexpr int kWeightOffset = 64;

/// Rows of bytes, each with a scale of its own.
struct Int8Rows {
  size_t rows = 0;
  /// A whole number of blocks.
  size_t depth = 0;
  AlignedVector<int8_t> values;
  /// What a step of each row stands for.
  std::vector<float> scales;
  /// What cancels `kWeightOffset`: for each row, and, wrapped to 16 bits, for the halves of each of its blocks.
  std::vector<int32_t> corrections;
  std::vector<std::array<int16_t, 2>> half_corrections;
};

/// Weights in the order that the product reads them: in *panels* of 16 outputs, and within a panel four columns of each
/// output in turn.
class PackedWeights {
 public:
  static constexpr size_t kPanel = 16;

  PackedWeights() = default;
  /// `outputs` and `depth` are whole numbers of blocks.
  PackedWeights(size_t outputs, size_t depth);

  /// Sets the weights of one output for each row, from `first_output` on.
  void set(size_t first_output, const Int8Rows& weights);

  const uint8_t* panel_of(size_t output) const { return values_.data() + (output * depth_); }

 private:
  size_t depth_ = 0;
  AlignedVector<uint8_t> values_;
};

enum class InstructionSet { portable, avx2, avx512_vnni, neon_dot_product };

/// Those that this processor has, the fastest first.
std::span<const InstructionSet> instruction_sets();

/// Sets `sums[row][output]` to the dot product of the whole numbers, without their scales. `outputs` is a whole number
/// of blocks.
void multiply(const Int8Rows& inputs, const PackedWeights& weights, Columns outputs, Matrix& sums,
              InstructionSet instructions = instruction_sets().front());

}  // namespace memoor::embedding
