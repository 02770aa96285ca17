#include "importers/forget_requests.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "search/index/analyzer.hpp"
#include "support/text.hpp"
#include "text/wording.hpp"

namespace memoor::importers {
namespace {

/// The words of a request, up to what it is about. `User tends to forget names` and `Don't forget` are no requests.
const RE2& forget_opening() {
  static const RE2 opening(
      R"((?i)^[\s"“*-]*(?:)"
      R"((?:please,? |(?:the )?user (?:has |had )?(?:wants?|wanted|asks?|asked|request(?:s|ed)|would like) )"
      R"((?:(?:me|you|us|chatgpt|the assistant) )?(?:to|that (?:i|you|we|chatgpt)) )?)"
      R"((?:forget(?:[\s:,]+|$)|(?:do not|don['’]t|no longer) remember |stop remembering |)"
      R"((?:the )?user (?:no longer|does not|doesn['’]t) wants? (?:\w+ ){1,2}(?:remembered|to remember) |)"
      R"((?:remove|delete|erase|clear) (?:\w+ ){0,3}?(?:memory|memories|information)\b|)"
      R"((?:remove|delete|erase) from (?:\w+ )?memory\b)|)"
      R"((?:请你?|用户(?:要求|希望|请求|想要?|让)(?:我|你|助手|ChatGPT)?)?)"
      R"((?:忘[记記掉却]|遗忘|(?:不要|不用|别|不再)再?记(?:住|得|录)|)"
      R"((?:删除|刪除|删掉|清除|移除)(?:[^。]{0,6}(?:记忆|記憶)[:：]|用户|关于|有关|所有|全部))))");
  return opening;
}

/// What a text says, without the words that any memory or request may have.
std::string without_framing(std::string_view text) {
  static const RE2 framing(
      R"((?i)\b(?:(?:the )?user(?:['’]s)?|their|they|about|regarding|related|that|memory|memories|information|details?|)"
      R"(facts?|all|any|everything|anything|previous(?:ly)?|saved|stored)\b|)"
      R"(用[户戶]|关于|有关|相关|记忆|記憶|信息|这件事|的事|所有|全部|一切|之前)");
  std::string rest(text);
  RE2::GlobalReplace(&rest, framing, " ");
  return rest;
}

std::set<std::string> words_in(std::string_view text) {
  std::set<std::string> words;
  for (search::QueryTerm& term : search::query_terms(text)) {
    if (term.is_word) words.insert(std::move(term.text));
  }
  return words;
}

/// The share of the words that the text has.
double share_in(const std::set<std::string>& words, std::string_view text) {
  const auto terms = std::ranges::to<std::set>(search::index_terms(text));
  const auto shared = std::ranges::count_if(words, [&](const std::string& word) { return terms.contains(word); });
  return static_cast<double>(shared) / static_cast<double>(std::max<size_t>(words.size(), 1));
}

}  // namespace

BioMessage split_bio_message(std::string_view text) {
  static const RE2 sentence(R"((?s)(.+?(?:[.!?;]["”]?\s+|[。！？；\n]\s*|$)))"),
      replacement(R"((?i)\b(?:now|instead|actually|remember)\b|现在|改为|其实|记住)");
  BioMessage message;
  bool is_in_request = false;
  for (std::string_view rest = text, next; RE2::Consume(&rest, sentence, &next);) {
    if (RE2::PartialMatch(next, forget_opening())) {
      message.forget_requests.emplace_back();
      is_in_request = true;
    } else if (RE2::PartialMatch(next, replacement)) {
      is_in_request = false;
    }
    // A request may quote a memory of several sentences.
    (is_in_request ? message.forget_requests.back() : message.memory).append(next);
  }
  if (message.forget_requests.empty()) message.memory = text;
  return message;
}

std::vector<size_t> forgotten_by(std::string_view request, std::span<const std::string_view> memories) {
  static const RE2 everything(R"((?i)\b(?:all|everything)\b|所有|全部|一切)");
  constexpr double kNearlyAll = 0.8, kClose = 0.5;
  std::string subject(request);
  RE2::Replace(&subject, forget_opening(), "");
  subject = without_framing(subject);
  const std::set<std::string> words = words_in(subject);
  const bool is_about_all = words.empty() && RE2::PartialMatch(request, everything);
  std::vector<size_t> certain, closest;
  double best = kClose;
  for (size_t at = 0; at < memories.size(); ++at) {
    const std::string memory = without_framing(memories[at]);
    const double share = share_in(words, memory);
    if (is_about_all || share == 1) {
      certain.push_back(at);
      continue;
    }
    // `Lives in York` is close to `lives in Hull`, and is what replaced it.
    if (share == 0 || compare_wording(subject, memory) == WordingMatch::clash) continue;
    if (share >= kNearlyAll || share_in(words_in(memory), subject) == 1) certain.push_back(at);
    if (share > best) closest.clear();
    best = std::max(best, share);
    if (share == best) closest.push_back(at);
  }
  return certain.empty() ? closest : certain;
}

}  // namespace memoor::importers
