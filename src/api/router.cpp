#include "api/router.hpp"

#include "support/format.hpp"
#include "support/names.hpp"

namespace memoor::api {
namespace {

using Segments = std::vector<std::string_view>;

constexpr std::string_view kSpan = "...}";

Segments segments_of(std::string_view path) {
  if (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return split(path, '/');
}

struct Fit {
  std::map<std::string, std::string> parameters;
  size_t fixed_segments = 0;
};

std::optional<Fit> fit(std::string_view pattern, std::span<const std::string_view> path) {
  const Segments wanted = segments_of(pattern);
  if (path.size() < wanted.size()) return std::nullopt;
  const size_t surplus = path.size() - wanted.size();
  if (surplus > 0 && !pattern.contains(kSpan)) return std::nullopt;
  Fit found;
  for (const std::string_view segment : wanted) {
    const auto taken = path.first(segment.ends_with(kSpan) ? surplus + 1 : 1);
    path = path.subspan(taken.size());
    if (segment.starts_with('{') && !taken.front().empty()) {
      found.parameters.emplace(segment.substr(1, segment.find_first_of(".}") - 1), join(taken, "/"));
    } else if (segment == taken.front()) {
      ++found.fixed_segments;
    } else {
      return std::nullopt;
    }
  }
  return found;
}

/// Of the routes that `eligible` accepts, the one that fits the path most exactly.
Match best_of(const Routes& routes, const Segments& path, const std::function<bool(const Route&)>& eligible) {
  Match best;
  size_t most_fixed = 0;
  for (const Route& route : routes) {
    auto found = eligible(route) ? fit(route.path, path) : std::nullopt;
    if (!found || found->fixed_segments <= most_fixed) continue;
    most_fixed = found->fixed_segments;
    best = {&route, std::move(found->parameters)};
  }
  return best;
}

}  // namespace

Match find_route(const Routes& routes, std::string_view method, std::string_view path, http::Peer peer) {
  const Segments segments = segments_of(path);
  const auto exists = [&](const Route& route) { return !route.socket_only || peer == http::Peer::socket; };
  const auto with_method = [&](std::string_view wanted) {
    return best_of(routes, segments, [&](const Route& route) { return route.method == wanted && exists(route); });
  };
  Match match = with_method(method == "HEAD" ? "GET" : method);
  if (match.route != nullptr) return match;
  for (const Route& route : routes) {
    if (route.method.empty() || !exists(route) || !fit(route.path, segments)) continue;
    if (std::ranges::contains(match.allowed, route.method)) continue;
    match.allowed.push_back(route.method);
    if (route.method == "GET") match.allowed.emplace_back("HEAD");
  }
  return match.allowed.empty() ? with_method("") : match;
}

Error no_route(const Routes& routes, const Match& match, const http::Request& request) {
  if (!match.allowed.empty()) {
    return {Code::method_not_allowed, fmt("This route does not take the method {}.", quote(request.method)),
            fmt("It takes {}.", join(match.allowed, ", "))};
  }
  Segments paths;
  for (const Route& route : routes) {
    if (!route.doc.name.empty() && !route.path.contains('{')) paths.emplace_back(route.path);
  }
  const auto close = closest_name(paths, request.path);
  return {Code::not_found, fmt("There is no route {}.", quote(request.path)),
          close ? fmt("Did you mean `{}`?", *close) : "/openapi.json lists the routes."};
}

std::string plain_path(const Route& route) {
  std::string path = route.path;
  if (const size_t span = path.find(kSpan); span != std::string::npos) path.replace(span, kSpan.size(), "}");
  return path;
}

}  // namespace memoor::api
