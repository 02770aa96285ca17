#include "embedding/math/quantizer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace memoor::embedding {
namespace {

constexpr size_t kGroupsPerBlock = Matrix::kBlock / kLanes;
/// Rounding can make a half longer by this much: by 1/2 in each of 32 dimensions.
constexpr float kRoundingSlack = 3;

[[gnu::always_inline]] inline float first_half(const Floats& x) { return (x[0] + x[4]) + (x[1] + x[5]); }
[[gnu::always_inline]] inline float second_half(const Floats& x) { return (x[2] + x[6]) + (x[3] + x[7]); }

MEMOOR_VECTORISED float smallest_step(const float* row, size_t blocks, Int8Limits limits) {
  Floats largest_square{};
  float longest_square = 0;
  for (const Floats* group = as_lanes(row); blocks > 0; --blocks) {
    Floats squares{}, largest{};
    for (const Floats* end = group + kGroupsPerBlock; group != end; ++group) {
      const Floats square = *group * *group;
      squares += square;
      largest = square > largest ? square : largest;
    }
    largest_square = largest > largest_square ? largest : largest_square;
    longest_square = std::max(longest_square, std::max(first_half(squares), second_half(squares)));
  }
  return std::max({std::sqrt(max_of(largest_square)) / limits.value,
                   std::sqrt(longest_square) / (limits.length - kRoundingSlack), 1e-15F});
}

/// Gives the row's correction.
MEMOOR_VECTORISED int32_t round_row(const float* __restrict row, size_t blocks, float factor, int8_t* __restrict bytes,
                                    std::array<int16_t, 2>* __restrict half_corrections) {
  int32_t correction = 0;
  for (; blocks > 0; --blocks, row += Matrix::kBlock, bytes += Matrix::kBlock) {
    for (size_t at = 0; at < Matrix::kBlock; ++at) {
      bytes[at] = static_cast<int8_t>(std::bit_cast<int32_t>((row[at] * factor) + kRounder));
    }
    std::array<int16_t, 4 * 4> sums{};
    for (size_t at = 0; at < Matrix::kBlock; at += sums.size()) {
      for (size_t lane = 0; lane < sums.size(); ++lane)
        sums[lane] = static_cast<int16_t>(sums[lane] + bytes[at + lane]);
    }
    std::array<int32_t, 4> columns{};
    for (size_t lane = 0; lane < 4; ++lane)
      columns[lane] = sums[lane] + sums[lane + 4] + sums[lane + 8] + sums[lane + 12];
    const int32_t first = -kWeightOffset * (columns[0] + columns[1]),
                  second = -kWeightOffset * (columns[2] + columns[3]);
    *half_corrections++ = {static_cast<int16_t>(first), static_cast<int16_t>(second)};
    correction += first + second;
  }
  return correction;
}

}  // namespace

void quantize_rows(const Matrix& matrix, Int8Limits limits, Int8Rows& output) {
  const size_t rows = output.rows = matrix.rows();
  const size_t depth = output.depth = matrix.stride();
  const size_t blocks = depth / Matrix::kBlock;
  if (output.values.size() < rows * depth) output.values = AlignedVector<int8_t>(rows * depth);
  output.scales.resize(rows);
  output.corrections.resize(rows);
  output.half_corrections.resize(rows * blocks);
  for (size_t row = 0; row < rows; ++row) {
    output.scales[row] = smallest_step(matrix[row], blocks, limits);
    output.corrections[row] = round_row(matrix[row], blocks, 1 / output.scales[row], &output.values[row * depth],
                                        &output.half_corrections[row * blocks]);
  }
}

}  // namespace memoor::embedding
