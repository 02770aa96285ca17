#pragma once

// Fits text into a model's context. All counts are those of `estimate_tokens`.

#include "support/text.hpp"

namespace memoor {

class TokenBudget {
 public:
  explicit TokenBudget(size_t tokens) : left_(tokens) {}

  size_t left() const { return left_; }

  /// Whether `reserve` tokens would be left after spending `cost`.
  bool fits(size_t cost, size_t reserve = 0) const { return cost + reserve <= left_; }

  /// Spends the cost and gives true if it fits. Otherwise spends nothing.
  bool spend(size_t cost, size_t reserve = 0) {
    if (!fits(cost, reserve)) return false;
    left_ -= cost;
    return true;
  }

  /// An equal share for each of `count` notes, but no more than `limit`.
  size_t share(size_t count, size_t limit) const { return std::min(limit, left_ / std::max<size_t>(count, 1)); }

 private:
  size_t left_;
};

/// Cuts off the end of the text, between characters, so that it fits. Gives whether anything was cut.
inline bool cut_to_fit(std::string& text, size_t tokens) {
  const size_t size = text.size();
  text.resize(truncate_tokens(text, tokens).size());
  return text.size() < size;
}

/// Shortens a text to its start and its end, which is where people put their request.
inline std::string head_and_tail(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  return std::string(truncate(text, bytes / 2)).append("\n").append(tail_of(text, bytes / 2));
}

}  // namespace memoor
