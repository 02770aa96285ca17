#include "memory/context/commands/word_lists.hpp"

#include <utility>

namespace memoor {
namespace {

/// A list may use those below it.
constexpr std::pair<std::string_view, std::string_view> kWordLists[] = {
    {"{keep private}",
     R"((?:(?:{don't}|never) (?:share|tell|show|give|pass|mention|reveal|send)(?: {this})?(?: on)?(?: with|)"
     R"( to)? {other AIs}(?: about {this}| {this})?|{don't} let {other AIs} (?:know|see|read|)"
     R"(have)(?: about)?(?: {this})?|(?:keep|hide) {this} (?:away |hidden |secret |private )?from {other AIs}|)"
     R"((?:keep|make|mark) {this} (?:as )?(?:private|confidential|(?:a )?secret|(?:just )?between (?:us|)"
     R"(you and me)|to yourself)|{other AIs} (?:should(?:n['’]t| not)|must(?:n['’]t| not)) (?:know|)"
     R"(see)(?: {this})?|(?:this|that)(?: is|['’]s| stays) (?:private|confidential|between us)$|(?:别|不要|不许|)"
     R"(不能|不准|不想)把?{这}?(?:告诉|让|给|跟|和|对|同步给|分享给|透露给|共享给) ?{别的AI} ?(?:知道|看到?|说|)"
     R"(讲|分享|共享)?|对 ?{别的AI} ?保密|(?:[帮替给]我|请|{这}要?)保密|^保密|(?:设|标记?)[为成](?:私密|隐私)|)"
     R"(只有?你知道就[行好]|[就只]?你知我知))"},
    {"{please}",
     R"((?:(?:please|pls|plz|just|kindly|do|now|also|always|you can|you (?:should|must|need to|have to)|)"
     R"({can you}|i (?:want|need|would like) you to|i['’]?d like you to|(?:make|be) sure (?:to|you)|try to) )*)"},
    {"{can you}", "(?:can|could|would|will) {you}"},
    {"{you}", "(?:you|u|ya)"},
    {"{thanks}",
     R"((?: (?:please|pls|plz|for me|{later}|too|as well|somewhere(?: safe)?|ok(?:ay)?|yeah|thanks|thx|will you|)"
     R"(mate|tho(?:ugh)?|(?:just )?in case|la[hr]?|ah|hor|btw|(?:so(?: that)?|cos|cuz|because|in case) (?:i|you|)"
     R"(we) .+))*[\pS ]*)"},
    {"{remember}",
     R"((?:rem+e?m?b[ea]?r|remeber|remmeber|rember|rmember|remenber|rememeber|remembe|rmbr?|memori[sz]e|retain))"},
    {"{record}",
     R"((?:(?:jot|write|note|take|put|mark) (?:{this} )?down|jot|(?:make|take|add|save) (?:a |this )?(?:mental |)"
     R"(quick )?note(?: of)?|(?:save|add|commit|store|put|write|stick|pop|lock|file|keep) (?:{this} )?(?:to|in|)"
     R"(into|on) {memory}|keep (?:a )?(?:record|note|track)(?: of)?|{don't} let me forget|{know}|)"
     R"(update {memory}(?: with)?|(?:file|tuck|store) (?:{this} )?away|)"
     R"((?:keep|put) (?:{this} )?on (?:file|record)))"},
    {"{know}",
     R"((?:(?:(?:i )?(?:want|need|would like)|i['’]?d like) you to (?:always )?know|fyi {later}|)"
     R"((?:just )?so you have {this} on (?:file|record)|(?:just )?so you know(?: {this})? {later}|(?:something |)"
     R"(one thing )?(?:for you to|you should) know {later}))"},
    {"{mind}",
     R"((?:(?:keep|bear|bare) (?:{this} )?in mind|{don't} (?:you |ever )?forget|never forget|note|save|store|)"
     R"(log|record|keep {this} (?:somewhere|safe|for me|{later})|(?:hang|hold) on ?to|keep hold of))"},
    {"{memory}", R"((?:(?:your |my |the )?(?:long[- ]term )?(?:memory|memories|notes|memoor)|my profile|(?:your|)"
                 R"(ur) (?:memory|brain|head|records|files?)|what (?:you|u) know(?: about me)?))"},
    {"{this}",
     R"((?:(?:all (?:of )?)?(?:this|that|these|those|them|it|dis)(?: (?:one|fact|info|information|details?|bit|)"
     R"(things?))?(?: about me)?|the (?:following|above)|what i (?:just )?(?:said|told you|wrote)))"},
    {"{later}",
     R"((?:(?:for|in) (?:any |all )?(?:future|later) (?:chat|conversation)s?|for any future \w+|(?:for )?next time|)"
     R"(for (?:later|again|good|keeps|(?:the )?future(?: ref\w*| use)?)|{henceforth}|(?:in|for|)"
     R"(across) (?:every|all(?: our)?) (?:chat|conversation)s?|permanently|forever|long[- ]term))"},
    {"{don't}", "(?:don['’]?t|do not)"},
    {"{henceforth}",
     R"((?:from (?:now|here|today|this point) on(?:wards?| out)?|from now|(?:going?|moving) (?:forwards?|fwd)|henceforth|)"
     R"(in (?:the )?future|(?:in|for) (?:all )?(?:our |my )?future \w+|starting (?:now|today)|)"
     R"((?:as|make it) a (?:standing )?rule|new rule|by default))"},
    {"{do}",
     R"((?:answer|reply|respond|use|call|address|refer|give|show|write|keep|speak|talk|explain|include|add|put|)"
     R"(start|end|begin|format|suggest|recommend|ask|tell|assume|default|convert|quote|cite|list|mention|)"
     R"(apologi[sz]e|skip|avoid|be|stop|send|offer|provide|spell|run|check|treat|stick|leave|lead|prefer|round|)"
     R"(remind|warn|flag|make|say|sign|drop|cut))"},
    {"{other AIs}", R"((?:(?:any |the |my )?other (?:ai|a\.i|assistant|model|app|bot|chatbot|client|agent|tool|llm)s?|)"
                    R"(another (?:ai|assistant|model)|any(?:one|body)(?: else)?|chatgpt|claude|gemini|copilot))"},
    {"{请}", R"((?:请|麻烦|拜托|劳驾|你|您|也|再|先|就|可|可得|可要|要|得|一定|务必|千万|可以|能不能|能否|能|可不可以|)"
             R"([帮给替][我咱俺]|帮忙|唔该|希望|一直|长期|永远|顺手|please | )*)"},
    {"{记}",
     R"((?:[记纪计几寄][住主]|记(?:一下下?|一记|下来|下|着点?|好了?|牢|上|到起?|低|个事儿?|件事|在心[里上]|)"
     R"(\p{Han}{1,2}实了)|牢记|谨记|留个?[底档]儿?|(?:记录?|存|加|写|保存|)"
     R"(添加)[到进入在]?你?的? ?(?:长期)?(?:记忆库?|我的(?:资料|档案|偏好)|脑子|小本本?|备忘录|memory ?)[里中上]|)"
     R"([存加写][到进入] ?(?:记忆|memory)|放在?心上|更新(?:一?下)?你?的?记忆|remember\b|mark ?一?下|note ?一下)(?: ?一下)?)"},
    {"{存}",
     R"((?:(?:保?存|记录|备注|备忘|登记|save ?)(?:一下|下来?|起来|[着上好]|个档)|记录$|备注|备忘录?|帮我想着))"},
    {"{别忘}", "(?:(?:别|不要|不许|不能|莫|甭|唔好)给?忘[了记啦]?[了哒]?|(?:唔好唔)?记得)"},
    {"{这}",
     R"((?:[这那]一?(?:[个些点条事]|件事|句话?|个事)儿?(?:信息|情况|内容|习惯)?|它|以[上下](?:几点|内容|信息)?|)"
     R"(下面(?:几点|的?内容|这些)?|我?(?:刚才|刚刚|上面|前面)我?(?:[说讲]的话?|的话)?(?:[这那][条个句些]\p{Han}{0,3})?|)"
     R"(我说的话?))"},
    {"{吧}", R"([吧啊哈哦呀啦呗喔噢嘛咯啰哟嗷了吗呢 \pS]*(?:就[行好]了?|好吗|好不好|行吗|行不|谢谢)?{免得}?)"},
    {"{免得}",
     R"((?:(?:省得|免得|以免|我?怕(?:我|自己)?忘|我(?:肯定|铁定|一准|老|总|容易|会)+忘).*|(?:这个)?(?:回头|下[回次]|以后|到时候?|改天)(?:.{0,8}(?:要用|)"
     R"(用得[上着到]|对比|好[找查用]|问[你我]?)|(?:别|不用)(?:让我)?再[找问查说]\p{Han}?)))"},
    {"{以后}",
     R"((?:从?(?:今以后|今往后)|以后|今后|往后|[从打](?:现在|今天|今儿个?|此)(?:起|开始|以后|往后)|从?下次(?:起|开始)))"},
    {"{别的AI}",
     R"((?:(?:别的|其[他它]的?|任何) ?(?:ai|人工智能|助手|模型|应用|软件|客户端|机器人|智能体|app|agent|工具|)"
     R"(人)|别人|chatgpt|claude|豆包|deepseek))"},
    {"{删}", R"((?:删[了掉除去]|忘[了掉记]|去掉|清[除掉]|抹[掉去]|撤[销回]|移除|作废))"},
};

}  // namespace

std::string with_word_lists(std::string_view pattern) {
  std::string expanded(pattern);
  for (const auto& [name, words] : kWordLists) {
    for (size_t at = 0; (at = expanded.find(name, at)) != expanded.npos; at += words.size())
      expanded.replace(at, name.size(), words);
  }
  return expanded;
}

}  // namespace memoor
