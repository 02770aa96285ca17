#include "memory/context/commands/cues.hpp"

#include <re2/re2.h>

#include <deque>

#include "memory/context/commands/phrases.hpp"
#include "memory/context/commands/word_lists.hpp"

namespace memoor {
namespace {

struct Phrasing {
  Phrasing(Cue meaning, std::string_view words) : cue(meaning), pattern(with_word_lists(words)) {}

  Cue cue;
  /// Matches a whole clause. Its one group is the fact.
  RE2 pattern;
};

/// The first that matches decides.
std::deque<Phrasing> make_phrasings() {
  using enum Cue::Verb;
  using enum Cue::Force;
  using enum Cue::Place;
  std::deque<Phrasing> all;
  const auto add = [&](Cue cue, std::initializer_list<std::string_view> patterns) {
    for (const std::string_view pattern : patterns) all.emplace_back(cue, pattern);
  };
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): a long pattern is written on several lines.
  // Programmers say this of a method.
  add({hide, loose, elsewhere}, {R"({please}make {this} private{thanks}())"});
  add({hide, plain, elsewhere}, {R"({please}(?:但是?|不过)?{请}把?{这}?{请}{keep private}{thanks}{吧}())"});
  add({hide, plain, within},
      {R"({please}(?:{don't}|never) (?:tell|let) {other AIs} (?:know )?(?:about |that )?(.+?){thanks})",
       R"({please}(?:(?:{don't}|never) share|keep|hide) (.+?) (?:with|from) {other AIs}{thanks})",
       R"({please}(?:keep|make|mark) (?:what i (?:said|told you)|the (?:memory|)"
       R"(note)) about (.+?) (?:as )?private{thanks})",
       R"({please}keep ((?:my|our) .+?) (?:private|confidential|(?:a )?secret|to yourself|between us){thanks})",
       R"({请}(?:别|不要)(?:告诉|让) ?{别的AI} ?(?:知道)?(.{2,}?){吧})",
       R"({请}(?:别|不要)把(.+?)(?:告诉|分享给|同步给) ?{别的AI}{吧})"});
  add({hide, plain, precedes}, {R"((.+?)(?: but| and|但是?|不过)? ?{please}{这}?{请}{keep private}{thanks}{吧})"});

  add({forget, plain, elsewhere},
      {R"({please}(?:forget|unremember) (?:about )?(?:this|that(?: one)?|what i (?:just )?(?:said|told you)|)"
       R"(i (?:ever )?(?:said|mentioned|told you) {this}){thanks}())",
       R"({please}(?:delete|remove|erase|drop|undo|wipe) (?:{this} from {memory}|(?:this|that|)"
       R"(the)(?: last)? (?:memory|note)|what i just (?:said|told you)){thanks}())",
       R"({请}(?:忘[掉记了]{这}?|把?{这}(?:记忆)?给?忘[了掉]){吧}())"});
  add({forget, loose, elsewhere},
      {R"({please}(?:(?:scratch|strike|scrap|delete|remove|erase|undo|disregard) (?:this|that)(?: last)?(?: one)?|)"
       R"({don't} (?:{remember}|save|store|keep) {this}){thanks}())",
       R"({请}(?:把?(?:{这}|上一?条|刚才?[记存]的(?:那[条个])?)(?:记忆|记录)?给?{删}|{删}(?:{这}|上一?条)(?:记忆|)"
       R"(记录)?|{这}?(?:别|不用|不要)[记存]住?{这}?|当我没说过?){吧}())"});
  add({forget, plain, within},
      {R"({please}(?:delete|remove|erase|wipe|clear|drop|take) (.+?) (?:from|out of) {memory}{thanks})",
       R"({please}(?:forget|delete|remove|erase|wipe|scratch|drop) (?:(?:what(?:ever)?|everything|)"
       R"(anything) (?:i (?:\w+ )?(?:said|told {you})|{you} (?:know|saved|remember|have))|(?:the|that|your|any|)"
       R"(my) (?:memory|memories|note|bit|thing|fact)) (?:about|on|of|that|regarding) (.+?){thanks})",
       R"({请}(?:把|{删})(?:我?(?:之前|以前|刚才|上次)(?:说|讲|记|存)的|关于|有关)?(.+?)(?:的|的?那条|)"
       R"(的?这条)(?:记忆|记录)(?:都|给)?{删}?{吧})",
       R"({请}把?(?:我?(?:之前|以前|刚才|上次)(?:说|讲|记|存)的|关于)?(.+?)(?:的?那条|从你?的?记忆[里中]?)(?:都|)"
       R"(给)?{删}{吧})",
       R"({please}forget (?:about )?(?:the|that|this) (?:whole )?(.+?) (?:thing|stuff|business|story){thanks})",
       R"({please}(?:(?:{don't}(?: ever)?|never|i (?:never|{don't}) want {you} to) bring|stop bringing) up )"
       R"((.+?)(?: ever)?(?: again| any ?more)?{thanks})",
       R"((.{2,}?)(?:的|[这那]件?)事儿?{请}给?(?:忘[了掉]吧|忘掉|别再?记着?了){吧})",
       R"({请}(?:别|不用|不要)记[着住]?(我.{2,}?)了{吧})",
       R"({请}把?(?:关于|有关)(.+?)的(?:事儿?|内容|东西)?(?:都|全部?)+给?{删}{吧})",
       "{请}把(.+?)(?:的事儿?|这件?事儿?)?给?忘[了掉]{吧}", "{请}{删}(?:关于)?(.+?)的?那条{吧}"});
  add({forget, plain, follows}, {R"({please}forget (?:that |about )?((?:i|my|we|our)\b.+))", "{please}forget that (.+)",
                                 "{please}stop remembering (?:that |about )?(.+)", "{please}forget( ?)",
                                 R"((?:{请}忘掉|(?:请你?|帮我)忘记|{请}(?:别再|不用再?|不要再)记[着住]?)(.+))"});

