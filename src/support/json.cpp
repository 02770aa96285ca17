#include "support/json.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "support/bad_characters.hpp"
#include "support/json_scanner.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxValues = 1'000'000;

/// Counts brackets and separators, valid or not. The library's parser callback could check the limits too, but it takes
/// quadratic time on a list of objects.
Result<> check_size(std::string_view text) {
  // Adding a key to an ordered object takes linear time, so the number of keys needs a limit too.
  std::array<size_t, kMaxJsonDepth + 1> keys{};
  size_t depth = 0, values = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') at = closing_quote(text, at);
    const bool opens = byte == '[' || byte == '{';
    if (byte == ':') ++keys[depth];
    if (opens) ++depth;
    if (depth > kMaxJsonDepth || keys[depth] > kMaxJsonKeys) {
      return fail(Code::too_large,
                  msg("json.too_deep", "The JSON nests deeper than {} levels or has an object of over {} keys.",
                      kMaxJsonDepth, kMaxJsonKeys));
    }
    if ((opens || byte == ',') && ++values > kMaxValues) {
      return fail(Code::too_large, msg("json.too_many_values", "The JSON has over {} values.", kMaxValues));
    }
    if ((byte == ']' || byte == '}') && depth > 0) keys[depth--] = 0;
  }
  return {};
}

std::string display_text(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return dump(value);
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(display_text(item));
  return join(items, ", ");
}

/// With U+FFFD for each bad character and each half of a surrogate pair, and with control characters escaped.
std::string with_repaired_strings(std::string_view json) {
  static const RE2 pair(R"((?i)\\ud[89ab][[:xdigit:]]{2}\\ud[c-f][[:xdigit:]]{2})"),
      half(R"((?i)\\ud[89a-f][[:xdigit:]]{2})");
  const std::string text = repair_text(std::string(json));
  std::string repaired;
  bool is_in_string = false;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view start = rest;
    const auto byte = static_cast<unsigned char>(rest.front());
    if (byte != '\\' || !RE2::Consume(&rest, pair)) {
      if (byte == '\\' && RE2::Consume(&rest, half)) {
        repaired += R"(\ufffd)";
        continue;
      }
      rest.remove_prefix(std::min<size_t>(byte == '\\' ? 2 : 1, rest.size()));
    }
    if (byte == '"') is_in_string = !is_in_string;
    // A line break in a string more likely means that its closing quote is missing.
    if (is_in_string && byte < ' ' && byte != '\n') {
      repaired += fmt(R"(\u{:04x})", byte);
    } else {
      repaired += start.substr(0, start.size() - rest.size());
    }
  }
  return repaired;
}

Result<Json> parse_strictly(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const auto before = text.substr(0, error.byte > 0 ? error.byte - 1 : 0);
    const std::string_view what = error.what();
    auto cause = what.substr(what.find(" - ") + 3);
    cause = cause.substr(0, cause.find("; last read"));
    return fail(Code::invalid_request,
                msg("json.invalid", "The JSON is not valid at line {}, column {}: {}.",
                    std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n'), cause),
                msg("json.send_valid", "Send JSON in UTF-8, with double quotes and no trailing commas."));
  } catch (const Json::out_of_range&) {
    return fail(Code::invalid_request,
                msg("json.number_out_of_range", "The JSON holds a number that is out of range."));
  }
}

}  // namespace

Result<Json> parse_json(std::string_view text) {
  TRY(check_size(text));
  auto parsed = parse_strictly(text);
  if (parsed || is_other_encoding(text)) return parsed;
  const std::string repaired = with_repaired_strings(text);
  if (repaired == text) return parsed;
  return parse_strictly(repaired);
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view name) {
  static const Json none;
  const auto found = object.find(name);
  return found == object.end() ? none : *found;
}

std::string text_of(const Json& object, std::string_view name) { return display_text(member(object, name)); }

size_t count_of(const Json& object, std::string_view name) {
  const Json& value = member(object, name);
  return value.is_number_unsigned() ? value.get<size_t>() : 0;
}

}  // namespace memoor
