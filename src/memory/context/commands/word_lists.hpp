#pragma once

#include <string>
#include <string_view>

namespace memoor {

/// The regular expression, with the name of each word list, such as `{please}` or `{记}`, replaced by its words.
std::string with_word_lists(std::string_view pattern);

}  // namespace memoor
