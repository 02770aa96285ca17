#include "support/json_scanner.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "support/bad_characters.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

class JsonScanner {
 public:
  JsonScanner(std::string_view text, const JsonScanOptions& options) : text_(text), options_(options) {}

  std::expected<JsonNode, JsonScanError> document(char opener) {
    JsonNode root;
    const bool is_read = peek() == opener ? value(root, 0) : expect(opener == '{' ? "`{`" : "`[`");
    if (!is_read) return std::unexpected(error_);
    peek();
    if (at_ < text_.size()) return std::unexpected(JsonScanError{at_, "the end of the file"});
    return root;
  }

 private:
  /// Records an error at the current offset. Always returns false.
  bool expect(std::string_view expected, bool is_over_limit = false) {
    error_ = {at_, expected, is_over_limit};
    return false;
  }

  void consume(const RE2& pattern) {
    if (std::string_view rest = text_.substr(at_); RE2::Consume(&rest, pattern)) at_ = text_.size() - rest.size();
  }

  /// Skips to the next token and returns its first byte, or NUL at the end.
  char peek() {
    if (options_.is_jsonc) {
      static const RE2 comments(R"((?:[ \t\r\n]|//[^\r\n]*|/\*(?s:.*?)\*/)*)");
      consume(comments);
    }
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  /// Reads the string, number or word at the current offset.
  bool scalar(std::string_view& bytes) {
    const size_t start = at_;
    if (options_.is_jsonc) {
      static const RE2 valid(R"("(?:[^"\\\x00-\x1F]|\\["\\/bfnrt]|\\u[[:xdigit:]]{4})*")"
                             R"(|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null)");
      consume(valid);
    } else if (at_ == text_.size() || text_[at_] != '"') {
      at_ = std::min(text_.find_first_of(",:]}[{\" \t\r\n", at_), text_.size());
    } else if (const size_t end = closing_quote(text_, at_); end < text_.size()) {
      at_ = end + 1;
    }
    bytes = text_.substr(start, at_ - start);
    return at_ > start;
  }

  bool children(JsonNode& parent, char closer, int depth) {
    if (take(closer)) return true;
    do {
      parent.has_trailing_comma = options_.is_jsonc && peek() == closer;
      if (parent.has_trailing_comma) break;
      const bool is_kept = depth <= options_.kept_depth;
      if (depth > options_.max_depth) return expect("less nesting", true);
      if (is_kept && ++nodes_ > options_.max_nodes) return expect("fewer values", true);
      JsonNode child;
      if (closer == '}' && (peek() != '"' || !scalar(child.key))) return expect("a name in double quotes");
      if (closer == '}' && !take(':')) return expect("`:`");
      if (!value(child, depth)) return false;
      if (is_kept) parent.children.push_back(std::move(child));
    } while (take(','));
    return take(closer) || expect(closer == '}' ? "`,` or `}`" : "`,` or `]`");
  }

  bool value(JsonNode& node, int depth) {
    const char first = peek();
    if (first != '{' && first != '[') {
      return scalar(node.bytes) || expect(first == '"' ? "a closed string with each backslash doubled" : "a value");
    }
    const size_t start = at_++;
    if (!children(node, first == '{' ? '}' : ']', depth + 1)) return false;
    node.bytes = text_.substr(start, at_ - start);
    return true;
  }

  std::string_view text_;
  JsonScanOptions options_;
  size_t at_ = 0, nodes_ = 0;
  JsonScanError error_;
};

/// The value of the `\uXXXX` that the text starts with, or 0.
char32_t escaped_unit(std::string_view text) {
  uint16_t unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  return unit;
}

/// This accepts half a surrogate pair, which a client leaves when it cuts an emoji in two.
std::string unescape(std::string_view literal) {
  constexpr std::string_view kLetters = "bfnrt";
  constexpr std::string_view kControls = "\b\f\n\r\t";
  std::string_view rest = literal.substr(1, literal.size() - 2);
  std::string text;
  for (size_t mark = 0; (mark = rest.find('\\')) != rest.npos && mark + 1 < rest.size();) {
    text += rest.substr(0, mark);
    rest.remove_prefix(mark);
    if (rest[1] != 'u' || rest.size() < 6) {
      text += kLetters.contains(rest[1]) ? kControls[kLetters.find(rest[1])] : rest[1];
      rest.remove_prefix(2);
      continue;
    }
    char32_t character = escaped_unit(rest);
    rest.remove_prefix(6);
    if (const char32_t low = escaped_unit(rest); (character & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00) {
      character = 0x10000 + ((character & 0x3FF) << 10) + (low & 0x3FF);
      rest.remove_prefix(6);
    }
    append_char(text, character >= 0xD800 && character <= 0xDFFF ? U'\uFFFD' : character);
  }
  return text += rest;
}

}  // namespace

const JsonNode& JsonNode::operator[](std::string_view name) const {
  static const JsonNode absent;
  if (!is_object()) return absent;
  for (const JsonNode& child : children | std::views::reverse) {
    if (child.key.contains('\\') ? unescape(child.key) == name : child.key.substr(1, child.key.size() - 2) == name) {
      return child;
    }
  }
  return absent;
}

std::string JsonNode::text() const { return is_string() ? repair_text(unescape(bytes)) : ""; }

std::expected<JsonNode, JsonScanError> scan_json(std::string_view text, char opener, const JsonScanOptions& options) {
  return JsonScanner(text, options).document(opener);
}

size_t closing_quote(std::string_view text, size_t start) {
  for (size_t end = text.find('"', start + 1); end != text.npos; end = text.find('"', end + 1)) {
    const size_t backslashes = end - 1 - text.find_last_not_of('\\', end - 1);
    if (backslashes % 2 == 0) return end;
  }
  return text.size();
}

}  // namespace memoor
