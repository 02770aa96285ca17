#include "sessions/discretion.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "memory/context/commands/own_words.hpp"

namespace memoor::sessions {

Discretion discretion_of(std::string_view typed, const TurnCommands& asked) {
  // The object must end the clause, since `don't log this error` is about the code.
  static const RE2 unrecorded(
      R"((?m)\b(?:don['’]?t|do not|never) (?:save|store|record|remember|keep|write down) (?:any of )?(?:this|that))"
      R"((?: anywhere| please)?(?: ?[,.:;!—-]| but\b|$)|\boff the record\b|)"
      R"((?:别|不要|不用)(?:记|存|记录|保存|记下来?)(?:这个|这条|这段|这些)?(?:[，,。：:！! ]|$)|)"
      R"((?:这个|这条|这段|这些)(?:就|你)?(?:别|不要|不用)(?:记|存|保存))");
  static const RE2 confidential(
      R"((?m)\b(?:don['’]?t|do not|never) (?:tell|share (?:this|that|it) with|(?:pass|hand) (?:this|that|it) (?:on )?to) )"
      R"((?:any(?:one|body)|codex|claude|gemini|cursor|chat ?gpt|opencode|copilot|(?:the |my |any )?other (?:agent|ai)s?)\b|)"
      R"(\b(?:just )?between (?:us|you and me)\b|\bin confidence\b|(?:^|this is |it['’]?s )confidential(?: ?[,.:;!—-]|$)|)"
      R"((?:别|不要)(?:告诉|让|跟|给) ?(?:别人|任何人|其他人|codex|claude|gemini|cursor|chat ?gpt|opencode|copilot)|)"
      R"((?:请|帮我|替我|这个|这事儿?)要?保密|你知我知)");
  const std::string words = own_words(typed).masked;
  if (RE2::PartialMatch(words, unrecorded)) return Discretion::keep_nothing;
  const auto is_private = [](const ChatCommand& one) { return one.is_private || one.verb == ChatCommand::Verb::hide; };
  const bool hides = RE2::PartialMatch(words, confidential) || std::ranges::any_of(asked.commands, is_private);
  return hides ? Discretion::keep_private : Discretion::none;
}

}  // namespace memoor::sessions
