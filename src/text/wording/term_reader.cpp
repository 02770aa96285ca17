#include <re2/re2.h>

#include <utility>

#include "support/text.hpp"
#include "support/time.hpp"
#include "text/wording/term.hpp"

namespace memoor::wording {
namespace {

/// A full stop after one of these does not end the sentence.
constexpr std::string_view kTitles = " mr mrs ms dr prof ";

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_letter(char letter) { return is_capital(letter) || (letter >= 'a' && letter <= 'z'); }

/// Replaces full-width characters, Chinese punctuation and curly quotes with ASCII. Unlike NFKC, this keeps `10²`.
std::string to_ascii_forms(std::string_view text) {
  using View = std::u32string_view;
  std::string plain;
  for (size_t offset = 0; offset < text.size();) {
    char32_t character = next_char(text, offset);
    const bool in_clock = character == U'：' && !plain.empty() && is_digit(plain.back());
    const bool separates_words = View(U"，。；：！？（）").contains(character) && !in_clock;
    if (character >= U'！' && character <= U'～') character -= U'！' - U'!';
    if (character == U'。') character = '.';
    if (character == U'’' || character == U'‘') character = '\'';
    if (View(U"“”「」").contains(character)) character = '"';
    if (View(U"\t\r\u00a0\u3000").contains(character)) character = ' ';
    append_char(plain, character);
    if (separates_words) plain += ' ';
  }
  return plain;
}

class TermScanner {
 public:
  explicit TermScanner(std::string_view text) : rest_(text) {}

  Terms scan() && {
    terms_.reserve(rest_.size() / 3);
    while (!rest_.empty()) {
      size_t width = 0;
      const char32_t first = next_char(rest_, width);
      if (first == ' ') {
        take(1);
      } else if (is_pause()) {
        const char mark = take(1)[0];
        terms_.push_back({.type = TermType::pause});
        opens_sentence_ = mark != ',' && mark != '(' && mark != ')';
      } else {
        if (first == '"' || first == '`') {
          scan_quotation();
        } else if (is_cjk(first) || first == U'、' || first == U'〇') {
          scan_chinese(width);
        } else {
          scan_word();
        }
        opens_sentence_ = false;
      }
    }
    return std::move(terms_);
  }

