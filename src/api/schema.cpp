#include "api/schema.hpp"

#include "support/text.hpp"

namespace memoor::api::schema {
namespace {

Json of_type(const char* type) { return {{"type", type}}; }

Json object(const Properties& properties, const std::vector<std::string>& required) {
  Json schema = of_type("object");
  Json& members = schema["properties"];
  for (const Property& property : properties) {
    Json& member = members[property.name] = property.schema;
    if (!property.description.empty()) member["description"] = property.description;
  }
  if (!required.empty()) schema["required"] = required;
  return schema;
}

}  // namespace

Properties operator+(Properties first, const Properties& second) {
  first.append_range(second);
  return first;
}

Json text() { return of_type("string"); }
Json flag() { return of_type("boolean"); }
Json number() { return of_type("number"); }
Json count() { return {{"type", "integer"}, {"minimum", 0}}; }
Json between(double least, double most) { return {{"type", "number"}, {"minimum", least}, {"maximum", most}}; }
Json count_between(int least, int most) { return {{"type", "integer"}, {"minimum", least}, {"maximum", most}}; }
Json list(Json item) { return {{"type", "array"}, {"items", std::move(item)}}; }
Json any_of(const std::vector<Json>& choices) { return {{"anyOf", choices}}; }
Json named(std::string_view name) { return {{"$ref", fmt("#/components/schemas/{}", name)}}; }

Json choice(std::span<const std::string_view> names) {
  Json schema = text();
  for (const std::string_view name : names) schema["enum"].push_back(name);
  return schema;
}

Json or_null(Json schema) {
  if (schema.contains("$ref")) return any_of({schema, {{"type", "null"}}});
  schema["type"] = Json::array({schema["type"], "null"});
  if (schema.contains("enum")) schema["enum"].push_back(nullptr);
  return schema;
}

Json request(const Properties& properties, const std::vector<std::string>& required) {
  Json schema = object(properties, required);
  schema["additionalProperties"] = false;
  return schema;
}

Json reply(const Properties& always, const Properties& sometimes) {
  std::vector<std::string> required;
  required.reserve(always.size());
  for (const Property& property : always) required.push_back(property.name);
  return object(always + sometimes, required);
}

}  // namespace memoor::api::schema
