#pragma once

#include "access/read_log.hpp"
#include "api/replies.hpp"
#include "api/requests.hpp"
#include "api/route.hpp"

namespace memoor::rest {

using access::Role;
using Answer = Result<http::Response>;

/// A call whose JSON has been read.
struct JsonCall {
  const access::Client& caller;
  /// The body, with the query string's fields added.
  Json fields;
  /// The path's parameter, if it has one.
  std::string id;
  /// `Idempotency-Key`.
  std::string key;
  http::Exchange& exchange;
};

/// Whether the caller is the owner in person, in the web app or at the terminal. What they look at is not logged.
bool is_in_person(const access::Client& caller);

/// Collects routes that take and give JSON. The memories in their replies go into the read log.
class RouteList {
 public:
  explicit RouteList(access::ReadLog& log) : read_log(log) {}

  /// If `doc` names no query and no body, a request with any field is refused. The reference lasts until the next
  /// `add`.
  api::Route& add(std::string method, std::string path, api::RouteDoc doc,
                  std::function<Answer(const JsonCall&)> handle);

  api::Routes routes;
  access::ReadLog& read_log;
};

/// The doc of a route that writes, and so takes a key and may end in a proposal.
api::RouteDoc writing(api::RouteDoc doc);

template <class T>
Answer respond(const Result<T>& result, int status = 200) {
  if (!result) return std::unexpected(result.error());
  return http::json_response(to_json(*result), status);
}

/// `{name: [...]}`.
template <class T>
Answer respond(const char* name, const Result<std::vector<T>>& items) {
  if (!items) return std::unexpected(items.error());
  return http::json_response({{name, list_of(*items)}});
}

/// `{name: [...], next_cursor}`.
template <class T>
Answer respond(const char* name, const Result<Listing<T>>& page) {
  if (!page) return std::unexpected(page.error());
  return http::json_response({{name, list_of(page->items)}, {"next_cursor", or_null(page->next_cursor)}});
}

/// The status is 202 for a proposal.
Answer respond_to_write(const Result<Receipts>& receipts, int when_applied = 200);

}  // namespace memoor::rest