 private:
  std::string_view take(size_t bytes) {
    const auto taken = rest_.substr(0, bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Whether punctuation comes next. The first mark of `.env` or `!important` is part of the word.
  bool is_pause() const {
    if (std::string_view("\n,;()").contains(rest_[0])) return true;
    return std::string_view(".:!").contains(rest_[0]) && (rest_.size() == 1 || rest_[1] <= ' ' || rest_[1] > '~');
  }

  void add_literal(std::string_view text) {
    terms_.push_back({.type = TermType::literal, .key = std::string(text), .written = std::string(text)});
  }

  void add_number(std::string digits, Scale scale = Scale::none) {
    terms_.push_back({.type = TermType::number, .key = std::move(digits), .scale = scale});
  }

  void scan_quotation() {
    const char mark = take(1)[0];
    add_literal(take(rest_.find(mark)));
    take(1);
  }

  void scan_chinese(size_t width) {
    Phrase known;
    size_t length = width;
    for (size_t end = 0; end < rest_.size();) {
      next_char(rest_, end);
      if (const Phrase found = look_up(rest_.substr(0, end)); !found.empty()) known = found, length = end;
      if (!is_phrase_prefix(rest_.substr(0, end))) break;
    }
    const size_t start = terms_.size();
    if (!known.empty()) {
      terms_.append_range(known);
      take(length);
    } else if (auto numeral = read_chinese_numeral(rest_); numeral.length > 0) {
      add_number(std::move(numeral.digits));
      take(numeral.length);
    } else {
      terms_.push_back({.key = std::string(take(width))});
    }
    for (Term& term : std::span(terms_).subspan(start)) term.chinese = true;
  }

  /// Where the word that starts at `start` ends, without the punctuation after it.
  size_t word_end(size_t start) const {
    size_t end = start;
    for (size_t next = end; next < rest_.size(); end = next) {
      const char32_t character = next_char(rest_, next);
      if (character <= ' ' || character == '"' || character == '`' || character == U'、' || is_cjk(character)) break;
    }
    const size_t last = rest_.substr(start, end - start).find_last_not_of(".,;:!?)");
    return last == std::string_view::npos ? end : start + last + 1;
  }

  void scan_word() {
    const size_t end = std::max<size_t>(word_end(0), 1);
    if (is_letter(rest_[0]) && scan_known_phrase(end)) return;
    const auto word = take(end);
    if (!std::ranges::any_of(word, is_digit)) return add_word(word);
    if (!add_numeric(word)) add_literal(word);
  }

  /// Reads the longest phrase of several words that the lexicon has, if one starts here.
  bool scan_known_phrase(size_t end) {
    if (is_capital(rest_[0]) && !opens_sentence_) return false;
    Phrase known;
    size_t length = 0;
    for (std::string words = ascii_lower(rest_.substr(0, end));
         is_phrase_prefix(words) && rest_.substr(end).starts_with(' ');) {
      const size_t next = word_end(end + 1);
      words += rest_.substr(end, next - end);
      end = next;
      if (const Phrase found = look_up(words); !found.empty()) known = found, length = end;
    }
    terms_.append_range(known);
    take(length);
    return length > 0;
  }

  void add_word(std::string_view word) {
    const std::string lower = ascii_lower(word);
    const bool is_name = std::ranges::any_of(word.substr(opens_sentence_ ? 1 : 0), is_capital);
    const bool is_identifier = is_name && !is_capital(word[0]);
    Phrase known = look_up(word);
    if (known.empty()) known = look_up(lower);
    if (kTitles.contains(" " + lower + " ") && rest_.starts_with('.')) take(1);
    // A name is not looked up as the common word with the same letters: `Will`, `US`, `plan A`.
    if (!known.empty() && (!is_name || !look_up(word).empty() || known[0].type == TermType::time ||
                           known[0].type == TermType::negation)) {
      terms_.append_range(known);
      if (word == "am") terms_.back().written = word;
    } else if (word.size() > 2 && word.ends_with("'s")) {
      add_word(word.substr(0, word.size() - 2));
      terms_.append_range(look_up("'s"));
    } else if (is_letter(word[0]) && !is_identifier &&
               std::ranges::all_of(word, [](char c) { return is_letter(c) || c == '-'; })) {
      if (!word.contains('-') || word.contains("--") || word.ends_with('-')) return add_stemmed(word);
      // Each part of `check-in` is a plain word.
      for (const auto part : split(word, '-')) add_stemmed(part);
    } else {
      add_literal(word);
    }
  }

  void add_stemmed(std::string_view word) { terms_.emplace_back(stem_word(ascii_lower(word))).written = word; }

  /// Adds a date, a time, or a number with its sign and unit. Returns false for any other word.
  bool add_numeric(std::string_view word) {
    static const RE2 date(R"((\d{4})[-/](0?[1-9]|1[0-2])[-/]0?([1-9]\d?))");
    static const RE2 quantity_pattern(
        R"(([$€£])?(\d\d?:\d\d|-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)([A-Za-z]{2,}|[%sh])?)");
    if (std::ranges::all_of(word, is_digit)) return add_number(std::string(word)), true;
    if (std::string year, month, day; RE2::FullMatch(word, date, &year, &month, &day)) {
      terms_.push_back({.type = TermType::time, .key = year, .scale = Scale::year});
      terms_.push_back(month_term(read_month(month)));
      terms_.push_back({.type = TermType::time, .key = day, .scale = Scale::day});
      return true;
    }
    std::string currency, digits, suffix;
    if (!RE2::FullMatch(word, quantity_pattern, &currency, &digits, &suffix)) return false;
    std::erase(digits, ',');
    const bool ordinal = suffix == "st" || suffix == "nd" || suffix == "rd" || suffix == "th";
    add_number(digits, ordinal ? Scale::ordinal : digits.contains(':') ? Scale::clock : Scale::none);
    opens_sentence_ = false;
    if (suffix == "s" || suffix == "h") suffix = suffix == "s" ? "second" : "hour";
    if (!suffix.empty() && !ordinal) add_word(suffix);
    if (!currency.empty()) add_word(currency);
    return true;
  }

  std::string_view rest_;
  Terms terms_;
  bool opens_sentence_ = true;
};

/// Whether a term adds no meaning in its context: `on` before a date, `for` before a duration.
bool is_stop_word(const Term& term, const Term* before, const Term* after) {
  if (term.type == TermType::emphasis) return before == nullptr || before->type != TermType::negation;
  if (after == nullptr) return term.key == "了" && before != nullptr && before->key.ends_with("years old");
  if (term.key == "个") return before != nullptr && before->type == TermType::number;
  if (term.key == "of") return before != nullptr && before->scale == Scale::amount && !before->key.ends_with('%');
  // Politeness at the start of a request.
  if (term.key == "请") return before == nullptr;
  if (term.type != TermType::preposition) return false;
  if (term.key == "for") return after->scale == Scale::duration && after->is_value();
  return after->type == TermType::time && (term.key == "on" || term.key == "at" || term.key == "in");
}

/// A connector or a pause that is dropped is recorded on the next term.
Terms drop_stop_words(Terms all) {
  Terms kept;
  kept.reserve(all.size());
  Connector connector = Connector::none;
  bool paused = false;
  for (size_t i = 0; i < all.size(); ++i) {
    Term& term = all[i];
    const Term* before = kept.empty() ? nullptr : &kept.back();
    const Term* after = i + 1 < all.size() ? &all[i + 1] : nullptr;
    const bool ends_clause = after == nullptr || after->type == TermType::pause;
    if (term.type == TermType::pause) {
      paused = before != nullptr;
      connector = Connector::none;
    } else if (term.type == TermType::connector && (!ends_clause || term.connector == Connector::of)) {
      if (connector == Connector::none || term.connector != Connector::of) connector = term.connector;
    } else if (!is_stop_word(term, before, after)) {
      term.connector = std::exchange(connector, Connector::none);
      term.after_pause = std::exchange(paused, false);
      kept.push_back(std::move(term));
    }
  }
  return kept;
}

/// Puts the parts of each date in one order, the widest first. A list of several dates stays as it is.
void order_times(Terms& terms) {
  for (auto start = terms.begin(); start != terms.end();) {
    const auto end = std::find_if(start + 1, terms.end(), [&](const Term& term) {
      return start->type != TermType::time || term.type != TermType::time || term.after_pause ||
             term.connector == Connector::be;
    });
    const bool distinct = std::all_of(
        start, end, [&](const Term& term) { return std::ranges::count(start, end, term.scale, &Term::scale) == 1; });
    if (end - start > 1 && distinct) {
      const Connector connector = start->connector;
      const bool after_pause = std::exchange(start->after_pause, false);
      std::ranges::sort(start, end, {}, &Term::scale);
      std::for_each(start, end, [](Term& term) { term.connector = Connector::none; });
      start->connector = connector;
      start->after_pause = after_pause;
    }
    start = end;
  }
}

}  // namespace

Terms read_terms(std::string_view text) {
  Terms terms = drop_stop_words(join_values(TermScanner(to_ascii_forms(text)).scan()));
  order_times(terms);
  return terms;
}

std::vector<std::string_view> topic_of(Phrase terms) {
  std::vector<std::string_view> keys;
  for (const Term& term : terms) {
    const bool is_grammar = term.type == TermType::first_person || term.type == TermType::preposition ||
                            term.type == TermType::negation || term.type == TermType::conjunction ||
                            term.type == TermType::qualifier || term.type == TermType::change;
    if (!is_grammar) keys.insert(keys.end(), term.is_character() ? 1 : 2, term.key);
  }
  std::ranges::sort(keys);
  return keys;
}

Difference difference(Phrase older, Phrase newer) {
  const size_t start = std::ranges::mismatch(older, newer, same_key).in1 - older.begin();
  const Phrase one = older.subspan(start), other = newer.subspan(start);
  const size_t end =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend(), same_key).first - one.rbegin();
  return {older.first(start), one.first(one.size() - end), other.first(other.size() - end), one.last(end)};
}

bool is_question(Phrase terms) { return has(terms, "?") || has(terms, "吗"); }

bool is_past_event(Phrase terms) {
  return std::ranges::any_of(terms, [](const Term& term) {
    return (term.form == WordForm::past && term.connector != Connector::be && term.type != TermType::negation) ||
           term.key == "was" || term.key == "了";
  });
}

Terms claim_of(Phrase terms) {
  Terms claim;
  for (const Term& term : terms) {
    const bool is_particle = term.key == "已经" || (term.key == "了" && &term == &terms.back());
    if (term.type != TermType::change && !is_particle) claim.push_back(term);
  }
  return claim;
}

}  // namespace memoor::wording