  add({remember, plain, answer},
      {R"({please}(?:{remember}|{record}|save) (?:what you (?:just )?(?:said|wrote|told me|suggested)|(?:your|)"
       R"(this|that) (?:last )?(?:answer|reply|response|suggestion|advice|recipe|plan|list|solution)){thanks}())",
       R"({请}(?:{记}(?:你(?:刚才|刚刚|上面)?(?:[说讲写给]的|的(?:回答|建议))\p{Han}{0,4}|这个(?:回答|答案|方案|)"
       R"(建议))|把?你(?:刚才|刚刚|上面)?(?:[说讲写给]的|的(?:回答|建议))\p{Han}{0,4}?{请}{记}){吧}())"});
  add({remember, plain, elsewhere},
      {R"({please}(?:{remember}|{record})(?: {this})?{thanks}())", "{请}[帮替给]我记{吧}()",
       "{这}?(?:长期|一直|永久)有效()", "for (?:all )?(?:future|later) (?:chat|conversation)s()",
       R"((?:有[个件]事儿?)?{请}(?:把?{这}{请})?(?:{记})+ ?(?:{这}|{this})?{吧}())",
       R"((?:有[个件]事儿?)?(?:{这}|{以后}|下[次回])?(?:希望你|你[得要])(?:{以后}|一直|长期|都)*(?:知道|)"
       R"(记得){这}?{吧}())",
       R"({please}(?:save|keep|store|note) {this} for (?:later|next time|the future|future \w+){thanks}())",
       R"((?:for (?:future|later) ref\w*|for (?:next time|your (?:records|notes|memory))|note (?:to|2) self|memo|)"
       R"((?:standing (?:order|instruction|rule))|(?:(?:th(?:at|is)|here|it)(?:['’]?s| is) )?(?:(?:something|)"
       R"(a thing|one) (?:for you )?to {remember}|worth (?:remembering|noting|knowing {later}))){thanks}())"});
  add({remember, vague, elsewhere}, {R"({please}note())", R"({请}保存一?下?{吧}())"});
  add({remember, loose, elsewhere},
      {"{please}{mind}(?: {this})?{thanks}()", "(?:下[次回]|{以后})?{请}(?:把?{这}{请})?(?:{存}|{别忘})+{这}?{吧}()",
       R"({please}{remember} (?:his|her|their|the|this|that) \w+{thanks}())",
       R"([他她这那]\p{Han}{1,3}?你{请}{记}{吧}())", "for the record()", "{请}记[一个][笔账]{吧}()",
       "[几及寄计]一?下来?()", R"(把?\p{Han}{1,3}(?:记|存)(?:下来|一下){吧}())"});
  add({remember, aside, elsewhere}, {R"((?:fyi|just so you know|so you know|heads up|(?:跟你说|告诉你)一[下声])())"});
  add({order, plain, elsewhere}, {"(?:{henceforth}|{以后}(?:都这样)?){吧}()"});

