// The routes for coding agents' kept turns.

#include "api/schema.hpp"
#include "importers/transcript_json.hpp"
#include "rest/routes.hpp"
#include "sessions/past_work.hpp"

namespace memoor::rest {
namespace {

Json turn_json(const Memory& turn) {
  const Record& record = turn.record;
  return {{"id", record.id},
          {"content", record.content},
          {"truncated", turn.truncated},
          {"agent", record.client},
          {"scope", record.scope},
          {"project_package", or_null(record.project_package)},
          {"privacy", name_of(record.privacy)},
          {"recorded_at", record.recorded_at.transform(format_timestamp).value_or("")}};
}

Answer search_turns(const sessions::PastWork& past, const JsonCall& call) {
  const auto found = TRY(past.search(call.caller, TRY(api::parse_request(call.fields, api::read_past_work))));
  Json turns = Json::array();
  for (const Memory& turn : found.turns) turns.push_back(turn_json(turn));
  return http::json_response({{"turns", std::move(turns)}, {"index", name_of(found.index.state)}});
}

Answer respond_with_keeping(const Result<sessions::Keeping>& result) {
  const sessions::Keeping keeping = TRY(result);
  return http::json_response({{"keep", keeping.is_on},
                              {"off_in", keeping.scopes_off},
                              {"retention_seconds", keeping.retention ? Json(keeping.retention->count()) : Json()}});
}

Answer set_keeping(const sessions::PastWork& past, const JsonCall& call) {
  const auto [scope, keep] = TRY(api::parse_request(call.fields, [](Fields& fields) {
    const auto is_on = fields.flag("keep");
    if (!is_on) fields.reject("keep", msg("expected.flag", "true or false"));
    return std::pair(api::read_scope(fields, "scope"), is_on.value_or(false));
  }));
  return respond_with_keeping(past.set_keeping(call.caller, scope, keep));
}

Answer forget_turns(const sessions::PastWork& past, const JsonCall& call) {
  const auto [id, scope] = TRY(api::parse_request(call.fields, [](Fields& fields) {
    std::pair named(api::read_text(fields, "id"), api::read_scope(fields, "scope"));
    if (fields.flag("all").value_or(false) + !named.first.empty() + !named.second.empty() != 1) {
      fields.reject("all", msg("expected.all_or_one", "true, unless there is either an `id` or a `scope`"));
    }
    return named;
  }));
  return http::json_response({{"deleted", TRY(past.forget(call.caller, id, scope))}});
}

}  // namespace

void add_session_routes(RouteList& list, const sessions::PastWork& past, const importers::TranscriptTarget& target) {
  list.add("POST", "/v1/sessions/search",
           {.name = "search_sessions",
            .summary = "Search coding agents' kept turns, or list the newest",
            .body = "TurnSearch",
            .reply = "Turns"},
           [&](const JsonCall& call) { return search_turns(past, call); });
  list.add("GET", "/v1/sessions/turns/{id}", {.name = "get_turn", .summary = "Read one kept turn", .reply = "Turn"},
           [&](const JsonCall& call) -> Answer {
             return http::json_response(turn_json(TRY(past.get(call.caller, call.id))));
           });
  list.add("GET", "/v1/sessions/keeping",
           {.name = "get_keeping", .summary = "Say whose turns are kept", .role = Role::owner, .reply = "Keeping"},
           [&](const JsonCall& call) { return respond_with_keeping(past.keeping(call.caller)); });
  list.add("POST", "/v1/sessions/keeping",
           {.name = "set_keeping",
            .summary = "Turn keeping on or off, for one scope or altogether",
            .role = Role::owner,
            .body = "KeepingChange",
            .reply = "Keeping"},
           [&](const JsonCall& call) { return set_keeping(past, call); });
  list.add("POST", "/v1/sessions/forget",
           {.name = "forget_turns",
            .summary = "Delete kept turns for good",
            .role = Role::owner,
            .body = "TurnDeletion",
            .reply = "DeletedTurns"},
           [&](const JsonCall& call) { return forget_turns(past, call); });
  list.add("POST", "/v1/sessions/import",
           {.name = "import_turns",
            .summary = "Keep the turns of one session's transcript",
            .role = Role::owner,
            .body = "Transcript",
            .reply = "KeptTurns"},
           [target](const JsonCall& call) -> Answer {
             return http::json_response(TRY(target.keep(call.caller, call.fields)));
           })
      .body_limit = importers::kMaxTranscriptRequestBytes;
}

void add_session_schemas(Json& all) {
  using namespace api::schema;
  all["TurnSearch"] = request({{"query", text(), "Without one, the newest turns are given."},
                               {"scope", text(), "By default the token's, or else every scope."},
                               {"cross_scope", flag()},
                               {"user_id", text()},
                               {"limit", count_between(1, 100), "By default 5."}});
  all["Turn"] = reply({{"id", text()},
                       {"content", text(), "The prompt after `User:`, and the final reply after `Agent:`."},
                       {"truncated", flag()},
                       {"agent", text()},
                       {"scope", text()},
                       {"project_package", api::schema::or_null(text())},
                       {"privacy", choice(kPrivacyNames)},
                       {"recorded_at", text()}});
  all["Turns"] = reply({{"turns", list(named("Turn"))}, {"index", choice(search::kIndexStateNames)}});
  all["Keeping"] = reply({{"keep", flag()},
                          {"off_in", list(text()), "The scopes where it is turned off."},
                          {"retention_seconds", api::schema::or_null(count()), "Null for ever."}});
  all["KeepingChange"] = request({{"keep", flag()}, {"scope", text(), "Without one, altogether."}}, {"keep"});
  all["TurnDeletion"] = request({{"id", text()}, {"scope", text()}, {"all", flag()}});
  all["DeletedTurns"] = reply({{"deleted", count()}});
  all["Transcript"] =
      request({{"agent", text(), "Such as `claude-code`."},
               {"session", text(), "The agent's own id for it."},
               {"folder", text()},
               {"checkout", text(), "As in `X-Memoor-Checkout`."},
               {"scope", text(), "In place of the checkout's."},
               {"turns", list(request({{"time", text()}, {"prompt", text()}, {"reply", text()}}, {"time", "prompt"}))},
               {"dry_run", flag()}},
              {"agent", "session", "turns"});
  all["KeptTurns"] = reply({{"added", count()},
                            {"present", count()},
                            {"expired", count(), "Older than the retention."},
                            {"turned_off", count(), "In a scope whose turns are not kept, or asking not to be."},
                            {"personal", count(), "Added, but closed to clients for a health or money detail."},
                            {"proposals", count()}});
}

}  // namespace memoor::rest
