// The tools that read, then the table that describes all tools. A tool also accepts the arguments of its REST route
// that it does not declare.

#include "api/given_ids.hpp"
#include "api/replies.hpp"
#include "api/requests.hpp"
#include "mcp/methods.hpp"
#include "mcp/notes.hpp"
#include "mcp/parameters.hpp"
#include "mcp/write_tools.hpp"
#include "memory/read/graph.hpp"
#include "record/field_table.hpp"
#include "support/text.hpp"
#include "support/token_budget.hpp"

namespace memoor::mcp {
namespace {

constexpr size_t kMaxVersions = 30;
constexpr size_t kMaxLinks = 12;

constexpr std::string_view kChangedStep =
    "Where `changed` is set, a note rests on something that has changed since. Say so before relying on that note.";

bool any_truncated(const Json& notes) {
  return std::ranges::any_of(notes, [](const Json& note) { return note.contains("truncated"); });
}

Result<std::string> read_id(Fields& fields) {
  const auto id = fields.text("id");
  TRY(fields.finish());
  if (!id)
    return fail(Code::invalid_request, msg("mcp.id_required", "`id` is required."),
                msg("mcp.search_for_id", "`search` gives each record's id."));
  return *id;
}

Json reason_note(const Reason& reason) {
  Json note = reason.is_repeat ? Json::object() : brief_note(reason.memory, kNoteTokens);
  note["id"] = reason.memory.record.id;
  note["reason_for"] = reason.reason_for;
  if (reason.changed) note["changed"] = true;
  return note;
}

/// The record at the other end of one of the first node's edges.
Json link_note(const Neighbourhood& around, const Neighbourhood::Edge& edge) {
  constexpr std::array<std::string_view, 4> kOutward = {"depends_on", "source", "links_to", "supersedes"};
  constexpr std::array<std::string_view, 4> kInward = {"needed_by", "source_of", "linked_from", "superseded_by"};
  const bool is_outward = edge.from == around.nodes.front().record.id;
  const std::string& id = is_outward ? edge.to : edge.from;
  const Record& other = std::ranges::find(around.nodes, id, [](const auto& node) { return node.record.id; })->record;
  Json note = {{"relation", (is_outward ? kOutward : kInward).at(static_cast<size_t>(edge.relation))}, {"id", id}};
  set_title(note, other.title, other.content);
  set_text(note, other.content, kRelatedTokens);
  note["status"] = name_of(other.status);
  if (edge.changed) note["changed"] = true;
  return note;
}

std::string step_after(std::string_view tool, Code code) {
  const bool writes = tool == "remember" || tool == "change";
  switch (code) {
    case Code::not_found: return "Call `search` to find the record, and use the `id` that it gives.";
    case Code::already_exists: return "Call `fetch` to read that record, then `change` if it should change.";
    case Code::revision_required:
      return "Call `fetch` with the record's id, then `change` again with its `revision` as `expected_revision`.";
    case Code::revision_conflict:
      return fmt(
          "Nothing was saved. Call `fetch` to read the record as it is now. If the change is still right, call "
          "`{}` again, with the new revision.",
          tool);
    case Code::secret_detected:
      return fmt("Nothing was saved. Call `{}` again without the secret, saying only where it is kept.", tool);
    case Code::invalid_request:
    case Code::too_large:
    case Code::unknown_operation:
    case Code::path_outside_vault:
    case Code::source_required: return fmt("Correct the arguments and call `{}` again.", tool);
    case Code::unavailable: return fmt("Call `{}` again in a moment.", tool);
    default:
      return writes
                 ? fmt("Tell the user that it is not saved, and why. Call `{}` again only once that is mended.", tool)
                 : fmt("Tell the user that their memory could not be read. Call `{}` again later.", tool);
  }
}

Result<Json> run_search(const Context& context, const Json& request) {
  Json asked = request;
  asked["reasons"] = true;
  const Recall recall = TRY(context.recaller.recall(context.caller, TRY(api::parse_request(asked, api::read_recall))));
  const size_t tokens_each = TokenBudget(kResultTokens).share(recall.memories.size(), kNoteTokens);
  Json result = result_with_notice();
  Json notes = Json::array();
  for (size_t at = 0; at < recall.memories.size(); ++at) {
    Json& note = notes.emplace_back(cited_note(recall.memories[at], tokens_each, context.web_app));
    for (const Reason& reason : recall.reasons[at]) note["reasons"].push_back(reason_note(reason));
  }
  result["results"] = notes;

  std::vector<std::string> steps;
  if (!recall.conflicts.empty()) {
    result["conflicts"] = recall.conflicts;
    steps.emplace_back("The records paired in `conflicts`, newest first, seem to disagree. Ask the user which holds.");
  }
  if (std::ranges::any_of(recall.memories, [](const Memory& one) { return !one.newer_than.empty(); })) {
    steps.emplace_back("A note may outdate those in its `newer_than`. Where they disagree, the newer one holds.");
  }
  if (std::ranges::any_of(std::views::join(recall.reasons), &Reason::changed)) steps.emplace_back(kChangedStep);
  if (any_truncated(notes)) steps.emplace_back("Call `fetch` for the whole of a truncated note.");
  if (!recall.scope_hints.empty()) {
    result["scope_hints"] = recall.scope_hints;
    steps.emplace_back("That scope has no records. Call `search` with one of `scope_hints` if it is the one meant.");
  }
  if (recall.index.state != search::IndexState::fresh) {
    result["index"] = fmt("{}: {}", name_of(recall.index.state), recall.index.detail);
  }
  if (notes.empty()) {
    steps.emplace_back(recall.index.state == search::IndexState::stale
                           ? "The index is catching up, so call `search` again in a moment."
                           : "Nothing matches. Call `search` with other words or fewer filters, or go on without.");
  }
  set_next(result, steps);
  return result;
}

Result<Json> run_fetch(const Context& context, const Json& request) {
  Fields fields(request);
  const size_t offset = fields.integer("offset", 0, INT32_MAX).value_or(0);
  const std::string id = TRY(read_id(fields));
  const bool is_turn = id.starts_with(sessions::kTurnIdPrefix);
  const Memory memory =
      TRY(is_turn ? context.past_work.get(context.caller, id) : context.reads.get(context.caller, id));
  Json result = whole_note(memory, offset, kResultTokens, is_turn ? "" : context.web_app);
  std::vector<std::string> steps;
  if (const size_t next = count_of(member(result, "metadata"), "next_offset"); next > 0) {
    steps.push_back(fmt("The text goes on. Call `fetch` with `offset: {}` for more.", next));
  }
  if (offset == 0 && !is_turn) {
    const auto around = TRY(context.graph.around(context.caller, memory.record.id, {.limit = kMaxLinks}));
    for (const Neighbourhood::Edge& edge : around.edges) result["metadata"]["links"].push_back(link_note(around, edge));
    const auto has_changed_basis = [&](const auto& edge) { return edge.changed && edge.from == memory.record.id; };
    if (std::ranges::any_of(around.edges, has_changed_basis)) steps.emplace_back(kChangedStep);
    for (const Memory& newer : TRY(context.recaller.newer_than(context.caller, memory.record.id))) {
      result["metadata"]["newer"].push_back(brief_note(newer, kNoteTokens));
    }
    if (result["metadata"].contains("newer")) steps.emplace_back("The notes in `newer` may outdate this one.");
  }
  set_next(result, steps);
  return result;
}

Result<Json> run_history(const Context& context, const Json& request) {
  Fields fields(request);
  const auto versions = TRY(context.reads.history(context.caller, TRY(read_id(fields))));
  const size_t shown = std::min(versions.size(), kMaxVersions);
  Json result = result_with_notice();
  for (const Memory& version : std::span(versions).first(shown)) {
    result["versions"].push_back(brief_note(version, TokenBudget(kResultTokens).share(shown, kNoteTokens)));
  }
  if (shown < versions.size()) result["older_versions"] = versions.size() - shown;
  return result;
}

Result<Json> run_list_domains(const Context& context, const Json&) {
  Json result;
  result["domains"] = list_of(TRY(context.reads.domains(context.caller)));
  if (!context.caller.default_scope.empty()) result["default_scope"] = context.caller.default_scope;
  return result;
}

/// `{error: {code, message, hint}, next}`, and after a conflict the `current` record.
Json failure_result(std::string_view tool, const Error& error) {
  const auto* current = std::any_cast<Memory>(&error.attachment);
  Json result = current != nullptr ? result_with_notice() : Json();
  result.update(to_english_json(Error{error.code, error.message, error.hint}));
  if (current != nullptr) result["current"] = brief_note(*current, kNoteTokens);
  result["next"] = step_after(tool, error.code);
  return result;
}

constexpr auto kSearch = std::to_array<Parameter>({
    {"query", Type::string, "A question or a few keywords, in any language.", Need::required},
    {"scope", Type::string, "`project:<name>`, to search that project and what holds everywhere. Usually left out."},
    {"domains", Type::list, "Only these, from `list_domains`. Notes of past conversations need `sessions` here."},
    {"limit", Type::integer, "The most results, from 1 to 100. The default is 10."},
    {"cross_scope", Type::boolean, "Also search the other projects."},
});

constexpr auto kSearchSessions = std::to_array<Parameter>({
    {"query", Type::string, "What the work was about, and when if known. Without it, the newest turns are given."},
    {"limit", Type::integer, "The most results, from 1 to 100. The default is 5."},
    {"cross_scope", Type::boolean, "Also search the other projects."},
});

constexpr auto kProfile = std::to_array<Parameter>({
    {"scope", Type::string, "`project:<name>`, to add that project's conventions. Usually left out."},
});

constexpr Parameter kId{"id", Type::string, "The record's `id`, from `search` or the start of a note's line.",
                        Need::required};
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
       "`fact` by default. `session` files a note of this conversation, `supersede` replaces a very close record, and "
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
    {"superseded_by", Type::string, "Only for ARCHIVE: the id of a saved record that takes its place."},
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
    {"profile", "Read the user's profile",
     "Call this once at the start of every conversation, before your first answer, unless you already have notes under "
     "\"User profile\". Gives who the user is, their hard limits such as allergies, how they want answers, and the "
     "project's conventions.",
     kProfile, run_profile},
    {"search", "Search memory",
     "Search the user's long-term memory by meaning and keyword. Call it before answering anything that may depend on "
     "their preferences, projects, people or past decisions, and before saving. Gives past notes, best first, each "
     "with its id, date, source, status and revision.",
     kSearch, run_search, Effect::reads, kSearchOutput},
    {"fetch", "Read a memory",
     "Read one memory in full, with its current revision, what it rests on and what rests on it.", kFetch, run_fetch,
     Effect::reads, kFetchOutput},
    {"search_sessions", "Search past work",
     "Search what the user asked coding agents in earlier sessions, and what those replied. Call it for questions such "
     "as \"how did we fix this last month\" or \"where did we stop\". `search` does not cover this.",
     kSearchSessions, run_search_sessions},
    {"list_domains",
     "List memory domains",
     "List the domains that the memory is sorted into, with what belongs in each and how many records it has.",
     {},
     run_list_domains},
    {"history", "Read a memory's history",
     "List the versions of one memory, newest first, to see what changed and when.", kHistory, run_history},
    {"remember", "Save a memory",
     "Save something new that later conversations will need: a stated preference, a fact, a decision, task progress, "
     "or a rejected option with its reason. Never guesses, drafts or secrets. If a record on the matter exists, call "
     "`change` instead. It is saved only if the result's `status` is `applied`. The result lists the nearest records, "
     "each with the call that replaces it if it is now untrue.",
     kRemember, run_remember, Effect::adds},
    {"change", "Change a memory",
     "Supersede, correct or archive one memory that you have found with `search`. The old version stays in its "
     "history. It is saved only if the result's `status` is `applied`.",
     kChange, run_change, Effect::changes},
});