  add({remember, plain, within},
      {R"({please}(?:add|save|commit|put|store) (.+?) (?:to|in|into) (?:your (?:long[- ]term )?(?:memory|notes)|)"
       R"(memoor){thanks})",
       "{请}把(.+?){请}{记}{吧}"});
  add({remember, plain, follows},
      {R"({please}(?:{remember}|{record})(?: for me| {later})? that (.+))",
       R"({please}(?:{remember}|{record}|{mind}) {later} (?:that )?(.+))", "{please}{record} (.+)",
       R"({please}{remember} ((?:i|im|ive|my|we|our)\b.+))",
       R"((?:for (?:future|later) ref\w*|note (?:to|2) self) (.+))",
       R"({请}(?:请|麻烦|[帮给替][我咱俺]|帮忙){请}{记}(?: 一下)? ?(.+))", "{请}{记}(?: 一下 ?|[啊哈哦] ?| )(.+)",
       "{请}[帮给替]我{存} ?(.*\\d.*)",
       // A verb of state, a number or a closing `了` shows a fact, and no order for the task at hand.
       R"({请}{记}((?:我|咱|俺|{以后}).+|.+(?:[是叫]|[改换搬定][到成在]).+|)"
       R"(\p{Han}{2,6}(?:[在对有]|不[吃喝能]|喜欢|讨厌|[上下每]个?[周月]|\d).+|.{4,}了))",
       "{请}帮我记((?:我|咱|俺).+)"});
  add({remember, loose, follows},
      {R"({please}(?:{remember}|(?:keep|bear|bare) in mind|{don't} (?:ever )?forget|never forget)(?: that)? (.+))",
       R"({please}(?:save|store|log|record) that ((?:the|my|i|im|we|our) .+|.+ (?:is|are|has) .+))",
       "for the record (.+)", R"({please}(?:save|store|note|log) this ((?:the|my|i|im|we|our) .+|.+ (?:is|are) .+))",
       "{请}(?:{记}|{存}) ?(.+)", "你?要知道(我.+)", "{请}{别忘} ?((?:我|咱|俺|{以后}|每次).+)"});
  add({remember, vague, follows},
      {R"({please}note that (.+))", R"({please}note ((?:i|im|my)\b.+))", R"((?:(?:please|pls) note|nb) (.+))"});
  add({remember, aside, follows}, {R"((?:fyi|just so you know|you should know(?: that)?) (.+))"});
  add({order, plain, follows},
      {
          R"({please}{henceforth} (?:please |pls |{can you} |i (?:want|need) you to |i['’]?d like you to )?(.+))",
          "{请}{以后} ?(?:请你?|麻烦你?)?(.+)",
      });
  add({order, loose, follows},
      {R"((?:please |pls |{can you} |i (?:want|need) you to |(?:make|be) sure (?:to|you) )*((?:always|)"
       R"(never(?: ever| again)?|{don't} ever) {do} .+))",
       R"(((?:whenever|every time|any ?time) (?:i (?:ask|say|send|paste|mention)|you|u) .+))",
       R"({请}((?:永远|始终|一律)(?:都|不要|别|用|回答|回复|给我).+|(?:每次|下[次回]再?)(?:都|别|不要|[帮给替]我?|)"
       R"(回答|回复|我[问让说]).+))"});
  add({order, plain, precedes},
      {R"((?:please |pls |{can you} )*(.+?) {henceforth}{thanks})", "((?:回答|回复|给我|跟我|叫我).*{以后}.+)"});
  add({remember, plain, precedes},
      {R"((.+?) (?:(?:so|and|please|pls|plz|just) )+(?:{remember}|{record}|{mind})(?: {this})?{thanks})",
       R"((.+?) (?:{remember} (?:this|that)|(?:jot|write|note) {this} down|keep {this} in mind|)"
       R"(for future reference){thanks})",
       R"((.*?\p{Han}.*?) ?{这}?(?:(?:请你?|麻烦你?|你要?|你?[帮给替]我)+(?:{记}|{存})| {记}|记一下){这}?{吧})"});
  add({remember, vague, elsewhere},
      {R"((?:.* )?(?:you|your|ur|u)\b.*\b(?:{remember}|forget|on file|know about me)\b.*())",
       R"(.*\b(?:your|ur) (?:\w+ )?memory())", R"(.*\b(?:forget|lose) this\b.*())",
       R"((?:memo|note|reminder|something) to (?:keep|save|self)())", ".*你.{0,6}(?:{记}|{存}){吧}()"});
  // NOLINTEND(bugprone-suspicious-missing-comma)
  return all;
}

/// Whether the words after `remember` or `from now on` show that the user is not stating a fact.
bool is_look_alike(const Cue& cue) {
  static const RE2 reminiscence(with_word_lists(
      R"(^(?:when|how|what|where|who|why|whether|if|me|us|back|those|(?:this|our) (?:conversation|chat)|)"
      R"(the (?:time|day|night|days)|(?:one )?(?:time|day|night))\b|^[了的不过得]|^(?:我们?|咱们?)?(?:小时候|)"
      R"(那年|那时|那次|当年|当时|上次|第一次|以前|曾经)|^(?:密码|我|登录状态).{0,2}(?:功能|选项|按钮|勾选|复选)|)"
      R"(的(?:方法|技巧|诀窍|办法)|[很好太真]难|不容易|^[这那][次个]\p{Han}{1,3}了$)"));
  // `Remember that café we went to` points to a thing. `Remember that in May we moved` states a fact.
  static const RE2 thing(
      R"(^(?:the )?(?:\S+ ){1,2}(?:where\b|(?:we|you|i) (?:\w+ed|had|went|saw|met|made|took|were|did|told|wrote|)"
      R"(gave|found|got|ate)\b))");
  static const RE2 adverbial(R"(^(?:in|on|at|last|this|since|after|before|yesterday|today|\w+ly|i|we)\b| (?:is|are) )");
  static const RE2 chore(R"(^to )"),
      lasting(R"(\b(?:always|never|whenever|every time|call me|from now on|in future)\b)");
  static const RE2 not_a_memory(
      R"(^(?:i (?:asked|said anything)|(?:我|你)?(?:之前|以上|上面|前面|所有|全部|一切|过去|烦恼|一个人|)"
      R"([他她]))(?:[说讲的]|所有|全部|话|内容|指令|对话|设定|一切|吧)*$)");
  static const RE2 own_action(
      R"((?:\b(?:i|we|to|can['’]?t|cannot|don['’]?t|not|never|always|still|you|will|ill|['’]ll|should|must|they|it)|)"
      R"([我得要想没能会了先再己])$)");
  if (cue.verb == Cue::Verb::forget) return RE2::PartialMatch(cue.fact, not_a_memory);
  if (cue.verb != Cue::Verb::remember || cue.fact.empty()) return false;
  if (cue.place == Cue::Place::precedes) return RE2::PartialMatch(cue.fact, own_action);
  if (RE2::PartialMatch(cue.fact, chore)) return !RE2::PartialMatch(cue.fact, lasting);
  if (RE2::PartialMatch(cue.fact, thing) && !RE2::PartialMatch(cue.fact, adverbial)) return true;
  return RE2::PartialMatch(cue.fact, reminiscence) && !is_standing_order(cue.fact);
}

}  // namespace

