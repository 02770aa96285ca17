#include "memory/oauth_limits.hpp"

#include "memory/oauth_state.hpp"

namespace memoor {

Result<> check_oauth_rights(const access::Client& client) {
  if (client.is_owner()) {
    return fail(Code::invalid_request, "A client that connects by OAuth cannot be an owner.",
                "Give it `write` at most.");
  }
  if (client.privacy == Privacy::no_upload) {
    return fail(Code::invalid_request, "A client that connects by OAuth cannot be given `no-upload` records.",
                "They never leave this machine. Give it `sensitive` at most.");
  }
  return {};
}

Result<std::set<std::string>> oauth_clients(Core& core) {
  std::set<std::string> names;
  for (const access::OAuthGrant& grant : TRY(core.oauth->store.grants())) {
    if (const auto client = TRY(core.registry->holder_of_hash(grant.anchor))) names.insert(client->name);
  }
  return names;
}

Result<> cap_oauth_clients(Core& core) {
  const std::scoped_lock lock(core.oauth->mutex);
  for (const std::string& name : TRY(oauth_clients(core))) {
    if (check_oauth_rights(TRY(core.registry->named(name)))) continue;
    const access::Client capped = TRY(core.registry->change(name, [](access::Client client) -> Result<access::Client> {
      // An owner's ceiling came with the role, and nobody chose it.
      client.privacy = client.is_owner() ? Privacy::internal : Privacy::sensitive;
      client.role = std::min(client.role, access::Role::write);
      return client;
    }));
    const access::Attempt attempt{.time = now(),
                                  .caller = std::string(access::kUpkeepName),
                                  .operation = "CLIENT_UPDATE",
                                  .target = capped.listed_name(),
                                  .result = "applied"};
    core.audit->add({&attempt, 1});
  }
  return {};
}

}  // namespace memoor
