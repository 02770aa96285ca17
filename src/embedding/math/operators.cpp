#include "embedding/math/operators.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace memoor::embedding {
namespace {

/// Attention takes this many queries at a time, and this many columns.
constexpr size_t kTileRows = 4, kTileColumns = 2 * kLanes;

MEMOOR_VECTORISED void rescale_row(float* __restrict sums, size_t size, float scale, const float* __restrict scales,
                                   const float* __restrict biases) {
  for (size_t at = 0; at < size; ++at) sums[at] = (sums[at] * scale * scales[at]) + biases[at];
}

/// Uses formula 7.1.28 of Abramowitz and Stegun for the error function, which is right to 3e-7.
MEMOOR_VECTORISED void gelu(float* values, size_t size) {
  for (size_t at = 0; at < size; ++at) {
    const float half = 0.5F * std::abs(values[at]), x = half * std::numbers::sqrt2_v<float>;
    float power = 0.0000430638F;
    for (const float term : {0.0002765672F, 0.0001520143F, 0.0092705272F, 0.0422820123F, 0.0705230784F, 1.0F}) {
      power = (power * x) + term;
    }
    for (int squarings = 0; squarings < 4; ++squarings) power *= power;
    values[at] = (0.5F * values[at]) + half - (half / power);
  }
}

MEMOOR_VECTORISED void add_values(float* __restrict sums, const float* __restrict values, size_t size) {
  for (size_t at = 0; at < size; ++at) sums[at] += values[at];
}

MEMOOR_VECTORISED void normalize_row(float* __restrict row, size_t columns, size_t stride,
                                     const float* __restrict gains, const float* __restrict biases, float epsilon) {
  Floats sums{}, squares{};
  for (size_t at = 0; at < stride; at += kLanes) {
    sums += *as_lanes(row + at);
    squares += *as_lanes(row + at) * *as_lanes(row + at);
  }
  const float mean = sum_of(sums) / static_cast<float>(columns);
  const float variance = std::max((sum_of(squares) / static_cast<float>(columns)) - (mean * mean), 0.0F);
  const float factor = 1 / std::sqrt(variance + epsilon);
  for (size_t at = 0; at < stride; ++at) row[at] = ((row[at] - mean) * factor * gains[at]) + biases[at];
}

/// `product = left * right`, where `left` has `kTileRows` rows.
MEMOOR_VECTORISED void multiply_tile(const Matrix& left, const Matrix& right, Matrix& product) {
  for (size_t column = 0; column < right.columns(); column += kTileColumns) {
    Floats sums[kTileRows][2] = {};
    for (size_t at = 0; at < right.rows(); ++at) {
      const Floats* pair = as_lanes(right[at] + column);
#pragma GCC unroll 4
      for (size_t row = 0; row < kTileRows; ++row) {
        sums[row][0] += left[row][at] * pair[0];
        sums[row][1] += left[row][at] * pair[1];
      }
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < kTileRows; ++row) {
      as_lanes(product[row] + column)[0] = sums[row][0];
      as_lanes(product[row] + column)[1] = sums[row][1];
    }
  }
}

/// Replaces each score with 2 to the power of its distance from the highest, and gives their sum.
MEMOOR_VECTORISED float exponentiate(float* scores, size_t count) {
  // Any lower, and products with the result would be subnormal, which is slow.
  constexpr float kLowest = -60;
  const size_t groups = round_up(count, kLanes) / kLanes;
  const Integers lane = {0, 1, 2, 3, 4, 5, 6, 7};
  Floats* group = as_lanes(scores);
  const auto used = static_cast<int32_t>(count - ((groups - 1) * kLanes));
  group[groups - 1] = lane < used ? group[groups - 1] : Floats{} - INFINITY;
  Floats highest = group[0], sums{};
  for (size_t at = 1; at < groups; ++at) highest = group[at] > highest ? group[at] : highest;
  const float top = max_of(highest);
  for (size_t at = 0; at < groups; ++at) {
    Floats x = group[at] - top;
    x = x > kLowest ? x : Floats{} + kLowest;
    const Floats rounded = x + kRounder;
    // The Taylor series for the fraction, with the whole part added to its exponent.
    const Floats y = (x - (rounded - kRounder)) * std::numbers::ln2_v<float>;
    const Floats power = 1 + y * (1 + y * (1.0F / 2 + y * (1.0F / 6 + y * (1.0F / 24 + y * (1.0F / 120)))));
    group[at] =
        reinterpret_cast<Floats>(reinterpret_cast<Integers>(power) + (reinterpret_cast<Integers>(rounded) << 23));
    sums += group[at];
  }
  return sum_of(sums);
}

MEMOOR_VECTORISED void copy_scaled(const float* __restrict from, size_t size, float scale, float* __restrict to) {
  for (size_t at = 0; at < size; ++at) to[at] = from[at] * scale;
}

}  // namespace

void rescale(Matrix& sums, Columns columns, std::span<const float> row_scales, const Matrix& output_scales,
             const Matrix& biases) {
  for (size_t row = 0; row < row_scales.size(); ++row) {
    rescale_row(sums[row] + columns.first, columns.count, row_scales[row], output_scales[0] + columns.first,
                biases[0] + columns.first);
  }
}

void apply_gelu(Matrix& matrix, Columns columns) {
  for (size_t row = 0; row < matrix.rows(); ++row) gelu(matrix[row] + columns.first, columns.count);
}

void add_rows(Matrix& matrix, const Matrix& update) {
  add_values(matrix[0], update[0], matrix.rows() * matrix.stride());
}

void normalize_rows(Matrix& matrix, const Matrix& gains, const Matrix& biases, float epsilon) {
  for (size_t row = 0; row < matrix.rows(); ++row) {
    normalize_row(matrix[row], matrix.columns(), matrix.stride(), gains[0], biases[0], epsilon);
  }
}

void attend(Matrix& queries, const Matrix& keys, const Matrix& values, size_t size, Columns columns) {
  const size_t tokens = keys.rows();
  const float sharpness = std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(size));
  Matrix key_columns(size, tokens), head_values(tokens, size);
  Matrix tile(kTileRows, size), scores(kTileRows, tokens);
  for (size_t start = columns.first; start < columns.first + columns.count; start += size) {
    for (size_t token = 0; token < tokens; ++token) {
      for (size_t at = 0; at < size; ++at) key_columns[at][token] = keys[token][start + at];
      std::copy_n(values[token] + start, size, head_values[token]);
    }
    for (size_t first = 0; first < queries.rows(); first += kTileRows) {
      const size_t rows = std::min(kTileRows, queries.rows() - first);
      for (size_t row = 0; row < rows; ++row) copy_scaled(queries[first + row] + start, size, sharpness, tile[row]);
      multiply_tile(tile, key_columns, scores);
      std::array<float, kTileRows> totals{};
      for (size_t row = 0; row < rows; ++row) totals[row] = exponentiate(scores[row], tokens);
      multiply_tile(scores, head_values, tile);
      for (size_t row = 0; row < rows; ++row)
        copy_scaled(tile[row], size, 1 / totals[row], queries[first + row] + start);
      for (size_t row = rows; row < kTileRows; ++row) std::ranges::fill(tile.row(row), 0);
    }
  }
}

}  // namespace memoor::embedding
