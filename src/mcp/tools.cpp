// The table of tools, with their parameters. calls.cpp carries them out.

#include "mcp/calls.hpp"
#include "mcp/parameters.hpp"
#include "record/field_table.hpp"
#include "support/text.hpp"

namespace memoor::mcp {
namespace {

constexpr auto kSearch = std::to_array<Parameter>({
    {"query", Type::string, "A question or a few keywords, in any language.", Need::required},
    {"scope", Type::string, "`project:<name>`, to search that project and what holds everywhere. Usually left out."},
    {"domains", Type::list, "Only these, from `list_domains`. Notes of past conversations need `sessions` here."},
    {"limit", Type::integer, "The most results, from 1 to 100. The default is 10."},
    {"cross_scope", Type::boolean, "Also search the other projects."},
});

constexpr Parameter kId{"id", Type::string, "The record's `id`, from `search`.", Need::required};
constexpr std::array kHistory = {kId};
constexpr auto kFetch = std::to_array<Parameter>({
    kId,
    {"offset", Type::integer, "Only to go on with a long text: the `next_offset` of the last call."},
});

constexpr std::string_view kSourceHelp = "How you know, such as `user said in chat`, a document or a meeting.";

template <class T>
Parameter field_parameter(const RecordField& field, T Record::*) {
  Parameter parameter{.name = field.name, .description = field.mcp_description};
  if (std::same_as<T, bool>) parameter.type = Type::boolean;
  if (std::same_as<T, double>) parameter.type = Type::number;
  if (std::same_as<T, FieldChanges::List>) parameter.type = Type::list;
  if constexpr (Named<T>) parameter.choices = names_of(T{});
  // A new record cannot have the last statuses, which mean that it is retired.
  if (std::same_as<T, Status>) parameter.choices = parameter.choices.first(static_cast<size_t>(Status::superseded));
  return parameter;
}

std::vector<Parameter> remember_parameters() {
  std::vector<Parameter> parameters = {
      {"content", Type::string, "One matter, in the user's language, in sentences that stand alone.", Need::required},
      {"source", Type::string, kSourceHelp},
      {"reason", Type::string, "Why it is worth keeping. It goes into the log, so put all that matters in `content`."},
  };
  for (const RecordField& field : kRecordFields) {
    if (field.mcp_description.empty()) continue;
    parameters.push_back(std::visit([&](auto part) { return field_parameter(field, part); }, field.member));
  }
  parameters.push_back(
      {"ttl", Type::string, "For what is short-lived: how long to keep recalling it, such as `12h` or `30d`."});
  parameters.push_back(
      {"disposition", Type::string,
       "`fact` by default. `session` files a note of this conversation, `supersede` replaces the closest record, and "
       "`discard` saves nothing.",
       Need::optional, kDispositionNames});
  return parameters;
}

const std::vector<Parameter> kRemember = remember_parameters();

constexpr auto kChange = std::to_array<Parameter>({
    {"operation", Type::string,
     "SUPERSEDE if the fact has changed, UPDATE if the record has a mistake or a gap, ARCHIVE if it no longer applies.",
     Need::required, std::span(kOperationNames).subspan(1)},
    {"record_id", Type::string, kId.description, Need::required},
    {"expected_revision", Type::string, "The record's `revision`, from `search` or `fetch`.", Need::required},
    {"source", Type::string, kSourceHelp, Need::required},
    {"reason", Type::string, "Why it changes, in a few words.", Need::required},
    {"content", Type::string, "The whole new text. Leave it out with `new_value`, and for ARCHIVE."},
    {"new_value", Type::string, "Text to put in place of `old_value`; or alone, the record's new date or number."},
    {"old_value", Type::string, "The exact part of the text that `new_value` replaces."},
});

/// The output schemas list only the members that ChatGPT requires. Results have more.
constexpr std::string_view kSearchOutput = R"({"type": "object", "required": ["results"], "properties": {
  "results": {"type": "array", "items": {"type": "object", "required": ["id", "title", "url"], "properties": {
    "id": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}, "text": {"type": "string"},
    "date": {"type": "string"}, "source": {"type": "string"}, "status": {"type": "string"},
    "revision": {"type": "string"}}}}}})";
