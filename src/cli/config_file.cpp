// Reads config.toml, and edits TOML settings in place. This is the only file that uses toml++.

#include "cli/config_file.hpp"

#define TOML_ENABLE_FORMATTERS 0
// Its SSE2 path does not get through clang-tidy, and the files are small.
#define TOML_ENABLE_SIMD 0
#include <toml++/toml.h>

#include <algorithm>

#include "cli/connect/app_file.hpp"
#include "support/text.hpp"
#include "text/lines.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kMaxConfigBytes = 1024 * 1024;

/// A date or a time becomes an empty object.
Json json_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  Json parts = node.is_array() ? Json::array() : Json::object();
  if (const auto* list = node.as_array()) {
    for (const toml::node& item : *list) parts.push_back(json_of(item));
  } else if (const auto* table = node.as_table()) {
    for (const auto& [key, inner] : *table) parts[key.str()] = json_of(inner);
  }
  return parts;
}

void collect(const toml::table& table, const std::string& name, std::vector<ConfigEntry>& entries) {
  for (const auto& [key, node] : table) {
    if (const auto* inner = node.as_table()) {
      collect(*inner, name.empty() ? std::string(key.str()) : fmt("{}.{}", name, key.str()), entries);
    } else {
      entries.push_back({name, std::string(key.str()), json_of(node), key.source().begin.line});
    }
  }
}

Result<toml::table> parse_toml(std::string_view text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    return fail(Code::invalid_request,
                fmt("it is not TOML: {}, on line {}", error.description(), error.source().begin.line));
  }
}

/// The nodes along the path, from the root, as far as they exist.
std::vector<const toml::node*> nodes_along(const toml::table& root, const Keys& keys) {
  std::vector<const toml::node*> nodes = {&root};
  for (const std::string& key : keys) {
    const toml::node* child = nodes.back()->is_table() ? nodes.back()->as_table()->get(key) : nullptr;
    if (child == nullptr) break;
    nodes.push_back(child);
  }
  return nodes;
}

Result<Json> find_in_toml(std::string_view text, const Keys& keys) {
  const toml::table root = TRY(parse_toml(text));
  const auto nodes = nodes_along(root, keys);
  return nodes.size() > keys.size() ? json_of(*nodes.back()) : Json();
}

/// The library counts lines and characters, both from 1.
size_t offset_of(std::string_view text, toml::source_position position) {
  size_t offset = 0;
  for (size_t line = 1; line < position.line; ++line) offset = text.find('\n', offset) + 1;
  for (size_t column = 1; column < position.column && offset < text.size(); ++column) next_char(text, offset);
  return offset;
}

/// On one line. Our keys need no quotes, and a JSON string is a TOML string.
std::string to_toml(const Json& value) {
  if (!value.is_structured()) return dump(value);
  std::vector<std::string> parts;
  for (auto part = value.begin(); part != value.end(); ++part) {
    parts.push_back(value.is_object() ? fmt("{} = {}", part.key(), to_toml(*part)) : to_toml(*part));
  }
  return value.is_object() ? fmt("{{ {} }}", join(parts, ", ")) : fmt("[{}]", join(parts, ", "));
}

std::string with_table(const std::string& text, const Keys& keys, const Json& members) {
  std::string added = text.empty() ? "" : text.ends_with('\n') ? "\n" : "\n\n";
  added += fmt("[{}]\n", join(keys, "."));
  for (auto one = members.begin(); one != members.end(); ++one) added += fmt("{} = {}\n", one.key(), to_toml(*one));
  return text + with_line_ends(added, line_end_of(text));
}

/// With a line, or a member of an inline table, at the start of this table.
std::string with_pair(std::string text, const toml::table& table, const std::string& pair) {
  const size_t begin = offset_of(text, table.source().begin);
  if (table.is_inline()) return text.insert(begin + 1, fmt(" {}{}", pair, table.empty() ? " " : ","));
  return text.insert(std::min(text.find_first_of("\r\n", begin), text.size()), fmt("{}{}", line_end_of(text), pair));
}

