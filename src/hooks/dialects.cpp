#include "hooks/dialects.hpp"

#include <algorithm>

#include "support/bad_characters.hpp"
#include "support/crypto.hpp"
#include "support/json_scanner.hpp"

namespace memoor::hooks {
namespace {

using Kind = sessions::AgentEvent::Kind;

constexpr size_t kMaxTranscriptBytes = 64 * 1024 * 1024;
constexpr size_t kMaxSessionIdBytes = 200;

/// The names do not clash, so one table serves all agents. Gemini CLI's `PreCompress` is not here, since it is sent
/// before every request to the model.
constexpr auto kEvents = std::to_array<std::pair<std::string_view, Kind>>({
    {"SessionStart", Kind::start},
    {"sessionStart", Kind::start},
    {"UserPromptSubmit", Kind::prompt},
    {"BeforeAgent", Kind::prompt},
    {"beforeSubmitPrompt", Kind::prompt},
    {"PreInvocation", Kind::prompt},
    {"Stop", Kind::reply},
    {"AfterAgent", Kind::reply},
    {"afterAgentResponse", Kind::reply},
    {"PostCompact", Kind::compacting},
    {"preCompact", Kind::compacting},
});

/// The first of these members that has a text, or a list that starts with one.
std::string first_text(const JsonNode& input, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const JsonNode& value = input[name];
    if (std::string text = (value.children.empty() ? value : value.children.front()).text(); !text.empty()) return text;
  }
  return "";
}

std::string transcript_of(const JsonNode& input) {
  const Path path = first_text(input, {"transcript_path", "transcriptPath"});
  std::error_code ignored;
  return is_regular_file(path, ignored) ? read_file(path, kMaxTranscriptBytes).value_or("").value_or("") : "";
}

/// Gemini CLI reports no compaction, but writes the summary to its transcript.
std::string last_summary_mark(std::string_view transcript) {
  constexpr size_t kMarkedBytes = 200;
  const size_t start = transcript.rfind("<state_snapshot>");
  return start == transcript.npos ? "" : sha256(transcript.substr(start, kMarkedBytes));
}

/// Antigravity's hooks carry no text, so that comes from the last step of its type in the transcript.
std::string last_step(std::string_view transcript, std::string_view type) {
  const auto lines = split(transcript, '\n');
  for (const std::string_view line : lines | std::views::reverse) {
    const auto step = scan_json(line, '{', {.kept_depth = 1});
    if (step && (*step)["type"].text() == type) return (*step)["content"].text();
  }
  return "";
}

}  // namespace

Result<Agent> find_agent(std::string_view name) {
  if (const auto agent = parse_name<Agent>(name)) return *agent;
  return fail(Code::not_found, msg("hook.unknown_agent", "There are no hooks for {}.", quote(name)),
              msg("hook.agents", "The agents are: {}.", join(kAgentNames, ", ")));
}

Result<HookInput> read_input(Agent agent, std::string_view json, std::string_view event_name, Files files) {
  if (json.starts_with(kByteOrderMark)) json.remove_prefix(kByteOrderMark.size());
  const auto scanned = scan_json(json, '{', {.kept_depth = 2});
  if (!scanned || is_unreadable(json))
    return fail(Code::invalid_request, msg("hook.not_an_object", "A hook's input must be a JSON object, in UTF-8."));
  const JsonNode& input = *scanned;
  HookInput read{event_name.empty() ? input["hook_event_name"].text() : std::string(event_name)};
  const auto* known = std::ranges::find(kEvents, read.event_name, [](const auto& one) { return one.first; });
  // Cursor also runs the hooks in Claude Code's settings. It has hooks and rights of its own.
  const bool is_borrowed = agent != Agent::cursor && input["cursor_version"].is_set();
  const bool is_later_call = input["invocationNum"].is_set() && input["invocationNum"].bytes != "0";
  if (known == kEvents.end() || is_borrowed || is_later_call || !input["agent_id"].text().empty()) return read;

  sessions::AgentEvent event{
      .kind = known->second,
      .session = {std::string(name_of(agent)), first_text(input, {"conversation_id", "session_id", "conversationId"}),
                  first_text(input, {"workspace_roots", "workspacePaths", "cwd"})}};
  if (event.session.id.empty() || event.session.id.size() > kMaxSessionIdBytes) {
    return fail(Code::invalid_request,
                msg("hook.no_session", "A hook's input needs a `session_id` of up to {} bytes.", kMaxSessionIdBytes));
  }
  const std::string source = input["source"].text();
  if (event.kind == Kind::start && source == "clear") event.kind = Kind::cleared;
  if (event.kind == Kind::start && source == "compact") event.kind = Kind::compacted;
  if (event.kind == Kind::prompt) event.text = input["prompt"].text();
  if (event.kind == Kind::reply) event.text = first_text(input, {"last_assistant_message", "prompt_response", "text"});
  event.is_typed = source.empty() || source == "user";
  if (files == Files::here && agent == Agent::gemini_cli && event.kind != Kind::reply) {
    event.history_mark = last_summary_mark(transcript_of(input));
  }
  if (files == Files::here && agent == Agent::antigravity) {
    event.text = last_step(transcript_of(input), event.kind == Kind::prompt ? "USER_INPUT" : "PLANNER_RESPONSE");
  }
  // When Gemini CLI resumes a session, it drops each message that begins with a start hook's text.
  event.delays_start = agent == Agent::gemini_cli;
  event.drops_notes = agent == Agent::antigravity;
  // With no prompt to go by, the notes of a start are the best that there are.
  if (event.drops_notes && event.kind == Kind::prompt && event.text.empty()) event.kind = Kind::cleared;
  read.event = std::move(event);
  return read;
}

Json write_output(Agent agent, const HookInput& input, const sessions::AgentAnswer& answer) {
  Json output = Json::object();
  if (agent == Agent::cursor) {
    if (input.event_name == "beforeSubmitPrompt") output["continue"] = true;
    if (!answer.notes.empty()) output["additional_context"] = answer.notes;
  } else if (agent == Agent::antigravity) {
    if (!answer.notes.empty()) output["injectSteps"].push_back({{"ephemeralMessage", answer.notes}});
  } else {
    if (!answer.notes.empty()) {
      output["hookSpecificOutput"] = {{"hookEventName", input.event_name}, {"additionalContext", answer.notes}};
    }
    if (!answer.notice.empty()) output["systemMessage"] = answer.notice;
  }
  return output;
}

}  // namespace memoor::hooks
