#include "sync/sync_state.hpp"

#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor::sync {
namespace {

std::optional<Instant> instant_in(const Json& json, std::string_view name) {
  return parse_timestamp(text_of(json, name)).transform([](Timestamp time) { return time.instant; });
}

}  // namespace

SyncState SyncState::load(const SyncSettings& settings) {
  SyncState state{.settings_digest = sha256(fmt("{}\n{}\n{}\n{}", settings.vault.string(), settings.sync.remote,
                                                settings.forge.url, settings.forge.repository))};
  const Json json =
      parse_json(read_file(settings.home.sync_state()).value_or(std::nullopt).value_or("")).value_or(Json());
  if (text_of(json, "settings") != state.settings_digest) return state;
  state.cleared_address = text_of(json, "cleared");
  state.remote_tip = text_of(json, "remote_tip");
  state.proposals = text_of(json, "proposals");
  state.tried_at = instant_in(json, "tried_at");
  state.synced_at = instant_in(json, "synced_at");
  state.failed = member(json, "failed") == true;
  state.filter_failed = member(json, "filter_failed") == true;
  state.forge_problem = Message::deserialize(text_of(json, "forge_problem"));
  state.needs = parse_name<SyncNeed>(text_of(json, "needs"));
  for (const Json& pull : member(json, "pulls")) {
    state.pulls[static_cast<int64_t>(count_of(pull, "number"))] = text_of(pull, "commit");
  }
  return state;
}

Result<> SyncState::save(const SyncSettings& settings) const {
  Json json;
  json["settings"] = settings_digest;
  json["cleared"] = cleared_address;
  json["remote_tip"] = remote_tip;
  json["proposals"] = proposals;
  json["tried_at"] = tried_at.transform(format_instant).value_or("");
  json["synced_at"] = synced_at.transform(format_instant).value_or("");
  json["failed"] = failed;
  json["filter_failed"] = filter_failed;
  json["forge_problem"] = forge_problem.serialize();
  json["needs"] = needs.transform(name_of<SyncNeed>).value_or("");
  for (const auto& [number, commit] : pulls) json["pulls"].push_back({{"number", number}, {"commit", commit}});
  return write_file(settings.home.sync_state(), dump(json));
}

}  // namespace memoor::sync
