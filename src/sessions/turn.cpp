#include "sessions/turn.hpp"

#include <re2/re2.h>

#include "memory/context/intent.hpp"
#include "record/secrets.hpp"
#include "support/text.hpp"

namespace memoor::sessions {
namespace {

constexpr size_t kMaxKeptBytes = 256 * 1024;

/// `typed_text` drops any tagged block, but people also paste markup of their own. Here only these go.
constexpr std::string_view kClientTags =
    "memoor-notes|hook_context|system-reminder|task-notification|subagent_notification|session_context|"
    "environment_context|user_instructions|INSTRUCTIONS|ADDITIONAL_METADATA|USER_SETTINGS_CHANGE|turn_aborted|skill|"
    "command-(?:name|message|args)|local-command-[a-z]+|bash-(?:input|stdout|stderr)|ide_[a-z_]+|user_shell_command";

std::string without_client_blocks(std::string_view text) {
  static const RE2 opening(fmt("(<({})>)", kClientTags));
  static const RE2 wrapper("</?(?:USER_REQUEST|user_query)>\n?");
  std::string kept;
  for (std::string_view rest = text, tag, name; RE2::FindAndConsume(&rest, opening, &tag, &name);) {
    const std::string closing = fmt("</{}>", name);
    const size_t end = rest.find(closing);
    if (end == rest.npos) break;
    kept += text.substr(0, tag.data() - text.data());
    text = rest = rest.substr(end + closing.size());
  }
  kept += text;
  RE2::GlobalReplace(&kept, wrapper, "");
  return kept;
}

}  // namespace

Memory as_memory(const Turn& turn) {
  const std::string reply =
      turn.reply.empty() ? "(The agent was stopped, or has not replied yet.)" : "Agent: " + turn.reply;
  return {.record = {.id = fmt("{}{}", kTurnIdPrefix, turn.id),
                     .domain = std::string(kSessionsDomain),
                     .content = fmt("User: {}\n{}", turn.prompt, reply),
                     .source = turn.agent,
                     .scope = turn.scope,
                     .user_id = turn.user_id,
                     .privacy = turn.privacy,
                     .recorded_at = Timestamp{turn.time},
                     .project_package = turn.package,
                     .client = turn.agent}};
}

std::string kept_text(std::string_view text) {
  // Secrets are masked before the cut, which could leave half of one.
  std::string kept(trim(mask_secrets(without_client_blocks(text))));
  std::erase(kept, '\0');
  if (kept.size() <= kMaxKeptBytes) return kept;
  return fmt("{}\n[…]\n{}", truncate(kept, kMaxKeptBytes / 2), tail_of(kept, kMaxKeptBytes / 2));
}

bool has_words_to_keep(std::string_view prompt) {
  static const RE2 bare_command(R"(/[\w:-]+)");
  const std::string typed = typed_text(prompt);
  if (typed.empty() || RE2::FullMatch(typed, bare_command)) return false;
  return trim(without_client_blocks(prompt)).find_first_not_of('\0') != std::string_view::npos;
}

std::string kept_prompt(std::string_view prompt) { return has_words_to_keep(prompt) ? kept_text(prompt) : ""; }

}  // namespace memoor::sessions
