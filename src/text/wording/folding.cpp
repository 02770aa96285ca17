// `same_words` and `folded_words`. They ignore only differences that cannot change a fact: signs, symbols, question
// marks, quotations and code all stay as they are.

#include "support/text.hpp"
#include "text/wording.hpp"
#include "text/wording/term.hpp"

namespace memoor {
namespace {

using Characters = std::u32string_view;

/// Longer texts are compared exactly.
constexpr size_t kLongestFolded = 16'384;

/// Case changes the meaning of these: `Mb` is not `MB`, and `US` is not `us`.
constexpr std::string_view kCasedUnits = " b kb mb gb tb bps kbps mbps gbps m mw mwh ";
constexpr std::string_view kCasedWords = " US IT WHO ";

struct Token {
  std::string key;
  /// Set if the token was written as a single Chinese character.
  char32_t character = 0;
  bool is_number = false;
  bool ends_clause = false;
  /// Whether `、` follows the token, and whether a space does.
  bool ends_item = false, before_space = false;
};

char32_t half_width(char32_t c) {
  if (c >= U'！' && c <= U'～') return c - (U'！' - U'!');
  if (c == U'’' || c == U'‘') return '\'';
  if (c == U'−') return '-';
  if (c == U'￥') return U'¥';
  return Characters(U"\t\r\u00a0\u2009\u200b\u202f\u3000\ufeff").contains(c) ? U' ' : c;
}

bool is_ascii_digit(char32_t c) { return c >= '0' && c <= '9'; }
bool is_upper_case(char32_t c) { return c >= 'A' && c <= 'Z'; }
bool is_lower_case(char32_t c) { return c >= 'a' && c <= 'z'; }

/// A letter of a script that puts spaces between its words.
bool is_alphabetic(char32_t c) {
  return is_upper_case(c) || is_lower_case(c) || (c >= 0xC0 && c < 0x2000 && c != U'×' && c != U'÷' && !is_cjk(c));
}

bool is_alphanumeric(char32_t c) { return is_alphabetic(c) || is_ascii_digit(c); }

std::string utf8_of(Characters characters) {
  std::string text;
  for (const char32_t character : characters) append_char(text, character);
  return text;
}

/// `1.5` and 4 give `15000`.
std::string shift_decimal_point(std::string digits, size_t power) {
  const size_t point = std::min(digits.find('.'), digits.size());
  const size_t decimals = digits.size() - std::min(point + 1, digits.size());
  if (point < digits.size()) digits.erase(point, 1);
  if (decimals > power) return digits.insert(point + power, ".");
  return digits.append(power - decimals, '0');
}

/// A path, an option, an assignment or a code such as `aB3x`.
bool looks_like_code(Characters chunk) {
  if (chunk.find_first_of(U"/\\_=") != chunk.npos || chunk.starts_with(U"--")) return true;
  if (chunk.size() > 1 && Characters(U"-$.:").contains(chunk[0]) && is_alphabetic(chunk[1])) return true;
  for (size_t at = 1; at + 1 < chunk.size(); ++at) {
    if (is_alphabetic(chunk[at - 1]) && is_ascii_digit(chunk[at]) && is_alphabetic(chunk[at + 1])) return true;
  }
  return false;
}

class FoldingTokenizer {
 public:
  explicit FoldingTokenizer(std::string_view text) {
    const std::string composed = compose(text);
    for (size_t offset = 0; offset < composed.size();) written_ += next_char(composed, offset);
    std::ranges::transform(written_, std::back_inserter(plain_), half_width);
  }

  std::vector<Token> read() && {
    while (at_ < plain_.size()) {
      const char32_t first = plain_[at_];
      if (first == ' ') {
        if (!tokens_.empty()) tokens_.back().before_space = true;
        ++at_;
      } else if (first == '\n') {
        read_line_break();
      } else if (read_pause() || read_quotation() || read_code() || read_digits() || read_numeral()) {
        continue;
      } else if (is_alphabetic(first)) {
        read_word();
      } else {
        tokens_.push_back({utf8_of({&first, 1}), is_cjk(first) ? first : 0});
        ++at_;
      }
    }
    return std::move(tokens_);
  }

 private:
  /// Returns a space for a position outside the text.
  char32_t peek(size_t at) const { return at < plain_.size() ? plain_[at] : U' '; }
  Characters plain(size_t start, size_t end) const { return Characters(plain_).substr(start, end - start); }
  size_t skip(size_t at, bool (*is_part)(char32_t)) const {
    while (is_part(peek(at))) ++at;
    return at;
  }

  void end_clause() {
    if (!tokens_.empty()) tokens_.back().ends_clause = true;
  }

