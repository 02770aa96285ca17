// The exports of memory stores: our own, mem0's, OpenMemory's and the MCP memory server's.

#include <algorithm>
#include <map>

#include "importers/import_job.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

/// The default page size of mem0's `get_all`.
constexpr size_t kMem0PageSize = 20;

/// The first of these members that has any text.
std::string first_text(const Json& item, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const std::string text = text_of(item, name); !trim(text).empty()) return std::string(trim(text));
  }
  return {};
}

/// A memory with the item's text, id, dates and metadata.
Result<Json> stored_memory(const ImportJob& job, const Json& item, const char* text) {
  if (!member(item, text).is_string())
    return fail(Code::invalid_request, msg("import.no_text_in", "It has no text in `{}`.", text));
  Json memory = job.memory(text_of(item, text));
  set_if_present(memory, "recorded_at", date_of(member(item, "created_at")));
  set_if_present(memory, "updated_at", date_of(member(item, "updated_at")));
  set_if_present(memory, "tags", member(item, "categories"));
  set_if_present(memory, "source_id", member(item, "id"));
  set_if_present(memory, "metadata", member(item, "metadata"));
  return memory;
}

Result<> add_relation(ImportJob& job, const ParsedItem& parsed) {
  const std::string from = first_text(parsed.value, {"from", "from_id", "source"});
  const std::string to = first_text(parsed.value, {"to", "to_id", "target", "destination"});
  std::string verb = first_text(parsed.value, {"relationType", "relation_type", "relationship"});
  if (from.empty() || to.empty() || verb.empty())
    return job.skip(parsed.where, msg("import.incomplete_relation", "The relation lacks an end or a type."));
  std::ranges::replace(verb, '_', ' ');
  return job.add(parsed.where, job.memory(fmt("{} {} {}", from, verb, to)));
}

/// Each observation names its entity, so that the same words about two people stay two facts.
Result<> add_entity(ImportJob& job, const ParsedItem& parsed) {
  const std::string name = first_text(parsed.value, {"name", "entityName"});
  if (name.empty())
    return job.skip(parsed.where, msg("import.not_an_entity", "It is neither a relation nor an entity with a name."));
  const std::string type = title_of(first_text(parsed.value, {"entityType", "entity_type"}));
  const auto add = [&](const std::string& where, const std::string& content) {
    Json memory = job.memory(content);
    if (fold(type) == "person") memory["domain"] = "people";
    if (!type.empty()) memory["tags"].push_back(type);
    memory["entity"] = name;
    return job.add(where, std::move(memory));
  };
  const Json& observations = member(parsed.value, "observations");
  if (observations.empty()) return add(parsed.where, type.empty() ? name : fmt("{} ({})", name, type));
  for (size_t number = 0; const Json& observation : observations) {
    const std::string where = fmt("{}, observation {}", parsed.where, ++number);
    const std::string text = observation.is_string() ? observation.get<std::string>() : "";
    TRY(trim(text).empty() ? job.skip(where, msg("import.no_text", "It has no text."))
                           : add(where, fmt("{}: {}", name, trim(text))));
  }
  return {};
}

}  // namespace

Result<> read_memoor(ImportJob& job, const Files& files) {
  return job.each_json(files, [&](const ParsedItem& parsed) -> Result<> {
    if (parsed.item.is_wrapper) return {};
    return job.add(parsed.where, parsed.value.is_string() ? job.memory(parsed.value.get<std::string>()) : parsed.value);
  });
}

