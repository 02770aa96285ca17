#pragma once

#include <string>
#include <string_view>

namespace memoor::search {

/// Takes case-folded text, and gives it without accents and with Chinese in simplified form. A mark that makes another
/// letter, as in `й`, `が` or `कि`, is no accent.
std::string plain_letters(std::string_view folded);

}  // namespace memoor::search
