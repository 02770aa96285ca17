#include "memory/context/commands/phrases.hpp"

#include <re2/re2.h>

#include "memory/context/commands/word_lists.hpp"

namespace memoor {

bool mentions_memory(std::string_view text) {
  static const RE2 word(with_word_lists(
      R"(\b(?:{remember}|forget|{record}|in mind|from now on|going forward|future reference|your memory|(?:save|)"
      R"(note|scratch) (?:this|that)|remind me (?:to|that|at|on|in))\b|提醒我|忘了吧|{记}|{存}|别忘|不要忘|忘掉|[别不]用?记|的记忆|从现在[起开]|今后)"));
  static const RE2 recollection(with_word_lists(
      R"(\b(?:(?:do|did) (?:you|u)|i|i can['’]?t|i {don't}|how to) (?:still |always |even )?(?:{remember}|)"
      R"(forget)|forget it|我记住了)"));
  std::string rest(text);
  RE2::GlobalReplace(&rest, recollection, "");
  return RE2::PartialMatch(rest, word) || asks_to_hide(text);
}

bool may_be_request(std::string_view clause) {
  static const RE2 remark(
      R"(\b(?:do|did|may|might|if|never|always|can['’]?t|cannot|don['’]?t|won['’]?t|didn['’]?t) you\b|)"
      R"(\byou (?:may|might|never|always|keep|can['’]?t|cannot|don['’]?t|won['’]?t|didn['’]?t|probably)\b|)"
      R"(\b(?:how|what|when|why|good|bad)\b|[没不]用?记|记不|居然|竟然|怎么)");
  return clause.size() <= 80 && !RE2::PartialMatch(clause, remark);
}

bool asks_to_hide(std::string_view text) {
  static const RE2 phrase(with_word_lists(
      R"((?m){keep private}|\b(?:privately|in confidence)\b|{don't} share {this}|\b(?:not|no|never|{don't}|)"
      R"(\w+n['’]t)\b[^.]{0,40}\bother (?:ai|assistant|bot)s?\b|[别不][^。]{0,12}(?:别的|其[他它]的?) ?ai)"));
  return RE2::PartialMatch(text, phrase);
}

bool is_for_this_chat(std::string_view text) {
  static const RE2 limit(
      R"(\b(?:(?:for|in|during|of) (?:just )?(?:this|the current) (?:chat|conversation|session|thread|task|)"
      R"(answer|reply|exercise|game|story|draft|one)|this (?:chat|conversation|session) only|just (?:for now|)"
      R"(for today|this once)|^for now|(?:for|in) the next (?:\w+ )?(?:messages?|questions?|replies|answers|hour|)"
      R"(minutes)|until i say|pretend|role-?play|act as|let['’]?s play|just kidding)\b|(?:这[个次段轮场]|)"
      R"(本[次轮]|当前)的?(?:对话|聊天|会话|任务|游戏)|[就只仅]限?(?:这一?次|今天)|(?:^|)"
      R"([,，:：] ?)(?:you(?:['’]re| are) an? |你是一[个名位])|扮演|假装|玩个?游戏|开玩笑的)");
  return RE2::PartialMatch(text, limit);
}

bool is_about_present_work(std::string_view text) {
  static const RE2 pointer(R"(\b(?:here|this|these|you are an?|your task|json)\b|这[里个段些]|你是一)");
  return RE2::PartialMatch(text, pointer);
}

bool is_about_wording(std::string_view text) {
  static const RE2 task(
      R"(\b(?:translate|proofread|rephrase|reword|rewrite|polish) (?:this|that|it|the above|into|to)\b|)"
      R"(\bgrammatical|\b(?:this|that) (?:sentence|phrase|line|slogan|lyric)|\bwhat does (?:this|that|it) mean|)"
      R"(how (?:do|would) (?:you|i) say (?:this|that|it)|这[句段]话?|翻译?成|翻译一|[英日法德][文语](?:怎么|)"
      R"(咋)[说讲写]|什么意思|润色|出自)");
  return RE2::PartialMatch(text, task);
}

bool is_personal(std::string_view fact) {
  static const RE2 person(
      R"(\b(?:i|im|ive|me|my|mine|we|our|mum|mom|dad|wife|husband)\b|[我咱俺]|老[婆公伴]|儿子|女儿|闺女|孩子|)"
      R"(媳妇|[爸妈娃])");
  return RE2::PartialMatch(fact, person);
}

bool is_only_a_name(std::string_view fact) {
  static const RE2 name(R"((?:(?:my|our|the) \w+|[我咱俺]们?|我们?的[^是叫在\P{Han}]{1,3}|[^我\P{Han}]{1,2})\pP*)");
  return RE2::FullMatch(fact, name);
}

bool is_reply(std::string_view words) {
  // `No peanuts` and `不吃辣` are facts, so a negation alone does not make a reply.
  static const RE2 reply(
      R"((?:(?:[a-z]{1,3}|not (?:really|much|bad|quite|today)|no (?:worries|idea|problem)|maybe(?: later)?|later|)"
      R"(exactly|will do|correct|true|indeed|fine|fair enough|(?:sounds|looks|all|that['’]?s|it['’]?s|i['’]?m) (?:good|fine|)"
      R"(great|right|ok(?:ay)?)|\p{Han}|(?:暂时|暂|先)[不别]\p{Han}{1,2}|[还也都挺那]?[不没]?(?:[是对行好错用要有]|)"
      R"(可以|需要|必|事儿?|问题|关系|知道|明白|清楚)|算了|一般|凑合|当然|确实|再说|收到)[了的吧啊呢啦呀]?(?:\pP+ *|)"
      R"($)){1,2})");
  return RE2::FullMatch(words, reply);
}

bool is_brief(std::string_view fact) {
  static const RE2 brief(R"((?:[a-z'’]+(?:,? [a-z'’]+){0,4}|\p{Han}{1,6})\pP*)");
  return RE2::FullMatch(fact, brief);
}

bool is_condition(std::string_view words) {
  static const RE2 condition(
      R"(^(?:when(?:ever)?|if|unless|(?:every|each|any|next) ?time|before|after)\b|^(?:每次|每当|如果|要是|只要|凡是|)"
      R"(下[次回])|(?:的时候|时|的话)$)");
  return RE2::PartialMatch(words, condition);
}

bool is_requirement(std::string_view fact) {
  static const RE2 requirement(R"(\b(?:needs?|ha(?:s|ve) to|must|should|here)\b|也要|还要|必须|需要|这里)");
  return RE2::PartialMatch(fact, requirement);
}

bool starts_with_pronoun(std::string_view fact) {
  static const RE2 pronoun(R"(^(?:(?:he|she|they|its?|his|her|their)\b|[他她它]|(?:.了一?下?)?是))");
  return RE2::PartialMatch(fact, pronoun);
}

bool is_standing_order(std::string_view fact) {
  static const RE2 lasting(with_word_lists(
      R"(^(?:to )?(?:always|never) {do}\b|^(?:to )?call me|{henceforth}|^{以后}|^(?:永远|每次)|^叫我)"));
  return RE2::PartialMatch(fact, lasting) && is_instruction(fact);
}

bool is_instruction(std::string_view fact) {
  static const RE2 instruction(with_word_lists(
      R"((?:^|, |{henceforth} )(?:to |please |just |only |always |never |ever |{don't} (?:ever )?)*{do}\b|^(?:no|)"
      R"({don't}|always|never|only) |^(?:when(?:ever)?|if|every time|any ?time) (?:i|you|u)\b|\byou (?:should|)"
      R"(must|can|will)\b|\b(?:answers|replies|responses)\b| only\pP*$|^i(?: want|['’]?d like| prefer) |回答|回复|叫我|)"
      R"(管我叫|喊我|称呼|[给帮跟替]我|最[多少]|至少|考虑|提醒我|我[问说让发]|一律|统一|默认|都[^是会有没很能不].|)"
      R"(不要|不用|不准|不许|[别少][再用给加说写叫老总推提发]|[只改请]用|记得|^(?:以后|今后)?[用你别先])"));
  static const RE2 musing(
      R"(^you(?:['’]re| are)\b|^你就?是|^(?:大家|人们)|\bgive up\b|再[说聊谈]|再也不|我[想打准]|可能|也许|估计|)"
      R"(说不定|有[空机])");
  return RE2::PartialMatch(fact, instruction) && !RE2::PartialMatch(fact, musing);
}

bool is_about_answers(std::string_view fact) {
  static const RE2 form(
      R"(\b(?:answers?|repl(?:y|ies)|respon(?:d|ses?)|call me|address me|speak|talk to me|tone|emojis?|units|)"
      R"(metric|celsius|bullet)\b|回答|回复|叫我|管我叫|喊我|称呼|语气|表情|公制|跟我说)");
  static const RE2 project(
      R"(\b(?:project|repo|repository|code|codebase|api|endpoint|server|here|commits?)\b|项目|仓库|代码|接口|这里)");
  return RE2::PartialMatch(fact, form) && !RE2::PartialMatch(fact, project);
}

}  // namespace memoor
