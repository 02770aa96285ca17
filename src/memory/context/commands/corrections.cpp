#include "memory/context/commands/corrections.hpp"

#include <re2/re2.h>

#include "memory/context/commands/own_words.hpp"
#include "memory/context/commands/phrases.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// A longer message is a task, and its rules are mostly for that task.
constexpr size_t kMaxCorrectionBytes = 400;

/// Whether a sentence says how things are done beyond the task at hand. After an objection, less is needed for that.
bool is_lasting(std::string_view sentence, bool follows_objection) {
  static const RE2 one_off(
      R"(\bnever ?mind\b|\b(?:the|that|this|those) (?:other|same|first|second|last|one|file|line)\b|)"
      R"(\b(?:for now|this time|today)\b|这次|这里|暂时|先别)");
  // A word in `-ed` or `-ing` after `always` reports something, and orders nothing.
  static const RE2 rule(
      R"((?:^|[,;] |\b(?:please|pls|we|you|should|must|and|but) )(?:always|never(?: ever)?|(?:don['’]?t|do not) ever) )"
      R"((?:[a-z]*[^dgs\W]|add|build|read|send|need|log|flag|tag|pass)\b|^(?:next time|in (?:the )?future)\b|^i prefer\b|)"
      R"(\b(?:we|must)\b.*\bin (?:this|our) (?:repo\w*|project|codebase)\b|\bin (?:this|our) (?:repo\w*|project|codebase),? we\b|)"
      R"(\bwe (?:only )?use\b.*\b(?:not|here)\b|\b(?:this|our) (?:repo\w*|project|codebase|team) (?:uses|only|does ?n[o'’]?t use)\b|)"
      R"((?:一律|永远|始终|统一|(?:^|[,，你])(?:以后|今后))都?(?:不要|不准|不许|别|用|使用|要|先|走|得)|^下次|)"
      R"(^每次[^,，]{0,12}都?(?:要|得|记得|先)|^(?:别|不要)再(?:用|加|写|改)|)"
      R"((?:这个|我们的?|咱们的?|本)(?:项目|仓库|团队)[里中]?(?:都|只|不|一直|是)*(?:用|使用|要求|禁止))");
  static const RE2 habit(
      R"(\bwe (?:only |(?:don['’]?t|do not) )?(?:use|do|run|keep|put|write|prefer|commit|deploy|name)\b|)"
      R"(\b(?:use|run) (?:\S+ )?\S+?,? (?:not|instead of|rather than) \S|^(?:don['’]?t|do not) use\b|)"
      R"(\bin (?:this|our) (?:repo\w*|project|codebase)\b|\b(?:stop|quit) (?:using|adding|putting|writing|running|creating)\b|)"
      R"((?:我们|咱们)(?:都|只|不|一直|是)*用|不[要准]?用.+[，,]用)");
  if (RE2::PartialMatch(sentence, one_off) || is_for_this_chat(sentence)) return false;
  return RE2::PartialMatch(sentence, rule) || (follows_objection && RE2::PartialMatch(sentence, habit));
}

std::optional<ChatCommand> find_correction(std::string_view typed) {
  static const RE2 objection(
      R"((?:(?:(?:no+|nope|nah|wrong|wait|ugh+|again|actually|that['’]?s (?:wrong|not right))\b|不对|不是|不行|错了|)"
      R"(不+[,，!！])[\s,.!:;，。！—–-]*)+)");
  // What has had to be said before is meant to last, whatever its words.
  static const RE2 repetition(R"((?:i(?:['’]ve)? (?:already )?told you(?: already| before| twice)?\b|)"
                              R"(我?都?(?:跟你)?说(?:过|了)(?:[多好很几][少多几]?[次遍])?了?)[\s,.!:，。！：]*)");
  static const RE2 reproach(R"(^(?:stop|quit)\b)");
  static const RE2 sentence(R"(\s*((?:[^.!?。！？\n]|[.!?]\S)+)([.!?。！？\n]*))");
  static const RE2 question(R"(^(?:why|how|what|do we|does|is|are|can|should)\b|为什么|怎么|[吗呢]$)");
  const OwnWords words = own_words(typed);
  if (words.text.size() > kMaxCorrectionBytes) return std::nullopt;
  std::string_view rest = std::string_view(words.masked).substr(0, words.pasted_from);
  const bool objects = RE2::Consume(&rest, objection) || RE2::PartialMatch(rest, reproach);
  const bool is_repeated = RE2::Consume(&rest, repetition);
  for (std::string_view said, end; RE2::Consume(&rest, sentence, &said, &end);) {
    const bool asks = end.contains('?') || end.contains("？") || RE2::PartialMatch(said, question);
    if (asks || !(is_repeated || is_lasting(said, objects))) continue;
    return ChatCommand{
        .statement = std::string(trim(words.text.substr(said.data() - words.masked.data(), said.size()))),
        .is_preference = true,
        .holds_everywhere = is_about_answers(said)};
  }
  return std::nullopt;
}

}  // namespace

void widen_personal_facts(TurnCommands& read) {
  static const RE2 personal(
      R"((?i)^(?:my (?:name|pronouns|time ?zone|birthday|native language)\b|i(?:['’]?m| am) (?:an?|allergic|based|from|not an?)\b|)"
      R"(i (?:like|love|hate|prefer|dislike|live|speak)\b|我(?:叫|是|住|不?喜欢|讨厌|习惯|的名字|对.{1,8}过敏))|)"
      R"(\b(?:all (?:of )?(?:my )?projects|(?:every|any) project)\b|(?:所有|任何|每个)项目)");
  static const RE2 local(R"((?i)\b(?:here|this|our)\b|这个|这里|本项目)");
  for (ChatCommand& command : read.commands) {
    command.holds_everywhere |=
        RE2::PartialMatch(command.statement, personal) && !RE2::PartialMatch(command.statement, local);
  }
}

std::vector<ChatCommand> take_unasked(TurnCommands& read, std::string_view typed) {
  std::vector<ChatCommand> unasked;
  if (const auto correction = read.commands.empty() ? find_correction(typed) : std::nullopt) {
    unasked.push_back(*correction);
  }
  const auto is_unasked = [](const ChatCommand& command) { return command.is_unasked && !command.is_private; };
  std::ranges::copy_if(read.commands, std::back_inserter(unasked), is_unasked);
  if (std::erase_if(read.commands, is_unasked) > 0) {
    read.rest = typed;
    read.may_have_asked = false;
  }
  for (ChatCommand& command : unasked) command.is_sure = false;
  return unasked;
}

}  // namespace memoor
