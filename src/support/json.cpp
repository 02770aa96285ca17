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

/// With U+FFFD for each escaped half of a surrogate pair, which a client leaves when it cuts an emoji in two.
std::string without_half_pairs(std::string json) {
  static const RE2 pair(R"((?i)\\ud[89ab][[:xdigit:]]{2}\\ud[c-f][[:xdigit:]]{2})"),
      half(R"((?i)\\ud[89a-f][[:xdigit:]]{2})");
  constexpr std::string_view kReplacement = R"(\ufffd)";
  for (size_t at = json.find('\\'); at != json.npos; at = json.find('\\', at + 2)) {
    std::string_view rest = std::string_view(json).substr(at);
    if (!rest.starts_with(R"(\ud)") && !rest.starts_with(R"(\uD)")) continue;
    if (RE2::Consume(&rest, pair)) {
      at += kReplacement.size();
    } else if (RE2::Consume(&rest, half)) {
      json.replace(at, kReplacement.size(), kReplacement);
    }
  }
  return json;
}

}  // namespace

Result<Json> parse_json(std::string_view text) {
  TRY(check_size(text));
  // The parser refuses an unreadable text, and names the place.
  const std::string json = without_half_pairs(is_unreadable(text) ? std::string(text) : repair_text(std::string(text)));
  try {
    return Json::parse(json);
  } catch (const Json::parse_error& error) {
    const auto before = std::string_view(json).substr(0, error.byte > 0 ? error.byte - 1 : 0);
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
