#include "record/yaml.hpp"

#include <yaml-cpp/anchor.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "support/names.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr auto kNotFound = std::string_view::npos;
constexpr size_t kMaxValueBytes = 256 * 1024;
constexpr size_t kMaxDepth = 16;
constexpr size_t kMaxKeys = 1'000;
const Message kNotYaml =
    msg("yaml.invalid", "is not valid YAML; close its brackets and quotes, or put all of it in quotes");
const Message kAlias =
    msg("yaml.alias", "uses a YAML alias, which is not read; put text that starts with `*` in quotes");
constexpr std::string_view kWideColon = "：";
constexpr std::string_view kIndicators = "-?:,[]{}#&*!|>'\"%@`";

bool is_space(char byte) { return byte == ' ' || byte == '\t'; }
bool is_letter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }
bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
bool ends_word(std::string_view text, size_t at) { return at >= text.size() || is_space(text[at]); }

/// The position after the quoted text that starts at `start`; past the end if it is not closed.
size_t skip_quoted(std::string_view text, size_t start) {
  const char mark = text[start];
  size_t at = start + 1;
  while (at < text.size()) {
    const bool pair = mark == '"' ? text[at] == '\\' : text.substr(at).starts_with("''");
    if (!pair && text[at] == mark) break;
    at += pair ? 2 : 1;
  }
  return at + 1;
}

struct KeyLine {
  std::string_view key;
  std::string_view rest;
  bool loose = false;
};

std::optional<KeyLine> split_key(std::string_view line) {
  if (line.empty() || is_space(line[0])) return std::nullopt;
  const bool quoted = line[0] == '"' || line[0] == '\'';
  if (!quoted && kIndicators.contains(line[0])) return std::nullopt;

  const std::string_view word(line.begin(),
                              std::ranges::find_if_not(line, [](char byte) { return is_letter(byte) || byte == '_'; }));
  const std::string_view after = line.substr(word.size());
  if (!word.empty() && after.starts_with(kWideColon)) return KeyLine{word, after.substr(kWideColon.size()), true};
  for (size_t at = line.find(':', quoted ? skip_quoted(line, 0) : 0); at != kNotFound; at = line.find(':', at + 1)) {
    if (ends_word(line, at + 1)) return KeyLine{trim(line.substr(0, at)), line.substr(at + 1)};
  }
  if (after.starts_with(':') && !after.starts_with("://")) return KeyLine{word, after.substr(1), true};
  return std::nullopt;
}

std::string key_text(std::string_view key) {
  if (!key.starts_with('"') && !key.starts_with('\'')) return std::string(key);
  const auto read = read_yaml(key);
  return read && read->is_string() ? read->get<std::string>() : std::string();
}

/// Builds JSON from the parser's events. The library's own nodes would follow aliases without limit.
class JsonBuilder final : public YAML::EventHandler {
 public:
  /// Thrown to stop the parser.
  struct Refusal {
    Message reason;
  };

  explicit JsonBuilder(Json& root) : root_(root) {}

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override { add(nullptr); }
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override { throw Refusal{kAlias}; }
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string& text) override {
    if (!is_utf8(text)) throw Refusal{kNotYaml};
    add(text);
  }
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
    open(Json::array());
  }
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
    open(Json::object());
  }
  void OnSequenceEnd() override { open_.pop_back(); }
  void OnMapEnd() override { open_.pop_back(); }

 private:
  void open(Json empty) {
    if (open_.size() > kMaxDepth) throw Refusal{msg("yaml.too_deep", "nests deeper than 16 levels")};
    open_.push_back(&add(std::move(empty)));
  }

  Json& add(Json value) {
    if (open_.empty()) return root_ = std::move(value);
    Json& parent = *open_.back();
    if (parent.is_array()) return parent.emplace_back(std::move(value));
    if (pending_value_ != nullptr) return *std::exchange(pending_value_, nullptr) = std::move(value);
    if (!value.is_string()) throw Refusal{kNotYaml};
    const auto& key = value.get_ref<const std::string&>();
    if (parent.contains(key)) throw Refusal{msg("yaml.key_twice", "gives a key twice")};
    if (parent.size() >= kMaxKeys) throw Refusal{msg("yaml.too_many_keys", "has more than 1,000 keys")};
    pending_value_ = &parent[key];
    return *pending_value_;
  }

  Json& root_;
  std::vector<Json*> open_;
  /// Where the value of the last key goes.
  Json* pending_value_ = nullptr;
};