Result<> read_mem0(ImportJob& job, const Files& files) {
  std::map<std::string, std::string> predecessors;
  prescan(job.source(), files, {"\"replaced_by\""}, [&](const Json& item) {
    const std::string successor = text_of(item, "replaced_by");
    if (!successor.empty()) predecessors[successor] = text_of(item, "id");
  });
  const auto record_id = [](const std::string& id) { return "mem0-" + sha256(id).substr(0, 12); };

  size_t last_number = 0;
  return job.each_json(files, [&](const ParsedItem& parsed) -> Result<> {
    const Json& item = parsed.value;
    if (parsed.item.is_wrapper) {
      const bool may_be_partial =
          item.contains("next") ? !member(item, "next").is_null() : last_number == kMem0PageSize;
      if (!may_be_partial || files.size() > 1) return {};
      return job.warn(parsed.where, msg("import.one_page_only",
                                        "This looks like one page of results. Save the others too, or raise `top_k`."));
    }
    if (parsed.item.list == "relations") return add_relation(job, parsed);
    last_number = parsed.item.number;
    auto memory = stored_memory(job, item, "memory");
    if (!memory) return job.skip(parsed.where, memory.error());
    set_if_present(*memory, "expire_at", member(item, "expiration_date"));
    set_if_present(*memory, "user_id", text_of(item, "user_id"));
    for (const char* name : {"agent_id", "app_id", "run_id", "session_id", "actor_id", "role", "attributed_to"}) {
      set_if_present(*memory, name, member(item, name));
    }
    const std::string id = text_of(item, "id"), successor = text_of(item, "replaced_by");
    const auto predecessor = predecessors.find(id);
    if (predecessor != predecessors.end()) (*memory)["supersedes"] = record_id(predecessor->second);
    if (!successor.empty()) {
      (*memory)["status"] = "superseded";
      (*memory)["superseded_by"] = record_id(successor);
      set_if_present(*memory, "superseded_at", date_of(member(item, "updated_at")));
    }
    // Only linked memories need an id. A later import recognises the others by their text.
    if (predecessor != predecessors.end() || !successor.empty()) (*memory)["id"] = record_id(id);
    return job.add(parsed.where, *std::move(memory));
  });
}

Result<> read_openmemory(ImportJob& job, const Files& files) {
  std::map<std::string, std::string> apps, categories;
  prescan(job.source(), files, {"\"apps\""}, [&](const Json& rest) {
    for (const Json& app : member(rest, "apps")) apps[text_of(app, "id")] = text_of(app, "name");
    for (const Json& one : member(rest, "categories")) categories[text_of(one, "id")] = text_of(one, "name");
  });
  const auto add = [&](const ParsedItem& parsed) -> Result<> {
    const Json& item = parsed.value;
    const std::string state = fold(trim(text_of(item, "state")));
    if (state == "deleted")
      return job.skip(parsed.where, msg("import.deleted_in_openmemory", "It was deleted in OpenMemory."));
    auto memory = stored_memory(job, item, "content");
    if (!memory) return job.skip(parsed.where, memory.error());
    if (state == "archived" || state == "paused") (*memory)["status"] = "archived";
    const auto app = apps.find(text_of(item, "app_id"));
    set_if_present(*memory, "source_client", title_of(app == apps.end() ? text_of(item, "app") : app->second));
    Json tags = Json::array();
    for (const Json& id : member(item, "category_ids")) {
      const auto category = categories.find(id.is_string() ? id.get<std::string>() : dump(id));
      if (category != categories.end()) tags.push_back(category->second);
    }
    set_if_present(*memory, "tags", tags);
    return job.add(parsed.where, *std::move(memory));
  };
  return job.each_json(files, add, [](const JsonItem& item) {
    return !item.is_wrapper && (item.list.empty() || item.list == "memories");
  });
}

Result<> read_mcp(ImportJob& job, const Files& files) {
  return job.each_json(files, [&](const ParsedItem& parsed) -> Result<> {
    if (parsed.item.is_wrapper) return {};
    const bool relates = fold(text_of(parsed.value, "type")) == "relation" || parsed.item.list == "relations" ||
                         !first_text(parsed.value, {"relationType", "relation_type"}).empty();
    return relates ? add_relation(job, parsed) : add_entity(job, parsed);
  });
}

}  // namespace memoor::importers
