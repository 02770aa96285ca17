#include "cli/connect/app_file.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "cli/terminal.hpp"
#include "support/json_scanner.hpp"
#include "support/text.hpp"
#include "text/lines.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kMaxBytes = 64 * 1024 * 1024;

Result<Path> back_up(const Path& path, std::string_view text) {
  for (int number = 1;; ++number) {
    Path backup = fmt("{}.memoor-backup-{}", path.string(), number);
    if (std::error_code ignored; exists(symlink_status(backup, ignored))) continue;
    TRY(write_file(backup, text));
    return backup;
  }
}

// JSON settings are edited in place, so that their comments and layout survive.

/// The top object. It is absent if the text has only white space and comments.
Result<JsonNode> scan_settings(std::string_view text) {
  auto root = scan_json(text, '{', {.is_jsonc = true});
  if (root) return *std::move(root);
  const JsonScanError& error = root.error();
  if (error.offset == text.size() && error.expected == "`{`") return JsonNode();
  const auto line = std::ranges::count(text.substr(0, error.offset), '\n') + 1;
  return fail(Code::invalid_request, fmt("it is not JSON: expected {} on line {}", error.expected, line));
}

/// The name of an object's member, or the index of an array's item.
std::string child_key(const JsonNode& parent, const JsonNode& child) {
  if (parent.is_array()) return std::to_string(&child - parent.children.data());
  return parse_json(child.key).value_or("").get<std::string>();
}

/// The deepest node that exists on the path, and the number of keys that lead to it. Of two members with one name the
/// last counts, as in JavaScript.
std::pair<const JsonNode*, size_t> follow(const JsonNode& root, const Keys& keys) {
  const JsonNode* node = &root;
  size_t depth = 0;
  for (; depth < keys.size(); ++depth) {
    const auto key_of = [&](const JsonNode& child) { return child_key(*node, child); };
    const auto found = std::ranges::find_last(node->children, keys[depth], key_of);
    if (found.empty()) break;
    node = &found.front();
  }
  return {node, depth};
}

Json value_of_node(const JsonNode& node) {
  if (!node.is_object() && !node.is_array()) return parse_json(node.bytes).value_or(Json());
  Json json = node.is_object() ? Json::object() : Json::array();
  for (const JsonNode& child : node.children) {
    (node.is_object() ? json[child_key(node, child)] : json.emplace_back()) = value_of_node(child);
  }
  return json;
}

Result<Json> find_in_json(std::string_view text, const Keys& keys) {
  const JsonNode root = TRY(scan_settings(text));
  const auto [node, depth] = follow(root, keys);
  return root.is_set() && depth == keys.size() ? value_of_node(*node) : Json();
}

/// Makes one edit, with the indentation and line ends that the file already uses. Nodes must be views into `text`.
class JsonEditor {
 public:
  JsonEditor(std::string_view text, const JsonNode& root) : text_(text), line_end_(line_end_of(text)) {
    if (!root.children.empty()) indent_step_ = indent_at(root.children.front().key);
    if (indent_step_.empty()) indent_step_ = "  ";
  }

  std::string replace(const JsonNode& node, const Json& value) const {
    const std::string json =
        is_multiline(node) || value.is_object() ? pretty(value, indent_at(node.bytes)) : dump(value);
    return std::string(text_).replace(offset_of(node.bytes), node.bytes.size(), json);
  }

  /// Adds a last child, after any comment on the child before it.
  std::string append(const JsonNode& parent, const std::string& key, const Json& value) const {
    const std::string name = parent.is_object() ? dump(key) + ": " : "";
    const size_t closer = offset_of(parent.bytes) + parent.bytes.size() - 1;
    const size_t at = text_.find_last_not_of(" \t\r\n", closer - 1) + 1;
    std::string edited(text_);
    if (parent.children.empty()) {
      const std::string outer = indent_at(parent.bytes), inner = outer + indent_step_;
      return edited.replace(at, closer - at, line_end_ + inner + name + pretty(value, inner) + line_end_ + outer);
    }
    const JsonNode& last = parent.children.back();
    const std::string inner = indent_at(parent.is_object() ? last.key : last.bytes);
    const std::string added =
        is_multiline(parent) ? line_end_ + inner + name + pretty(value, inner) : " " + name + dump(value);
    if (parent.has_trailing_comma) return edited.insert(at, added + ",");
    return edited.insert(at, added).insert(offset_of(last.bytes) + last.bytes.size(), ",");
  }

