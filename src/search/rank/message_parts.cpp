#include "search/rank/message_parts.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "support/error.hpp"
#include "support/token_budget.hpp"

namespace memoor::search {
namespace {

/// A message can be a whole pasted page. These bound the work that it causes.
constexpr size_t kMaxMessageBytes = 8'000;
constexpr size_t kMaxContextBytes = 600;
constexpr size_t kMaxExcerpts = 8, kMaxHurriedExcerpts = 4;
/// A message is searched whole up to the first size, and in excerpts too from the second.
constexpr size_t kMaxWholeTokens = 128, kMinSplitTokens = 64;
constexpr size_t kExcerptTokens = 56;
/// A longer message can be understood alone.
constexpr size_t kMaxFollowUpTokens = 40;

struct Excerpt {
  std::string text;
  /// Whether it asks something or reports an error.
  bool stands_out = false;
};

/// Joins sentences up to the size of an excerpt. A paragraph, a code fence and a question each start a new one.
std::vector<Excerpt> excerpts_of(std::string_view message) {
  static const RE2 kSentence(R"((?s)(.+?(?:[。！？]+|[.!?]+ |\n|$)))");
  static const RE2 kAsks(R"([?？吗嗎呢]\s*$)");
  static const RE2 kError(R"((?i)error|exception|fatal|failed|panic|denied|cannot|not found|错误|失败|报错|异常)");
  std::vector<Excerpt> excerpts;
  bool is_open = false;
  for (std::string_view sentence; RE2::Consume(&message, kSentence, &sentence);) {
    if (trim(sentence).empty() || trim(sentence).starts_with("```")) {
      is_open = false;
      continue;
    }
    const bool asks = RE2::PartialMatch(sentence, kAsks);
    for (std::string_view piece; !sentence.empty(); sentence.remove_prefix(piece.size())) {
      piece = truncate_tokens(sentence, kExcerptTokens);
      if (!is_open || asks || estimate_tokens(excerpts.back().text) + estimate_tokens(piece) > kExcerptTokens) {
        excerpts.emplace_back();
      }
      excerpts.back().text += piece;
      excerpts.back().stands_out |= asks || RE2::PartialMatch(piece, kError);
      is_open = !asks;
    }
  }
  std::erase_if(excerpts, [](const Excerpt& one) { return trim(one.text).empty(); });
  return excerpts;
}

/// People put their request first or last. So the ends come first, then what stands out, each from the outside in.
std::vector<size_t> by_priority(std::span<const Excerpt> excerpts) {
  auto order = std::ranges::to<std::vector>(std::views::iota(0UZ, excerpts.size()));
  std::ranges::stable_sort(order, {}, [&](size_t at) {
    const size_t from_an_end = std::min(at, excerpts.size() - 1 - at);
    return std::tuple(from_an_end > 0, !excerpts[at].stands_out, from_an_end);
  });
  return order;
}

}  // namespace

std::vector<MessagePart> split_message(std::string_view message, std::string_view context, bool is_hurried) {
  const std::string text = head_and_tail(trim(message), kMaxMessageBytes);
  const size_t tokens = estimate_tokens(text);
  const std::vector<Excerpt> excerpts = tokens > kMinSplitTokens ? excerpts_of(text) : std::vector<Excerpt>();
  std::vector<MessagePart> parts;
  if (tokens <= kMaxWholeTokens || excerpts.size() < 2) parts.push_back({text});
  const size_t most = is_hurried ? kMaxHurriedExcerpts : kMaxExcerpts;
  for (const size_t at : by_priority(excerpts) | std::views::take(excerpts.size() < 2 ? 0 : most)) {
    parts.push_back({std::string(trim(excerpts[at].text)), MessagePart::Kind::excerpt});
  }
  if (tokens <= kMaxFollowUpTokens && !text.empty() && !trim(context).empty()) {
    parts.push_back(
        {fmt("{}\n{}", head_and_tail(trim(context), kMaxContextBytes), text), MessagePart::Kind::with_context});
  }
  return parts;
}

}  // namespace memoor::search
