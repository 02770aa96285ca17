#include "web/routes.hpp"

#include "web/files.hpp"

namespace memoor::web {
namespace {

constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; manifest-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

http::Response serve(const File& file, const http::Request& request) {
  http::Response response{.headers = {{"Content-Type", std::string(file.type)},
                                      {"Content-Security-Policy", kPolicy},
                                      {"Referrer-Policy", "same-origin"},
                                      {"Cache-Control", "no-cache"},
                                      {"ETag", "W/" + std::string(file.tag)},
                                      {"Vary", "Accept-Encoding"}}};
  if (request.header("if-none-match").value_or("").contains(file.tag)) {
    response.status = 304;
  } else if (request.header("accept-encoding").value_or("").contains("gzip")) {
    response.headers.emplace_back("Content-Encoding", "gzip");
    response.body = file.gzipped;
  } else {
    response.body = file.bytes;
  }
  return response;
}

/// The app's service worker takes what a phone shares. If the browser has dropped the worker, the request comes here,
/// and opening the app installs it again.
api::Route missed_share() {
  return {.method = "POST",
          .path = "/share",
          .handle = [](api::Call&) { return http::Response{303, {{"Location", "/#/share/missed"}}}; },
          .credential = api::Credential::none,
          .origins = {"*"}};
}

}  // namespace

api::Routes routes() {
  api::Routes all{missed_share()};
  for (const File& file : files()) {
    all.push_back({.method = "GET",
                   .path = std::string(file.path),
                   .handle = [&file](api::Call& call) { return serve(file, call.request); },
                   .credential = api::Credential::none,
                   .body_limit = 0});
  }
  return all;
}

}  // namespace memoor::web
