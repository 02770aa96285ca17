#include "support/names.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "support/text.hpp"

namespace memoor {
namespace {

std::string canonical(std::string_view name) {
  std::string text = ascii_lower(trim(name));
  std::ranges::replace(text, '-', '_');
  return text;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<size_t> find_name(std::span<const std::string_view> names, std::string_view text) {
  const auto found = std::ranges::find(names, canonical(text), canonical);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

bool is_mistyped(std::string_view typed, std::string_view word) {
  const std::string one = ascii_lower(typed), other = ascii_lower(word);
  const auto is_word = [](const std::string& text) {
    return text.size() >= 4 && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz ") == text.npos;
  };
  if (!is_word(one) || !is_word(other) || one.front() != other.front()) return false;
  const size_t distance = edit_distance(one, other);
  return distance == 1 || (distance == 2 && std::ranges::is_permutation(one, other));
}

std::optional<std::string_view> closest_name(std::span<const std::string_view> names, std::string_view text) {
  const std::string typed = canonical(truncate(text, 200));
  std::optional<std::string_view> best;
  size_t least = SIZE_MAX;
  for (const auto name : names) {
    const std::string known = canonical(name);
    const size_t distance = edit_distance(typed, known);
    const size_t shorter = std::min(typed.size(), known.size());
    const bool part = shorter >= 4 && (typed.contains(known) || known.contains(typed));
    const bool swapped = distance == 2 && std::ranges::is_permutation(typed, known);
    if ((distance <= std::max<size_t>(1, (shorter + 1) / 3) || part || swapped) && distance < least) {
      best = name;
      least = distance;
    }
  }
  return best;
}

}  // namespace memoor
