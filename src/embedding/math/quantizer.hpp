#pragma once

#include "embedding/math/int8_product.hpp"

namespace memoor::embedding {

/// Rounds each row to bytes, as finely as the limits allow. No row affects another. `output` keeps its memory.
void quantize_rows(const Matrix& matrix, Int8Limits limits, Int8Rows& output);

}  // namespace memoor::embedding
