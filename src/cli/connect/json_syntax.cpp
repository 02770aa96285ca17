// JSON libraries keep neither comments nor positions, so this finds where each value stands.

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "cli/connect/syntax.hpp"
#include "record/markdown.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

struct Node {
  /// In a list, its position.
  std::string key;
  /// Where its key starts, or it does if it has none.
  size_t lead = 0;
  size_t begin = 0, end = 0;
  std::vector<Node> children;
  bool has_trailing_comma = false;
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text), rest_(text) {}

  /// Nothing if the text is only blanks and comments.
  Result<std::optional<Node>> document() {
    if (skip() == text_.size()) return std::nullopt;
    if (!rest_.starts_with('{')) return expected("`{`");
    Node root = TRY(value(0));
    if (skip() != text_.size()) return expected("the end of the file");
    return root;
  }

 private:
  size_t position() const { return text_.size() - rest_.size(); }

  size_t skip() {
    static const RE2 gap(R"((?:[ \t\r\n]|//[^\r\n]*|/\*(?s:.*?)\*/)*)");
    RE2::Consume(&rest_, gap);
    return position();
  }

  bool take(char mark) {
    skip();
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_scalar() {
    static const RE2 scalar(R"("(?:[^"\\\x00-\x1F]|\\["\\/bfnrt]|\\u[[:xdigit:]]{4})*")"
                            R"(|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null)");
    return RE2::Consume(&rest_, scalar);
  }

  std::unexpected<Error> expected(std::string_view what) const {
    const auto line = std::ranges::count(text_.substr(0, position()), '\n') + 1;
    return fail(Code::invalid_request, fmt("it is not JSON: expected {} on line {}", what, line));
  }

  Result<std::string> key() {
    const size_t begin = skip();
    if (!rest_.starts_with('"') || !take_scalar()) return expected("a name in double quotes");
    const Json name = parse_json(text_.substr(begin, position() - begin)).value_or("");
    if (!take(':')) return expected("`:`");
    return name.get<std::string>();
  }

  Result<Node> value(int depth) {
    if (depth > kMaxJsonDepth) return expected("less nesting");
    Node node{.begin = skip()};
    if (take('{')) {
      TRY(children(node, '}', depth));
    } else if (take('[')) {
      TRY(children(node, ']', depth));
    } else if (!take_scalar()) {
      return expected(rest_.starts_with('"') ? "a closed string with each backslash doubled" : "a value");
    }
    node.end = position();
    return node;
  }

  Result<> children(Node& parent, char closer, int depth) {
    while (!take(closer)) {
      if (!parent.children.empty() && !parent.has_trailing_comma) return expected(fmt("`,` or `{}`", closer));
      const size_t lead = position();
      std::string name = std::to_string(parent.children.size());
      if (closer == '}') name = TRY(key());
      Node child = TRY(value(depth + 1));
      child.key = std::move(name);
      child.lead = lead;
      parent.children.push_back(std::move(child));
      parent.has_trailing_comma = take(',');
    }
    return {};
  }

  std::string_view text_, rest_;
};

/// The deepest node on the way, and how many keys lead to it. Of two equal names the last counts, as in JavaScript.
std::pair<const Node*, size_t> follow(const Node& root, const Keys& keys) {
  const Node* node = &root;
  size_t depth = 0;
  for (; depth < keys.size(); ++depth) {
    const auto found = std::ranges::find_last(node->children, keys[depth], &Node::key);
    if (found.empty()) break;
    node = &found.front();
  }
  return {node, depth};
}

Json json_at(std::string_view text, const Node& node) {
  const char mark = text[node.begin];
  if (mark != '{' && mark != '[') return parse_json(text.substr(node.begin, node.end - node.begin)).value_or(Json());
  Json json = mark == '{' ? Json::object() : Json::array();
  for (const Node& child : node.children) (mark == '{' ? json[child.key] : json.emplace_back()) = json_at(text, child);
  return json;
}

