#include "gateway/relay.hpp"

#include <re2/re2.h>

#include "access/client.hpp"
#include "gateway/event_cutter.hpp"
#include "http/message.hpp"
#include "support/text.hpp"

namespace memoor::gateway {
namespace {

/// Longer than the official SDKs wait, so that the client decides when to give up on a slow model.
constexpr std::chrono::minutes kStallTimeout{15};
constexpr size_t kMaxWholeReplyBytes = 256 * 1024 * 1024;
constexpr size_t kMaxIdleClients = 8;

void drop_headers(http::Headers& headers, const RE2& names) {
  static const RE2 never_relayed(
      "(?i)connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|content-length|x-memoor(?:-.*)?");
  const std::string listed = ascii_lower(http::find_header(headers, "connection").value_or(""));
  const auto hop_by_hop = split(listed, ',');
  std::erase_if(headers, [&](const auto& header) {
    return RE2::FullMatch(header.first, never_relayed) || RE2::FullMatch(header.first, names) ||
           std::ranges::contains(hop_by_hop, ascii_lower(header.first), trim);
  });
}

/// The client's headers, without credentials or anything else meant for Memoor, and with the upstream's key.
http::Headers headers_for_upstream(const Upstream& upstream, const http::Request& request) {
  static const RE2 for_memoor(
      "(?i)authorization|(?:x-|x-goog-)?api-key|cookie|host|expect|(?:accept|content)-encoding|origin|referer|sec-.*|"
      "forwarded|"
      "x-forwarded-.*|x-real-ip|via");
  http::Headers headers = request.headers;
  drop_headers(headers, for_memoor);
  std::erase_if(headers, [](const auto& header) { return header.second.contains(access::kTokenPrefix); });
  headers.emplace_back("Accept-Encoding", "identity");
  // Memoor requires a token from a proxy, so this header stops a gateway that relays to itself.
  headers.emplace_back("Via", "1.1 memoor");
  if (!request.header("content-type") && request.method == "POST") {
    headers.emplace_back("Content-Type", "application/json");
  }
  if (upstream.key.empty()) return headers;
  // Services that copy Anthropic's API differ on which of the two they read.
  headers.emplace_back("Authorization", "Bearer " + upstream.key);
  if (speaks_anthropic(request)) headers.emplace_back("x-api-key", upstream.key);
  return headers;
}

/// The query with its `?`, without any field that holds a Memoor token.
std::string query_for_upstream(const http::Request& request) {
  auto fields = split(request.query, '&');
  std::erase_if(fields, [](std::string_view field) { return field.contains(access::kTokenPrefix); });
  return fields.empty() ? "" : "?" + join(fields, "&");
}

/// A route that starts with a slash is not under `/v1`.
std::string url_of(const Upstream& upstream, std::string_view route) {
  static const RE2 version("(?:/v1)?/*$");
  if (!route.starts_with('/')) return http::service_url(upstream.base, route);
  std::string base = upstream.base;
  RE2::Replace(&base, version, "");
  return base.append(route);
}

/// The upstream's headers, without those about its connection or its site.
http::Headers headers_for_client(http::Headers headers) {
  static const RE2 for_upstream_site(
      "(?i)set-cookie|access-control-.*|alt-svc|strict-transport-security|cache-control|x-content-type-options");
  drop_headers(headers, for_upstream_site);
  return headers;
}

/// Passes a successful reply on to the client.
class ReplyForwarder {
 public:
  ReplyForwarder(http::Exchange& exchange, Relay::Listener listener)
      : exchange_(exchange), listener_(std::move(listener)) {}

  Result<> begin(const http::Reply& head) {
    const std::string type = ascii_lower(http::find_header(head.headers, "content-type").value_or(""));
    form_ = type.starts_with("application/json")    ? Form::whole
            : type.starts_with("text/event-stream") ? Form::events
                                                    : Form::bytes;
    if (form_ == Form::whole) return {};
    // Otherwise an nginx in front of Memoor would buffer the stream.
    if (!http::find_header(head.headers, "x-accel-buffering")) exchange_.add_header("X-Accel-Buffering", "no");
    return exchange_.begin(head.status, headers_for_client(head.headers));
  }

  Result<> take(std::string_view piece) {
    if (form_ == Form::bytes) return exchange_.write(piece);
    if (form_ == Form::events) {
      const std::string events = cutter_.take(piece);
      if (listener_) notify(first_data(events));
      return exchange_.write(events);
    }
    whole_ += piece;
    if (whole_.size() <= kMaxWholeReplyBytes) return {};
    return fail(Code::upstream_failed,
                msg("gateway.reply_too_large", "The upstream's reply is over {} bytes.", kMaxWholeReplyBytes));
  }

  Result<http::Response> finish(http::Response response) {
    if (form_ == Form::events) TRY(exchange_.write(cutter_.rest()));
    if (form_ == Form::whole) {
      notify(whole_);
      response.body = std::move(whole_);
    }
    return response;
  }

 private:
  enum class Form { none, whole, events, bytes };

  void notify(std::string_view json) {
    if (listener_ && !json.empty()) std::exchange(listener_, nullptr)(json);
  }

  http::Exchange& exchange_;
  Relay::Listener listener_;
  Form form_ = Form::none;
  EventCutter cutter_;
  std::string whole_;
};

}  // namespace

bool speaks_anthropic(const http::Request& request) {
  return request.header("anthropic-version") || request.path.contains("/messages");
}

bool speaks_ollama(const http::Request& request) {
  static const RE2 path("^(?:/s/[^/]+)?/api/");
  return RE2::PartialMatch(request.path, path);
}

http::Call Relay::call_for(const http::Exchange& exchange, const Upstream& upstream, std::string_view route,
                           std::string body) {
  const http::Request& request = exchange.request();
  return {.method = request.method,
          .url = url_of(upstream, route) + query_for_upstream(request),
          .headers = headers_for_upstream(upstream, request),
          .body = std::move(body),
          .stall_timeout = kStallTimeout,
          .stop = exchange.stop_token(),
          .limit = kMaxWholeReplyBytes};
}

Result<http::Response> Relay::fetch(const http::Call& call) {
  std::unique_ptr<http::Client> client;
  if (const Lock lock(mutex_); !idle_.empty()) {
    client = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!client) client = std::make_unique<http::Client>();
  http::Reply reply = TRY(client->send(call));
  if (const Lock lock(mutex_); idle_.size() < kMaxIdleClients) idle_.push_back(std::move(client));

  // A client that followed the redirect would send its Memoor token there.
  if (reply.status / 100 == 3 && http::find_header(reply.headers, "location")) {
    return fail(Code::upstream_failed,
                msg("gateway.redirected", "The upstream answered with a redirect ({}).", reply.status),
                msg("gateway.set_base", "Set its `base` to the address that it redirects to."));
  }
  return http::Response{reply.status, headers_for_client(std::move(reply.headers)), std::move(reply.body)};
}

Result<http::Response> Relay::forward(http::Exchange& exchange, http::Call call, const Listener& listener) {
  ReplyForwarder forwarder(exchange, listener);
  call.begin = [&](const http::Reply& head) { return forwarder.begin(head); };
  call.receive = [&](int, std::string_view piece) { return forwarder.take(piece); };
  return forwarder.finish(TRY(fetch(call)));
}

}  // namespace memoor::gateway
