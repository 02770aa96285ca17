#pragma once

#include <string>
#include <string_view>

namespace memoor::wording {

struct Numeral {
  std::string digits;
  /// In bytes. Zero when there is none.
  size_t length = 0;
};

/// The number in Chinese characters at the start of a text. For a vague or invalid number, such as `三四`, `digits`
/// holds the characters unchanged.
Numeral read_chinese_numeral(std::string_view text);

}  // namespace memoor::wording
