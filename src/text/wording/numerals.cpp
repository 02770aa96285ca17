#include "text/wording/numerals.hpp"

#include <cstdint>
#include <optional>
#include <vector>

#include "support/text.hpp"

namespace memoor::wording {
namespace {

std::optional<int64_t> value_of(char32_t character) {
  if (const size_t digit = std::u32string_view(U"零一二三四五六七八九十").find(character); digit <= 10) return digit;
  switch (character) {
    case U'〇': return 0;
    case U'两': return 2;
    case U'百': return 100;
    case U'千': return 1000;
    case U'万': return 10'000;
    default: return std::nullopt;
  }
}

/// Adds up digits and the powers of ten after them.
std::optional<int64_t> sum_of(std::span<const int64_t> values) {
  int64_t total = 0, digit = 0, power = 100'000, last_place = 1;
  if (values[0] > 10) return std::nullopt;
  for (const int64_t value : values) {
    if (value < 10) {
      if (digit != 0) return std::nullopt;
      digit = value;
      if (value == 0) last_place = 1;
      continue;
    }
    if (value == 10'000 && total < value) {
      total = (total + digit) * value;
    } else if (value < power) {
      total += (digit == 0 ? 1 : digit) * value;
    } else {
      return std::nullopt;
    }
    digit = 0;
    power = value;
    last_place = value / 10;  // 一千五 is 1,500.
  }
  return total + digit * last_place;
}

}  // namespace

Numeral read_chinese_numeral(std::string_view text) {
  std::vector<int64_t> values;
  std::string spelt;
  size_t length = 0;
  for (size_t next = 0; next < text.size(); length = next) {
    const auto value = value_of(next_char(text, next));
    if (!value) break;
    values.push_back(*value);
    if (*value < 10) spelt += std::to_string(*value);
  }
  if (values.empty()) return {};
  if (spelt.size() == values.size() && spelt.size() >= 4) return {spelt, length};  // 二〇二六
  const auto sum = sum_of(values);
  return {sum ? std::to_string(*sum) : std::string(text.substr(0, length)), length};
}

}  // namespace memoor::wording