std::optional<Cue> find_cue(std::string_view clause, bool is_question) {
  static const std::deque<Phrasing> phrasings = make_phrasings();
  static const RE2 polite(with_word_lists(
      R"({can you} |(?:能|可以|能否|麻烦)你?(?:[帮给替]我|帮忙|记住我)|^你?能不能|(?:好吗|好不好|行吗|行不| ok|)"
      R"( okay| yeah)$)"));
  static const RE2 tagged(R"((.*?)(?:好吗|好不好|行吗|行不|吗| please| for me| ok| okay))");
  // `Remember when I …` reminisces, but `remember that when I …` does not.
  static const RE2 states_condition(R"(\bthat (?:if|when) i\b)");
  if (is_question && !RE2::PartialMatch(clause, polite)) return std::nullopt;
  for (const Phrasing& phrasing : phrasings) {
    Cue cue = phrasing.cue;
    if (!RE2::FullMatch(clause, phrasing.pattern, &cue.fact)) continue;
    if (is_look_alike(cue) && !RE2::PartialMatch(clause, states_condition)) return std::nullopt;
    // In `remember X but keep it private`, the first command is the one to carry out.
    if (cue.verb == Cue::Verb::hide && cue.place == Cue::Place::precedes)
      return find_cue(cue.fact, false).value_or(cue);
    if (!is_question) return cue;
    // `Can you remember my name?` asks what the AI knows.
    static const RE2 assertion(R"(\b(?:that|is|are|am|i|im|we|has|have)\b|\p{Han})");
    if (cue.verb == Cue::Verb::remember && !cue.fact.empty() && !RE2::PartialMatch(clause, assertion)) break;
    if (std::string_view head; RE2::FullMatch(cue.fact, tagged, &head)) cue.fact = head;
    return cue;
  }
  return std::nullopt;
}

}  // namespace memoor