/// A table can be written under a heading, inline or with dotted keys, and each allows other additions. These are the
/// edits that may be right, the tidiest first.
std::vector<std::string> candidate_edits(const std::string& text, const toml::table& root, const Keys& keys,
                                         const Json& value) {
  const auto nodes = nodes_along(root, keys);
  if (nodes.size() > keys.size()) {
    const size_t begin = offset_of(text, nodes.back()->source().begin);
    return {std::string(text).replace(begin, offset_of(text, nodes.back()->source().end) - begin, to_toml(value))};
  }
  const auto pair_from = [&](size_t depth) {
    return fmt("{} = {}", join(std::span(keys).subspan(depth), "."), to_toml(value));
  };
  std::vector<std::string> texts;
  if (value.is_object()) texts.push_back(with_table(text, keys, value));
  for (size_t depth = nodes.size() - 1; depth > 0; --depth) {
    if (const auto* table = nodes[depth]->as_table()) texts.push_back(with_pair(text, *table, pair_from(depth)));
  }
  texts.push_back(fmt("{}{}{}", pair_from(0), line_end_of(text), text));
  return texts;
}

bool is_same(const Json& one, const Json& other) {
  // As text, since `nan` is not equal to itself.
  if (!one.is_object() || !other.is_object()) return dump(one) == dump(other);
  return one.size() == other.size() && std::ranges::all_of(one.items(), [&](const auto& item) {
           return other.contains(item.key()) && is_same(item.value(), other[item.key()]);
         });
}

Result<std::string> set_in_toml(const std::string& text, const Keys& keys, const Json& value) {
  const toml::table root = TRY(parse_toml(text));
  Json wanted = json_of(root);
  Json* place = &wanted;
  for (const std::string& key : keys) {
    if (!place->is_object() && !place->is_null()) {
      return fail(Code::invalid_request, fmt("`{}` in it is not a table", *std::prev(&key)));
    }
    place = &(*place)[key];
  }
  *place = value;
  for (std::string& edited : candidate_edits(text, root, keys, value)) {
    if (const auto read = parse_toml(edited); read && is_same(json_of(*read), wanted)) return std::move(edited);
  }
  return fail(Code::invalid_request, fmt("`{}` cannot be set without changing the rest of it", join(keys, ".")));
}

/// Adds the numbers of the lines that hold a value, or a table with all that is in it.
void add_lines_of(const toml::node& node, std::set<size_t>& lines) {
  const auto* table = node.as_table();
  const toml::source_region& region = node.source();
  const size_t last = table != nullptr && !table->is_inline() ? region.begin.line : region.end.line;
  for (size_t line = region.begin.line; line <= last; ++line) lines.insert(line);
  if (table == nullptr) return;
  for (const auto& [key, inner] : *table) add_lines_of(inner, lines);
}

/// Takes out whole lines, and checks that nothing else went with them.
Result<std::string> remove_in_toml(const std::string& text, const Keys& keys) {
  const toml::table root = TRY(parse_toml(text));
  Json wanted = json_of(root);
  Json* parent = &wanted;
  for (const std::string& key : std::span(keys).first(keys.size() - 1)) parent = &(*parent)[key];
  parent->erase(keys.back());
  std::set<size_t> dropped;
  add_lines_of(*nodes_along(root, keys).back(), dropped);
  std::vector<std::string_view> kept;
  size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    // The blank line before a table goes with it.
    if (!dropped.contains(number) && !(is_blank(line) && dropped.contains(number + 1))) kept.push_back(line);
  }
  std::string edited = join(kept, "\n");
  if (const auto read = parse_toml(edited); read && is_same(json_of(*read), wanted)) return edited;
  return fail(Code::invalid_request, fmt("`{}` cannot be taken out without changing the rest of it", join(keys, ".")));
}

}  // namespace

Result<std::vector<ConfigEntry>> read_config_file(const Path& path) {
  const std::string text = TRY(read_file(path, kMaxConfigBytes)).value_or("");
  std::vector<ConfigEntry> entries;
  try {
    collect(toml::parse(text), "", entries);
  } catch (const toml::parse_error& error) {
    return fail(Code::invalid_request,
                fmt("{}, line {}: {}.", path.string(), error.source().begin.line, error.description()),
                "The file is TOML, saved as UTF-8. Text goes in quotes, as in: model = \"none\"");
  }
  std::ranges::sort(entries, {}, &ConfigEntry::line);
  return entries;
}

const Syntax kTomlSyntax{find_in_toml, set_in_toml, remove_in_toml};

}  // namespace memoor::cli
