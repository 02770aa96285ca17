#include "access/client.hpp"

#include <algorithm>

#include "support/format.hpp"
#include "support/json.hpp"

namespace memoor::access {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json or_null(std::optional<Instant> time) { return time ? Json(format_instant(*time)) : Json(); }

}  // namespace

std::string Client::listed_name() const { return name.substr(0, name.find(kNumberMark)); }

bool Client::allows_user(std::string_view user_id) const { return user.empty() || user == user_id; }

bool Client::allows_domain(std::string_view domain) const {
  return domains.empty() || std::ranges::contains(domains, domain);
}

bool Client::allows_scope(std::string_view scope) const {
  return scopes.empty() || std::ranges::contains(scopes, scope);
}

bool Client::sees(std::string_view user_id, std::string_view scope, std::string_view domain, Privacy level) const {
  return level <= privacy && allows_user(user_id) && allows_scope(scope) && allows_domain(domain);
}

Client local_owner() { return {.name = "owner", .role = Role::owner, .privacy = Privacy::no_upload}; }

Client local_client() { return {.name = "local", .role = Role::write}; }

Result<> require_role(const Client& client, Role least, std::string_view action) {
  if (client.role >= least) return {};
  return fail(
      Code::forbidden,
      fmt("It takes the `{}` role to {}, and this client has `{}`.", name_of(least), action, name_of(client.role)),
      "Ask the vault's owner to do it, or to change this client's role.");
}

Json to_json(const Client& client) {
  Json json;
  json["name"] = client.listed_name();
  json["author"] = client.name;
  json["oauth"] = client.by_oauth;
  json["role"] = name_of(client.role);
  json["user"] = or_null(client.user);
  json["domains"] = client.domains;
  json["scopes"] = client.scopes;
  json["default_scope"] = or_null(client.default_scope);
  json["privacy"] = name_of(client.privacy);
  json["expires_at"] = or_null(client.expires_at);
  json["created_at"] = or_null(client.created_at);
  json["last_used_at"] = or_null(client.last_used_at);
  json["revoked_at"] = or_null(client.revoked_at);
  return json;
}

}  // namespace memoor::access
