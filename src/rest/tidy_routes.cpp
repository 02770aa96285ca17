// The routes of tidy.

#include "api/schema.hpp"
#include "rest/routes.hpp"
#include "tidy/tidy.hpp"

namespace memoor::rest {
namespace {

using tidy::kFindingKindNames;

tidy::FindingsRequest read_findings_query(Fields& fields) {
  return {.kind = fields.choice<tidy::FindingKind>("kind"),
          .page = api::read_page(fields),
          .refresh = fields.flag("refresh").value_or(false)};
}

tidy::FindingsRequest read_tidy_run(Fields& fields) {
  tidy::FindingsRequest request{fields.choice<tidy::FindingKind>("kind")};
  request.page.limit = fields.integer("limit", 1, 1'000).value_or(request.page.limit);
  request.draft = fields.flag("draft").value_or(true);
  return request;
}

tidy::ApplyRequest read_application(Fields& fields) { return {fields.flag("dry_run").value_or(false)}; }

Json finding_json(const tidy::Finding& finding) {
  Json json = {
      {"id", finding.id},         {"kind", name_of(finding.kind)},         {"summary", finding.summary},
      {"remedy", finding.remedy}, {"memories", list_of(finding.memories)}, {"transactions", finding.transactions}};
  if (finding.proposal) json["proposal"] = to_json(*finding.proposal);
  if (!finding.broken_links.empty()) json["links"] = finding.broken_links;
  for (const auto& change : finding.changes) {
    json["changes"].push_back({{"id", change.id}, {"before", change.before}, {"after", or_null(change.after)}});
  }
  return json;
}

Answer respond_with_findings(const Result<tidy::Findings>& findings) {
  if (!findings) return std::unexpected(findings.error());
  Json json;
  json["checked_at"] = or_null(findings->checked_at.transform(format_instant).value_or(""));
  for (size_t at = 0; at < kFindingKindNames.size(); ++at) json["counts"][kFindingKindNames[at]] = findings->counts[at];
  json["findings"] = Json::array();
  for (const tidy::Finding& finding : findings->page.items) json["findings"].push_back(finding_json(finding));
  json["next_cursor"] = or_null(findings->page.next_cursor);
  if (findings->outdated) json["outdated"] = true;
  if (const auto& drafts = findings->drafts) {
    json["proposals"] = drafts->proposals;
    json["notes"] = drafts->notes;
    json["notes_keyed"] = keyed(drafts->notes);
    json["compared_by_meaning"] = findings->compared_by_meaning;
  }
  return http::json_response(json);
}

}  // namespace

void add_tidy_routes(RouteList& list, tidy::Tidy& tidy) {
  list.add("GET", "/v1/tidy",
           {.name = "list_findings",
            .summary = "List what the last run of tidy found",
            .role = Role::owner,
            .query = "FindingQuery",
            .reply = "Findings"},
           [&](const JsonCall& call) {
             return respond_with_findings(tidy.list(call.caller, api::parse_request(call.fields, read_findings_query)));
           });
  list.add("POST", "/v1/tidy",
           {.name = "run_tidy",
            .summary = "Look through the vault for what could be tidied",
            .role = Role::owner,
            .body = "TidyRun",
            .reply = "Findings"},
           [&](const JsonCall& call) {
             return respond_with_findings(tidy.run(call.caller, api::parse_request(call.fields, read_tidy_run)));
           });
  list.add("POST", "/v1/tidy/{id}/apply",
           {.name = "apply_finding",
            .summary = "Apply a finding's transactions",
            .role = Role::owner,
            .body = "FindingApplication",
            .reply = "Result"},
           [&](const JsonCall& call) {
             return respond(tidy.apply(call.caller, call.id, api::parse_request(call.fields, read_application)));
           });
  list.add(
      "POST", "/v1/tidy/{id}/dismiss",
      {.name = "dismiss_finding", .summary = "Never list a finding again", .role = Role::owner, .reply = "Dismissal"},
      [&](const JsonCall& call) -> Answer {
        TRY(tidy.dismiss(call.caller, call.id));
        return http::json_response({{"id", call.id}, {"dismissed", true}});
      });
  list.add("DELETE", "/v1/tidy/{id}/dismiss",
           {.name = "undo_dismissal",
            .summary = "Let a dismissed finding be found again",
            .role = Role::owner,
            .reply = "Dismissal"},
           [&](const JsonCall& call) -> Answer {
             TRY(tidy.undo_dismissal(call.caller, call.id));
             return http::json_response({{"id", call.id}, {"dismissed", false}});
           });
}

void add_tidy_schemas(Json& all) {
  using namespace api::schema;
  const Properties page = {{"kind", choice(kFindingKindNames), "Only this kind."},
                           {"limit", count_between(1, 1'000), "How many to a page; by default 50."}};
  all["FindingQuery"] =
      request(page + Properties{{"cursor", text(), "The `next_cursor` of the page before."},
                                {"refresh", flag(), "Looks again if the vault has changed. It asks no chat model."}});
  all["TidyRun"] = request(page + Properties{{"draft", flag(), "False leaves the chat model out of this run."}});
  all["FindingApplication"] = request({{"dry_run", flag(), "Gives the diff and changes nothing."}});
  all["Dismissal"] = reply({{"id", text()}, {"dismissed", flag()}});
  const Json change =
      reply({{"id", text()}, {"before", text()}, {"after", api::schema::or_null(text()), "Null if it is retired."}});
  all["Finding"] =
      reply({{"id", text(), "The same in every run, while its records say the same."},
             {"kind", choice(kFindingKindNames)},
             {"summary", text()},
             {"remedy", text(), "What applying it does."},
             {"memories", list(named("Memory")), "Of duplicates and contradictions, the first stays."},
             {"transactions", list(named("Transaction")), "Empty for an old proposal, which is rejected."}},
            {{"proposal", named("TransactionSummary")},
             {"links", list(text()), "The names that lead nowhere."},
             {"changes", list(change), "What the memory rested on, and what stands there now."}});
  Properties counts;
  for (const std::string_view kind : kFindingKindNames) counts.push_back({std::string(kind), count()});
  all["Findings"] = reply({{"checked_at", api::schema::or_null(text()), "Null before the first run."},
                           {"counts", reply(counts), "By kind, each at most 1,000."},
                           {"findings", list(named("Finding"))},
                           {"next_cursor", api::schema::or_null(text()), "Null on the last page."}},
                          {{"outdated", flag(), "With `refresh`: true if the new look has not ended. Ask again."},
                           {"proposals", list(text()), "After a run: the transactions that the chat model drafted."},
                           {"notes", list(text()), "After a run: what it had to leave undone, and why."},
                           {"notes_keyed", list(message())},
                           {"compared_by_meaning", flag(),
                            "After a run: false if the embedding model is off or has not read every record, so that "
                            "repeats in other words may be missing."}});
}

}  // namespace memoor::rest
