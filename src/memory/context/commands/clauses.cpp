#include "memory/context/commands/clauses.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "memory/context/commands/word_lists.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

std::string_view without_opening(std::string_view words) {
  static const RE2 opening(
      R"((?:(?:ok(?:ay)?|also|and|but|so|oh+|ah|um+|hm+|huh|wow|haha|hey|hi|hello|well|yes|yeah|yep|yup|ya|aye|sure|)"
      R"(no(?:pe| thanks)? just|nah|not (?:yet|now)|good|unrelated|right|alright|great|cool|nice|perfect|btw|)"
      R"(by the way|anyway|actually|wait|sorry|thanks|thank you|thx|cheers|ta|mate|p\.?s|before i forget|(?:one|)"
      R"(a|another) (?:more |last |quick |other )?thing|quick (?:one|thing))(?: +|$)|(?:好的|好了|好嘞|好着呢|)"
      R"(嗯+呐?|哦|噢|哎|诶|欸|另外|对了|顺便说一[下句]|顺便|谢谢|多谢|你好|那个啥|还有一?[件个]事儿?|还有(?: |)"
      R"($)) *|\x{3000})*)");
  RE2::Consume(&words, opening);
  return words;
}

Clause::Mood mood_of(std::string_view words, std::string_view marks) {
  static const RE2 filler(with_word_lists(
      R"((?:please|pls|will you|would you|got it|for (?:the|your) help|that helps|understood|no|nope|no need|)"
      R"(no thanks|lol|(?:it|this|that)(?:['’]?s| is) (?:\w+ )?important|important|(?:(?:cos|cuz|because|)"
      R"(since) i (?:won['’]?t|will|always|keep)|i(?:['’]ll| will| might| always) (?:\w+ )?(?:need|forget|lose|)"
      R"(ask|be asking)).*|i always do|it(?:['’]?ll| will) come up.*|so (?:you|u|i) (?:{don't}|won['’]?t) (?:have|)"
      R"(need) to .*|{免得}|[^忘记存]{0,8}[再会要]问你|我这?(?:脑子|记性)(?:不行|不好|差)了?|[好行成对啊]|不用了?|)"
      R"(不了|(?:好|行|可以|知道了?|明白了?|听到了?|记住了)[吗不没]|好不好|行不行|拜托了?|谢了|哈+|)"
      R"(这?[个点]?很重要)?[\pP\pS ]*)"));
  static const RE2 request(
      R"(^(?:(?:now|then|just|please|pls) )*(?:(?:help|tell|give|show|find|get|make) me|let['’]?s|i need (?:you|)"
      R"(help)|(?:suggest|recommend|plan|draft|explain|translate|summari[sz]e|fix|write|list|create|make|start|)"
      R"(solve|calculate|convert) (?:an?|the|some|this|that|my|me|over|it)\b)|^now (?:please|write|tell|help|give|)"
      R"(show|solve|find|compute|calculate|prove)\b|^(?:现在|然后|接下来|那|再|先)?你?(?:请?帮我|请问|给我(?:推荐|)"
      R"(写|列|出|来|讲|找)|推荐[一几个点]|告诉我|[问讲查算]一?下|给[他她]们?写))");
  if (RE2::FullMatch(words, filler)) return Clause::Mood::filler;
  if (marks.contains('?') || marks.contains("？") || has_question_words(words)) return Clause::Mood::question;
  return RE2::PartialMatch(words, request) ? Clause::Mood::request : Clause::Mood::statement;
}

Clause::Break break_of(std::string_view marks) {
  static const RE2 sentence("[.!?。！？]"), colon("[:：]");
  const auto lines = std::ranges::count(marks, '\n');
  // What a colon announces may follow after a blank line.
  if (RE2::PartialMatch(marks, colon)) return Clause::Break::colon;
  if (lines > 0) return lines > 1 ? Clause::Break::paragraph : Clause::Break::line;
  return RE2::PartialMatch(marks, sentence) ? Clause::Break::sentence : Clause::Break::comma;
}

}  // namespace

bool has_question_words(std::string_view words) {
  static const RE2 question(
      R"(^(?:what(?:['’]?s)?|which \w+|how(?: \w+)?|where|why|who|when) (?:is|are|was|do|does|did|should|can|)"
      R"(could|would|will|to)\b|^what['’]?s |^how (?:much|many|long|come)\b|\bdo you (?:\w+ )?(?:remember|know)|)"
      R"(^(?:can|could|would|do|did|are|have) you\b|^(?:can|should|do) i\b|^(?:is|are|was|does|will) (?:it|there|)"
      R"(that|this)\b|^what (?:time|day|year)\b|会不会|是不是|要不要|是多少|咋[做弄走写]|是怎么|^any (?:ideas|)"
      R"(tips|suggestions)|(?:[吗呢]|怎么办|怎么样|咋[办说整样]|怎么说|了没有?|是什么|是啥|多少.?|多久|)"
      R"([^下这]几[月点号天个岁]|[冷热好行对]不[冷热好行对]|在哪[里儿]?)[啊呀来着]*$|有(?:什么|啥|没有|哪些)|)"
      R"(哪[个种些家款]\p{Han}{0,4}$|[用买吃选去看](?:啥|什么)\p{Han}{0,4}好$|)"
      R"(为什么|如何|(?:该|应该|要)怎么|怎[么样]才|^怎[么样])");
  return RE2::PartialMatch(words, question);
}

std::vector<Clause> split_clauses(std::string_view masked) {
  // ASCII marks inside a number, a time or an address end nothing. Between Chinese characters, a space is a comma.
  static const RE2 boundary(
      R"(((?:[，。！？；：—…～]+|[,.!?;:]+(?:\s|$)|\s[-–]+\s|\n)\s*|[,!?;:]\p{Han}|\p{Han}[,!?;:]\s*|)"
      R"(\p{Han} +\p{Han}|$))");
  static const RE2 marks_in(R"(^\p{Han}?([^\p{Han}]*))");
  static const RE2 title(R"(\b(?:dr|mrs?|ms|st|prof|e\.g|i\.e|vs)$)");
  static const RE2 aside(R"(^(?:(?:oh |and )?also|btw|by the way|unrelated|anyway|另外|对了|顺便))");
  std::vector<Clause> clauses;
  size_t start = 0;
  for (size_t at = 0; at < masked.size();) {
    std::string_view rest = masked.substr(at), found, marks;
    if (!RE2::FindAndConsume(&rest, boundary, &found) || !RE2::PartialMatch(found, marks_in, &marks)) break;
    if (marks.empty()) marks = masked.substr(masked.size());
    const size_t end = marks.data() - masked.data();
    at = end + marks.size();
    const std::string_view body = masked.substr(start, end - start);
    if (marks == ". " && at < masked.size() && RE2::PartialMatch(body, title)) continue;
    const std::string_view words = without_opening(trim(body));
    const bool follows_aside = !clauses.empty() && clauses.back().changes_subject && clauses.back().words.empty();
    clauses.push_back({masked.substr(start, at - start), words, break_of(marks), mood_of(words, marks),
                       follows_aside || RE2::PartialMatch(body, aside)});
    start = at;
  }
  return clauses;
}

}  // namespace memoor
