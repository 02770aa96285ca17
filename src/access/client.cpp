#include "access/client.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace memoor::access {

PackageFit Workplace::fit_of(const Record& record) const {
  if (package.empty() || record.project_package.empty() || record.scope != scope) return PackageFit::neutral;
  return (package + "/").starts_with(record.project_package + "/") ? PackageFit::same : PackageFit::other;
}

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

bool Client::sees(const Record& record) const {
  // A superseded version has its record's id, followed by a date.
  const auto is_version_of = [&](const std::string& id) {
    return record.id == id || (record.status == Status::superseded && record.id.starts_with(id + "-"));
  };
  return sees(record.user_id, record.scope, record.domain, record.privacy) &&
         (is_owner() || std::ranges::none_of(withheld, is_version_of));
}

Client local_owner() { return {.name = "owner", .role = Role::owner, .privacy = Privacy::no_upload}; }

Client local_client() { return {.name = "local", .role = Role::write}; }

Result<> require_role(const Client& client, Role least, std::string_view action) {
  if (client.role >= least) return {};
  return fail(Code::forbidden,
              msg("client.role_too_low", "It takes the `{}` role to {}, and this client has `{}`.", name_of(least),
                  action, name_of(client.role)),
              msg("client.ask_owner", "Ask the vault's owner to do it, or to change this client's role."));
}

}  // namespace memoor::access
