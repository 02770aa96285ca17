#pragma once

#include <span>

#include "embedding/math/simd.hpp"

namespace memoor::embedding {

/// Some of a matrix's columns.
struct Columns {
  size_t first = 0;
  size_t count = 0;
};

/// Floats in rows. Zeros fill each row up to whole blocks, so that no loop has a remainder to deal with.
class Matrix {
 public:
  static constexpr size_t kBlock = 64;

  Matrix() = default;
  Matrix(size_t rows, size_t columns)
      : rows_(rows), columns_(columns), stride_(round_up(columns, kBlock)), values_(rows * stride_) {}

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  /// The distance between rows.
  size_t stride() const { return stride_; }

  float* operator[](size_t row) { return values_.data() + (row * stride_); }
  const float* operator[](size_t row) const { return values_.data() + (row * stride_); }
  std::span<float> row(size_t number) { return {(*this)[number], columns_}; }

  /// Drops the later rows.
  void keep_rows(size_t count) { rows_ = count; }

 private:
  size_t rows_ = 0;
  size_t columns_ = 0;
  size_t stride_ = 0;
  AlignedVector<float> values_;
};

}  // namespace memoor::embedding
