#include "gateway/target.hpp"

#include <re2/re2.h>

#include "gateway/headers.hpp"
#include "http/address.hpp"
#include "memory/disclosure.hpp"
#include "support/error_text.hpp"
#include "support/format.hpp"
#include "support/json.hpp"

namespace memoor::gateway {
namespace {

struct ChatRoute {
  std::string_view route;
  Api api;
  Purpose purpose;
};

constexpr auto kChatRoutes = std::to_array<ChatRoute>({
    {"chat/completions", Api::chat, Purpose::answer},
    {"responses", Api::responses, Purpose::answer},
    {"responses/input_tokens", Api::responses, Purpose::count},
    {"messages", Api::messages, Purpose::answer},
    {"messages/count_tokens", Api::messages, Purpose::count},
});

Result<std::string> decoded_header(const http::Request& request, std::string_view name) {
  auto value = http::percent_decode(trim(request.header(name).value_or("")));
  if (!value) return fail(Code::invalid_request, fmt("{} is not percent-encoded UTF-8.", name), value.error().hint);
  return value;
}

std::string_view error_type(int status) {
  switch (status) {
    case 401: return "authentication_error";
    case 403: return "permission_error";
    case 404: return "not_found_error";
    case 413: return "request_too_large";
    default: return status < 500 ? "invalid_request_error" : "api_error";
  }
}

}  // namespace

Result<Target> read_target(const http::Request& request) {
  // SDKs differ on whether a base ends in `/v1`, so any number of them will do.
  static const RE2 address("(?:/s/[^/]+)?(?:/v1)*/(.*?)/?");
  static const RE2 passed(
      "(?:GET|HEAD) models(?:/.+)?|POST "
      "(?:completions|embeddings|moderations|rerank|conversations|(?:audio|images)/.+)|"
      "(?:GET|POST|DELETE) (?:responses|conversations)/.+");
  static const RE2 leaves_route(R"((?:^|/)\.\.?(?:[/;]|$)|[\\#])");
  Target target;
  RE2::FullMatch(request.path, address, &target.route);
  const auto chat = std::ranges::find(kChatRoutes, target.route, &ChatRoute::route);
  if (chat != kChatRoutes.end() && request.method == "POST") return Target{target.route, chat->api, chat->purpose};
  if (RE2::FullMatch(fmt("{} {}", request.method, target.route), passed) &&
      !RE2::PartialMatch(TRY(http::percent_decode(target.route)), leaves_route)) {
    return target;
  }
  return fail(Code::not_found, fmt("There is no route {} {}.", request.method, quote(request.path)),
              "The gateway relays /v1/chat/completions, /v1/responses, /v1/messages and the other routes that use a "
              "model. /openapi.json lists Memoor's own.");
}

Result<Party> read_party(const api::Call& call, Privacy ceiling) {
  Party party{call.caller, reading_for_model(call.caller), TRY(decoded_header(call.request, "X-Memoor-Scope")),
              TRY(decoded_header(call.request, "X-Memoor-User"))};
  party.reader.privacy = std::min(party.reader.privacy, ceiling);
  if (party.scope.empty() && call.parameters.contains("scope")) party.scope = call.parameters.at("scope");
  if (!party.scope.empty()) party.scope = TRY(parse_scope(party.scope));
  return party;
}

Result<bool> wants_memory(const http::Request& request) {
  const std::string value = ascii_lower(trim(request.header("x-memoor").value_or("on")));
  if (value != "on" && value != "off") return fail(Code::invalid_request, "X-Memoor must be `on` or `off`.");
  return value == "on";
}

std::string model_in_form(std::string_view body) {
  static const RE2 field(R"((?i)\ncontent-disposition: *form-data; *name="?model"?\r\n(?:[^\r\n]+\r\n)*\r\n([^\r\n]*))",
                         RE2::Latin1);
  std::string model;
  RE2::PartialMatch(body, field, &model);
  return model;
}

http::Response refusal(const http::Request& request, const Error& error) {
  const int status = http_status(error.code);
  Json body = to_json(error);
  // SDKs show only the message.
  body["error"]["message"] = "Memoor: " + message_with_hint(error);
  body["error"]["type"] = error_type(status);
  body["error"]["param"] = nullptr;
  if (speaks_anthropic(request)) body["type"] = "error";
  return http::json_response(body, status);
}

}  // namespace memoor::gateway
