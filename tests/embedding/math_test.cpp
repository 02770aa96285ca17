// Holds the kernels to plain arithmetic.

#include <random>

#include "embedding/math/operators.hpp"
#include "embedding/math/quantizer.hpp"
#include "helpers/testing.hpp"

namespace memoor::embedding {
namespace {

Matrix filled(size_t rows, size_t columns, const std::function<float()>& next) {
  Matrix matrix(rows, columns);
  for (size_t row = 0; row < rows; ++row) std::ranges::generate(matrix.row(row), next);
  return matrix;
}

Matrix random_matrix(size_t rows, size_t columns, unsigned seed, float deviation = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal(0, deviation);
  return filled(rows, columns, [&] { return normal(random); });
}

Int8Rows quantized(const Matrix& matrix, Int8Limits limits) {
  Int8Rows rows;
  quantize_rows(matrix, limits, rows);
  return rows;
}

void expect_exact_sums(const Matrix& left, const Matrix& right) {
  const Int8Rows inputs = quantized(left, kInputLimits), weights = quantized(right, kWeightLimits);
  PackedWeights packed(round_up(weights.rows, Matrix::kBlock), weights.depth);
  packed.set(0, weights);
  for (const InstructionSet instructions : instruction_sets()) {
    Matrix sums(inputs.rows, weights.rows);
    multiply(inputs, packed, {0, sums.stride()}, sums, instructions);
    for (size_t row = 0; row < inputs.rows; ++row) {
      for (size_t output = 0; output < weights.rows; ++output) {
        const int8_t* input = &inputs.values[row * inputs.depth];
        const int expected = std::inner_product(input, input + inputs.depth, &weights.values[output * inputs.depth], 0);
        ASSERT_EQ(sums[row][output], expected) << "instruction set " << std::to_underlying(instructions);
      }
    }
  }
}

TEST(Int8Product, IsExactWithEveryInstructionSetAndShape) {
  for (unsigned rows = 1; rows <= 19; ++rows) {
    expect_exact_sums(random_matrix(rows, 20 + 13 * rows, rows), random_matrix(70, 20 + 13 * rows, 100 + rows));
  }
}

TEST(Int8Product, DoesNotOverflowWhenInputsAndWeightsAreParallel) {
  // Each spreads a half's length over another number of columns.
  for (const size_t spacing : {1, 2, 4, 8, 16, 64}) {
    size_t column = 0;
    const Matrix positive = filled(1, 1'536, [&] { return column++ % spacing == 0 ? 1.0F : 0.0F; });
    const Matrix negative = filled(1, 1'536, [&] { return column++ % spacing == 0 ? -1.0F : 0.0F; });
    expect_exact_sums(positive, positive);
    expect_exact_sums(positive, negative);
    expect_exact_sums(negative, negative);
  }
}

TEST(Quantizer, RoundsEachRowByItself) {
  Matrix matrix = random_matrix(3, 100, 1);
  matrix[1][7] = 1e6F;
  std::ranges::fill(matrix.row(2), 0);
  const Int8Rows rows = quantized(matrix, kInputLimits);
  EXPECT_LT(rows.scales[0], 0.05);
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 100; ++column) {
      EXPECT_NEAR(rows.values[row * rows.depth + column] * rows.scales[row], matrix[row][column],
                  0.501 * rows.scales[row]);
    }
  }
}

TEST(Operators, GeluFollowsTheErrorFunction) {
  Matrix matrix = random_matrix(2, 200, 2, 4);
  matrix[0][0] = 1e6F;
  matrix[0][1] = -1e6F;
  const Matrix before = matrix;
  apply_gelu(matrix, {0, 200});
  for (size_t column = 0; column < 200; ++column) {
    const double x = before[0][column];
    EXPECT_NEAR(matrix[0][column], x / 2 * (1 + std::erf(x / std::numbers::sqrt2)), 1e-4);
  }
}

TEST(Operators, NormalisingGivesMeanZeroAndVarianceOneAndKeepsThePadding) {
  Matrix matrix = random_matrix(1, 100, 3, 5);
  normalize_rows(matrix, filled(1, 100, [] { return 1.0F; }), Matrix(1, 100), 1e-12F);
  const std::span<const float> row = matrix.row(0);
  EXPECT_NEAR(std::reduce(row.begin(), row.end()), 0, 1e-3);
  EXPECT_NEAR(std::inner_product(row.begin(), row.end(), row.begin(), 0.0), 100, 1e-2);
  EXPECT_EQ(matrix[0][100], 0);
}

TEST(Operators, AttentionMixesTheValuesByTheSoftmaxOfEachHead) {
  constexpr size_t kHeads = 3, kSize = 10;
  for (const unsigned tokens : {1, 7, 8, 9, 70}) {
    const Matrix queries = random_matrix(tokens, kHeads * kSize, tokens, 3);
    const Matrix keys = random_matrix(tokens, kHeads * kSize, 4, 3), values = random_matrix(tokens, kHeads * kSize, 5);
    Matrix mixed = queries;
    attend(mixed, keys, values, kSize, {0, kSize});
    attend(mixed, keys, values, kSize, {kSize, (kHeads - 1) * kSize});
    for (size_t row = 0; row < tokens; ++row) {
      for (size_t column = 0; column < kHeads * kSize; ++column) {
        const float* query = queries[row] + column / kSize * kSize;
        double total = 0, sum = 0;
        for (size_t token = 0; token < tokens; ++token) {
          const double score = std::inner_product(query, query + kSize, keys[token] + column / kSize * kSize, 0.0);
          total += std::exp(score / std::sqrt(kSize));
          sum += std::exp(score / std::sqrt(kSize)) * values[token][column];
        }
        ASSERT_NEAR(mixed[row][column], sum / total, 1e-3) << tokens << " tokens";
      }
    }
  }
}

}  // namespace
}  // namespace memoor::embedding
