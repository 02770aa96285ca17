// The routes that read memories.

#include "memory/read/graph.hpp"
#include "memory/readable_memory.hpp"
#include "rest/routes.hpp"
#include "support/text.hpp"

namespace memoor::rest {
namespace {

constexpr size_t kNodeTokens = 100;

ListRequest read_list(Fields& fields) {
  ListRequest request = api::read_list_filter(fields);
  request.page = api::read_page(fields);
  return request;
}

GraphRequest read_graph_request(Fields& fields) {
  GraphRequest request;
  request.depth = fields.integer("depth", 1, 3).value_or(request.depth);
  request.limit = fields.integer("limit", 1, 100'000).value_or(request.limit);
  return request;
}

Json graph_json(const Neighbourhood& neighbourhood) {
  Json json;
  json["id"] = neighbourhood.nodes.front().record.id;
  for (const auto& [record, depth] : neighbourhood.nodes) {
    const std::string_view start = truncate_tokens(record.content, kNodeTokens);
    Json& node = json["nodes"].emplace_back();
    node["id"] = record.id;
    node["title"] = or_null(record.title);
    node["content"] = start;
    node["truncated"] = start.size() < record.content.size();
    node["domain"] = record.domain;
    node["scope"] = record.scope;
    node["status"] = name_of(record.status);
    node["depth"] = depth;
  }
  json["edges"] = Json::array();
  for (const Neighbourhood::Edge& edge : neighbourhood.edges) {
    Json& one = json["edges"].emplace_back();
    one["from"] = edge.from;
    one["to"] = edge.to;
    one["relation"] = name_of(edge.relation);
    one["changed"] = edge.changed;
  }
  json["truncated"] = neighbourhood.truncated;
  return json;
}

}  // namespace

void add_read_routes(RouteList& list, const Reads& reads, const Recaller& recaller, const Graph& graph) {
  list.add(
      "POST", "/v1/remember",
      {.name = "recall", .summary = "Find the memories that answer a question", .body = "Question", .reply = "Recall"},
      [&](const JsonCall& call) -> Answer {
        return respond(recaller.recall(call.caller, TRY(api::parse_request(call.fields, api::read_recall))));
      });
  list.add(
      "GET", "/v1/memory",
      {.name = "list_memories", .summary = "List memories, newest first", .query = "MemoryQuery", .reply = "Memories"},
      [&](const JsonCall& call) -> Answer {
        return respond("memories", reads.list(call.caller, TRY(api::parse_request(call.fields, read_list))));
      });
  list.add("GET", "/v1/memory/{id...}", {.name = "get_memory", .summary = "Read one memory", .reply = "Memory"},
           [&](const JsonCall& call) -> Answer {
             const Memory memory = TRY(reads.get(call.caller, call.id));
             Json json = to_json(memory);
             if (const std::string text = shown_properties(memory); !text.empty()) json["properties_text"] = text;
             return http::json_response(json);
           });
  list.add("GET", "/v1/memory/{id...}/history",
           {.name = "get_history", .summary = "List a memory's versions, newest first", .reply = "Versions"},
           [&](const JsonCall& call) { return respond("versions", reads.history(call.caller, call.id)); });
  list.add("GET", "/v1/domains", {.name = "list_domains", .summary = "List the domains", .reply = "Domains"},
           [&](const JsonCall& call) { return respond("domains", reads.domains(call.caller)); });
  list.add("GET", "/v1/scopes", {.name = "list_scopes", .summary = "List the scopes in use", .reply = "Scopes"},
           [&](const JsonCall& call) { return respond("scopes", reads.scopes(call.caller)); });
  list.add("GET", "/v1/memory/{id...}/graph",
           {.name = "get_graph",
            .summary = "Give the memories that one is tied to",
            .query = "GraphQuery",
            .reply = "Graph"},
           [&](const JsonCall& call) -> Answer {
             const GraphRequest request = TRY(api::parse_request(call.fields, read_graph_request));
             return http::json_response(graph_json(TRY(graph.around(call.caller, call.id, request))));
           });
}

}  // namespace memoor::rest