  /// Takes a child out, with one comma and the white space before it.
  std::string remove(const JsonNode& parent, const JsonNode& child) const {
    const size_t begin =
        text_.find_last_not_of(" \t\r\n", offset_of(parent.is_object() ? child.key : child.bytes) - 1) + 1;
    const size_t end = offset_of(child.bytes) + child.bytes.size();
    const bool is_last = &child == &parent.children.back();
    std::string edited(text_);
    const bool has_comma = !is_last || parent.has_trailing_comma;
    if (has_comma) edited.erase(comma_after(child), 1);
    // A line comment before the child must not swallow what follows it.
    const bool follows_comment =
        text_.substr(0, begin).substr(text_.substr(0, begin).find_last_of("\r\n") + 1).contains("//");
    const bool ends_line = edited.find_first_not_of(" \t", end) == edited.find_first_of("\r\n", end);
    edited.replace(begin, end - begin, follows_comment && !ends_line ? line_end_ : "");
    if (!has_comma && parent.children.size() > 1) edited.erase(comma_after(*std::prev(&child)), 1);
    return edited;
  }

 private:
  size_t comma_after(const JsonNode& node) const {
    static const RE2 gap(R"((?s)(?:\s|//[^\r\n]*|/\*.*?\*/)*)");
    std::string_view rest = text_.substr(offset_of(node.bytes) + node.bytes.size());
    RE2::Consume(&rest, gap);
    return offset_of(rest);
  }

  static bool is_multiline(const JsonNode& node) { return node.bytes.find_first_of("\r\n") != std::string_view::npos; }

  size_t offset_of(std::string_view part) const { return static_cast<size_t>(part.data() - text_.data()); }

  /// The indentation of the line on which a part of the text starts.
  std::string indent_at(std::string_view part) const {
    const size_t start = text_.find_last_of("\r\n", offset_of(part)) + 1;
    return std::string(text_.substr(start, text_.find_first_not_of(" \t", start) - start));
  }

  std::string pretty(const Json& value, const std::string& indent) const {
    const std::string lines = dump(value, 1);
    std::string json;
    for (const std::string_view line : split(lines, '\n')) {
      const size_t depth = line.find_first_not_of(' ');
      if (!json.empty()) json += line_end_ + indent;
      for (size_t level = 0; level < depth; ++level) json += indent_step_;
      json += line.substr(depth);
    }
    return json;
  }

  std::string_view text_;
  std::string line_end_, indent_step_;
};

/// The value inside one object for each key.
Json nested(std::span<const std::string> keys, Json value) {
  for (const std::string& key : keys | std::views::reverse) {
    Json outer;
    outer[key] = std::move(value);
    value = std::move(outer);
  }
  return value;
}

Result<std::string> set_in_json(const std::string& text, const Keys& keys, const Json& value) {
  const JsonNode root = TRY(scan_settings(text));
  if (!root.is_set()) {
    return set_in_json(text + with_line_ends(trim(text).empty() ? "{}\n" : "\n{}\n", line_end_of(text)), keys, value);
  }
  const auto [node, depth] = follow(root, keys);
  const auto missing = std::span(keys).subspan(depth);
  const JsonEditor editor(text, root);
  if (missing.empty() || !node->is_set()) return editor.replace(*node, nested(missing, value));
  if (node->is_object() || (node->is_array() && missing.front() == std::to_string(node->children.size()))) {
    return editor.append(*node, missing.front(), nested(missing.subspan(1), value));
  }
  return fail(Code::invalid_request, fmt("`{}` in it is not an object", keys[depth - 1]));
}

