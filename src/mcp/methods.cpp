#include "mcp/methods.hpp"

#include "support/text.hpp"
#include "support/version.hpp"

namespace memoor::mcp {
namespace {

Json server_info() { return {{"name", "memoor"}, {"title", "Memoor"}, {"version", version()}}; }

Json introduction(const Context& context) {
  Json result;
  for (const char* feature : {"tools", "resources", "prompts"}) result["capabilities"][feature] = Json::object();
  result["instructions"] = instructions(context.caller);
  return result;
}

Answer initialize(const Context& context, const Json& params) {
  const std::string wanted = text_of(params, "protocolVersion");
  Json result = introduction(context);
  result["protocolVersion"] = std::ranges::contains(kHandshakeRevisions, wanted) ? wanted : kHandshakeRevisions.front();
  result["serverInfo"] = server_info();
  return result;
}

Answer discover(const Context& context, const Json&) {
  Json result = introduction(context);
  result["supportedVersions"].push_back(kStatelessRevision);
  return result;
}

Answer ping(const Context&, const Json&) { return Json::object(); }

using std::chrono::milliseconds;

/// For results that change only with the client's role, or with a new version of the program.
constexpr milliseconds kLongTtl = std::chrono::minutes(5);
constexpr milliseconds kNoTtl{0};

struct Method {
  std::string_view name;
  Answer (*run)(const Context&, const Json& params);
  /// How long a stateless client may cache the result. Unset for a method whose results are never cached.
  std::optional<milliseconds> ttl;
  std::optional<Protocol> only_in;
};

constexpr auto kMethods = std::to_array<Method>({
    {"initialize", initialize, {}, Protocol::handshake},
    {"ping", ping, {}, Protocol::handshake},
    {"server/discover", discover, kLongTtl, Protocol::stateless},
    {"tools/list", list_tools, kLongTtl},
    {"tools/call", call_tool},
    {"resources/list", list_resources, kNoTtl},
    {"resources/templates/list", list_templates, kLongTtl},
    {"resources/read", read_resource, kNoTtl},
    {"prompts/list", list_prompts, kLongTtl},
    {"prompts/get", get_prompt},
});

Answer in_stateless_form(Answer answered, const Method& method) {
  if (!answered) {
    if (answered.error().code == RpcCode::resource_not_found) answered.error().code = RpcCode::invalid_params;
    return answered;
  }
  Json& result = *answered;
  result["resultType"] = "complete";
  if (method.ttl) {
    result["ttlMs"] = method.ttl->count();
    result["cacheScope"] = "private";
  }
  result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
  return answered;
}

}  // namespace

Answer answer(const Context& context, Protocol protocol, std::string_view method, const Json& params) {
  const auto* found = std::ranges::find(kMethods, method, &Method::name);
  if (found == kMethods.end() || found->only_in.value_or(protocol) != protocol) {
    return fault(RpcCode::method_not_found, fmt("There is no method {} in this revision.", quote(method)));
  }
  if (method.ends_with("/list") && !text_of(params, "cursor").empty()) {
    return fault(RpcCode::invalid_params, "The cursor is not valid: this list has one page.");
  }
  Answer answered = found->run(context, params);
  if (protocol == Protocol::stateless) return in_stateless_form(std::move(answered), *found);
  return answered;
}

}  // namespace memoor::mcp
