#include "memory/context/intent.hpp"

#include <re2/re2.h>

#include "memory/context/commands/command_reader.hpp"
#include "support/token_budget.hpp"

namespace memoor {
namespace {

constexpr size_t kTypedPartBytes = 1'000;
constexpr size_t kQueryBytes = 8'000;
constexpr size_t kInstructionBytes = 2'000;
/// Each tag that is never closed costs a pass over the rest of the text.
constexpr int kMaxUnclosedTags = 16;

/// The name of the tag that the line opens, if a client program added the tag. Empty for plain HTML.
std::string_view client_tag(std::string_view line) {
  static const RE2 opening(R"(^<([A-Za-z]+[-_A-Z][-\w]*|context|environment|editor|instructions|think|task|)"
                           R"(attachments?|documents?|files?)(?:\s[^<>]*)?>)");
  std::string_view name;
  // `<chat_history>` is kept, because `is_side_request` looks for it.
  return line.starts_with('<') && RE2::PartialMatch(line, opening, &name) && name != "chat_history" ? name : "";
}

bool wraps_user_text(std::string_view tag) {
  return tag == "user_query" || tag == "user_message" || tag == "user_input" || tag == "userRequest" ||
         tag == "USER_REQUEST" || tag == "task";
}

/// The user's words come after the sources. Older templates also quote them there, in `<user_query>`.
std::string_view without_retrieval_template(std::string_view text) {
  constexpr std::string_view kEnd = "</context>", kQuoteEnd = "</user_query>";
  static const RE2 sources(R"(<context>\s*<source\b)");
  const size_t end = text.rfind(kEnd);
  if (end == text.npos || !(trim(text).starts_with("### Task:") || RE2::PartialMatch(text, sources))) return text;
  text.remove_prefix(end + kEnd.size());
  const size_t quote_end = text.find(kQuoteEnd);
  const std::string_view after = quote_end == text.npos ? "" : trim(text.substr(quote_end + kQuoteEnd.size()));
  return after.empty() ? text : after;
}

bool is_written_by_client(std::string_view text) {
  static const RE2 opening(
      R"(^\s*(?:# AGENTS\.md instructions\b|This session is being continued from a previous|)"
      R"(Base directory for this skill:|Caveat: The messages below were generated|Stop hook feedback:))");
  return RE2::PartialMatch(truncate(text, kTypedPartBytes), opening);
}

}  // namespace

bool is_interruption(std::string_view text) { return text.starts_with("[Request interrupted by user"); }

std::string typed_text(std::string_view text) {
  if (is_written_by_client(text)) return "";
  if (is_interruption(text)) text.remove_prefix(text.find(']') + 1);
  text = without_retrieval_template(text);
  std::string typed;
  for (int unclosed = 0; !text.empty();) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    const std::string_view tag = unclosed < kMaxUnclosedTags ? client_tag(trim(line)) : "";
    const size_t end = tag.empty() ? text.npos : text.find(fmt("</{}>", tag));
    if (end == text.npos) {
      if (!tag.empty()) ++unclosed;
      if (!typed.empty() || !trim(line).empty()) typed += line;
      text.remove_prefix(line.size());
      continue;
    }
    const size_t start = text.find('>') + 1;
    if (wraps_user_text(tag)) typed += text.substr(start, end - start);
    text.remove_prefix(end + tag.size() + 3);
  }
  return std::string(trim(typed));
}

std::string query_of(std::span<const std::string> parts) {
  // If the turn also has a short part, a long part is an attachment or an editor's state.
  const auto is_short = [](const std::string& part) { return part.size() <= kTypedPartBytes; };
  const bool has_short = std::ranges::any_of(parts, is_short);
  std::string query;
  for (const std::string& part : parts) {
    if (!has_short || is_short(part)) query.append(part) += '\n';
  }
  return head_and_tail(trim(query), kQueryBytes);
}

std::string context_of(std::span<const ChatTurn> earlier_turns) {
  constexpr size_t kTurns = 2;
  constexpr size_t kTurnBytes = 300;
  std::string context;
  for (const ChatTurn& turn : earlier_turns.last(std::min(kTurns, earlier_turns.size()))) {
    context.append(head_and_tail(turn.text, kTurnBytes)) += '\n';
  }
  return context;
}

std::string command_text(std::span<const std::string> parts) {
  std::vector<std::string_view> typed;
  for (const std::string& part : parts) {
    if (part.size() <= kTypedPartBytes) typed.push_back(part);
  }
  return typed.empty() && !parts.empty() ? parts.front() : join(typed, "\n\n");
}

bool is_side_request(std::string_view system, std::string_view turn) {
  static const RE2 task(
      R"((?i)\b(?:generate|create|write|suggest|give|propose|provide|produce|summari[sz]e|list|come up with)\b)"
      R"([^.\n]{0,100}\b(?:title|tags|a name|follow[- ]?ups?|search (?:quer(?:y|ies)|terms))\b|^### Task:|)"
      R"((?:生成|起|取|拟|总结|概括|给出|建议|推荐|写|列出)[^。\n]{0,60}(?:标题|标签|追问|后续问题|搜索词))");
  static const RE2 conversation(
      R"((?im)\b(?:this|the|our|following|above|given) (?:conversation|chat|transcript)\b|\bchat[ _]history\b|)"
      R"((?:这[段个次]|以[上下]|上[述面]|下面|本次|给出|我们)的?(?:对话|会话|聊天)|聊天记录|对话记录|)"
      R"(^\s*(?:user|assistant|用户|助手)\s*[:：])");
  static const RE2 title(R"((?i)\btitle\b|标题)");
  const auto asks = [](std::string_view text) {
    return RE2::PartialMatch(text, task) && RE2::PartialMatch(text, conversation);
  };
  // Only a short system prompt about a title counts. Ordinary prompts often ask for follow-up questions too.
  if (system.size() <= kInstructionBytes / 2 && RE2::PartialMatch(system, title) && asks(system)) return true;
  // Skip the line of a "remember" or "forget" command, whose statement may be about titles.
  if (opens_with_command(turn)) turn.remove_prefix(std::min(turn.find('\n'), turn.size()));
  return asks(head_and_tail(turn, kInstructionBytes));
}

}  // namespace memoor
