#pragma once

// Turns text into the terms that keyword search matches. A term holds no space and no quotation mark.

#include <string>
#include <string_view>
#include <vector>

namespace memoor::search {

/// One spelling for case, width, accents, and simplified and traditional Chinese. Applying it again changes nothing.
std::string normalize(std::string_view text);

/// Every term of a text, in order and with repeats: English stems, whole identifiers and paths as well as their
/// parts, and each Chinese character and pair of characters, in simplified form.
std::vector<std::string> index_terms(std::string_view text);

/// Whether more of the text's words are Chinese, Japanese or Korean than are not.
bool is_mostly_chinese(std::string_view text);

struct QueryTerm {
  std::string text;
  /// 1 for a word; less for a part of one, or for a pair of characters that spans two words.
  float weight = 1;
  /// Whether it is a word of the question. Only words count towards how much of the question a record covers.
  bool is_word = true;
};

/// The distinct terms of a question, without stop words. Small talk has none.
std::vector<QueryTerm> query_terms(std::string_view text);
/// For a text that has lost its accents since it was `typed`. A word that had some is no stop word.
std::vector<QueryTerm> query_terms(std::string_view text, std::string_view typed);

/// The share of their words that two texts have in common, from 0 to 1, given the `query_terms` of each.
double overlap(const std::vector<QueryTerm>& first, const std::vector<QueryTerm>& second);

}  // namespace memoor::search
