#pragma once

// OAuth 2.1 over HTTP.

#include "access/oauth.hpp"
#include "api/site.hpp"

namespace memoor::api {

/// What clients call: discovery, and the protocol's endpoints under `/oauth`. `site` must outlive the routes.
Routes oauth_routes(OAuth oauth, const Site& site);

/// What the owner's page calls to decide on them.
Routes consent_routes(OAuth oauth, const Site& site);
void add_consent_schemas(Json& all);

/// The `WWW-Authenticate` of a 401, which tells an MCP client where to begin.
std::string challenge(const Site& site, const http::Request& request);

/// The address to send the browser to.
std::string callback_url(const Callback& callback, const Site& site);

}  // namespace memoor::api
