#include "gateway/relay.hpp"

#include "gateway/events.hpp"
#include "gateway/headers.hpp"
#include "http/address.hpp"
#include "support/format.hpp"

namespace memoor::gateway {
namespace {

/// Longer than the official SDKs wait, so that they are the ones to give up on a model that is thinking.
constexpr std::chrono::minutes kPatience{15};
constexpr size_t kMaxWholeReplyBytes = 256 * 1024 * 1024;
constexpr size_t kMaxIdleClients = 8;

/// A successful reply on its way to the client.
class Passage {
 public:
  Passage(http::Exchange& exchange, Relay::Listener listener) : exchange_(exchange), listener_(std::move(listener)) {}

  Result<> begin(const http::Reply& head) {
    const std::string type = ascii_lower(http::find_header(head.headers, "content-type").value_or(""));
    form_ = type.starts_with("application/json")    ? Form::whole
            : type.starts_with("text/event-stream") ? Form::events
                                                    : Form::bytes;
    if (form_ == Form::whole) return {};
    // Otherwise nginx, in front of us, would hold the stream back.
    if (!http::find_header(head.headers, "x-accel-buffering")) exchange_.add_header("X-Accel-Buffering", "no");
    return exchange_.begin(head.status, headers_for_client(head.headers));
  }

  Result<> take(std::string_view piece) {
    if (form_ == Form::bytes) return exchange_.write(piece);
    if (form_ == Form::events) {
      const std::string events = cutter_.take(piece);
      if (listener_) tell(first_data(events));
      return exchange_.write(events);
    }
    whole_ += piece;
    if (whole_.size() <= kMaxWholeReplyBytes) return {};
    return fail(Code::upstream_failed, fmt("The upstream's reply is over {} bytes.", kMaxWholeReplyBytes));
  }

  Result<http::Response> finish(http::Response response) {
    if (form_ == Form::events) TRY(exchange_.write(cutter_.rest()));
    if (form_ == Form::whole) {
      tell(whole_);
      response.body = std::move(whole_);
    }
    return response;
  }

 private:
  enum class Form { none, whole, events, bytes };

  void tell(std::string_view json) {
    if (listener_ && !json.empty()) std::exchange(listener_, nullptr)(json);
  }

  http::Exchange& exchange_;
  Relay::Listener listener_;
  Form form_ = Form::none;
  EventCutter cutter_;
  std::string whole_;
};

}  // namespace

http::Call Relay::call_for(const http::Exchange& exchange, const Upstream& upstream, std::string_view route,
                           std::string body) {
  const http::Request& request = exchange.request();
  return {.method = request.method,
          .url = http::service_url(upstream.base, route) + query_for_upstream(request),
          .headers = headers_for(upstream, request),
          .body = std::move(body),
          .stall_timeout = kPatience,
          .stop = exchange.stop_token(),
          .limit = kMaxWholeReplyBytes};
}

Result<http::Response> Relay::fetch(const http::Call& call) {
  std::unique_ptr<http::Client> client;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    client = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!client) client = std::make_unique<http::Client>();
  http::Reply reply = TRY(client->send(call));
  if (const std::scoped_lock lock(mutex_); idle_.size() < kMaxIdleClients) idle_.push_back(std::move(client));

  // A client that followed it would take its Memoor token along.
  if (reply.status / 100 == 3 && http::find_header(reply.headers, "location")) {
    return fail(Code::upstream_failed, fmt("The upstream answered with a redirect ({}).", reply.status),
                "Set its `base` to the address that it redirects to.");
  }
  return http::Response{reply.status, headers_for_client(std::move(reply.headers)), std::move(reply.body)};
}

Result<http::Response> Relay::forward(http::Exchange& exchange, http::Call call, const Listener& listener) {
  Passage passage(exchange, listener);
  call.begin = [&](const http::Reply& head) { return passage.begin(head); };
  call.receive = [&](int, std::string_view piece) { return passage.take(piece); };
  return passage.finish(TRY(fetch(call)));
}

}  // namespace memoor::gateway
