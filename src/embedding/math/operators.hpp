#pragma once

// The steps of a transformer that work in floating point.

#include "embedding/math/matrix.hpp"

namespace memoor::embedding {

/// Turns the sums of an int8 product into a dense layer's output. `output_scales` and `biases` are single rows.
void rescale(Matrix& sums, Columns columns, std::span<const float> row_scales, const Matrix& output_scales,
             const Matrix& biases);

void apply_gelu(Matrix& matrix, Columns columns);

/// Adds the same row of `update` to each row.
void add_rows(Matrix& matrix, const Matrix& update);

/// Layer normalisation. `gains` and `biases` are single rows.
void normalize_rows(Matrix& matrix, const Matrix& gains, const Matrix& biases, float epsilon);

/// Multi-head attention, for the heads of `size` columns each that make up `columns`. Replaces each query with its
/// mixture of the values.
void attend(Matrix& queries, const Matrix& keys, const Matrix& values, size_t size, Columns columns);

}  // namespace memoor::embedding
