#include "rest/tidy.hpp"

#include "api/schema.hpp"
#include "memory/read/graph.hpp"
#include "tidy/tidy.hpp"

namespace memoor::api {
namespace {

using access::Role;
using Answer = Result<http::Response>;

template <class T>
Answer answer(const Result<T>& result) {
  if (!result) return std::unexpected(result.error());
  return http::json_response(to_json(*result));
}

}  // namespace

Routes tidy_routes(const Service& service) {
  const Tidy tidy = service.tidy();
  const Graph graph = service.graph();
  const auto around = [=](Call& call) -> Answer {
    return answer(graph.around(call.caller, call.parameters.at("id"), TRY(call.fields())));
  };
  const auto list = [=](Call& call) -> Answer { return answer(tidy.list(call.caller, TRY(call.fields()))); };
  const auto run = [=](Call& call) -> Answer { return answer(tidy.run(call.caller, TRY(call.fields()))); };
  const auto apply = [=](Call& call) -> Answer {
    return answer(tidy.apply(call.caller, call.parameters.at("id"), TRY(call.fields())));
  };
  const auto dismiss = [=](Call& call) -> Answer {
    TRY(call.refuse_fields());
    TRY(tidy.dismiss(call.caller, call.parameters.at("id")));
    return http::json_response({{"id", call.parameters.at("id")}, {"dismissed", true}});
  };
  return {
      {"GET",
       "/v1/memory/{id...}/graph",
       around,
       {.name = "get_graph",
        .summary = "Give the memories that one is tied to",
        .query = "GraphQuery",
        .reply = "Graph"}},
      {"GET",
       "/v1/tidy",
       list,
       {.name = "list_findings",
        .summary = "List what the last run of tidy found",
        .role = Role::owner,
        .query = "FindingQuery",
        .reply = "Findings"}},
      {"POST",
       "/v1/tidy",
       run,
       {.name = "run_tidy",
        .summary = "Look through the vault for what could be tidied",
        .role = Role::owner,
        .body = "TidyRun",
        .reply = "Findings"}},
      {"POST",
       "/v1/tidy/{id}/apply",
       apply,
       {.name = "apply_finding",
        .summary = "Apply a finding's transactions",
        .role = Role::owner,
        .body = "FindingApplication",
        .reply = "Result"}},
      {"POST",
       "/v1/tidy/{id}/dismiss",
       dismiss,
       {.name = "dismiss_finding", .summary = "Never list a finding again", .role = Role::owner, .reply = "Dismissal"}},
  };
}

void add_tidy_schemas(Json& all) {
  using namespace schema;
  const Json relation = choice(std::span(kRelationNames).first(4));
  all["GraphQuery"] = request({{"depth", count_between(1, 3), "How many links away to go; by default 1."},
                               {"limit", count_between(1, 200), "How many other memories; by default 30."}});
  const Json node = reply({{"id", text()},
                           {"title", or_null(text())},
                           {"content", text()},
                           {"truncated", flag(), "Whether `content` is only the start of the text."},
                           {"domain", text()},
                           {"scope", text()},
                           {"status", choice(kStatusNames)},
                           {"depth", count()}});
  const Property changed = {"changed", flag(), "Whether what is rested on has changed since."};
  all["Graph"] = reply({{"id", text()},
                        {"nodes", list(node), "The memory itself comes first."},
                        {"edges", list(reply({{"from", text()}, {"to", text()}, {"relation", relation}, changed}))},
                        {"truncated", flag(), "Whether `limit` left any out."}});

  all["Reason"] = reply({{"id", text()},
                         {"reason_for", text(), "The hit, or another of its reasons."},
                         {"relation", choice(std::span(kRelationNames).first(2))},
                         changed});
  all["Reason"]["description"] = "Also has a memory's members, unless the reply gives that memory elsewhere.";
  all["Reason"]["additionalProperties"] = true;
  all["Memory"]["properties"]["reasons"] = list(named("Reason"));
  all["Memory"]["properties"]["reasons"]["description"] = "In recall, if asked for: what it rests on.";

  const Properties page = {{"kind", choice(kFindingKindNames), "Only this kind."},
                           {"limit", count_between(1, 1'000), "How many to a page; by default 50."}};
  all["FindingQuery"] = request(page + Properties{{"cursor", text(), "The `next_cursor` of the page before."}});
  all["TidyRun"] = request(page + Properties{{"draft", flag(), "False leaves the chat model out of this run."}});
  all["FindingApplication"] = request({{"dry_run", flag(), "Gives the diff and changes nothing."}});
  all["Dismissal"] = reply({{"id", text()}, {"dismissed", flag()}});
  const Json change = reply({{"id", text()}, {"before", text()}, {"after", or_null(text()), "Null if it is retired."}});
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
  all["Findings"] = reply({{"checked_at", or_null(text()), "Null before the first run."},
                           {"counts", reply(counts), "By kind, each at most 1,000."},
                           {"findings", list(named("Finding"))},
                           {"next_cursor", or_null(text()), "Null on the last page."}},
                          {{"proposals", list(text()), "After a run: the transactions that the chat model drafted."},
                           {"notes", list(text()), "After a run: what it had to leave undone, and why."},
                           {"compared_by_meaning", flag(),
                            "After a run: false if the embedding model is off or has not read every record, so that "
                            "repeats in other words may be missing."}});
}

}  // namespace memoor::api
