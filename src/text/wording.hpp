#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace memoor {

/// How two statements stand to each other, from furthest to closest.
enum class Likeness {
  unrelated,
  /// About the same thing, and both may be true.
  related,
  /// The same statement with a different value or the opposite sense: probably only one holds.
  clash,
  /// See `same_words`.
  same,
};

/// Whether two texts differ at most in case, width, spacing, the marks between clauses and how numbers are written.
bool same_words(std::string_view one, std::string_view other);

/// Equal for texts with the same words, and for a few more that only `same_words` tells apart.
std::string folded_words(std::string_view text);

/// Whether a short text means something else when it is said at another time: `Took my pills`, `明天休假`.
bool tells_of_occasion(std::string_view text);

/// Judges by the words that carry meaning (numbers, dates, names, negation), in Chinese and English. Quick at any
/// length.
Likeness compare_wording(std::string_view older, std::string_view newer);

/// The places of the pairs that may clash, the lower first. It reads each text once, so that among many texts only
/// these pairs need `compare_wording`.
std::vector<std::pair<size_t, size_t>> possible_clashes(std::span<const std::string_view> texts);

}  // namespace memoor
