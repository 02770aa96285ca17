#include "api/openapi.hpp"

#include "api/schema.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace memoor::api {
namespace {

Json content(const std::string& type, const std::string& name) { return {{type, {{"schema", schema::named(name)}}}}; }

Json parameter(std::string_view name, std::string_view location, Json schema) {
  Json result = {
      {"name", name}, {"in", location}, {"required", location == "path"}, {"description", schema["description"]}};
  schema.erase("description");
  result["schema"] = std::move(schema);
  return result;
}

Json text_parameter(std::string_view name, std::string_view location, const char* description) {
  return parameter(name, location, {{"type", "string"}, {"description", description}});
}

Json parameters(const Route& route, const Json& named_schemas) {
  Json list = Json::array();
  const std::string path = plain_path(route);
  for (const std::string_view segment : split(path, '/')) {
    if (!segment.starts_with('{')) continue;
    list.push_back(text_parameter(segment.substr(1, segment.size() - 2), "path", "Percent-encoded."));
  }
  if (!route.doc.query.empty()) {
    const Json& fields = named_schemas.at(route.doc.query).at("properties");
    for (auto field = fields.begin(); field != fields.end(); ++field) {
      list.push_back(parameter(field.key(), "query", *field));
    }
  }
  if (route.doc.takes_key) {
    list.push_back(text_parameter("Idempotency-Key", "header", "A retry with the same key gives the first receipt."));
  }
  return list;
}

Json responses(const RouteDoc& doc) {
  Json all = Json::object();
  for (const int status : doc.statuses) {
    Json& response = all[std::to_string(status)];
    response["description"] = status == 201            ? "Saved."
                              : status == 202          ? "It waits for the owner's approval."
                              : doc.statuses[0] == 201 ? "Nothing was saved, as in a dry run."
                                                       : "Done.";
    if (!doc.reply.empty()) response["content"] = content(doc.reply_type, doc.reply);
  }
  all["default"] = {{"$ref", "#/components/responses/Refusal"}};
  return all;
}

Json security(Credential credential) {
  Json schemes = Json::array();
  if (credential != Credential::none) schemes.push_back({{"token", Json::array()}});
  if (credential == Credential::bearer_or_api_key) schemes.push_back({{"api_key", Json::array()}});
  return schemes;
}

Json operation(const Route& route, const Json& named_schemas) {
  const RouteDoc& doc = route.doc;
  const bool open = route.credential == Credential::none;
  Json result = {{"operationId", doc.name},
                 {"summary", doc.summary},
                 {"description", open ? "Needs no token." : fmt("Needs at least the `{}` role.", name_of(doc.role))},
                 {"security", security(route.credential)},
                 {"parameters", parameters(route, named_schemas)}};
  if (!open) result["x-role"] = name_of(doc.role);
  if (!doc.body.empty()) {
    const Json& body = named_schemas.at(doc.body);
    result["requestBody"] = {{"description", fmt("At most {} bytes.", route.body_limit)},
                             {"required", body.contains("required") || body.contains("anyOf")},
                             {"content", content(body.value("contentMediaType", "application/json"), doc.body)}};
  }
  result["responses"] = responses(doc);
  return result;
}

Json document(const Routes& routes, const std::string& server, Json named_schemas) {
  Json paths = Json::object();
  for (const Route& route : routes) {
    if (!route.doc.name.empty()) paths[plain_path(route)][ascii_lower(route.method)] = operation(route, named_schemas);
  }
  Json components = {{"schemas", std::move(named_schemas)}};
  components["responses"]["Refusal"] = {{"description", "Refused or failed. The error's `code` says why."},
                                        {"content", content("application/json", "Error")}};
  components["securitySchemes"]["token"] = {{"type", "http"}, {"scheme", "bearer"}};
  components["securitySchemes"]["api_key"] = {{"type", "apiKey"}, {"in", "header"}, {"name", "x-api-key"}};
  return {{"openapi", "3.1.0"},
          {"info",
           {{"title", "Memoor"},
            {"version", version()},
            {"summary", "One memory for every AI client a person uses."},
            {"license", {{"name", "Apache-2.0"}, {"identifier", "Apache-2.0"}}}}},
          {"servers", Json::array({{{"url", server}}})},
          {"paths", std::move(paths)},
          {"components", std::move(components)}};
}

}  // namespace

Route openapi_route(const Routes& routes, const std::string& public_url, std::function<Json()> schemas) {
  const std::string server = public_url.empty() ? "/" : public_url.substr(0, public_url.find_last_not_of('/') + 1);
  return {.method = "GET",
          .path = "/openapi.json",
          .handle = [&routes, server, schemas = std::move(schemas)](
                        Call&) { return http::json_response(document(routes, server, schemas())); },
          .doc = {.name = "get_openapi", .summary = "Describe these routes", .reply = "Object"},
          .credential = Credential::none,
          .body_limit = 0};
}

}  // namespace memoor::api
