#pragma once

// Stop words, stemming and segmentation for English and Chinese. All text given here is already case-folded.

#include <string>
#include <string_view>
#include <vector>

namespace memoor::search {

/// Whether a word says nothing about a question's topic: grammar, question words and pleasantries.
bool is_stop_word(std::string_view word);

/// One form for an English word's inflections, irregular ones included. Other words come back as they are.
std::string stem(std::string_view word);

/// A traditional Chinese character in simplified form, and a Latin letter without its accents.
char32_t plain_form(char32_t character);

/// Divides a run of Chinese, Japanese or Korean characters into words.
std::vector<std::string_view> segment(std::string_view run);

}  // namespace memoor::search
