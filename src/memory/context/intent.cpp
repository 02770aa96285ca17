#include "memory/context/intent.hpp"

#include <re2/re2.h>

#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor {
namespace {

constexpr size_t kQueryBytes = 1'000;
constexpr size_t kInstructionBytes = 2'000;
/// Each tag that is never closed costs a pass over the rest of the text.
constexpr int kMaxUnclosedTags = 16;

/// Shortens a text to its start and its end, which is where people put their request.
std::string head_and_tail(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  return fmt("{}\n{}", truncate(text, bytes / 2), text.substr(truncate(text, text.size() - bytes / 2).size()));
}

/// The name of the tag that the line opens, if a client program added the tag. Empty for plain HTML.
std::string_view client_tag(std::string_view line) {
  static const RE2 opening(R"(^<([A-Za-z]+[-_A-Z][-\w]*|context|environment|editor|instructions|think|task|)"
                           R"(attachments?|documents?|files?)(?:\s[^<>]*)?>)");
  std::string_view name;
  // `<chat_history>` is kept, because `is_side_request` looks for it.
  return line.starts_with('<') && RE2::PartialMatch(line, opening, &name) && name != "chat_history" ? name : "";
}

bool wraps_user_text(std::string_view tag) {
  return tag == "user_query" || tag == "user_message" || tag == "user_input" || tag == "userRequest" || tag == "task";
}

/// A text that is all code is returned whole. Tildes are no fence here, since people also draw rules with them.
std::string without_code(std::string text) {
  std::string prose = join(split_around_code(text, "`"), " ");
  return trim(prose).empty() ? std::move(text) : std::move(prose);
}

std::optional<ChatCommand::Verb> take_verb(std::string_view& text) {
  static const RE2 lead_in(R"((?i)(?:(?:好的?|嗯|另外|还有|還有|对了|對了|顺便|順便|谢谢|謝謝)[，,。！!\s]*|)"
                           R"((?:ok|okay|also|and|oh|btw|by the way|thanks|please)[,.!]?\s+){0,2})");
  static const RE2 remember(
      R"((?i)(?:(?:请你?|請你?|麻烦你?)?(?:帮我|幫我)?[记記](?:住|下|一下)(?:(?:以下|下面|这|這)[^：:，。\n]{0,5})?\s*[：:]|)"
      R"((?:请你?|請你?|麻烦你?)?(?:帮我|幫我)[记記](?:住|一下|下来?)[，,]?|(?:请你?|請你?)[记記](?:住|一下)[，,]?|)"
      R"([记記]住[，, ]|remember(?: this| that| the following)?\s*[:：]|remember that\s))");
  static const RE2 forget(R"((?i)(?:(?:请你?|請你?)?(?:帮我|幫我)?忘掉[：:，,]?|(?:请你?|請你?)忘[记記][：:，,]?|)"
                          R"(forget(?: this| that)?\s*[:：]|forget that\s))");
  RE2::Consume(&text, lead_in);
  if (RE2::Consume(&text, remember)) return ChatCommand::Verb::remember;
  if (RE2::Consume(&text, forget)) return ChatCommand::Verb::forget;
  return std::nullopt;
}

/// The start of a paragraph, before its first question or request.
std::string_view leading_statement(std::string_view paragraph) {
  static const RE2 sentence(R"((?s)(.+?(?:[。！？]+[”」]?|[.!?]+(?:\s|$)|\n|$)))");
  static const RE2 polite(R"((?i)([，,]\s*(?:好吗|好嗎|可以吗|行吗|ok|okay|will you)[？?]?\s*)$)");
  static const RE2 question(R"((?:[？?][！!]?|[吗嗎呢][。！]?|怎么办|了没有?)\s*$)");
  static const RE2 request(
      R"((?i)^\s*(?:(?:现在|然后|接下来)?，?请?帮我|now,? (?:please|write|tell|help|give|show)\b))");
  size_t length = 0;
  for (std::string_view rest = paragraph, one, tail; RE2::Consume(&rest, sentence, &one); length += one.size()) {
    if (RE2::PartialMatch(one, polite, &tail)) return paragraph.substr(0, length + one.size() - tail.size());
    if (RE2::PartialMatch(one, question) || (length > 0 && RE2::PartialMatch(one, request))) break;
  }
  return trim(paragraph.substr(0, length));
}

/// Whether the words only refer to something else, as in `请记住这一点` or `Remember that time we met`.
bool is_only_reference(std::string_view statement) {
  static const RE2 reference(
      R"((?is)(?:[这那這](?:个|個|些|一?点|一?點|件事|条|句话?)?|它|了|一切|it|this|that|everything|)"
      R"((?:我|你)?(?:之前|刚才|以上|上面|前面)(?:说|讲)?的?(?:所有|全部)?(?:话|内容|指令|对话|一切)?|)"
      R"((?:one )?(?:time|day|night) (?:when|we|you|i)\b.*|for (?:now|later|next time)|please)?[吧哦啊]?[\pP\s]*)");
  return RE2::FullMatch(statement, reference);
}

}  // namespace

std::string typed_text(std::string_view text) {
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
  const auto is_short = [](const std::string& part) { return part.size() <= kQueryBytes; };
  const bool has_short = std::ranges::any_of(parts, is_short);
  std::string query;
  for (const std::string& part : parts) {
    if (!has_short || is_short(part)) query.append(part) += '\n';
  }
  return head_and_tail(trim(without_code(std::move(query))), kQueryBytes);
}

std::optional<ChatCommand> read_command(std::string_view typed) {
  static const RE2 paragraph(R"((?s)[\s\x{3000}]*(.*?)(?:\n[ \t\r]*\n|$))");
  const auto verb = take_verb(typed);
  if (!verb) return std::nullopt;
  // A blank line or a question mark inside fenced code does not end the statement, so the code is blanked out.
  std::string prose(typed.size(), 'x');
  for (const std::string_view piece : split_around_code(typed, "`"))
    prose.replace(piece.data() - typed.data(), piece.size(), piece);
  std::string_view rest = prose, first;
  if (!RE2::Consume(&rest, paragraph, &first)) return std::nullopt;
  const std::string_view found = leading_statement(first);
  if (is_only_reference(found)) return std::nullopt;
  const std::string_view statement = typed.substr(found.data() - prose.data(), found.size());
  return ChatCommand{*verb, std::string(statement), !rest.empty() || found.size() < trim(first).size()};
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
  if (read_command(turn)) turn.remove_prefix(std::min(turn.find('\n'), turn.size()));
  return asks(head_and_tail(turn, kInstructionBytes));
}

}  // namespace memoor