  /// Indentation is kept as a token, because it can change the meaning, as in YAML or a nested list.
  void read_line_break() {
    end_clause();
    const size_t end = std::min(plain_.find_first_not_of(' ', ++at_), plain_.size());
    if (end > at_ && peek(end) != '\n') tokens_.push_back({'\n' + utf8_of(written_.substr(at_, end - at_))});
    at_ = end;
  }

  bool is_chinese_pause(size_t at) const {
    const bool in_clock = written_[at] == U'：' && is_ascii_digit(peek(at - 1)) && is_ascii_digit(peek(at + 1));
    const bool is_sign = written_[at] == U'—' && is_ascii_digit(peek(at + 1)) && peek(at - 1) != U'—';
    const bool is_final_tilde = plain_[at] == '~' && at + 1 == plain_.size() && is_cjk(peek(at - 1));
    return (Characters(U"，。、；：！…—").contains(written_[at]) && !in_clock && !is_sign) || is_final_tilde;
  }

  /// Reads punctuation that ends a clause, but not the marks in `1,5`, `3:30`, `!=`, `a.out`, `git add .` or `cd ..`.
  bool read_pause() {
    const char32_t before = peek(at_ - 1);
    size_t end = at_ + 1;
    if (!is_chinese_pause(at_) && (plain_[at_] != ',' || (is_ascii_digit(before) && is_ascii_digit(peek(end))))) {
      end = skip(at_, [](char32_t c) { return Characters(U".;:!").contains(c); });
      const bool closes = peek(end) <= ' ' || is_cjk(peek(end));
      if (end == at_ || before <= ' ' || before == '.' || !closes) return false;
    }
    end_clause();
    if (written_[at_] == U'、' && !tokens_.empty()) tokens_.back().ends_item = true;
    at_ = end;
    return true;
  }

  /// A quotation is one token, kept exactly. Single and double quotes differ, but curly and straight ones do not.
  bool read_quotation() {
    const char32_t opener = written_[at_];
    const size_t kind = Characters(U"`\"'“‘「『").find(opener);
    if (kind == Characters::npos || (plain_[at_] == '\'' && is_alphanumeric(peek(at_ - 1)))) return false;
    const size_t start = opener == '`' ? skip(at_, [](char32_t c) { return c == '`'; }) : at_ + 1;
    const std::u32string closer(start - at_, Characters(U"`\"'”’」』")[kind]);
    const size_t end = written_.find(closer, start);
    if (end == Characters::npos) return false;
    const std::string inside = utf8_of(written_.substr(start, end - start));
    const std::string mark = utf8_of(Characters(U"`\"'\"'「『").substr(kind, 1));
    if (trim(inside).empty()) {
      tokens_.push_back({utf8_of(written_.substr(at_, end - at_))});
    } else {
      tokens_.push_back({opener == '`' ? inside : mark + inside + mark});
    }
    at_ = end + closer.size();
    return true;
  }

  bool read_code() {
    if (at_ < chunk_end_) return false;
    size_t end = at_;
    while (peek(end) > ' ' && !is_cjk(peek(end)) && !is_chinese_pause(end)) ++end;
    chunk_end_ = end;
    const size_t last = plain(at_, end).find_last_not_of(U".,;:");
    if (last != Characters::npos && is_alphanumeric(plain_[at_ + last])) end = at_ + last + 1;
    if (!looks_like_code(plain(at_, end))) return false;
    tokens_.push_back({utf8_of(plain(at_, end))});
    at_ = end;
    return true;
  }

  /// A number in digits, with its sign. `1.10` and `007` keep their zeros.
  bool read_digits() {
    const bool is_negative = plain_[at_] == '-' && !is_alphanumeric(peek(at_ - 1));
    const size_t start = at_ + (is_negative ? 1 : 0);
    size_t end = skip(start, is_ascii_digit);
    if (end == start) return false;
    const bool can_group = end - start <= 3 && plain_[start] != '0' && peek(start - 1) != '.';
    while (can_group && peek(end) == ',' && skip(end + 1, is_ascii_digit) == end + 4) end += 4;
    if (peek(end) == '.' && is_ascii_digit(peek(end + 1))) end = skip(end + 1, is_ascii_digit);
    std::string digits = utf8_of(plain(at_, end));
    std::erase(digits, ',');
    if (const size_t next = end + (peek(end) == ' ' ? 1 : 0); peek(next) == U'万') {
      digits = shift_decimal_point(std::move(digits), 4);
      end = next + 1;
    }
    tokens_.push_back({.key = std::move(digits), .is_number = true});
    at_ = end;
    return true;
  }

