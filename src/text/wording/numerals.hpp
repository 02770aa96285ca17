#pragma once

#include "text/wording/term.hpp"

namespace memoor::wording {

struct Numeral {
  std::string digits;
  /// In bytes. Zero when there is none.
  size_t length = 0;
};

/// The number in Chinese characters at the start of a text. One that is vague or ill-formed, such as `三四`, keeps its
/// characters in place of digits.
Numeral read_chinese_numeral(std::string_view text);

/// For a month from 1 to 12.
Term month_term(int month);

}  // namespace memoor::wording