bool is_offered(const Tool& tool, const access::Client& caller) {
  if (tool.run == run_profile) return caller.gets_profile;
  return tool.effect == Effect::reads || caller.role >= access::Role::propose;
}

access::ReadKind kind_of_read(const Tool& tool) {
  if (tool.effect != Effect::reads) return access::ReadKind::receipt;
  return tool.run == run_search ? access::ReadKind::search : access::ReadKind::fetch;
}

/// The ids of the records in a tool's result.
void collect_ids(const Json& value, std::vector<std::string>& ids) {
  if (std::string id = text_of(value, "id"); !id.empty() && !id.starts_with(sessions::kTurnIdPrefix)) {
    ids.push_back(std::move(id));
  }
  if (!value.is_structured()) return;
  for (const Json& part : value) collect_ids(part, ids);
}

Json describe(const Tool& tool) {
  Json listed = {{"name", tool.name}, {"title", tool.title}, {"description", tool.description}};
  listed["inputSchema"] = input_schema(tool.parameters);
  if (!tool.output_schema.empty()) listed["outputSchema"] = parse_json(tool.output_schema).value();
  listed["annotations"] = {{"title", tool.title},
                           {"readOnlyHint", tool.effect == Effect::reads},
                           {"destructiveHint", tool.effect == Effect::changes},
                           {"idempotentHint", tool.effect == Effect::reads},
                           {"openWorldHint", false}};
  return listed;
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
  std::vector<std::string> given;
  if (outcome) collect_ids(*outcome, given);
  context.past_work.note_given(context.caller, given);
  const Json failure = outcome ? Json() : failure_result(name, outcome.error());
  const Json& reply = outcome ? *outcome : failure;
  context.read_log.add(context.caller, kind_of_read(*tool), api::ids_given_in(reply));
  const std::string text = dump(reply);
  Json result;
  result["content"].push_back({{"type", "text"}, {"text", text}});
  if (!outcome) {
    result["isError"] = true;
  } else if (!tool->output_schema.empty()) {
    result["structuredContent"] = *std::move(outcome);
  }
  return result;
}

}  // namespace memoor::mcp