  bool read_numeral() {
    constexpr size_t kLongestNumeral = 32, kBytesEach = 3;
    if (plain_[at_] < U'〇') return false;
    wording::Numeral numeral = wording::read_chinese_numeral(utf8_of(plain(at_, at_ + kLongestNumeral)));
    if (numeral.length == 0) return false;
    tokens_.push_back({std::move(numeral.digits), numeral.length == kBytesEach ? plain_[at_] : 0, true});
    at_ += numeral.length / kBytesEach;
    return true;
  }

  void read_word() {
    size_t end = skip(at_, is_alphabetic);
    while (peek(end) == '\'' && is_alphabetic(peek(end + 1))) end = skip(end + 1, is_alphabetic);
    const Characters letters = plain(at_, end);
    const std::string word = utf8_of(letters), lower = fold(word);
    // `check-in` is `check in`.
    at_ = end + (peek(end) == '-' && is_alphabetic(peek(end + 1)) ? 1 : 0);

    const bool follows_number = !tokens_.empty() && tokens_.back().is_number && !tokens_.back().ends_clause;
    const wording::Phrase known = wording::look_up(lower);
    if (known.size() == 1 && known[0].type == wording::TermType::number && known[0].scale == wording::Scale::none) {
      add_spelt_number(known[0].key, follows_number && tokens_.size() == spelt_tens_);
    } else if (follows_number && (lower == "hundred" || lower == "thousand")) {
      tokens_.back().key = shift_decimal_point(tokens_.back().key, lower == "hundred" ? 2 : 3);
      spelt_tens_ = 0;
    } else {
      const bool is_identifier = is_lower_case(letters[0]) && std::ranges::any_of(letters, is_upper_case);
      const bool is_cased =
          kCasedWords.contains(' ' + word + ' ') || (follows_number && kCasedUnits.contains(' ' + lower + ' '));
      tokens_.push_back({is_identifier || is_cased ? word : lower});
    }
  }

  void add_spelt_number(const std::string& digits, bool follows_tens) {
    if (follows_tens && digits.size() == 1 && digits != "0") {
      tokens_.back().key.back() = digits[0];
      spelt_tens_ = 0;
      return;
    }
    tokens_.push_back({.key = digits, .is_number = true});
    if (digits.size() == 2 && digits[0] > '1') spelt_tens_ = tokens_.size();
  }

  /// The text as written, and with full-width characters replaced by their ASCII forms.
  std::u32string written_, plain_;
  size_t at_ = 0;
  /// `read_code` has already checked the text before this position.
  size_t chunk_end_ = 0;
  /// The number of tokens just after a word such as `twenty`, to which a following `one` is added.
  size_t spelt_tens_ = 0;
  std::vector<Token> tokens_;
};

bool is_negation(const Token& token) {
  return token.key == "no" || token.key == "not" || token.key == "never" || token.key.ends_with("n't") ||
         Characters(U"不没别勿非否").contains(token.character);
}

/// One text may omit punctuation that the other has, but may not move it. It may not omit the mark after a negation
/// (`No, deploy`), or between list items that would then read as one word (`苹果、手机`).
bool has_compatible_pauses(std::span<const Token> one, std::span<const Token> other) {
  bool one_has_more = false, other_has_more = false;
  for (size_t at = 0; at + 1 < one.size(); ++at) {
    if (one[at].ends_clause == other[at].ends_clause) continue;
    if ((one[at].ends_item && !other[at].before_space) || (other[at].ends_item && !one[at].before_space)) return false;
    if (is_negation(one[at]) || (at > 0 && one[at].character != 0 && is_negation(one[at - 1]))) return false;
    (one[at].ends_clause ? one_has_more : other_has_more) = true;
  }
  return !one_has_more || !other_has_more;
}

/// `二层` and `两层` can each be written `2层`, but they differ from each other.
bool same_token(const Token& one, const Token& other) {
  return one.key == other.key && (one.character == other.character || one.character == 0 || other.character == 0);
}

}  // namespace

std::string folded_words(std::string_view text) {
  text = trim(text);
  std::string words;
  if (text.size() <= kLongestFolded) {
    for (const Token& token : FoldingTokenizer(text).read()) words.append(token.key).push_back(' ');
  }
  return words.empty() ? compose(text) : words;
}

bool same_words(std::string_view one, std::string_view other) {
  one = trim(one);
  other = trim(other);
  if (one == other) return true;
  if (std::max(one.size(), other.size()) > kLongestFolded) return compose(one) == compose(other);
  const std::vector<Token> first = FoldingTokenizer(one).read(), second = FoldingTokenizer(other).read();
  return !first.empty() && std::ranges::equal(first, second, same_token) && has_compatible_pauses(first, second);
}

}  // namespace memoor
