#include "api/throttle.hpp"

#include "support/text.hpp"

namespace memoor::api {
namespace {

constexpr std::chrono::seconds kWindow{60};
constexpr int kPerCallerLimit = 60;
constexpr int kOverallLimit = 200;
constexpr int kLookupLimitFactor = 20;

/// The address that the nearest proxy saw. Without a proxy it can be forged, so there is also `kOverallLimit`.
std::string caller_of(const http::Request& request) {
  const std::string_view hops = request.header("x-forwarded-for").value_or("");
  return std::string(trim(hops.substr(hops.rfind(',') + 1)).substr(0, 64));
}

}  // namespace

std::optional<std::chrono::seconds> Throttle::retry_after(const std::string& caller) {
  const Lock lock(mutex_);
  const auto time = std::chrono::steady_clock::now();
  if (time >= window_end_) {
    window_end_ = time + kWindow;
    counts_.clear();
    total_ = 0;
  }
  if (total_ == overall_ || ++counts_[caller] > per_caller_) {
    return std::chrono::ceil<std::chrono::seconds>(window_end_ - time);
  }
  ++total_;
  return std::nullopt;
}

std::optional<http::Response> Throttle::count(const std::string& caller, const Route& route,
                                              const http::Request& request) {
  const auto wait = retry_after(caller);
  if (!wait) return std::nullopt;
  const Error error{Code::unavailable, msg("api.throttled", "There have been too many of these requests."),
                    msg("common.try_in_a_minute", "Try again in a minute.")};
  http::Response response = route.refuse ? route.refuse(request, error) : http::error_response(error);
  response.status = 429;
  response.headers.emplace_back("Retry-After", std::to_string(wait->count()));
  return response;
}

Route throttled(Counted counted, Route route) {
  const int64_t scale = counted == Counted::lookups ? kLookupLimitFactor : 1;
  const auto throttle = std::make_shared<Throttle>(scale * kPerCallerLimit, scale * kOverallLimit);
  route.handle = [counted, plain = route, throttle](Call& call) -> Result<http::Response> {
    std::optional<Result<http::Response>> result;
    if (counted == Counted::refusals) result = plain.handle(call);
    if (result && *result) return *std::move(result);
    if (auto refusal = throttle->count(caller_of(call.request), plain, call.request)) return *std::move(refusal);
    return result ? *std::move(result) : plain.handle(call);
  };
  return route;
}

}  // namespace memoor::api
