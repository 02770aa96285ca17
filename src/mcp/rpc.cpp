#include "mcp/rpc.hpp"

#include <re2/re2.h>

#include "support/crypto.hpp"
#include "support/error.hpp"
#include "support/json_scanner.hpp"
#include "support/text.hpp"

namespace memoor::mcp {
namespace {

constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
constexpr std::string_view kWrapperStart = "=?base64?";

bool is_id(const Json& id) { return id.is_string() || id.is_number_integer(); }

std::string wrapped(std::string_view text) { return fmt("{}{}?=", kWrapperStart, base64(text)); }

/// The text as it is, if a header can carry that unchanged.
std::string header_value(const std::string& text) {
  const bool is_plain = std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
  return is_plain && trim(text) == text && !text.starts_with(kWrapperStart) ? text : wrapped(text);
}

/// What each header must say, before any wrapping. The revision comes first.
http::Headers mirrored_values(const Json& message) {
  const std::string method = text_of(message, "method");
  http::Headers values = {
      {std::string(kRevisionHeader), text_of(member(member(message, "params"), "_meta"), kRevisionKey)},
      {"Mcp-Method", method}};
  if (method == "tools/call" || method == "prompts/get" || method == "resources/read") {
    const std::string name = text_of(member(message, "params"), method == "resources/read" ? "uri" : "name");
    if (!name.empty()) values.emplace_back("Mcp-Name", name);
  }
  return values;
}

std::expected<void, Fault> check_header(const http::Headers& headers, const std::string& name,
                                        const std::string& value) {
  const auto sent = http::find_header(headers, name).transform(trim);
  if (sent == header_value(value) || sent == wrapped(value)) return {};
  return fault(RpcCode::header_mismatch,
               fmt("The header {} {}: it must be {}.", name, sent ? "differs from the body" : "is missing",
                   quote(header_value(value))));
}

}  // namespace

Fault::Fault(const Error& error)
    : code(error.code == Code::invalid_request ? RpcCode::invalid_params : RpcCode::internal_error),
      message(message_with_hint(error)) {
  data["code"] = name_of(error.code);
}

std::unexpected<Fault> fault(RpcCode code, std::string message, Json data) {
  return std::unexpected(Fault(code, std::move(message), std::move(data)));
}

Json reply_to(const Json& message, const Answer& answer) {
  Json reply;
  reply["jsonrpc"] = "2.0";
  // MCP has no null id.
  if (is_id(member(message, "id"))) reply["id"] = member(message, "id");
  if (answer) {
    reply["result"] = *answer;
    return reply;
  }
  Json& error = reply["error"];
  error["code"] = static_cast<int>(answer.error().code);
  error["message"] = answer.error().message;
  if (!answer.error().data.is_null()) error["data"] = answer.error().data;
  return reply;
}

Json salvage_ids(std::string_view text) {
  constexpr std::string_view kIdMember = R"re("id"\s*:\s*(-?\d+|"(?:[^"\\]|\\.)*"))re";
  static const RE2 id(kIdMember), last_id(fmt(R"({}\s*(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?\}}\s*$)", kIdMember));
  const auto request_with = [](std::string_view found) { return Json{{"id", parse_json(found).value_or(Json())}}; };
  const bool is_batch = trim(text).starts_with('[');
  Json requests = Json::array();
  int depth = is_batch ? -1 : 0;
  std::string_view found;
  for (size_t at = 0; at < text.size() && requests.size() < kMaxBatch; ++at) {
    if (text[at] == '{' || text[at] == '[') ++depth;
    if (text[at] == '}' || text[at] == ']') --depth;
    if (text[at] != '"') continue;
    if (std::string_view rest = text.substr(at); depth == 1 && RE2::Consume(&rest, id, &found))
      requests.push_back(request_with(found));
    at = closing_quote(text, at);
  }
  if (!requests.empty()) return is_batch ? requests : requests.front();
  // Many clients put the id last, where it is still whole after a stray quote or a cut.
  return RE2::PartialMatch(tail_of(text, 200), last_id, &found) ? request_with(found) : Json();
}

Json error_replies(const Json& message, const Fault& why) {
  if (!message.is_array()) return wants_reply(message) ? reply_to(message, std::unexpected(why)) : Json();
  Json replies;
  for (const Json& one : message) {
    if (wants_reply(one)) replies.push_back(reply_to(one, std::unexpected(why)));
  }
  return replies;
}

std::expected<void, Fault> check_message(const Json& message) {
  const auto invalid = [](const char* why) { return fault(RpcCode::invalid_request, why); };
  if (!message.is_object()) return invalid("A message must be a JSON object.");
  if (member(message, "jsonrpc") != "2.0") return invalid(R"(`jsonrpc` must be "2.0".)");
  if (!message.contains("method") && (message.contains("result") || message.contains("error"))) return {};
  if (!member(message, "method").is_string()) return invalid("`method` must be a string.");
  if (message.contains("id") && !is_id(member(message, "id"))) return invalid("`id` must be a string or an integer.");
  const Json& params = member(message, "params");
  if (!params.is_null() && !params.is_object()) return invalid("`params` must be an object.");
  return {};
}

bool wants_reply(const Json& message) {
  return !check_message(message) || (message.contains("method") && message.contains("id"));
}

const Json& meta_of(const Json& message, std::string_view key) {
  return member(member(member(message, "params"), "_meta"), key);
}

http::Headers mirrored_headers(const Json& message) {
  if (meta_of(message, kRevisionKey).is_null()) return {};
  http::Headers headers = mirrored_values(message);
  for (auto& [name, value] : headers) value = header_value(value);
  return headers;
}

std::expected<void, Fault> check_stateless(const Json& message, const http::Headers& headers) {
  const Json& revision = meta_of(message, kRevisionKey);
  if (!revision.is_string() || !meta_of(message, kCapabilitiesKey).is_object()) {
    return fault(RpcCode::invalid_params,
                 fmt("`params._meta` must hold `{}` and `{}`, unless the revision is one of {}.", kRevisionKey,
                     kCapabilitiesKey, join(kHandshakeRevisions, ", ")));
  }
  const http::Headers values = mirrored_values(message);
  const auto& [header, requested] = values.front();
  TRY(check_header(headers, header, requested));
  if (requested != kStatelessRevision) {
    Json data;
    data["supported"].push_back(kStatelessRevision);
    data["requested"] = requested;
    return fault(RpcCode::unsupported_revision, fmt("The revision {} is not supported.", quote(requested)), data);
  }
  for (const auto& [name, value] : values) TRY(check_header(headers, name, value));
  return {};
}

}  // namespace memoor::mcp
