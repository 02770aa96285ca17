#pragma once

#include "search/index/analyzer.hpp"
#include "text/dates.hpp"

namespace memoor::search {

/// What ranking reads from the text of a query.
struct Question {
  /// Whole words first, in the order of the text. The words of a date count only as parts.
  std::vector<QueryTerm> terms;
  std::vector<Period> periods;
  /// It names a date and no subject, as in `What did I do last week?`.
  bool is_date_only = false;
  bool asks_when = false;
};

Question parse_question(std::string_view text, Day today);

/// Keeps the first `limit` terms, and drops parts of words before whole words.
std::vector<QueryTerm> limit_terms(std::vector<QueryTerm> terms, size_t limit);

}  // namespace memoor::search
