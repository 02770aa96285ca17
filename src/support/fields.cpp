#include "support/fields.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/text.hpp"

namespace memoor {
namespace {

std::optional<double> as_number(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (!value.is_string()) return std::nullopt;
  const auto text = trim(value.get_ref<const std::string&>());
  double number = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), number);
  return status == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

const Json* Fields::json(std::string_view name) {
  if (!std::ranges::contains(known_, name)) known_.push_back(name);
  const auto member = object_.find(name);
  return member == object_.end() || member->is_null() ? nullptr : &*member;
}

std::optional<std::string> Fields::text(std::string_view name) {
  const Json* value = json(name);
  if (value == nullptr) return std::nullopt;
  if (value->is_string()) return value->get<std::string>();
  reject(name, msg("expected.string", "a string"));
  return std::nullopt;
}

std::optional<std::vector<std::string>> Fields::list(std::string_view name) {
  const Json* value = json(name);
  if (value == nullptr) return std::nullopt;
  std::vector<std::string_view> pieces;
  if (value->is_string()) {
    pieces = split(value->get_ref<const std::string&>(), ',');
  } else if (value->is_array() && std::ranges::all_of(*value, &Json::is_string)) {
    for (const Json& item : *value) pieces.emplace_back(item.get_ref<const std::string&>());
  } else {
    reject(name, msg("expected.strings", "a list of strings"));
    return std::nullopt;
  }
  std::vector<std::string> items;
  for (const auto piece : pieces) {
    if (!trim(piece).empty()) items.emplace_back(trim(piece));
  }
  return items;
}

std::optional<bool> Fields::flag(std::string_view name) {
  const Json* value = json(name);
  if (value == nullptr) return std::nullopt;
  const std::string word = value->is_string() ? ascii_lower(value->get_ref<const std::string&>()) : dump(*value);
  if (word == "true" || word == "1" || word == "on") return true;
  if (word == "false" || word == "0" || word == "off") return false;
  reject(name, msg("expected.flag", "true or false"));
  return std::nullopt;
}

std::optional<double> Fields::number(std::string_view name, double min, double max) {
  const Json* value = json(name);
  if (value == nullptr) return std::nullopt;
  if (const auto found = as_number(*value); found && *found >= min && *found <= max) return found;
  reject(name, msg("expected.number", "a number from {} to {}", min, max));
  return std::nullopt;
}

std::optional<int64_t> Fields::integer(std::string_view name, int64_t min, int64_t max) {
  const Json* value = json(name);
  if (value == nullptr) return std::nullopt;
  if (const auto found = as_number(*value); found && std::trunc(*found) == *found && std::abs(*found) < 0x1p53) {
    const auto whole = static_cast<int64_t>(*found);
    if (whole >= min && whole <= max) return whole;
  }
  reject(name, msg("expected.integer", "a whole number from {} to {}", min, max));
  return std::nullopt;
}

std::optional<Timestamp> Fields::timestamp(std::string_view name) {
  const Json* value = json(name);
  if (value == nullptr) return std::nullopt;
  const auto found = value->is_string() ? parse_timestamp(value->get_ref<const std::string&>()) : std::nullopt;
  if (!found)
    reject(name, msg("expected.timestamp", "a date such as 2026-09-11, or a time such as 2026-09-11T08:30:00Z"));
  return found;
}

std::optional<std::chrono::seconds> Fields::duration(std::string_view name) {
  const Json* value = json(name);
  if (value == nullptr) return std::nullopt;
  const auto found = parse_duration(value->is_string() ? value->get<std::string>() : dump(*value));
  if (!found) reject(name, msg("expected.duration", "a positive number of seconds, or a span such as 12h or 30d"));
  return found;
}

std::optional<size_t> Fields::choice_index(std::string_view name, std::span<const std::string_view> choices) {
  const auto word = text(name);
  if (!word) return std::nullopt;
  const auto found = find_name(choices, *word);
  if (!found) {
    const auto close = closest_name(choices, *word);
    reject(name, msg("expected.one_of", "one of {}", join(choices, ", ")),
           close ? msg("common.did_you_mean", "Did you mean `{}`?", *close) : Message());
  }
  return found;
}

void Fields::reject(std::string_view name, const Message& needs, Message hint) {
  if (first_error_)
    first_error_ = fail(Code::invalid_request, msg("field.wrong", "`{}` must be {}.", name, needs), std::move(hint));
}

Result<> Fields::finish() const {
  if (!object_.is_object()) {
    return fail(Code::invalid_request,
                msg("request.not_an_object", "Expected a JSON object, not a JSON {}.", object_.type_name()));
  }
  for (auto member = object_.begin(); member != object_.end(); ++member) {
    if (std::ranges::contains(known_, member.key())) continue;
    const auto close = closest_name(known_, member.key());
    return fail(Code::invalid_request, msg("field.unknown", "There is no field {}.", quote(member.key())),
                close            ? msg("common.did_you_mean", "Did you mean `{}`?", *close)
                : known_.empty() ? msg("field.none_taken", "This request takes no fields.")
                                 : msg("field.known", "The fields are: {}.", join(known_, ", ")));
  }
  return first_error_;
}

}  // namespace memoor
