#include "mcp/endpoint.hpp"

#include "http/message.hpp"
#include "mcp/methods.hpp"
#include "memory/context/chat_rules.hpp"
#include "support/text.hpp"

namespace memoor::mcp {
namespace {

constexpr int kAccepted = 202;

Result<access::Client> caller_of(const api::Call& call) {
  access::Client caller = as_model(call.caller);
  if (const auto named = call.request.header(kScopeHeader); named && !named->empty()) {
    std::string scope = TRY(parse_scope(TRY(http::percent_decode(*named))));
    if (caller.allows_scope(scope)) caller.default_scope = std::move(scope);
  }
  return caller;
}

http::Response bad_request(const Json& message, Fault why) {
  return http::json_response(reply_to(message, std::unexpected(std::move(why))), 400);
}

bool is_stateless(const Json& message, const http::Request& request) {
  const auto named = request.header(kRevisionHeader);
  return !meta_of(message, kRevisionKey).is_null() || (named && !std::ranges::contains(kHandshakeRevisions, *named));
}

struct Reply {
  int status = 200;
  /// Null if the message needs no reply.
  Json body;
};

Reply answer_one(const Context& context, const Json& message, const http::Request& request) {
  if (!wants_reply(message)) return {kAccepted};
  const Protocol protocol = is_stateless(message, request) ? Protocol::stateless : Protocol::handshake;
  auto checked = check_message(message);
  if (checked && protocol == Protocol::stateless) checked = check_stateless(message, request.headers);
  if (!checked) return {400, reply_to(message, std::unexpected(checked.error()))};

  const Answer answered = answer(context, protocol, text_of(message, "method"), member(message, "params"));
  // A client that sent `initialize` would take 404 to mean that its session has ended.
  const bool is_absent =
      protocol == Protocol::stateless && !answered && answered.error().code == RpcCode::method_not_found;
  return {is_absent ? 404 : 200, reply_to(message, answered)};
}

http::Response answer_batch(Context context, const Json& batch, const http::Request& request) {
  if (request.header(kRevisionHeader).value_or(kBatchRevision) != kBatchRevision) {
    return bad_request(batch, {RpcCode::invalid_request, fmt("Only the revision {} has batches.", kBatchRevision)});
  }
  if (batch.empty() || batch.size() > kMaxBatch) {
    return bad_request(batch, {RpcCode::invalid_request, fmt("A batch holds 1 to {} messages.", kMaxBatch)});
  }
  const std::string key = context.key;
  Json replies;
  for (size_t position = 0; const Json& message : batch) {
    if (!key.empty()) context.key = fmt("{}-{}", key, ++position);
    if (Reply reply = answer_one(context, message, request); !reply.body.is_null()) {
      replies.push_back(std::move(reply.body));
    }
  }
  return replies.empty() ? http::Response{kAccepted} : http::json_response(replies);
}

Result<http::Response> handle(const Parts& parts, const api::Call& call) {
  const auto refuse = [&](const Fault& why, int status) {
    return http::json_response(error_replies(salvage_ids(call.body), why), status);
  };
  if (call.body.size() > kMaxMessageBytes) return refuse(too_large(), 413);
  const auto caller = caller_of(call);
  if (!caller) return refuse(caller.error(), 400);
  const Context context{parts, *caller, std::string(call.request.header("idempotency-key").value_or("")),
                        call.request.peer == http::Peer::socket ? "" : parts.site.url()};
  const auto message = parse_json(call.body);
  if (!message) return refuse({RpcCode::parse_error, message.error().message}, 400);
  if (message->is_array()) return answer_batch(context, *message, call.request);
  const Reply reply = answer_one(context, *message, call.request);
  return reply.body.is_null() ? http::Response{reply.status} : http::json_response(reply.body, reply.status);
}

}  // namespace

Fault too_large() { return {RpcCode::invalid_request, fmt("A message may have at most {} bytes.", kMaxMessageBytes)}; }

api::Route route(Parts parts) {
  return {.method = "POST",
          .path = std::string(kPath),
          .handle = [parts](const api::Call& call) { return handle(parts, call); },
          .body_limit = kMaxReadBytes,
          .origins = {"https://claude.ai", "https://claude.com", "https://chatgpt.com"}};
}

}  // namespace memoor::mcp