Result<Json> find_in_json(std::string_view text, const Keys& keys) {
  const auto root = TRY(Scanner(text).document());
  if (!root) return Json();
  const auto [node, depth] = follow(*root, keys);
  return depth == keys.size() ? json_at(text, *node) : Json();
}

/// The blanks that start the line on which a position is.
std::string indent_at(std::string_view text, size_t position) {
  const size_t start = text.find_last_of("\r\n", position) + 1;
  return std::string(text.substr(start, text.find_first_not_of(" \t", start) - start));
}

/// Writes new text in the manner of the file.
class Editor {
 public:
  Editor(std::string text, const Node& root) : text_(std::move(text)), line_end_(line_end_of(text_)) {
    if (!root.children.empty()) step_ = indent_at(text_, root.children.front().lead);
    if (step_.empty()) step_ = "  ";
  }

  std::string replace(const Node& node, const Json& value) {
    const std::string spelt =
        is_spread(node) || value.is_object() ? spell(value, indent_at(text_, node.begin)) : dump(value);
    return text_.replace(node.begin, node.end - node.begin, spelt);
  }

  /// Adds a last child, after any comment on the one before.
  std::string append(const Node& parent, const std::string& key, const Json& value) {
    const std::string name = text_[parent.begin] == '{' ? dump(key) + ": " : "";
    const size_t place = text_.find_last_not_of(kBlanks, parent.end - 2) + 1;
    const std::string outer = indent_at(text_, parent.begin);
    if (parent.children.empty()) {
      const std::string added = line_end_ + outer + step_ + name + spell(value, outer + step_) + line_end_ + outer;
      return text_.replace(place, parent.end - 1 - place, added);
    }
    const Node& last = parent.children.back();
    const std::string inner = indent_at(text_, last.lead);
    text_.insert(place,
                 (is_spread(parent) ? line_end_ + inner + name + spell(value, inner) : " " + name + dump(value)) +
                     (parent.has_trailing_comma ? "," : ""));
    return parent.has_trailing_comma ? text_ : text_.insert(last.end, ",");
  }

 private:
  bool is_spread(const Node& node) const { return text_.find_first_of("\r\n", node.begin) < node.end; }

  std::string spell(const Json& value, const std::string& indent) const {
    const std::string spread = dump(value, 1);
    std::string spelt;
    for (const std::string_view line : split(spread, '\n')) {
      const size_t depth = line.find_first_not_of(' ');
      if (!spelt.empty()) spelt += line_end_ + indent;
      for (size_t level = 0; level < depth; ++level) spelt += step_;
      spelt += line.substr(depth);
    }
    return spelt;
  }

  std::string text_, line_end_, step_;
};

Json nested(std::span<const std::string> keys, Json value) {
  for (const std::string& key : keys | std::views::reverse) {
    Json outer;
    outer[key] = std::move(value);
    value = std::move(outer);
  }
  return value;
}

Result<std::string> set_in_json(const std::string& text, const Keys& keys, const Json& value) {
  const auto root = TRY(Scanner(text).document());
  if (!root)
    return set_in_json(text + with_line_ends(trim(text).empty() ? "{}\n" : "\n{}\n", line_end_of(text)), keys, value);
  const auto [node, depth] = follow(*root, keys);
  const char mark = text[node->begin];
  const auto missing = std::span(keys).subspan(depth);
  Editor editor(text, *root);
  if (missing.empty() || mark == 'n') return editor.replace(*node, nested(missing, value));
  if (mark == '{' || (mark == '[' && missing.front() == std::to_string(node->children.size()))) {
    return editor.append(*node, missing.front(), nested(missing.subspan(1), value));
  }
  return fail(Code::invalid_request, fmt("`{}` in it is not an object", node->key));
}

}  // namespace

const Syntax kJsonSyntax{find_in_json, set_in_json};

}  // namespace memoor::cli
