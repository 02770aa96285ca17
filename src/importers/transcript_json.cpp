#include "importers/transcript_json.hpp"

#include "api/checkout_header.hpp"
#include "api/requests.hpp"
#include "record/field_changes.hpp"

namespace memoor::importers {
namespace {

sessions::RecordedTurn read_recorded_turn(Fields& fields) {
  const auto time = fields.timestamp("time");
  if (!time) fields.reject("time", msg("expected.time", "a time such as 2026-09-11T08:30:00Z"));
  return {time.value_or(Timestamp{}).instant, fields.text("prompt").value_or(""), fields.text("reply").value_or("")};
}

}  // namespace

Result<Json> TranscriptTarget::keep(const access::Client& caller, const Json& request) const {
  TRY(access::require_role(caller, access::Role::owner, "import past work"));
  Fields fields(api::or_empty(request));
  const sessions::SessionName name{api::read_text(fields, "agent"), api::read_text(fields, "session"),
                                   api::read_text(fields, "folder")};
  const std::string checkout = api::read_text(fields, "checkout"), scope = api::read_scope(fields, "scope");
  const bool dry_run = fields.flag("dry_run").value_or(false);
  const Json* listed = fields.json("turns");
  TRY(fields.finish());
  if (name.agent.empty() || name.id.empty() || listed == nullptr || !listed->is_array()) {
    return fail(Code::invalid_request,
                msg("import.incomplete_transcript", "`agent`, `session` and a list of `turns` are required."));
  }
  TRY(check_line("agent", name.agent, kMaxNameBytes));
  std::vector<sessions::RecordedTurn> turns;
  for (const Json& turn : *listed) turns.push_back(TRY(api::parse_request(turn, read_recorded_turn)));

  access::Client placed = caller;
  if (!scope.empty()) {
    placed.workplace = {scope};
  } else if (!checkout.empty()) {
    placed = TRY(projects.place(caller, TRY(api::read_checkout(checkout))));
  }
  const sessions::KeptTurns kept = TRY(keeper.import(placed, name, turns, dry_run));
  return Json{{"added", kept.added},           {"present", kept.present},   {"expired", kept.expired},
              {"turned_off", kept.turned_off}, {"personal", kept.personal}, {"proposals", kept.proposals}};
}

}  // namespace memoor::importers
