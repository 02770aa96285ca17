#include "memory/context/commands/own_words.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "memory/context/commands/phrases.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor {
namespace {

/// Takes timestamps and a client's metadata off the start. Gives whether there were any.
bool take_stamps(std::string_view& text) {
  static const std::string day =
      R"((?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|)"
      R"(\d\d?[-/]\d\d?(?:/\d{2,4})?|\d\d?月\d\d?日|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|)"
      R"(dec)[a-z]* \d\d?(?:,? \d{4})?|\d\d? (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*(?: \d{4})?|)"
      R"((?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|today|今天))";
  static const std::string time =
      R"((?:[上下]午 ?)?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?:z| ?(?:utc|gmt)?[+-]\d[\d:]*|)"
      R"( (?-i:[A-Z]{2,3}T|UTC))?)";
  static const RE2 stamp(
      R"((?i)(?:\[[^\[\]\n]{1,160}\]|【[^【】\n]{1,60}】|[(（][^()（）\n]{0,40}\d:\d\d[^()（）\n]{0,20}[)）]|)"
      R"(@[^\s,，:：]{1,30}[ ,，]|<(?:time|timestamp|date|sender|meta)>[^<]{0,160}</\w+>|<(?:message|msg|)"
      R"(user)\b[^<>]*>|<@?\w{1,30}> |[^\n]{0,40}\bmetadata\)?:\s*```json[^`]*```|(?:(?:current |)"
      R"(local )?(?:date(?: and time|time)?|time(?:stamp| ?zone)?)|sent at|sender|channel|platform|(?:当前|)"
      R"(发送)?(?:时间|日期)|发送[者人]|渠道) ?[:：][^\n]{1,80}\n|(?:user )?message:|(?:用户)?消息[:：]|)"
      R"((?:(?-i:\p{Lu}\p{Ll}+) |\p{Han}{2,3} )??)" +
      day + R"([ ,t]*(?:[周星]\S{1,2} )?)" + "(?:" + time + R"(|[0-2]\d[0-5]\d -)|)" + time +
      R"( ?[-|–—])[\s:：|–—-]*)");
  bool found = false;
  while (RE2::Consume(&text, stamp)) found = true;
  return found;
}

/// Takes `Ann: ` off the start. A role, as in a transcript, is no name, and neither is a label such as `Note:`.
bool take_sender(std::string_view& text) {
  static const RE2 name(
      R"(((?:\p{Lu}[\p{Ll}.'-]+ ?){1,2}|[a-z]+[_\d][\w]*|\p{Han}{1,3})(?: ?[(（][^()（）\n]{1,40}[)）])?[:：] *)");
  static const RE2 label(
      R"((?i)user|human|assistant|system|tool|result|output|error|from|subject|re[mw]|forg|not[ei]|save|store|)"
      R"(memo|fyi|translat|summar|proofread|fix|edit|please|remind|import|update|rule|going|)"
      R"([记記忘存注註备備译譯写寫说說改色后後]|用户|助手|系统)");
  std::string_view rest = text, sender;
  if (!RE2::Consume(&rest, name, &sender) || RE2::PartialMatch(sender, label)) return false;
  if (rest.empty() || rest.front() == '\n' || rest.front() == '\r') return false;
  text = rest;
  return true;
}

/// Only the characters that the patterns use. Each has as many bytes as its simplified form.
std::string in_simplified_lower_case(std::string_view text) {
  constexpr std::u32string_view kTraditional =
      U"記請幫這個別後們來說話訴給為嗎麼點條備註錄煩從現開遠刪憶關於剛纔對還順謝讓寫譯潤總結覆復稱簡體語論時間裡裏務須"
      U"萬統認準該暫隻僅輪設歡樣麽幾誰沒換過著囉腦長項號較親紀計";
  constexpr std::u32string_view kSimplified =
      U"记请帮这个别后们来说话诉给为吗么点条备注录烦从现开远删忆关于刚才对还顺谢让写译润总结复复称简体语论时间里里务须"
      U"万统认准该暂只仅轮设欢样么几谁没换过着啰脑长项号较亲纪计";
  static_assert(kTraditional.size() == kSimplified.size());
  return replace_chars(ascii_lower(text), kTraditional, kSimplified);
}

std::string mask_code_and_quotations(const std::string& text) {
  static const RE2 quotation(
      R"((?m)("[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|《[^》\n]*》|‘[^\n]*?’\B|\B'\b[^\n]*?'\B|`[^`\n]+`|^ *>.*))");
  std::string prose(text.size(), 'x');
  for (const std::string_view piece : split_around_code(text, "`"))
    prose.replace(piece.data() - text.data(), piece.size(), piece);
  std::string masked = prose;
  for (std::string_view rest = prose, found; RE2::FindAndConsume(&rest, quotation, &found);)
    masked.replace(found.data() - prose.data(), found.size(), found.size(), 'x');
  return masked;
}

size_t start_of_pasted(std::string_view masked) {
  static const RE2 sign(
      // The start of a mail, a transcript or a fence that is still open, or a line that announces what follows.
      R"((?m)((?:^ *(?:from|to|subject|user|human|assistant|system|tool|result|output|发件人|收件人|主题|用户|)"
      R"(助手|系统) ?[:：]|^(?:dear|尊敬的|亲爱的|各位)|^(?:hi|hello|hey) (?:(?:all|team|everyone)\b|\w+,\r?$)|)"
      R"(\bhere(?:['’]?s| is) (?:the|an?|what|his|her) [^\n]*\n|^-{2,} ?(?:forwarded|original)|^ *(?:```|~~~\w*$|)"
      R"(//|/\*|[{<])|[:：][ \r]*$|)"
      // Reported speech.
      R"(\b(?:says?|said|wrote|writes|reads|texted|told me|tells me|saying|goes|sent (?:me )?this)\b ?[:,]|)"
      R"(\b(?:e-?mail|message|text|letter|sign|lyrics?|line|quote|sentence|comment|prompt|log|page|)"
      R"(this)(?: from [^\n:.]{1,30})?:|(?:说|写道|写着|讲|发来|发的|如下|原文|邮件|通知|歌词|台词|叮嘱|嘱咐|)"
      R"(念叨)[^\n，。：:]{0,4}[:：]|(?:[他她妈爸师板总常]|医生)说[,，]|原话|)"
      // A request to work on a text.
      R"((?:^|[.!?,] |(?:please|you|me) )(?:translate|proofread|rewrite|rephrase|reword|summari[sz]e|polish|)"
      R"(draft|compose|write (?:an?|me|the|some)|(?:fix|check|correct) (?:the |my )?(?:grammar|spelling))\b|)"
      R"(how (?:do|would) (?:you|i) say|翻译|译成|润色|改写|校对|造句|总结一?下|[帮替给]我[写拟编改]|)"
      R"(写一?[个段封首篇条句])))");
  std::string_view rest = masked, found;
  if (!RE2::FindAndConsume(&rest, sign, &found)) return masked.npos;
  // A command at the very start of the sign, such as `Remember this:`, is still the user's.
  return found.data() - masked.data() + (found.data() == masked.data() ? 0 : 1);
}

/// Whether a later line has an envelope too, as in a pasted chat or log.
bool has_more_stamps(std::string_view text) {
  return std::ranges::any_of(split(text, '\n') | std::views::drop(1), [](std::string_view line) {
    return (take_stamps(line) || take_sender(line)) && !trim(line).empty();
  });
}

}  // namespace

OwnWords own_words(std::string_view typed) {
  std::string_view text = trim(typed);
  // `Remember 12/30 14:05 is the exam` starts like a name and a time.
  const bool has_stamp =
      !mentions_memory(ascii_lower(truncate(text.substr(0, text.find(' ')), 30))) && take_stamps(text);
  const bool has_name = take_sender(text);
  for (const std::string_view closing : {"</message>", "</msg>", "</user>"}) {
    if (has_stamp && text.ends_with(closing)) text = trim(text.substr(0, text.size() - closing.size()));
  }
  OwnWords words{text, mask_code_and_quotations(in_simplified_lower_case(text))};
  words.pasted_from = (has_stamp || has_name) && has_more_stamps(text) ? 0 : start_of_pasted(words.masked);
  words.has_bare_name = has_name && !has_stamp;
  return words;
}

}  // namespace memoor
