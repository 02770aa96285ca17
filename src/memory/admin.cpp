// Clients, the pause switch, the audit log and the index.

#include "access/limits.hpp"
#include "memory/as_owner.hpp"
#include "memory/oauth_limits.hpp"
#include "memory/oauth_state.hpp"
#include "memory/requests.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr std::string_view kManage = "manage clients";

}  // namespace

void audit_refusal(Core& core, const char* operation, const std::string& caller) {
  const Instant time = now();
  if (core.last_refusal.exchange(time) == time) return;
  const access::Attempt attempt{
      .time = time, .caller = caller, .operation = operation, .result = std::string(name_of(Code::unauthorized))};
  core.audit->add({&attempt, 1});
}

Result<access::Client> admit(Core& core, const std::optional<access::Client>& holder) {
  const Instant time = now();
  if (holder && holder->is_live(time)) {
    core.registry->touch(*holder, time);
    return *holder;
  }
  audit_refusal(core, "AUTHENTICATE", holder ? holder->name : "");
  return fail(Code::unauthorized,
              !holder              ? "The token is not known here."
              : holder->revoked_at ? "The token has been revoked."
                                   : "The token has expired.",
              "The vault's owner can make a new one with `memoor client add` or `memoor client rotate`.");
}

Result<access::Client> Admin::authenticate(std::string_view token) const {
  return admit(core_, TRY(core_.registry->holder(token)));
}

Result<Grant> Admin::add_client(const access::Client& caller, const Json& request) const {
  const auto client = access::read_new_client(or_empty(request), now());
  return as_owner(core_, caller, "CLIENT_ADD", client ? client->name : "", kManage, [&]() -> Result<Grant> {
    std::string token = TRY(core_.registry->add(TRY(client)));
    access::Client added = TRY(core_.registry->named(client->name));
    return Grant{std::move(added), std::move(token)};
  });
}

Result<access::Client> Admin::update_client(const access::Client& caller, std::string_view name,
                                            const Json& request) const {
  return as_owner(core_, caller, "CLIENT_UPDATE", name, kManage, [&]() -> Result<access::Client> {
    const std::scoped_lock lock(core_.oauth->mutex);
    const auto by_oauth = TRY(oauth_clients(core_));
    return core_.registry->change(name, [&](access::Client client) -> Result<access::Client> {
      access::Client changed = TRY(access::read_changed_client(std::move(client), or_empty(request), now()));
      changed.by_oauth = by_oauth.contains(changed.name);
      if (changed.by_oauth) TRY(check_oauth_rights(changed));
      return changed;
    });
  });
}

Result<Grant> Admin::rotate_client(const access::Client& caller, std::string_view name) const {
  return as_owner(core_, caller, "CLIENT_ROTATE", name, kManage, [&]() -> Result<Grant> {
    return Grant{TRY(core_.registry->named(name)), TRY(core_.registry->rotate(name))};
  });
}

Result<access::Client> Admin::revoke_client(const access::Client& caller, std::string_view name) const {
  return as_owner(core_, caller, "CLIENT_REVOKE", name, kManage, [&] { return core_.registry->revoke(name); });
}

Result<std::vector<access::Client>> Admin::clients(const access::Client& caller) const {
  TRY(require_role(caller, access::Role::owner, kManage));
  const std::scoped_lock lock(core_.oauth->mutex);
  const auto by_oauth = TRY(oauth_clients(core_));
  auto all = TRY(core_.registry->all());
  for (access::Client& client : all) client.by_oauth = by_oauth.contains(client.name);
  return all;
}

Result<> Admin::set_paused(const access::Client& caller, bool paused) const {
  return as_owner(core_, caller, paused ? "PAUSE" : "RESUME", "", "pause or resume writes", [&]() -> Result<> {
    TRY(core_.registry->set_paused(paused));
    // A write that had passed the switch is over by the time the owner hears that writes are paused.
    if (paused) (void)core_.writer->run([](vault::Vault&) { return Result<>(); });
    return {};
  });
}

Result<Listing<access::Attempt>> Admin::audit(const access::Client& caller, const Json& request) const {
  TRY(require_role(caller, access::Role::owner, "read the audit log"));
  Fields fields(or_empty(request));
  const size_t limit = read_page_size(fields);
  const access::AuditLog::Search search{read_text(fields, "caller"), read_text(fields, "target"),
                                        read_cursor(fields).value_or(Cursor(INT64_MAX, 0)).first, limit + 1};
  TRY(fields.finish());
  Listing<access::Attempt> listing{TRY(core_.audit->find(search))};
  if (listing.items.size() > limit) {
    listing.items.pop_back();
    listing.next_cursor = write_cursor({listing.items.back().number, 0});
  }
  return listing;
}

Result<> Admin::reindex(const access::Client& caller) const {
  return as_owner(core_, caller, "REINDEX", "", "rebuild the index", [&]() -> Result<> {
    TRY(core_.writer->run([](vault::Vault&) { return Result<>(); }, vault::Vault::Depth::contents));
    // That fills PostgreSQL anew, now or once it is back. The index's state tells which.
    if (!core_.options.index_url.empty()) std::ignore = core_.engine->erase_removed();
    return {};
  });
}

}  // namespace memoor
