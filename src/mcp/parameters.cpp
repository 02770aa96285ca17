#include "mcp/parameters.hpp"

#include "support/text.hpp"

namespace memoor::mcp {
namespace {

constexpr std::array<std::string_view, 5> kTypeNames = {"string", "integer", "number", "boolean", "array"};

/// Models often send JSON inside a string. Returns that JSON if it has this type, and otherwise the value unchanged.
Json unquoted(const Json& value, Json::value_t type) {
  if (!value.is_string()) return value;
  auto parsed = parse_json(value.get_ref<const std::string&>());
  return parsed && parsed->type() == type ? *std::move(parsed) : value;
}

/// Converts only integers, because the JSON parser has already turned `1.10` into `1.1`.
Json as_text(const Json& value) { return value.is_number_integer() ? Json(dump(value)) : value; }

Json converted(const Json& value, Type type) {
  if (type != Type::list) {
    const Json& one = value.is_array() && value.size() == 1 ? value.front() : value;
    return type == Type::string ? as_text(one) : one;
  }
  Json list = unquoted(value, Json::value_t::array);
  if (!list.is_array()) return as_text(list);
  for (Json& item : list) item = as_text(item);
  return list;
}

bool is_blank(const Json& value) {
  return value.is_string() ? trim(value.get_ref<const std::string&>()).empty() : value.empty();
}

}  // namespace

Json input_schema(std::span<const Parameter> parameters) {
  Json schema;
  schema["type"] = "object";
  schema["properties"] = Json::object();
  for (const Parameter& parameter : parameters) {
    Json& property = schema["properties"][parameter.name];
    property["type"] = kTypeNames[static_cast<size_t>(parameter.type)];
    if (parameter.type == Type::list) property["items"]["type"] = "string";
    for (const std::string_view choice : parameter.choices) property["enum"].push_back(choice);
    property["description"] = parameter.description;
    if (parameter.need == Need::required) schema["required"].push_back(parameter.name);
  }
  return schema;
}

Result<Json> read_arguments(std::span<const Parameter> parameters, const Json& arguments) {
  const Json sent = is_blank(arguments) ? Json::object() : unquoted(arguments, Json::value_t::object);
  if (!sent.is_object()) {
    return fail(Code::invalid_request, msg("mcp.arguments_not_an_object",
                                           "The arguments must be a JSON object, not a JSON {}.", sent.type_name()));
  }
  Json request = Json::object();
  for (auto argument = sent.begin(); argument != sent.end(); ++argument) {
    const auto declared = std::ranges::find(parameters, argument.key(), &Parameter::name);
    Json value = declared == parameters.end() ? *argument : converted(*argument, declared->type);
    // An empty `new_value` deletes the text that `old_value` matches, so it must be kept.
    const bool removes = argument.key() == "new_value" && value.is_string() && !is_blank(member(sent, "old_value"));
    if (removes || !is_blank(value)) request[argument.key()] = std::move(value);
  }
  return request;
}

}  // namespace memoor::mcp
