#include "gateway/gateway.hpp"

#include "gateway/models.hpp"
#include "gateway/target.hpp"
#include "http/address.hpp"

namespace memoor::gateway {
namespace {

constexpr size_t kMaxBodyBytes = 64 * api::kMebibyte;
/// Ends the name of a model, for clients that can choose a model but cannot send a header.
constexpr std::string_view kNoMemorySuffix = ":no-memory";

bool is_about_binding(const Result<http::Response>& reply) {
  return reply && reply->status == 400 && reply->body.contains("bound to a different conversation");
}

bool takes_binding(const JsonNode& body) {
  const std::string type = body["thinking"]["type"].text();
  return type.empty() || type == "adaptive" || type == "enabled";
}

/// Asks Anthropic to drop the reasoning that no longer fits the conversation, where it would refuse the request.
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

void note_response(const Chat& chat, std::string_view json) {
  const auto reply = read_object(json, 2);
  if (!reply) return;
  const JsonNode& response = (*reply)["response"].is_object() ? (*reply)["response"] : *reply;
  if (const std::string id = response["id"].text(); !id.empty()) chat.note_response(id);
}

class Gateway {
 public:
  Gateway(const Service& service, Options options, std::unique_ptr<ReplayStore> store, bool is_keyword_only)
      : options_(std::move(options)), store_(std::move(store)), setting_{service, *store_, is_keyword_only} {}

  Result<http::Response> handle(api::Call& call) {
    const Target target = TRY(read_target(call.request));
    const bool is_form = ascii_lower(call.request.header("content-type").value_or("")).starts_with("multipart/");
    if (!target.api && (is_form || call.body.empty())) return pass_unread(call, target);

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
      return converse(call, target, upstream, ceiling_of(upstream, model), body, splice);
    call.exchange.add_header("X-Memoor-Status", "off");
    return relay_.forward(call.exchange, Relay::call_for(call.exchange, upstream, target.route, splice.result()));
  }

 private:
  Result<http::Response> pass_unread(api::Call& call, const Target& target) {
    constexpr std::string_view kOneModel = "models/";
    call.exchange.add_header("X-Memoor-Status", "off");
    if (target.route == "models" && options_.upstreams.size() > 1) return list_models(relay_, options_, call.exchange);
    const std::string model = target.route.starts_with(kOneModel)
                                  ? TRY(http::percent_decode(target.route.substr(kOneModel.size())))
                                  : model_in_form(call.body);
    const Upstream& upstream = *TRY(choose_upstream(options_, model));
    return relay_.forward(call.exchange, Relay::call_for(call.exchange, upstream, target.route, std::move(call.body)));
  }

  Result<http::Response> converse(api::Call& call, const Target& target, const Upstream& upstream, Privacy ceiling,
                                  const JsonNode& body, Splice& splice) {
    const Chat chat(setting_, TRY(read_party(call, ceiling)), upstream.placement, *target.api, target.purpose, body);
    chat.add_blocks(splice);
    for (const auto& [name, value] : chat.report()) call.exchange.add_header(name, value);
    Relay::Listener listener;
    if (target.api == Api::responses && target.purpose == Purpose::answer) {
      listener = [&](std::string_view json) { note_response(chat, json); };
    }
    auto reply = relay_.forward(call.exchange, Relay::call_for(call.exchange, upstream, target.route, splice.result()),
                                listener);
    if (!chat.breaks_reasoning() || !is_about_binding(reply) || !takes_binding(body)) return reply;
    http::Call again = Relay::call_for(call.exchange, upstream, target.route, "");
    drop_unbound_reasoning(body, splice, again);
    return relay_.forward(call.exchange, std::move(again));
  }

  Options options_;
  std::unique_ptr<ReplayStore> store_;
  Chat::Setting setting_;
  Relay relay_;
};

}  // namespace

Result<api::Routes> routes(const Service& service, const ServiceOptions& service_options, const Options& options) {
  TRY(check_options(options));
  const Path file = service_options.home / "state" / "replay.db";
  api::Routes routes;
  if (std::error_code ignored; !options.enabled && !exists(file, ignored)) return routes;
  auto store = TRY(ReplayStore::open(file, service_options.retention.replay));
  if (!options.enabled) return routes;

  const auto gateway =
      std::make_shared<Gateway>(service, options, std::move(store), service_options.embedding.model == "none");
  // The last two would serve the first three, which are named so that each has metrics of its own.
  for (const auto& [method, path] :
       {std::pair("POST", "/v1/chat/completions"), std::pair("POST", "/v1/responses"),
        std::pair("POST", "/v1/messages"), std::pair("", "/v1/{route...}"), std::pair("", "/s/{scope}/{route...}")}) {
    routes.push_back({.method = method,
                      .path = path,
                      .handle = [gateway](api::Call& call) { return gateway->handle(call); },
                      .credential = api::Credential::bearer_or_api_key,
                      .body_limit = kMaxBodyBytes,
                      .refuse = refusal});
  }
  return routes;
}

}  // namespace memoor::gateway