constexpr std::string_view kFetchOutput = R"({"type": "object", "required": ["id", "title", "text", "url"],
  "properties": {
    "id": {"type": "string"}, "title": {"type": "string"}, "text": {"type": "string"}, "url": {"type": "string"},
    "metadata": {"type": "object", "properties": {"date": {"type": "string"}, "source": {"type": "string"},
      "status": {"type": "string"}, "revision": {"type": "string"}}}}})";

enum class Effect { reads, adds, changes };

struct Tool {
  std::string_view name;
  std::string_view title;
  std::string_view description;
  std::span<const Parameter> parameters;
  Result<Json> (*run)(const Context&, const Json& request);
  Effect effect = Effect::reads;
  /// If set, the result is also sent as `structuredContent`.
  std::string_view output_schema;
};

const auto kTools = std::to_array<Tool>({
    {"search", "Search memory",
     "Search the user's long-term memory by meaning and keyword. Call it before answering anything that may depend on "
     "their preferences, projects, people or past decisions, and before saving. Gives past notes, best first, each "
     "with its id, date, source, status and revision.",
     kSearch, calls::search, Effect::reads, kSearchOutput},
    {"fetch", "Read a memory",
     "Read one memory in full, with its current revision, what it rests on and what rests on it.", kFetch, calls::fetch,
     Effect::reads, kFetchOutput},
    {"list_domains",
     "List memory domains",
     "List the domains that the memory is sorted into, with what belongs in each and how many records it has.",
     {},
     calls::list_domains},
    {"history", "Read a memory's history",
     "List the versions of one memory, newest first, to see what changed and when.", kHistory, calls::history},
    {"remember", "Save a memory",
     "Save something new that later conversations will need: a stated preference, a fact, a decision, task progress, "
     "or a rejected option with its reason. Never guesses, drafts or secrets. If a record on the matter exists, call "
     "`change` instead. It is saved only if the result's `status` is `applied`.",
     kRemember, calls::remember, Effect::adds},
    {"change", "Change a memory",
     "Supersede, correct or archive one memory that you have found with `search`. The old version stays in its "
     "history. It is saved only if the result's `status` is `applied`.",
     kChange, calls::change, Effect::changes},
});

bool is_offered(const Tool& tool, const access::Client& caller) {
  return tool.effect == Effect::reads || caller.role >= access::Role::propose;
}

Json describe(const Tool& tool) {
  Json listed;
  listed["name"] = tool.name;
  listed["title"] = tool.title;
  listed["description"] = tool.description;
  listed["inputSchema"] = input_schema(tool.parameters);
  if (!tool.output_schema.empty()) listed["outputSchema"] = parse_json(tool.output_schema).value();
  Json& hints = listed["annotations"];
  hints["title"] = tool.title;
  hints["readOnlyHint"] = tool.effect == Effect::reads;
  hints["destructiveHint"] = tool.effect == Effect::changes;
  hints["idempotentHint"] = tool.effect == Effect::reads;
  hints["openWorldHint"] = false;
  return listed;
}

Json as_content(const Json& value) {
  Json result;
  Json& block = result["content"].emplace_back();
  block["type"] = "text";
  block["text"] = dump(value);
  return result;
}

}  // namespace

Answer list_tools(const Context& context, const Json&) {
  Json result;
  for (const Tool& tool : kTools) {
    if (is_offered(tool, context.caller)) result["tools"].push_back(describe(tool));
  }
  return result;
}

Answer call_tool(const Context& context, const Json& params) {
  const std::string name = text_of(params, "name");
  const auto* tool = std::ranges::find(kTools, name, &Tool::name);
  if (tool == kTools.end()) {
    std::vector<std::string_view> offered;
    for (const Tool& one : kTools) {
      if (is_offered(one, context.caller)) offered.push_back(one.name);
    }
    return fault(RpcCode::invalid_params,
                 fmt("There is no tool {}. Call one of {}.", quote(name), join(offered, ", ")));
  }
  auto outcome = read_arguments(tool->parameters, member(params, "arguments")).and_then([&](const Json& request) {
    return tool->run(context, request);
  });
  Json result = as_content(outcome ? *outcome : calls::failure(name, outcome.error()));
  if (!outcome) {
    result["isError"] = true;
  } else if (!tool->output_schema.empty()) {
    result["structuredContent"] = *std::move(outcome);
  }
  return result;
}

}  // namespace memoor::mcp
