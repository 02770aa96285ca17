#include "gateway/model_lists.hpp"

#include <future>

namespace memoor::gateway {
namespace {

/// Claude Code waits three seconds for the list.
constexpr std::chrono::milliseconds kListTimeout{2'500};
constexpr size_t kMaxPages = 20;

Json list_in(const Result<http::Response>& reply, const char* name) {
  Json list = reply && reply->status == 200 ? parse_json(reply->body).value_or(Json()) : Json();
  return list.is_object() && list[name].is_array() ? list : Json();
}

struct ModelList {
  Result<http::Response> first_reply;
  /// Null if the upstream gave no list.
  Json models;
};

/// Anthropic's list comes in pages. `name` is the member that holds the list.
ModelList fetch_models(Relay& relay, http::Call call, const char* name) {
  ModelList listed{relay.fetch(call)};
  const std::string address = call.url.substr(0, call.url.find('?'));
  Json page = list_in(listed.first_reply, name);
  if (page.is_object()) listed.models = Json::array();
  for (size_t pages = 1; page.is_object(); ++pages) {
    listed.models.insert(listed.models.end(), page[name].begin(), page[name].end());
    if (page["has_more"] != true || !page["last_id"].is_string() || pages == kMaxPages) break;
    call.url = address + "?limit=1000&after_id=" + http::percent_encode(page["last_id"].get<std::string>());
    page = list_in(relay.fetch(call), name);
  }
  return listed;
}

}  // namespace

Result<http::Response> list_models(Relay& relay, const Options& options, const http::Exchange& exchange,
                                   std::string_view route) {
  const bool is_ollama = speaks_ollama(exchange.request());
  const char* id = is_ollama ? "name" : "id";
  std::vector<std::future<ModelList>> asked;
  for (const Upstream& upstream : options.upstreams) {
    http::Call call = Relay::call_for(exchange, upstream, route, "");
    call.timeout = kListTimeout;
    asked.push_back(
        std::async(std::launch::async, fetch_models, std::ref(relay), std::move(call), is_ollama ? "models" : "data"));
  }
  std::vector<Result<http::Response>> replies;
  Json models;
  for (const Upstream& upstream : options.upstreams) {
    auto [reply, listed] = asked[replies.size()].get();
    replies.push_back(std::move(reply));
    if (listed.is_null()) continue;
    if (models.is_null()) models = Json::array();
    for (Json& model : listed) {
      const bool is_named = model.is_object() && model[id].is_string();
      if (is_named && choose_upstream(options, model[id].get<std::string>()).value_or(nullptr) == &upstream) {
        models.push_back(std::move(model));
      }
    }
  }
  if (models.is_null()) return replies.front();
  if (is_ollama) return http::json_response({{"models", models}});
  // The members of both OpenAI's list and Anthropic's.
  return http::json_response({{"object", "list"},
                              {"data", models},
                              {"has_more", false},
                              {"first_id", models.empty() ? Json() : models.front()["id"]},
                              {"last_id", models.empty() ? Json() : models.back()["id"]}});
}

}  // namespace memoor::gateway
