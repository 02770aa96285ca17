#include "access/clients.hpp"

#include <re2/re2.h>

#include "record/secrets.hpp"
#include "support/text.hpp"

namespace memoor::access {
namespace {

using NameList = std::vector<std::string>;

constexpr std::string_view kManageClients = "manage clients";

Result<> check_name(const std::string& name) {
  static const RE2 shape(R"([\pL\pN][\pL\pN\pM ._@()+-]*)");
  const auto letters = std::ranges::count_if(name, [](char byte) { return (byte & 0xC0) != 0x80; });
  if (letters > 64 || !RE2::FullMatch(name, shape) || find_secret(name)) {
    return fail(
        Code::invalid_request,
        msg("client.bad_name", "A client needs a `name` of up to 64 letters, digits, spaces and `._@()+-`."),
        msg("client.name_after_program", "Name it after the program that will use it, such as `claude-desktop`."));
  }
  if (name == local_owner().name || name == local_client().name || name == kUpkeepName || name == "inbox") {
    return fail(Code::already_exists,
                msg("client.reserved_name", "The name {} is one that Memoor uses itself.", quote(name)),
                msg("common.choose_another_name", "Choose another name."));
  }
  return {};
}

Result<NameList> parse_each(const NameList& items, Result<std::string> (*parse)(std::string_view)) {
  NameList parsed;
  parsed.reserve(items.size());
  for (const std::string& item : items) parsed.push_back(TRY(parse(item)));
  return parsed;
}

Result<Instant> parse_expiry(const std::string& text, Instant time) {
  if (const auto span = parse_duration(text)) return time + *span;
  if (const auto moment = parse_timestamp(text); moment && moment->end() > time) return moment->end();
  return fail(
      Code::invalid_request,
      msg("client.bad_expiry", "`expires` must be a span such as 30d, or a date or time that is still to come."));
}

Result<> check_limits(const Client& client) {
  const bool limited = !client.user.empty() || !client.domains.empty() || !client.scopes.empty();
  if (client.is_owner() && (limited || client.privacy != Privacy::no_upload)) {
    return fail(Code::invalid_request,
                msg("client.owner_has_no_limits", "An owner sees everything, so it cannot be limited."),
                msg("client.use_write_role", "Use the `write` role for a client with limits."));
  }
  if (!client.default_scope.empty() && !client.allows_scope(client.default_scope)) {
    return fail(Code::invalid_request,
                msg("client.default_scope_outside", "`default_scope` must be one of the client's `scopes`."));
  }
  return {};
}

Result<Client> apply_limits(Client client, const ClientLimits& limits, Instant time) {
  const bool was_owner = client.is_owner();
  client.role = limits.role.value_or(client.role);
  if (limits.privacy || client.is_owner() != was_owner) {
    client.privacy = client.is_owner() ? Privacy::no_upload : Privacy::internal;
  }
  if (limits.privacy) client.privacy = limits.privacy->value_or(client.privacy);
  if (limits.profile) client.gets_profile = limits.profile->value_or(true);
  if (limits.user) client.user = trim(limits.user->value_or(""));
  if (limits.domains) client.domains = TRY(parse_each(limits.domains->value_or(NameList()), parse_domain));
  if (limits.scopes) client.scopes = TRY(parse_each(limits.scopes->value_or(NameList()), parse_scope));
  if (const auto& scope = limits.default_scope) client.default_scope = *scope ? TRY(parse_scope(**scope)) : "";
  if (const auto& expires = limits.expires) {
    client.expires_at = *expires ? std::optional(TRY(parse_expiry(**expires, time))) : std::nullopt;
  }
  TRY(check_limits(client));
  return client;
}

}  // namespace

Result<Client> make_client(const NewClient& request) {
  const Instant time = now();
  const Client defaults{.name = compose(trim(request.name)), .role = Role::propose, .created_at = time};
  Client client = TRY(apply_limits(defaults, request.limits, time));
  TRY(check_name(client.name));
  return client;
}

Result<> check_oauth_rights(const Client& client) {
  if (client.is_owner()) {
    return fail(Code::invalid_request, msg("client.oauth_owner", "A client that connects by OAuth cannot be an owner."),
                msg("client.give_write_at_most", "Give it `write` at most."));
  }
  if (client.privacy == Privacy::no_upload) {
    return fail(Code::invalid_request,
                msg("client.oauth_no_upload", "A client that connects by OAuth cannot be given `no-upload` records."),
                msg("client.give_sensitive_at_most", "They never leave this machine. Give it `sensitive` at most."));
  }
  return {};
}

Result<Client> Clients::authenticate(std::string_view token) const {
  return admit(TRY(registry_.client_of_token_hash(sha256(token))));
}

Result<Client> Clients::admit(const std::optional<Client>& client) const {
  const Instant time = now();
  if (client && client->is_live(time)) {
    registry_.touch(*client, time);
    return *client;
  }
  audit_.add_unauthorized(client ? client->name : "", "AUTHENTICATE");
  return fail(Code::unauthorized,
              !client              ? msg("token.unknown", "The token is not known here.")
              : client->revoked_at ? msg("token.revoked", "The token has been revoked.")
                                   : msg("token.expired", "The token has expired."),
              msg("token.ask_for_new",
                  "The vault's owner can make a new one with `memoor client add` or `memoor client rotate`."));
}

Result<ClientWithToken> Clients::add(const Client& caller, const Result<NewClient>& request) const {
  const auto client = request.and_then(make_client);
  return as_owner(caller, "CLIENT_ADD", client ? client->name : "", kManageClients, [&]() -> Result<ClientWithToken> {
    std::string token = TRY(registry_.add(TRY(client)));
    Client added = TRY(registry_.named(client->name));
    return ClientWithToken{std::move(added), std::move(token)};
  });
}

Result<Client> Clients::update(const Client& caller, std::string_view name, const Result<ClientLimits>& limits) const {
  return as_owner(caller, "CLIENT_UPDATE", name, kManageClients, [&]() -> Result<Client> {
    const Lock lock(oauth_.mutex);
    const auto by_oauth = TRY(oauth_client_names());
    return registry_.change(name, [&](Client client) -> Result<Client> {
      const ClientLimits wanted = TRY(limits);
      Client changed = TRY(apply_limits(std::move(client), wanted, now()));
      changed.by_oauth = by_oauth.contains(changed.name);
      if (changed.by_oauth) TRY(check_oauth_rights(changed));
      return changed;
    });
  });
}

Result<ClientWithToken> Clients::rotate(const Client& caller, std::string_view name) const {
  return as_owner(caller, "CLIENT_ROTATE", name, kManageClients, [&]() -> Result<ClientWithToken> {
    Client client = TRY(registry_.named(name));
    std::string token = TRY(registry_.rotate(name));
    return ClientWithToken{std::move(client), std::move(token)};
  });
}

Result<Client> Clients::revoke(const Client& caller, std::string_view name) const {
  return as_owner(caller, "CLIENT_REVOKE", name, kManageClients, [&] { return registry_.revoke(name); });
}

Result<std::vector<Client>> Clients::list(const Client& caller) const {
  TRY(require_role(caller, Role::owner, kManageClients));
  const Lock lock(oauth_.mutex);
  const auto by_oauth = TRY(oauth_client_names());
  auto all = TRY(registry_.all());
  for (Client& client : all) client.by_oauth = by_oauth.contains(client.name);
  return all;
}

Result<> Clients::cap_oauth_rights() const {
  const Lock lock(oauth_.mutex);
  for (const std::string& name : TRY(oauth_client_names())) {
    if (check_oauth_rights(TRY(registry_.named(name)))) continue;
    const Client capped = TRY(registry_.change(name, [](Client client) -> Result<Client> {
      // An owner's privacy level came with the role and was not chosen, so it falls back to the default.
      client.privacy = client.is_owner() ? Privacy::internal : Privacy::sensitive;
      client.role = std::min(client.role, Role::write);
      return client;
    }));
    audit_.add(kUpkeepName, "CLIENT_UPDATE", capped.listed_name());
  }
  return {};
}

Result<std::set<std::string>> Clients::oauth_client_names() const {
  std::set<std::string> names;
  for (const OAuthGrant& grant : TRY(oauth_.grants())) {
    if (const auto client = TRY(registry_.client_of_token_hash(grant.client_token_hash))) names.insert(client->name);
  }
  return names;
}

}  // namespace memoor::access
