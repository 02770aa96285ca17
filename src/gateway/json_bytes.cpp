#include "gateway/json_bytes.hpp"

#include <charconv>

#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::gateway {
namespace {

constexpr int kMaxDepth = 500;
constexpr size_t kMaxNodes = 500'000;

class ByteReader {
 public:
  ByteReader(std::string_view text, int levels) : text_(text), levels_(levels) {}

  Result<Node> document() {
    if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
    Node root;
    if (peek() == '{' && value(root, 0) && peek() == '\0' && at_ == text_.size()) return root;
    if (over_limit_) {
      return fail(Code::too_large,
                  fmt("The JSON nests deeper than {} levels or has over {} values.", kMaxDepth, kMaxNodes));
    }
    return fail(Code::invalid_request, fmt("The body is not a JSON object: it goes wrong at byte {}.", at_ + 1),
                "Send JSON in UTF-8, not compressed.");
  }

 private:
  char peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  bool string(std::string_view& bytes) {
    if (peek() != '"') return false;
    for (size_t end = text_.find('"', at_ + 1); end != text_.npos; end = text_.find('"', end + 1)) {
      const size_t backslashes = end - 1 - text_.find_last_not_of('\\', end - 1);
      if (backslashes % 2 != 0) continue;
      bytes = text_.substr(at_, end + 1 - at_);
      at_ = end + 1;
      return true;
    }
    return false;
  }

  bool children(Node& parent, char closing, int depth) {
    if (take(closing)) return true;
    do {
      Node child;
      over_limit_ = depth > kMaxDepth || (depth <= levels_ && ++kept_ > kMaxNodes);
      if (over_limit_ || (closing == '}' && !(string(child.key) && take(':'))) || !value(child, depth)) return false;
      if (depth <= levels_) parent.children.push_back(std::move(child));
    } while (take(','));
    return take(closing);
  }

  bool value(Node& node, int depth) {
    const char first = peek();
    if (first == '"') return string(node.bytes);
    const size_t start = at_;
    if (first == '{' || first == '[') {
      ++at_;
      if (!children(node, first == '{' ? '}' : ']', depth + 1)) return false;
    } else {
      at_ = std::min(text_.find_first_of(",:]}[{\" \t\r\n", at_), text_.size());
    }
    node.bytes = text_.substr(start, at_ - start);
    return at_ > start;
  }

  std::string_view text_;
  int levels_;
  size_t at_ = 0;
  size_t kept_ = 0;
  bool over_limit_ = false;
};

/// The value of the `\uXXXX` that the text starts with, or 0.
char32_t escaped_unit(std::string_view text) {
  uint16_t unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) std::from_chars(text.begin() + 2, text.begin() + 6, unit, 16);
  return unit;
}

/// The library's parser refuses half a surrogate pair, which a client leaves when it cuts an emoji in two.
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

const Node& Node::operator[](std::string_view name) const {
  static const Node absent;
  if (!is_object()) return absent;
  for (const Node& child : children | std::views::reverse) {
    if (child.key.contains('\\') ? unescape(child.key) == name : child.key.substr(1, child.key.size() - 2) == name) {
      return child;
    }
  }
  return absent;
}

std::string Node::text() const { return is_string() ? unescape(bytes) : ""; }

Result<Node> read_object(std::string_view text, int levels) { return ByteReader(text, levels).document(); }

void Splice::replace(std::string_view part, std::string bytes) { changes_.emplace_back(part, std::move(bytes)); }

void Splice::extend(const Node& string, std::string_view text) {
  const std::string literal = json_string(text);
  replace(string.bytes.substr(string.bytes.size() - 1, 0), literal.substr(1, literal.size() - 2));
}

void Splice::append(const Node& parent, std::string_view json) {
  replace(parent.bytes.substr(parent.bytes.size() - 1, 0), fmt("{}{}", parent.children.empty() ? "" : ",", json));
}

void Splice::set(const Node& object, std::string_view name, std::string json) {
  const Node& old = object[name];
  if (old.bytes.empty()) return append(object, fmt("{}:{}", json_string(name), json));
  replace(old.bytes, std::move(json));
}

std::string Splice::result() const {
  auto changes = changes_;
  std::ranges::stable_sort(changes, {}, [](const auto& change) { return change.first.begin(); });
  std::string text;
  const char* copied = text_.begin();
  for (const auto& [part, bytes] : changes) {
    text.append(copied, part.begin()).append(bytes);
    copied = part.end();
  }
  text.append(copied, text_.end());
  return text;
}

std::string json_string(std::string_view text) { return dump(Json(text)); }

}  // namespace memoor::gateway
