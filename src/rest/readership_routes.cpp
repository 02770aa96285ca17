// The routes that show who was given which memories, and that keep a memory from a client.

#include "api/schema.hpp"
#include "memory/read/readership.hpp"
#include "rest/routes.hpp"
#include "support/token_budget.hpp"

namespace memoor::rest {
namespace {

/// A list shows only the start of a memory.
constexpr size_t kListedTokens = 300;

ReadListRequest read_entry_list(Fields& fields) {
  ReadListRequest request{api::read_text(fields, "client"), api::read_text(fields, "memory"), api::read_page(fields)};
  request.max_memories = fields.integer("max_memories", 0, 100).value_or(request.max_memories);
  return request;
}

Result<std::string> parse_withheld_id(const JsonCall& call) {
  return api::parse_request(call.fields, [](Fields& fields) {
    std::string id = api::read_text(fields, "id");
    if (id.empty()) fields.reject("id", msg("expected.record_id", "a record's id"));
    return id;
  });
}

Json listed_json(Memory memory) {
  memory.truncated = cut_to_fit(memory.record.content, kListedTokens);
  return to_json(memory);
}

Json entry_json(const ReadReport& report) {
  const access::ReadEntry& entry = report.entry;
  Json items = Json::array();
  for (const ReadReport::Item& item : report.items) {
    items.push_back({{"id", item.id},
                     {"memory", item.memory ? listed_json(*item.memory) : Json()},
                     {"by_profile", item.is_of_profile},
                     {"withheld", item.is_withheld}});
  }
  return {{"number", entry.number},        {"time", format_instant(entry.time)},
          {"client", entry.client},        {"kind", name_of(entry.kind)},
          {"scope", or_null(entry.scope)}, {"count", entry.given.found.size() + entry.given.profile.size()},
          {"memories", std::move(items)}};
}

Json kept_seconds(const Readership& readership) {
  const auto retention = readership.retention();
  return retention ? Json(retention->count()) : Json();
}

Answer list_entries(const Readership& readership, const JsonCall& call) {
  const auto page = TRY(readership.list(call.caller, api::parse_request(call.fields, read_entry_list)));
  Json entries = Json::array();
  for (const ReadReport& report : page.items) entries.push_back(entry_json(report));
  return http::json_response({{"entries", std::move(entries)},
                              {"next_cursor", or_null(page.next_cursor)},
                              {"kept_seconds", kept_seconds(readership)}});
}

Answer list_readers(const Readership& readership, const JsonCall& call) {
  Json readers = Json::array();
  for (const auto& [count, is_withheld] : TRY(readership.readers_of(call.caller, call.id))) {
    readers.push_back({{"client", count.client},
                       {"times", count.times},
                       {"last_at", or_null(count.last.transform(format_instant).value_or(""))},
                       {"withheld", is_withheld}});
  }
  return http::json_response({{"readers", std::move(readers)}, {"kept_seconds", kept_seconds(readership)}});
}

}  // namespace

void add_readership_routes(RouteList& list, const Readership& readership) {
  list.add("GET", "/v1/reads",
           {.name = "list_reads",
            .summary = "List which client was given which memories, newest first",
            .role = Role::owner,
            .query = "ReadQuery",
            .reply = "ReadEntries"},
           [&](const JsonCall& call) { return list_entries(readership, call); });
  list.add(
      "GET", "/v1/reads/{number}",
      {.name = "get_read", .summary = "Give all the memories of one entry", .role = Role::owner, .reply = "ReadEntry"},
      [&](const JsonCall& call) -> Answer {
        return http::json_response(entry_json(TRY(readership.get(call.caller, call.id))));
      });
  list.add("GET", "/v1/memory/{id...}/readers",
           {.name = "list_readers",
            .summary = "List the clients that were given a memory, or that it is kept from",
            .role = Role::owner,
            .reply = "Readers"},
           [&](const JsonCall& call) { return list_readers(readership, call); });

  constexpr const char* kWithheld = "/v1/clients/{name}/withheld";
  const auto list_withheld = [&](const JsonCall& call) {
    return respond("memories", readership.withheld_from(call.caller, call.id));
  };
  const auto set_withheld = [&](bool is_withheld) {
    return [&readership, list_withheld, is_withheld](const JsonCall& call) -> Answer {
      TRY(readership.set_withheld(call.caller, call.id, parse_withheld_id(call), is_withheld));
      return list_withheld(call);
    };
  };
  list.add("GET", kWithheld,
           {.name = "list_withheld",
            .summary = "List the memories that are kept from a client",
            .role = Role::owner,
            .reply = "Withheld"},
           list_withheld);
  list.add("POST", kWithheld,
           {.name = "withhold_memory",
            .summary = "Keep a memory from a client",
            .role = Role::owner,
            .body = "RecordId",
            .reply = "Withheld"},
           set_withheld(true));
  list.add("DELETE", kWithheld,
           {.name = "allow_memory",
            .summary = "Let a client have a memory again",
            .role = Role::owner,
            .query = "RecordId",
            .reply = "Withheld"},
           set_withheld(false));
}

void add_readership_schemas(Json& all) {
  using namespace api::schema;
  using api::schema::or_null;
  const Property client{"client", text(), "The name that it writes under."};
  const Property kept{"kept_seconds", or_null(count()), "How long an entry is kept. Null is for ever."};
  const Property withheld{"withheld", flag(), "Whether the memory is now kept from that client."};
  all["ReadQuery"] = request({client,
                              {"memory", text(), "Only entries with this id, which then comes first in each."},
                              {"max_memories", count_between(0, 100), "How many of each entry to give; by default 3."},
                              {"limit", count_between(1, 1'000), "How many to a page; by default 50."},
                              {"cursor", text(), "The `next_cursor` of the page before."}});
  const Json item = reply({{"id", text()},
                           {"memory", or_null(named("Memory")), "As it is now, and cut if long. Null if it is gone."},
                           {"by_profile", flag(), "Whether it came as part of the profile."},
                           withheld});
  all["ReadEntry"] = reply({{"number", count()},
                            {"time", text()},
                            client,
                            {"kind", choice(access::kReadKindNames)},
                            {"scope", or_null(text()), "Where the client worked."},
                            {"count", count(), "How many memories it was given."},
                            {"memories", list(item)}});
  all["ReadEntries"] = reply({{"entries", list(named("ReadEntry"))}, {"next_cursor", or_null(text())}, kept});
  all["Readers"] =
      reply({{"readers", list(reply({client, {"times", count()}, {"last_at", or_null(text())}, withheld}))}, kept});
  all["RecordId"] = request({{"id", text(), "A memory's id."}}, {"id"});
  all["Withheld"] = reply({{"memories", list(named("Memory"))}});
}

}  // namespace memoor::rest
