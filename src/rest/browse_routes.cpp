// The routes by which the owner searches and follows memories in person.

#include "api/schema.hpp"
#include "memory/read/graph.hpp"
#include "memory/read/searcher.hpp"
#include "memory/read/timeline.hpp"
#include "record/transaction.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {
namespace {

SearchRequest read_search(Fields& fields) {
  SearchRequest request{api::read_text(fields, "query"), {.filter = api::read_filter(fields)}};
  if (api::read_text(fields, "status") == "all") {
    request.list.subset = vault::Selection::Subset::all;
  } else {
    request.list.status = fields.choice<Status>("status");
  }
  request.list.privacy = fields.choice<Privacy>("privacy");
  request.list.page = api::read_page(fields);
  return request;
}

WikiLinkRequest read_wiki_link(Fields& fields) {
  return {api::read_text(fields, "name"), api::read_text(fields, "from")};
}

Json search_json(const SearchPage& page) {
  Json results = Json::array();
  for (const auto& [memory, is_sure, passage] : page.results.items) {
    results.push_back({{"memory", to_json(memory)},
                       {"sure", is_sure},
                       {"passage", passage ? Json{{"start", passage->first}, {"end", passage->second}} : Json()}});
  }
  return {{"results", std::move(results)},
          {"next_cursor", or_null(page.results.next_cursor)},
          {"index", name_of(page.index.state)},
          {"index_detail", or_null(page.index.detail)},
          {"index_detail_keyed", page.index.detail.keyed()}};
}

Json timeline_json(const Listing<TimelineEntry>& page) {
  Json changes = Json::array();
  for (const TimelineEntry& entry : page.items) {
    changes.push_back({{"kind", name_of(entry.kind)},
                       {"time", or_null(entry.time.transform(format_instant).value_or(""))},
                       {"client", or_null(entry.client)},
                       {"approved_by", or_null(entry.approved_by)},
                       {"before", entry.before ? to_json(*entry.before) : Json()},
                       {"after", entry.after ? to_json(*entry.after) : Json()}});
  }
  return {{"changes", std::move(changes)}, {"next_cursor", or_null(page.next_cursor)}};
}

}  // namespace

void add_browse_routes(RouteList& list, const Searcher& searcher, const Timeline& timeline, const Graph& graph) {
  list.add("POST", "/v1/search",
           {.name = "search_memories",
            .summary = "Search as a person does: the sure results, and then the nearest",
            .role = Role::owner,
            .body = "Search",
            .reply = "SearchResults"},
           [&](const JsonCall& call) -> Answer {
             return http::json_response(
                 search_json(TRY(searcher.search(call.caller, api::parse_request(call.fields, read_search)))));
           });
  list.add("GET", "/v1/facets",
           {.name = "list_facets",
            .summary = "List the clients and scopes that records have",
            .role = Role::owner,
            .reply = "Facets"},
           [&](const JsonCall& call) -> Answer {
             const Facets facets = TRY(searcher.facets(call.caller));
             return http::json_response({{"clients", facets.clients}, {"scopes", facets.scopes}});
           });
  list.add("GET", "/v1/memory/{id...}/timeline",
           {.name = "get_timeline",
            .summary = "List who changed a memory, when and how, newest first",
            .role = Role::owner,
            .query = "Page",
            .reply = "Timeline"},
           [&](const JsonCall& call) -> Answer {
             return http::json_response(timeline_json(
                 TRY(timeline.of(call.caller, call.id, api::parse_request(call.fields, api::read_page)))));
           });
  list.add("POST", "/v1/links/resolve",
           {.name = "resolve_link",
            .summary = "Give what a wiki link leads to",
            .role = Role::owner,
            .body = "WikiLink",
            .reply = "LinkTargets"},
           [&](const JsonCall& call) {
             return respond("memories", graph.resolve(call.caller, api::parse_request(call.fields, read_wiki_link)));
           });
}

void add_browse_schemas(Json& all) {
  using namespace api::schema;
  const Json nothing = {{"type", "null"}};
  const Property next_cursor = {"next_cursor", or_null(text()), "Null on the last page."};
  std::vector<std::string_view> statuses(kStatusNames.begin(), kStatusNames.end());
  statuses.emplace_back("all");
  all["Search"] = request({{"query", text(), "Keywords or a question, in any language."},
                           {"status", choice(statuses), "Only this status. By default, what is live."}},
                          {"query"});
  for (const char* name : {"scope", "domain", "user_id", "client", "privacy", "limit", "cursor"}) {
    const Json as_in_a_list = all["MemoryQuery"]["properties"][name];
    all["Search"]["properties"][name] = as_in_a_list;
  }
  const Json result = reply({{"memory", named("Memory")},
                             {"sure", flag(), "False if it is only among the nearest."},
                             {"passage", any_of({reply({{"start", count()}, {"end", count()}}), nothing}),
                              "Where `content` is in the whole text of a long memory, in code points."}});
  all["SearchResults"] = reply({{"results", list(result)},
                                next_cursor,
                                {"index", choice(search::kIndexStateNames)},
                                {"index_detail", or_null(text()), "Unless the index is fresh, why not."},
                                {"index_detail_keyed", or_null(message())}});
  all["Facets"] = reply({{"clients", list(text())}, {"scopes", list(text())}});
  const Json side = any_of({named("Record"), nothing});
  const Json change = reply({{"kind", choice(kChangeKindNames)},
                             {"time", or_null(text()), "Null if it is not committed yet, or not known."},
                             {"client", or_null(text()), "Null if no transaction made it, as for an edit by hand."},
                             {"approved_by", or_null(text())},
                             {"before", side},
                             {"after", side}});
  all["Timeline"] = reply({{"changes", list(change)}, next_cursor});
  all["WikiLink"] = request({{"name", text(), "The text between the brackets, up to any `#` or `|`."},
                             {"from", text(), "The memory that has the link. Its user and scope count."}},
                            {"name"});
  all["LinkTargets"] = reply({{"memories", list(named("Memory")), "One, or none, or several of one page."}});
}

}  // namespace memoor::rest