std::expected<Json, Message> parse_fully(std::string_view typed) {
  std::istringstream stream("value: " + with_line_ends(typed, "\n"));
  Json root;
  try {
    JsonBuilder builder(root);
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    if (parser || root.size() != 1) return std::unexpected(kNotYaml);
  } catch (const JsonBuilder::Refusal& refusal) {
    return std::unexpected(refusal.reason);
  } catch (const YAML::Exception& error) {
    return std::unexpected(error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR) ? kAlias : kNotYaml);
  }
  return std::move(root.front());
}

bool is_null_word(std::string_view text) { return text == "~" || text == "null" || text == "Null" || text == "NULL"; }

/// Whether YAML reads the text unchanged, as one unquoted scalar.
bool is_plain(std::string_view text) {
  const auto is_control = [](unsigned char byte) { return byte < ' '; };
  return !text.empty() && !kIndicators.contains(text[0]) && !text.contains(": ") && !text.contains(" #") &&
         !text.ends_with(':') && !is_null_word(text) && std::ranges::none_of(text, is_control);
}

bool fits_in_list(std::string_view text) { return text.find_first_of(",[]{}?:") == kNotFound; }

/// A fast path for the forms that nearly every value has. yaml-cpp takes about twenty times as long to read them.
std::optional<Json> parse_simple(std::string_view text) {
  if (text.empty()) return Json();
  if (is_plain(text)) return Json(text);
  if (text.size() < 2) return std::nullopt;
  const std::string_view inner = text.substr(1, text.size() - 2);
  if (text.starts_with('"') && text.ends_with('"') && inner.find_first_of("\"\\\r\n") == kNotFound) return Json(inner);
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  // YAML sees a list in a list here, but people mean a wiki link.
  if (inner.size() > 2 && inner[0] == '[' && inner.find_first_of("[]\"\r\n", 1) == inner.size() - 1) return Json(text);
  Json items = Json::array();
  for (const auto piece : split(inner, ',')) {
    const std::string_view item = trim(piece);
    if (!is_plain(item) || !fits_in_list(item)) return std::nullopt;
    items.emplace_back(item);
  }
  return items;
}

/// Characters that YAML forbids, or takes for line ends.
bool needs_escape(char32_t character) {
  return character < ' ' || (character >= 0x7f && character <= 0x9f) || character == 0x2028 || character == 0x2029 ||
         character == 0xfeff || character == 0xfffe || character == 0xffff;
}

/// Whether another program could take the unquoted text for a number, a date or a flag.
bool looks_typed(std::string_view text) {
  if (text[0] >= '0' && text[0] <= '9') {
    return std::ranges::all_of(text, is_ascii) && text.find_first_of("ghijklmnpqrsuvwy") == kNotFound;
  }
  if (is_ascii(text[0]) && !is_letter(text[0]) && text[0] != '/') return true;
  return text.size() == 1 || (text.size() <= 5 && parse_flag(text));
}

bool needs_quotes(std::string_view text) {
  if (!is_plain(text) || text.ends_with(' ') || text.contains('#') || looks_typed(text) || !is_utf8(text)) return true;
  for (size_t offset = 0; offset < text.size();) {
    if (needs_escape(next_char(text, offset))) return true;
  }
  return false;
}

std::string yaml_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (size_t offset = 0; offset < text.size();) {
    const char32_t character = next_char(text, offset);
    if (character == '\n') {
      quoted += "\\n";
    } else if (needs_escape(character)) {
      quoted += fmt("\\u{:04x}", static_cast<uint32_t>(character));
    } else {
      if (character == '"' || character == '\\') quoted += '\\';
      append_char(quoted, character);
    }
  }
  return quoted + '"';
}

