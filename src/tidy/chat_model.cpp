#include "tidy/chat_model.hpp"

#include <re2/re2.h>

#include "http/client.hpp"
#include "http/message.hpp"
#include "record/secrets.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor::tidy {
namespace {

constexpr std::chrono::seconds kTimeout{90};
constexpr size_t kMaxReplyBytes = 1024 * 1024;

std::string completions_url(const ChatOptions& options) {
  const std::string base = options.url.substr(0, options.url.find_last_not_of('/') + 1);
  return base.ends_with("/chat/completions") ? base : http::service_url(base, "chat/completions");
}

Json without_secrets(Json value) {
  if (value.is_string()) return mask_secrets(value.get_ref<const std::string&>());
  if (value.is_structured()) {
    for (Json& part : value) part = without_secrets(std::move(part));
  }
  return value;
}

}  // namespace

std::unexpected<Error> bad_reply(const Message& what) {
  return fail(Code::upstream_failed, msg("tidy.bad_reply", "The chat model {}.", what),
              msg("tidy.check_settings", "Check `url`, `key` and `model` under [chat]."));
}

Result<std::string> ask_model(const ChatOptions& options, std::string_view prompt, const Json& data,
                              const std::stop_token& stop) {
  Json body;
  body["model"] = options.model;
  body["messages"] = Json::array(
      {{{"role", "system"}, {"content", prompt}}, {{"role", "user"}, {"content", dump(without_secrets(data))}}});
  http::Call call{.method = "POST",
                  .url = completions_url(options),
                  .headers = {{"Content-Type", "application/json"}},
                  .body = dump(body),
                  .stall_timeout = kTimeout,
                  .stop = stop,
                  .timeout = kTimeout,
                  .limit = kMaxReplyBytes};
  if (!options.key.empty()) call.headers.emplace_back("Authorization", "Bearer " + options.key);
  const http::Reply reply = TRY(http::Client().send(call));
  if (reply.status >= 300) return bad_reply(msg("tidy.model_refused", "answered with the status {}", reply.status));
  const Json parsed = parse_json(reply.body).value_or(Json());
  const Json& choices = member(parsed, "choices");
  if (!choices.is_array() || choices.empty())
    return bad_reply(msg("tidy.not_a_completion", "did not answer with a chat completion"));
  if (member(choices.front(), "finish_reason") == "length") return bad_reply(msg("tidy.cut_short", "was cut short"));

  static const RE2 reasoning(R"((?s)^.*</think>)");
  std::string text = text_of(member(choices.front(), "message"), "content");
  RE2::Replace(&text, reasoning, "");
  const std::string_view answer = trim(without_outer_fences(text));
  if (answer.empty()) return bad_reply(msg("tidy.no_text", "gave no text"));
  return std::string(answer);
}

access::Client as_proposer(access::Client client) {
  client.name = access::kUpkeepName;
  client.role = access::Role::propose;
  return client;
}

}  // namespace memoor::tidy
