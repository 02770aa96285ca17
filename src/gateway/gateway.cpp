#include "gateway/gateway.hpp"

#include <re2/re2.h>

#include "gateway/chat.hpp"
#include "gateway/model_lists.hpp"
#include "http/message.hpp"
#include "support/decompressor.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::gateway {
namespace {

constexpr size_t kMaxBodyBytes = 64 * api::kMebibyte;
constexpr int kUpgradeRequired = 426;
/// Turns memory off. It ends a model's name, for clients that can choose a model but cannot send a header.
constexpr std::string_view kNoMemorySuffix = ":no-memory";

struct Target {
  /// The path after `/v1/`, as it was sent. For Ollama's own API, the path from `/api/` on.
  std::string route;
  /// Set for the routes that get memory.
  std::optional<Api> api;
  Purpose purpose = Purpose::answer;
};

Result<std::string> decoded_header(const http::Request& request, std::string_view name) {
  auto value = http::percent_decode(trim(request.header(name).value_or("")));
  if (!value)
    return fail(Code::invalid_request, msg("gateway.bad_header", "{} is not percent-encoded UTF-8.", name),
                value.error().hint);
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

/// Only the routes that use a model are found, because the upstream's key may also give access to files and billing.
Result<Target> read_target(const http::Request& request) {
  static const std::vector<Target> chat_routes = {{"chat/completions", Api::chat},
                                                  {"responses", Api::responses},
                                                  {"responses/input_tokens", Api::responses, Purpose::count},
                                                  {"messages", Api::messages},
                                                  {"messages/count_tokens", Api::messages, Purpose::count},
                                                  {"/api/chat", Api::chat}};
  // SDKs differ on whether a base ends in `/v1`, so it may appear any number of times.
  static const RE2 address("(?:/s/[^/]+)?(?:/v1)*/(.*?)/?"), ollama_address("(?:/s/[^/]+)?(/api/.*?)/?");
  static const RE2 relayed(
      "(?:GET|HEAD) models(?:/.+)?|POST "
      "(?:completions|embeddings|moderations|rerank|conversations|(?:audio|images)/.+)|"
      "(?:GET|POST|DELETE) (?:responses|conversations)/.+|"
      "(?:GET|HEAD) /api/(?:tags|version|ps)|POST /api/(?:show|generate|embed|embeddings)");
  static const RE2 leaves_route(R"((?:^|/)\.\.?(?:[/;]|$)|[\\#])");
  Target target;
  RE2::FullMatch(request.path, speaks_ollama(request) ? ollama_address : address, &target.route);
  const auto chat = std::ranges::find(chat_routes, target.route, &Target::route);
  if (chat != chat_routes.end() && request.method == "POST") return *chat;
  if (RE2::FullMatch(fmt("{} {}", request.method, target.route), relayed) &&
      !RE2::PartialMatch(TRY(http::percent_decode(target.route)), leaves_route)) {
    return target;
  }
  return fail(
      Code::not_found, msg("gateway.no_route", "There is no route {} {}.", request.method, quote(request.path)),
      msg("gateway.see_routes",
          "The gateway relays /v1/chat/completions, /v1/responses, /v1/messages, /api/chat and the other routes "
          "that use a model. /openapi.json lists Memoor's own."));
}

Result<ChatCaller> read_caller(const api::Call& call, Privacy ceiling) {
  ChatCaller caller(call.caller, ceiling);
  caller.scope = TRY(decoded_header(call.request, "X-Memoor-Scope"));
  caller.user = TRY(decoded_header(call.request, "X-Memoor-User"));
  if (caller.scope.empty() && call.parameters.contains("scope")) caller.scope = call.parameters.at("scope");
  if (!caller.scope.empty()) caller.scope = TRY(parse_scope(caller.scope));
  return caller;
}

Result<bool> wants_memory(const http::Request& request) {
  const std::string value = ascii_lower(trim(request.header("x-memoor").value_or("on")));
  if (value != "on" && value != "off")
    return fail(Code::invalid_request, msg("gateway.bad_switch", "X-Memoor must be `on` or `off`."));
  return value == "on";
}

/// The upstream gets the body unpacked.
Result<> unpack_body(api::Call& call) {
  const std::string encoding = ascii_lower(trim(call.request.header("content-encoding").value_or("identity")));
  if (encoding == "identity" || call.body.empty()) return {};
  if (encoding != "gzip" && encoding != "zstd") {
    return fail(Code::invalid_request,
                msg("gateway.unknown_encoding", "The gateway cannot read the encoding {}.", quote(encoding)),
                msg("gateway.use_known_encoding", "Send the body as it is, or with gzip or zstd."));
  }
  using enum Decompressor::Format;
  auto body = decompress(encoding == "gzip" ? gzip : zstd, call.body, kMaxBodyBytes);
  if (!body)
    body.error().message =
        msg("gateway.unreadable_body", "The request's body cannot be read. {}", body.error().message);
  call.body = TRY(std::move(body));
  return {};
}

/// Whether an agent's model wrote the prompt, to start a subagent.
bool is_from_subagent(const http::Request& request, const JsonNode& body) {
  constexpr auto kHeaders = std::to_array<std::string_view>(
      {"x-claude-code-agent-id", "x-openai-subagent", "x-codex-parent-thread-id", "x-parent-session-id"});
  const auto& system = body["system"].children;
  return std::ranges::any_of(kHeaders, [&](std::string_view name) { return request.header(name).has_value(); }) ||
         (!system.empty() && system.front()["text"].bytes.contains("cc_is_subagent=true"));
}

/// The `model` field of a multipart form, or empty.
std::string model_in_form(std::string_view body) {
  static const RE2 field(R"((?i)\ncontent-disposition: *form-data; *name="?model"?\r\n(?:[^\r\n]+\r\n)*\r\n([^\r\n]*))",
                         RE2::Latin1);
  std::string model;
  RE2::PartialMatch(body, field, &model);
  return model;
}

/// An error in the form that the caller's SDK reads.
http::Response error_response(const http::Request& request, const Error& error) {
  const int status = http_status(error.code);
  if (speaks_ollama(request)) return http::json_response({{"error", "Memoor: " + message_with_hint(error)}}, status);
  Json body = to_english_json(error);
  // SDKs show only the message.
  body["error"]["message"] = "Memoor: " + message_with_hint(error);
  body["error"]["type"] = error_type(status);
  body["error"]["param"] = nullptr;
  if (speaks_anthropic(request)) body["type"] = "error";
  return http::json_response(body, status);
}

bool is_binding_error(const Result<http::Response>& reply) {
  return reply && reply->status == 400 && reply->body.contains("bound to a different conversation");
}

bool accepts_block_binding(const JsonNode& body) {
  const std::string type = body["thinking"]["type"].text();
  return type.empty() || type == "adaptive" || type == "enabled";
}

/// Asks Anthropic to drop the reasoning that no longer matches the conversation, instead of refusing the request.
void drop_unbound_reasoning(const JsonNode& body, Splice splice, http::Call& call) {
  constexpr std::string_view kHeader = "anthropic-beta";
  constexpr std::string_view kBeta = "thinking-binding-controls-2026-08-01";
  const std::string binding = R"({"prefix_mismatch_behavior":"drop_block"})";
  if (body["thinking"].is_object()) {
    splice.set(body["thinking"], "block_binding", binding);
  } else {
    splice.set(body, "thinking", R"({"type":"adaptive","block_binding":)" + binding + "}");
  }
  call.body = splice.result();
  const auto betas =
      std::ranges::find(call.headers, kHeader, [](const auto& header) { return ascii_lower(header.first); });
  if (betas == call.headers.end()) {
    call.headers.emplace_back(kHeader, kBeta);
  } else {
    betas->second.append(",").append(kBeta);
  }
}

class Gateway {
 public:
  Gateway(const ChatMemory& memory, access::ReadLog& read_log, Options options)
      : memory_(memory), read_log_(read_log), options_(std::move(options)) {}

  Result<http::Response> handle(api::Call& call) {
    // Codex goes straight on to HTTP after this status. After any other it tries again for seconds.
    if (ascii_lower(call.request.header("upgrade").value_or("")) == "websocket") {
      http::Response refusal = error_response(
          call.request, {Code::invalid_request, msg("gateway.no_websocket", "The gateway relays no WebSocket."),
                         msg("gateway.use_http", "Send the request over HTTP.")});
      refusal.status = kUpgradeRequired;
      return refusal;
    }
    const Target target = TRY(read_target(call.request));
    TRY(unpack_body(call));
    const bool is_form = ascii_lower(call.request.header("content-type").value_or("")).starts_with("multipart/");
    if (!target.api && (is_form || call.body.empty())) return relay_unparsed(call, target);

    const JsonNode body = TRY(read_object(call.body, target.api ? kConversationLevels : 1));
    Splice splice(call.body);
    std::string model = body["model"].text();
    const bool is_alias = model.ends_with(kNoMemorySuffix);
    if (is_alias) {
      model.resize(model.size() - kNoMemorySuffix.size());
      splice.set(body, "model", json_string(model));
    }
    const Upstream& upstream = *TRY(choose_upstream(options_, model));
    if (target.api && TRY(wants_memory(call.request)) && !is_alias)
      return relay_chat(call, target, upstream, ceiling_of(upstream, model), body, splice);
    call.exchange.add_header("X-Memoor-Status", "off");
    return relay_.forward(call.exchange, Relay::call_for(call.exchange, upstream, target.route, splice.result()));
  }

 private:
  Result<http::Response> relay_unparsed(api::Call& call, const Target& target) {
    constexpr std::string_view kOneModel = "models/";
    call.exchange.add_header("X-Memoor-Status", "off");
    if ((target.route == "models" || target.route == "/api/tags") && options_.upstreams.size() > 1) {
      return list_models(relay_, options_, call.exchange, target.route);
    }
    const std::string model = target.route.starts_with(kOneModel)
                                  ? TRY(http::percent_decode(target.route.substr(kOneModel.size())))
                                  : model_in_form(call.body);
    const bool is_about_ollama = speaks_ollama(call.request) && model.empty();
    const Upstream& upstream = is_about_ollama ? ollama_upstream(options_) : *TRY(choose_upstream(options_, model));
    return relay_.forward(call.exchange, Relay::call_for(call.exchange, upstream, target.route, std::move(call.body)));
  }

  Result<http::Response> relay_chat(api::Call& call, const Target& target, const Upstream& upstream, Privacy ceiling,
                                    const JsonNode& body, Splice& splice) {
    // In Ollama a system message would replace the one in the model's Modelfile.
    const Placement placement = speaks_ollama(call.request) ? Placement::user : upstream.placement;
    const ChatCaller caller = TRY(read_caller(call, ceiling));
    const Chat chat(memory_, caller, {*target.api, placement, target.purpose, is_from_subagent(call.request, body)},
                    body);
    chat.add_blocks(splice);
    read_log_.add(call.caller, access::ReadKind::chat, chat.given(), caller.scope);
    for (const auto& [name, value] : chat.reply_headers()) call.exchange.add_header(name, value);
    Relay::Listener listener;
    if (target.api == Api::responses && target.purpose == Purpose::answer) {
      listener = [&](std::string_view json) { chat.save_response(json); };
    }
    auto reply = relay_.forward(call.exchange, Relay::call_for(call.exchange, upstream, target.route, splice.result()),
                                listener);
    if (!chat.breaks_reasoning() || !is_binding_error(reply) || !accepts_block_binding(body)) return reply;
    http::Call again = Relay::call_for(call.exchange, upstream, target.route, "");
    drop_unbound_reasoning(body, splice, again);
    return relay_.forward(call.exchange, std::move(again));
  }

  const ChatMemory& memory_;
  access::ReadLog& read_log_;
  Options options_;
  Relay relay_;
};

}  // namespace

api::Routes routes(const ChatMemory& memory, access::ReadLog& read_log, const Options& options) {
  api::Routes routes;
  if (!options.enabled) return routes;
  const auto gateway = std::make_shared<Gateway>(memory, read_log, options);
  // The patterns with no method match the first three paths too. Those are listed so that each has its own metrics. The
  // `GET` is a WebSocket's handshake.
  for (const auto& [method, path] :
       {std::pair("POST", "/v1/chat/completions"), std::pair("POST", "/v1/responses"),
        std::pair("POST", "/v1/messages"), std::pair("GET", "/v1/responses"), std::pair("", "/v1/{route...}"),
        std::pair("", "/api/{route...}"), std::pair("", "/s/{scope}/{route...}")}) {
    routes.push_back({.method = method,
                      .path = path,
                      .handle = [gateway](api::Call& call) { return gateway->handle(call); },
                      .credential = api::Credential::bearer_or_api_key,
                      .body_limit = kMaxBodyBytes,
                      .refuse = error_response});
  }
  return routes;
}

}  // namespace memoor::gateway