std::string flow_value(const Json& value, bool nested) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    return !nested || fits_in_list(text) ? yaml_text(text) : yaml_quoted(text);
  }
  if (!value.is_structured()) return dump(value);
  std::vector<std::string> parts;
  for (auto item = value.begin(); item != value.end(); ++item) {
    const std::string key = value.is_object() ? flow_value(item.key(), true) + ": " : "";
    parts.push_back(key + flow_value(*item, true));
  }
  return value.is_object() ? fmt("{{{}}}", join(parts, ", ")) : fmt("[{}]", join(parts, ", "));
}

}  // namespace

YamlLine kind_of_line(std::string_view line) {
  const std::string_view text = trim(line);
  if (text.empty()) return YamlLine::blank;
  if (text[0] == '#') return YamlLine::comment;
  if (is_space(line[0]) || line[0] == ']' || line[0] == '}' || (line[0] == '-' && ends_word(line, 1))) {
    return YamlLine::continuation;
  }
  return split_key(line) ? YamlLine::key : YamlLine::prose;
}

bool is_id_line(std::string_view line) {
  if (line.empty() || !std::string_view("iI\"'").contains(line[0])) return false;
  const auto parts = split_key(line);
  return parts && ascii_lower(key_text(parts->key)) == "id";
}

std::vector<YamlMember> split_members(Lines lines, LineRange range) {
  std::vector<YamlMember> members;
  bool in_block_text = false;
  for (size_t at = range.first; at < range.last; ++at) {
    const std::string_view line = lines[at];
    const YamlLine kind = kind_of_line(line);
    if (kind == YamlLine::blank || (kind == YamlLine::comment && !(in_block_text && is_space(line[0])))) continue;
    if (kind == YamlLine::key) {
      const KeyLine parts = *split_key(line);
      members.push_back({key_text(parts.key), parts.rest, parts.loose, {at, at + 1}});
      in_block_text = trim(parts.rest).starts_with('|') || trim(parts.rest).starts_with('>');
    } else if (kind == YamlLine::prose || members.empty()) {
      members.push_back({{}, line, false, {at, at + 1}});
    } else {
      members.back().typed = std::string_view(members.back().typed.begin(), line.end());
      members.back().lines.last = at + 1;
    }
  }
  return members;
}

std::expected<Json, Message> read_yaml(std::string_view typed) {
  if (typed.size() > kMaxValueBytes) return std::unexpected(msg("yaml.too_long", "is longer than 256 KiB"));
  if (auto simple = parse_simple(trim(typed))) return *std::move(simple);
  return parse_fully(typed);
}

std::optional<bool> parse_flag(std::string_view text) {
  constexpr auto kWords = std::to_array<std::string_view>({"false", "true", "no", "yes", "off", "on", "0", "1"});
  return find_name(kWords, text).transform([](size_t position) { return position % 2 == 1; });
}

std::string_view trailing_comment(std::string_view line) {
  bool starts_value = true;
  size_t value_end = 0;
  for (size_t at = 0; at < line.size();) {
    const char byte = line[at];
    if (byte == '#' && at > value_end) return line.substr(value_end);
    at = starts_value && (byte == '"' || byte == '\'') ? skip_quoted(line, at) : at + 1;
    if (is_space(byte)) continue;
    starts_value = std::string_view("[{,:").contains(byte);
    value_end = at;
  }
  return {};
}

std::string yaml_text(std::string_view text) { return needs_quotes(text) ? yaml_quoted(text) : std::string(text); }

std::string yaml_key(std::string_view key) {
  return key.contains(kWideColon) || key.find_first_of("`~") != kNotFound ? yaml_quoted(key) : yaml_text(key);
}

std::string yaml_value(const Json& value) {
  std::string yaml = flow_value(value, false);
  // The space keeps a list in a list from being read as a wiki link.
  if (yaml.starts_with("[[")) yaml.insert(1, " ");
  return yaml;
}

}  // namespace memoor
