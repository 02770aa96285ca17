#include "memory/context/commands/guess.hpp"

#include <re2/re2.h>

#include "support/text.hpp"

namespace memoor {
namespace {

constexpr float kLikelyRequest = 0.85F, kPossibleRequest = 0.3F;

}  // namespace

TurnCommands with_guess(TurnCommands read, std::string_view typed, std::span<const ChatTurn> earlier,
                        const search::KeepRequest& request) {
  // A question, a quotation or pasted lines are no statement of the user's.
  static const RE2 kNoStatement(R"([?？"“”「『`\n])");
  typed = trim(typed);
  // The rules know these words, and have ruled them out, as in `no need to remember this`.
  if (read.may_have_asked) return read;
  read.may_have_asked = request.with_fact + request.of_earlier_turn >= kPossibleRequest;
  if (RE2::PartialMatch(typed, kNoStatement)) return read;
  if (request.with_fact >= kLikelyRequest) read.commands = {{.statement = std::string(typed)}};
  if (request.of_earlier_turn >= kLikelyRequest) read.commands = read_commands("remember this", earlier).commands;
  for (ChatCommand& command : read.commands) command.is_sure = false;
  return read;
}

}  // namespace memoor
