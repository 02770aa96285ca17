#pragma once

// A route is all that the server knows of an address: dispatch, the gate and the OpenAPI document read the same table.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "access/client.hpp"
#include "http/server.hpp"

namespace memoor::api {

inline constexpr size_t kMebibyte = 1024 * 1024;
/// Ends a path parameter that may span several segments.
inline constexpr std::string_view kWildcardEnd = "...}";

/// A request that has passed the gate.
struct Call {
  const http::Request& request;
  /// For replies that stream, and to learn that the client has left. The body has been read already.
  http::Exchange& exchange;
  /// Nameless, with the `read` role, on a route that asks for no credential: never pass that caller to a feature.
  access::Client caller;
  /// The value of each `{name}` of the path, decoded.
  std::map<std::string, std::string> parameters;
  std::string body;

  /// The JSON body with the query string's fields added, for a request parser. An empty body counts as `{}`.
  Result<Json> fields() const;
};

/// How a caller shows who they are.
enum class Credential {
  bearer,             ///< `Authorization: Bearer`.
  bearer_or_api_key,  ///< That, or `x-api-key`.
  none,
};

/// A route's description in the OpenAPI document. Schemas are given by name, and `Object` is any object.
struct RouteDoc {
  /// The operation's id, such as `add_memory`. A route with none is left out of the document.
  std::string name;
  std::string summary;
  /// The least role that the route needs. This only documents the role: the feature enforces it.
  access::Role role = access::Role::read;
  /// Empty where there is none. Each property of `query` is a parameter.
  std::string query;
  std::string body;
  std::string reply;
  std::vector<int> statuses = {200};
  std::string reply_type = "application/json";
  /// Whether it honours `Idempotency-Key`.
  bool takes_key = false;
};

struct Route {
  /// `GET` serves `HEAD` too. Empty takes any method, but only at paths that no route with a method matches.
  std::string method;
  /// `{name}` stands for one segment, and one `{name...}` for one or more. Of the routes that match, the one with the
  /// most fixed segments wins. A slash at the end of a request's path is ignored.
  std::string path;
  std::function<Result<http::Response>(Call&)> handle;
  RouteDoc doc;

  Credential credential = Credential::bearer;
  size_t body_limit = 2 * kMebibyte;
  /// Sites whose pages may call it with a token, such as `https://claude.ai`, besides our own and those on loopback.
  /// `*` is any site.
  std::vector<std::string> origins;
  /// Whether it exists only on the private socket.
  bool socket_only = false;
  /// If set, formats every refusal on this route, the gate's included, in the shape that its protocol wants.
  std::function<http::Response(const http::Request&, const Error&)> refuse;
};

using Routes = std::vector<Route>;

/// A route's path as people and OpenAPI write it, with `{name}` for `{name...}`.
std::string plain_path(const Route& route);

}  // namespace memoor::api