Result<std::string> remove_in_json(const std::string& text, const Keys& keys) {
  const JsonNode root = TRY(scan_settings(text));
  return JsonEditor(text, root).remove(*follow(root, {keys.begin(), keys.end() - 1}).first, *follow(root, keys).first);
}

}  // namespace

Result<AppFile> AppFile::open(const Path& path, const Syntax& syntax) {
  AppFile file(syntax);
  file.path_ = path;
  std::error_code error;
  if (exists(path, error) && !is_regular_file(path, error)) return file.refuse("it is not a regular file");
  // This fails on a loop of links, so the loop below ends.
  file.original_ = TRY(read_file(path, kMaxBytes));
  while (is_symlink(file.path_, error)) file.path_ = file.path_.parent_path() / read_symlink(file.path_, error);
  file.text_ = file.original_.value_or("");
  if (file.text_.starts_with(kByteOrderMark)) file.byte_order_mark_ = kByteOrderMark;
  file.text_.erase(0, file.byte_order_mark_.size());
  if (!is_utf8(file.text_) || file.text_.contains('\0')) return file.refuse("it is not saved as UTF-8");
  return file;
}

std::unexpected<Error> AppFile::refuse(std::string_view clause) const {
  return fail(Code::invalid_request, fmt("{} was left as it is, because {}.", path_.string(), clause),
              "Mend the file, or change it by hand. Without --write, `memoor connect` prints what belongs in it.");
}

Result<Json> AppFile::find(const Keys& keys) const {
  auto found = syntax_->find(text_, keys);
  if (!found) return refuse(found.error().message);
  return found;
}

Result<> AppFile::merge(Keys keys, const Json& value) {
  const Json old = TRY(find(keys));
  if (old == value) return {};
  if (!old.is_object() || !value.is_object()) {
    auto edited = syntax_->set(text_, keys, value);
    if (!edited) return refuse(edited.error().message);
    text_ = *std::move(edited);
    return {};
  }
  keys.emplace_back();
  for (auto one = value.begin(); one != value.end(); ++one) {
    keys.back() = one.key();
    TRY(merge(keys, *one));
  }
  return {};
}

Result<> AppFile::remove(Keys keys) {
  if (TRY(find(keys)).is_null()) return {};
  while (keys.size() > 1 && TRY(find({keys.begin(), keys.end() - 1})).size() == 1) keys.pop_back();
  auto edited = syntax_->remove(text_, keys);
  if (!edited) return refuse(edited.error().message);
  text_ = *std::move(edited);
  return {};
}

Result<> AppFile::check_writable() const {
  Path folder = path_.parent_path();
  std::error_code error;
  while (!exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  if (const auto denied = access_error(folder, Access::write)) return file_error("write in", folder, denied);
  if (original_ && access_error(path_, Access::write)) return refuse("it is read-only");
  return {};
}

Result<std::string> AppFile::save(Holds holds) const {
  // This comes before the token is written. A Windows drive may lack these permissions, but protects the user's folder.
  std::error_code error;
  if (holds == Holds::token && original_) permissions(path_, std::filesystem::perms{0600}, error);
  if (error) warn(file_error("keep other users out of", path_, error).error().message);
  if (original_ == byte_order_mark_ + text_) return fmt("{} needs no change.", path_.string());
  if (is_ours_ && text_.empty()) {
    if (std::filesystem::remove(path_, error); error) return file_error("remove", path_, error);
    return fmt("Deleted {}.", path_.string());
  }
  const std::string backup = original_ ? TRY(back_up(path_, *original_)).filename() : "";
  TRY(make_folders(path_.parent_path()));
  TRY(write_file(path_, byte_order_mark_ + text_));
  return original_ ? fmt("Changed {}. Its earlier text is beside it, in {}.", path_.string(), backup)
                   : fmt("Created {}.", path_.string());
}

const Syntax kJsonSyntax{find_in_json, set_in_json, remove_in_json};

}  // namespace memoor::cli
