#include "sync/logbook.hpp"

#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/members.hpp"

namespace memoor::sync {
namespace {

Path file_of(const ServiceOptions& options) { return options.home / "state" / "sync.json"; }

std::optional<Instant> instant_in(const Json& json, std::string_view name) {
  return parse_timestamp(text_of(json, name)).transform([](Timestamp time) { return time.instant; });
}

}  // namespace

Logbook Logbook::load(const ServiceOptions& options) {
  Logbook logbook{.settings = sha256(fmt("{}\n{}\n{}\n{}", options.vault.string(), options.sync.remote,
                                         options.forge.url, options.forge.repository))};
  const Json json = parse_json(read_file(file_of(options)).value_or(std::nullopt).value_or("")).value_or(Json());
  if (text_of(json, "settings") != logbook.settings) return logbook;
  logbook.cleared = text_of(json, "cleared");
  logbook.remote_tip = text_of(json, "remote_tip");
  logbook.proposals = text_of(json, "proposals");
  logbook.tried_at = instant_in(json, "tried_at");
  logbook.synced_at = instant_in(json, "synced_at");
  logbook.failed = member(json, "failed") == true;
  logbook.needs = parse_name<SyncNeed>(text_of(json, "needs"));
  for (const Json& pull : member(json, "pulls")) {
    logbook.pulls[static_cast<int64_t>(count_of(pull, "number"))] = text_of(pull, "commit");
  }
  return logbook;
}

Result<> Logbook::save(const ServiceOptions& options) const {
  Json json;
  json["settings"] = settings;
  json["cleared"] = cleared;
  json["remote_tip"] = remote_tip;
  json["proposals"] = proposals;
  json["tried_at"] = tried_at.transform(format_instant).value_or("");
  json["synced_at"] = synced_at.transform(format_instant).value_or("");
  json["failed"] = failed;
  json["needs"] = needs.transform(name_of<SyncNeed>).value_or("");
  for (const auto& [number, commit] : pulls) json["pulls"].push_back({{"number", number}, {"commit", commit}});
  return write_file(file_of(options), dump(json));
}

}  // namespace memoor::sync
