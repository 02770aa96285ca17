#include "sync/sync.hpp"

#include "access/as_owner.hpp"
#include "memory/requests.hpp"
#include "purge/purge.hpp"
#include "support/json.hpp"
#include "sync/syncer.hpp"

namespace memoor {

Json to_json(const FlaggedFiles& flagged) {
  Json json = Json::array();
  for (const FlaggedFile& file : flagged.files) {
    json.push_back({{"path", file.path}, {"line", file.line}, {"reason", file.is_private ? "private" : "secret"}});
  }
  return json;
}

Json to_json(const SyncStatus& status) {
  const auto or_null = [](std::string_view text) { return text.empty() ? Json() : Json(text); };
  Json json;
  json["state"] = name_of(status.state);
  json["remote"] = or_null(status.remote);
  json["synced_at"] = or_null(status.synced_at.transform(format_instant).value_or(""));
  json["needs"] = or_null(status.needs.transform(name_of<SyncNeed>).value_or(""));
  json["files"] = to_json(status.flagged);
  json["more_files"] = status.flagged.more;
  json["detail"] = or_null(status.detail);
  json["pull_requests"] = status.pull_requests;
  json["forge_detail"] = or_null(status.forge_detail);
  return json;
}

Json to_json(const SyncReport& report) {
  Json json = to_json(report.status);
  json["received"] = report.received;
  json["sent"] = report.sent;
  json["conflicts"] = report.conflicts;
  json["notes"] = report.notes;
  return json;
}

Syncing Service::sync() const { return Syncing(*core_); }

Result<SyncReport> Syncing::run(const access::Client& caller, const Json& request, const std::stop_token& stop) const {
  return as_owner(core_, caller, "SYNC", "", "sync the vault", [&]() -> Result<SyncReport> {
    Fields fields(or_empty(request));
    const sync::Wishes wishes{.is_asked_for = true,
                              .allow_public = fields.flag("allow_public").value_or(false),
                              .replace_remote = fields.flag("replace_remote").value_or(false),
                              .accept_purge = fields.flag("accept_purge").value_or(false)};
    const auto false_alarm = fields.text("allow_secret");
    TRY(fields.finish());
    if (false_alarm) {
      const auto turn = core_.syncer->hold();
      TRY(sync::allow_secrets(core_, *false_alarm));
      if (core_.options.sync.remote.empty()) return SyncReport{TRY(core_.syncer->status())};
    }
    if (core_.options.sync.remote.empty()) {
      return fail(Code::invalid_request, "No remote is set, so there is nothing to sync with.",
                  "Set `remote` under [sync] in config.toml, to the address of a private Git repository, and restart a "
                  "running server.");
    }
    TRY(Purge(core_).resume());
    return core_.syncer->run(wishes, stop);
  });
}

Result<SyncStatus> Syncing::status(const access::Client& caller) const {
  TRY(require_role(caller, access::Role::owner, "see the state of sync"));
  return core_.syncer->status();
}

}  // namespace memoor
