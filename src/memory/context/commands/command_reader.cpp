#include "memory/context/commands/command_reader.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "memory/context/commands/clauses.hpp"
#include "memory/context/commands/cues.hpp"
#include "memory/context/commands/own_words.hpp"
#include "memory/context/commands/phrases.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// Only this much of a message is read.
constexpr size_t kMaxMessageBytes = 32 * 1024;
/// People type about this much. Further into a message, or in a longer one that is pointed to, words may be pasted.
constexpr size_t kMaxTypedBytes = 600;
constexpr size_t kMaxCommands = 4;

/// A statement as the user wrote it, and as patterns read it.
struct Fact {
  std::string text, masked;
  /// Whether it may have been cut short, or may have taken in other talk.
  bool has_unsure_bounds = false;
};

Fact joined(const Fact& before, const Fact& after, std::string_view marks) {
  if (before.text.empty() || after.text.empty()) return before.text.empty() ? after : before;
  return {fmt("{}{}{}", before.text, marks, after.text), fmt("{}{}{}", before.masked, marks, after.masked),
          before.has_unsure_bounds || after.has_unsure_bounds};
}

std::string_view marks_after(const Clause& clause) {
  return clause.whole.substr(clause.words.data() + clause.words.size() - clause.whole.data());
}

bool says_nothing(const Clause& clause) {
  return clause.mood == Clause::Mood::filler || (clause.mood == Clause::Mood::statement && is_reply(clause.words));
}

/// One message, whose clauses are used up as commands and their statements are found.
class MessageReader {
 public:
  MessageReader(std::string_view typed, std::span<const ChatTurn> earlier)
      : typed_(typed),
        words_(own_words(truncate(typed, kMaxMessageBytes))),
        clauses_(split_clauses(words_.masked)),
        is_used_(clauses_.size()),
        earlier_(earlier) {}
  /// The clauses point into `words_`.
  MessageReader(const MessageReader&) = delete;
  MessageReader& operator=(const MessageReader&) = delete;

  TurnCommands read();

 private:
  using Break = Clause::Break;
  using Mood = Clause::Mood;

  size_t offset_of(std::string_view view) const { return view.data() - words_.masked.data(); }
  size_t end_of(std::string_view view) const { return offset_of(view) + view.size(); }
  std::optional<Cue> cue_at(size_t index) const;
  bool is_free_statement(size_t index) const { return !is_used_[index] && clauses_[index].mood == Mood::statement; }
  bool has_task() const;
  bool precedes_remember(size_t index) const;
  bool follows_question() const;

  Fact fact_between(size_t begin, size_t end) const;
  size_t end_of_statement(size_t index) const;
  Fact take_before(size_t index, std::string_view head);
  Fact take_after(size_t index, std::string_view head, Break limit);
  Fact take_following(size_t index, const Cue& cue);
  Fact take_fact(size_t index, const Cue& cue);

  std::optional<ChatCommand> command_at(size_t index, const Cue& cue);
  std::optional<ChatCommand> weigh(const Cue& cue, const Fact& fact) const;
  std::optional<ChatCommand> resolve_reference(const Cue& cue) const;
  std::optional<ChatCommand> from_answer() const;
  std::string rest() const;

  std::string_view typed_;
  OwnWords words_;
  std::vector<Clause> clauses_;
  std::vector<bool> is_used_;
  std::span<const ChatTurn> earlier_;
};

ChatCommand::Verb verb_of(const Cue& cue) {
  if (cue.verb == Cue::Verb::hide) return ChatCommand::Verb::hide;
  return cue.verb == Cue::Verb::forget ? ChatCommand::Verb::forget : ChatCommand::Verb::remember;
}

std::optional<Cue> MessageReader::cue_at(size_t index) const {
  const Clause& clause = clauses_[index];
  if (clause.mood == Mood::filler) return std::nullopt;
  auto cue = find_cue(clause.words, clause.mood == Mood::question);
  if (cue && cue->verb == Cue::Verb::remember && has_question_words(cue->fact)) return std::nullopt;
  // `以后` also starts a question about the future. An order may hold one: `以后先问我要不要`.
  static const RE2 about_the_future("^[^你我问]*(?:会不会|是不是|能不能)");
  if (cue && cue->verb == Cue::Verb::order && RE2::PartialMatch(clause.words, about_the_future)) return std::nullopt;
  if (!cue || !cue->fact.empty()) return cue;
  if (cue->force == Cue::Force::vague && (clause.mood == Mood::question || !may_be_request(clause.words)))
    return std::nullopt;
  // `Save this:` announces a fact, and `Remember, …` often only stresses a point.
  if (cue->force == Cue::Force::loose && clause.ending == Break::colon && !has_task()) cue->force = Cue::Force::plain;
  if (clause.words == "remember" && clause.ending == Break::comma) cue->force = Cue::Force::loose;
  return cue;
}

/// Whether the message also asks a question or sets a task on the same subject.
bool MessageReader::has_task() const {
  for (size_t index = 0; index < clauses_.size(); ++index) {
    const Clause& clause = clauses_[index];
    const bool asks = clause.mood == Mood::question || clause.mood == Mood::request;
    if (asks && !is_used_[index] && !clause.changes_subject && !mentions_memory(clause.words)) return true;
  }
  return false;
}

/// Whether the next clause asks to remember a fact of its own.
bool MessageReader::precedes_remember(size_t index) const {
  const auto next = index + 1 < clauses_.size() ? cue_at(index + 1) : std::nullopt;
  return next && next->verb == Cue::Verb::remember &&
         (!next->fact.empty() || clauses_[index + 1].ending == Break::colon);
}

/// Whether the assistant has just asked something, so that the first words of this message may only answer it.
bool MessageReader::follows_question() const {
  return !earlier_.empty() && (earlier_.back().text.contains('?') || earlier_.back().text.contains("？"));
}

Fact MessageReader::fact_between(size_t begin, size_t end) const {
  return {std::string(trim(words_.text.substr(begin, end - begin))),
          std::string(trim(std::string_view(words_.masked).substr(begin, end - begin)))};
}

/// A statement keeps its full stop, but not a comma.
size_t MessageReader::end_of_statement(size_t index) const {
  const Clause& clause = clauses_[index];
  return end_of(clause.ending >= Break::sentence && clause.mood != Mood::question ? clause.whole : clause.words);
}

/// The statements that lead up to a clause, and then `head`, which is a part of that clause or empty.
Fact MessageReader::take_before(size_t index, std::string_view head) {
  size_t last = index;
  while (head.empty() && last > 0 && clauses_[last - 1].mood == Mood::filler) --last;
  size_t first = last;
  while (first > 0 && is_free_statement(first - 1) && !cue_at(first - 1) &&
         (clauses_[first - 1].ending != Break::paragraph || (first == last && head.empty()))) {
    is_used_[--first] = true;
  }
  if (first == last) return head.empty() ? Fact() : fact_between(offset_of(head), end_of(head));
  return fact_between(offset_of(clauses_[first].words), head.empty() ? end_of_statement(last - 1) : end_of(head));
}

/// `head`, and then the statements after its clause, up to a question, a request, another command or `limit`.
Fact MessageReader::take_after(size_t index, std::string_view head, Break limit) {
  if (!head.empty() && end_of(head) < end_of(clauses_[index].words)) return fact_between(offset_of(head), end_of(head));
  size_t first = index + 1, last = index;
  bool is_unsure = false;
  for (size_t next = first; next < clauses_.size(); ++next) {
    const bool has_begun = !head.empty() || last > index;
    if (clauses_[next - 1].ending >= limit && (has_begun || limit != Break::paragraph)) break;
    if (clauses_[next].mood == Mood::filler) {
      if (!has_begun) first = next + 1;
      continue;
    }
    // `Remember: fix the gate on Friday` is a note, although it reads like a request.
    const bool is_announced = !has_begun && clauses_[index].ending == Break::colon;
    const bool continues = has_begun && clauses_[next - 1].ending == Break::comma && !clauses_[next].changes_subject;
    const bool ends_condition = continues && is_condition(last == index ? head : clauses_[last].words);
    const bool is_ordered = !has_begun && cue_at(index).value_or(Cue()).verb == Cue::Verb::order;
    const bool is_request = clauses_[next].mood == Mood::request;
    if (!is_free_statement(next) && !(is_request && (is_announced || is_ordered || ends_condition))) {
      is_unsure |= ends_condition || (continues && is_request);
      break;
    }
    const bool may_command = !is_announced && offset_of(clauses_[next].words) < words_.pasted_from;
    if (const auto cue = cue_at(next);
        cue && (cue->verb == Cue::Verb::hide || (may_command && cue->verb != Cue::Verb::order))) {
      if (cue->verb == Cue::Verb::hide && cue->place == Cue::Place::precedes) {
        is_used_[next] = true;
        return fact_between(offset_of(head.empty() ? clauses_[first].words : head), end_of(cue->fact));
      }
      break;
    }
    is_unsure |= has_begun && clauses_[next].changes_subject;
    is_used_[last = next] = true;
  }
  if (head.empty() && last == index) return {};
  Fact fact = fact_between(offset_of(head.empty() ? clauses_[first].whole : head), end_of_statement(last));
  fact.has_unsure_bounds = is_unsure;
  return fact;
}

/// The fact of a cue that it follows, with the words before the cue that it needs.
Fact MessageReader::take_following(size_t index, const Cue& cue) {
  const bool has_lead =
      index > 0 && is_free_statement(index - 1) && !cue_at(index - 1) && !is_reply(clauses_[index - 1].words);
  const bool shares_sentence = has_lead && clauses_[index - 1].ending < Break::sentence;
  if (cue.verb == Cue::Verb::order && shares_sentence) {
    // `When I ask for code, always add tests` needs its first clause. Any other first clause may be small talk.
    Fact lead = take_before(index, {});
    lead.has_unsure_bounds = !is_condition(lead.masked);
    return joined(lead, take_after(index, clauses_[index].words, Break::paragraph), marks_after(clauses_[index - 1]));
  }
  Fact fact = take_after(index, cue.fact, cue.verb == Cue::Verb::forget ? Break::sentence : Break::paragraph);
  // `Remember that she is vegan` needs its subject.
  if (has_lead && cue.force == Cue::Force::plain && starts_with_pronoun(cue.fact))
    return joined(take_before(index, {}), fact, shares_sentence ? marks_after(clauses_[index - 1]) : " ");
  // The clause before the cue may be the real fact.
  fact.has_unsure_bounds |= shares_sentence && !is_personal(fact.masked);
  return fact;
}

Fact MessageReader::take_fact(size_t index, const Cue& cue) {
  const Clause& clause = clauses_[index];
  const bool continues_sentence = index > 0 && clauses_[index - 1].ending < Break::sentence;

  if (cue.place == Cue::Place::answer) return {};
  if (cue.place == Cue::Place::within) return fact_between(offset_of(cue.fact), end_of(cue.fact));
  if (cue.place == Cue::Place::follows) return take_following(index, cue);
  // `Forget that, I meant Tuesday` is about an earlier turn.
  if (cue.verb == Cue::Verb::forget)
    return clause.ending == Break::colon ? take_after(index, {}, Break::paragraph) : Fact();
  const bool announces = clause.ending == Break::colon && cue.fact.empty() && !continues_sentence;
  const Fact before = announces ? Fact() : take_before(index, cue.fact);
  // `Remember this. By the way, …` points back if there is a turn to point to.
  const bool points_back = clause.ending >= Break::sentence && clause.ending != Break::line && !earlier_.empty();
  const bool is_open = before.text.empty() || is_reply(before.masked) || clause.ending == Break::colon;
  Fact after = points_back ? Fact() : take_after(index, {}, is_open ? Break::paragraph : Break::sentence);
  // In `Not really, just remember that`, the first words answer the assistant.
  if (before.text.empty() || is_reply(before.masked)) {
    after.has_unsure_bounds |= !before.text.empty();
    return after;
  }
  Fact fact = joined(before, after, marks_after(clause));
  // With words on both sides of the cue, one side is often only the reason for asking.
  const bool may_be_reply = follows_question() || (!earlier_.empty() && is_brief(before.masked));
  fact.has_unsure_bounds |= !after.text.empty() || may_be_reply || starts_with_pronoun(before.masked);
  return fact;
}

/// Decides how sure it is that the user wants this fact kept or dropped.
std::optional<ChatCommand> MessageReader::weigh(const Cue& cue, const Fact& fact) const {
  ChatCommand command{verb_of(cue), fact.text};
  if (cue.verb == Cue::Verb::hide && cue.force == Cue::Force::loose) return std::nullopt;
  command.is_description = cue.place == Cue::Place::within || cue.place == Cue::Place::follows;
  if (command.verb != ChatCommand::Verb::remember) return command;
  if (cue.place == Cue::Place::follows && cue.verb == Cue::Verb::remember && is_only_a_name(fact.masked))
    return std::nullopt;
  command.is_sure = !fact.has_unsure_bounds;
  command.is_unasked = cue.verb == Cue::Verb::order || cue.force >= Cue::Force::aside;
  command.is_preference = cue.verb == Cue::Verb::order ? is_instruction(fact.masked) : is_standing_order(fact.masked);
  command.holds_everywhere = command.is_preference && is_about_answers(fact.masked);
  if (cue.verb == Cue::Verb::order && cue.force == Cue::Force::loose) {
    // A bare `always …` is also how prompts and tasks are written.
    if (words_.masked.size() > kMaxTypedBytes / 2 || is_about_present_work(words_.masked)) return std::nullopt;
    command.is_sure &= rest().empty() && (command.holds_everywhere || is_personal(fact.masked));
  }
  if (command.is_preference) return command;
  if (cue.verb == Cue::Verb::order) return std::nullopt;

  const bool is_own = is_personal(fact.masked);
  if (cue.force == Cue::Force::plain) {
    // `Remember the title must be short` may only steer the work that is under way.
    const bool is_at_work = !earlier_.empty() || has_task();
    if (cue.place == Cue::Place::follows && !is_own && is_at_work && is_requirement(fact.masked))
      command.is_sure = false;
    return command;
  }
  if (cue.force == Cue::Force::vague && !is_own && (has_task() || is_about_present_work(fact.masked)))
    return std::nullopt;
  if (cue.force == Cue::Force::aside && (!is_own || has_task())) return std::nullopt;
  // `Note that the list may be empty` is a hint for the task that comes with it.
  if (!is_own && (is_instruction(fact.masked) || starts_with_pronoun(fact.masked) ||
                  (cue.place == Cue::Place::follows && has_task())))
    return std::nullopt;
  command.is_sure &= is_own && cue.force == Cue::Force::loose;
  return command;
}

std::optional<ChatCommand> MessageReader::from_answer() const {
  if (earlier_.empty() || earlier_.back().speaker != ChatTurn::Speaker::assistant) return std::nullopt;
  if (earlier_.back().text.size() > kMaxTypedBytes) return std::nullopt;
  return ChatCommand{.statement = earlier_.back().text, .origin = ChatCommand::Origin::answer, .is_sure = false};
}

/// The command for a cue that points to the user's last turn with something in it, or to the answer to that turn.
std::optional<ChatCommand> MessageReader::resolve_reference(const Cue& cue) const {
  if (cue.place == Cue::Place::answer) return from_answer();
  if (cue.verb == Cue::Verb::order || cue.force >= Cue::Force::aside) return std::nullopt;
  for (size_t turn = earlier_.size(); turn-- > 0;) {
    if (earlier_[turn].speaker != ChatTurn::Speaker::user) continue;
    MessageReader previous(earlier_[turn].text, earlier_.first(turn));
    if (TurnCommands said = previous.read(); !said.commands.empty()) {
      ChatCommand command = std::move(said.commands.back());
      if (command.verb == ChatCommand::Verb::forget) return std::nullopt;
      command.is_private |= command.verb == ChatCommand::Verb::hide;
      command.verb = verb_of(cue);
      if (command.origin != ChatCommand::Origin::answer) command.origin = ChatCommand::Origin::earlier_command;
      return command;
    }
    if (std::ranges::all_of(previous.clauses_, says_nothing)) continue;
    if (cue.verb == Cue::Verb::forget) return std::nullopt;
    const auto first = std::ranges::find(previous.clauses_, Mood::statement, &Clause::mood);
    const bool has_statement = first != previous.clauses_.end();
    const Fact fact =
        has_statement ? previous.take_after(first - previous.clauses_.begin(), first->words, Break::paragraph) : Fact();
    const bool has_asked = previous.has_task();
    if (!has_statement || (has_asked && !is_personal(fact.masked) && cue.force == Cue::Force::plain))
      return cue.verb == Cue::Verb::remember && cue.force == Cue::Force::plain ? from_answer() : std::nullopt;
    if (is_for_this_chat(previous.words_.masked) || earlier_[turn].text.size() > kMaxEarlierTurnBytes / 2)
      return std::nullopt;
    auto command = weigh(cue, fact);
    if (!command) return std::nullopt;
    command->origin = ChatCommand::Origin::earlier_turn;
    command->is_private = asks_to_hide(previous.words_.masked);
    command->is_sure &=
        !has_asked && !starts_with_pronoun(fact.masked) && previous.words_.pasted_from == std::string::npos &&
        previous.words_.text.size() <= kMaxTypedBytes && fact.text.size() * 2 > previous.words_.text.size();
    return command;
  }
  return std::nullopt;
}

std::optional<ChatCommand> MessageReader::command_at(size_t index, const Cue& cue) {
  is_used_[index] = true;
  const Fact fact = take_fact(index, cue);
  if (!fact.text.empty()) return weigh(cue, fact);
  // After a colon, or after a question of its own, the cue points to this message and not to an earlier one.
  const auto before = std::span(clauses_).first(index);
  const bool is_alone = std::ranges::all_of(before, says_nothing);
  if (clauses_[index].ending == Break::colon || (!is_alone && cue.verb == Cue::Verb::remember)) return std::nullopt;
  if (auto earlier = resolve_reference(cue); earlier || cue.verb != Cue::Verb::forget) return earlier;
  // In `I sold the bike, you can forget that`, the first words name the subject.
  const Fact subject = take_before(index, {});
  if (!is_personal(subject.masked) || !mentions_memory(clauses_[index].words)) return std::nullopt;
  return ChatCommand{.verb = ChatCommand::Verb::forget, .statement = subject.text, .is_description = true};
}

std::string MessageReader::rest() const {
  std::string text;
  for (size_t index = 0; index < clauses_.size(); ++index) {
    const Clause& clause = clauses_[index];
    if (!is_used_[index] && clause.mood != Mood::filler)
      text += words_.text.substr(offset_of(clause.whole), clause.whole.size());
  }
  return std::string(trim(text));
}

TurnCommands MessageReader::read() {
  const std::string_view masked = words_.masked;
  TurnCommands result;
  for (size_t index = 0; index < clauses_.size() && result.commands.size() < kMaxCommands; ++index) {
    const size_t start = offset_of(clauses_[index].words);
    if (start >= std::min(words_.pasted_from, kMaxTypedBytes)) break;
    const auto cue = is_used_[index] ? std::nullopt : cue_at(index);
    if (!cue) continue;
    // A later line of a long message is most likely part of a document.
    const bool is_on_first_line = !masked.substr(0, start).contains('\n');
    if (!is_on_first_line && masked.size() > kMaxTypedBytes) break;
    result.may_have_asked |= cue->force != Cue::Force::aside && cue->verb != Cue::Verb::order;

    const std::vector<bool> used_before = is_used_;
    // `…, don't forget` and `…, keep it private` only add to the command before them.
    const bool adds_to_last = !result.commands.empty() && cue->fact.empty() && cue->verb != Cue::Verb::forget &&
                              clauses_[index].ending != Break::colon;
    if (cue->verb == Cue::Verb::hide && cue->fact.empty() && precedes_remember(index)) {
      is_used_[index] = true;
    } else if (adds_to_last) {
      is_used_[index] = true;
      ChatCommand& last = result.commands.back();
      if (last.verb == ChatCommand::Verb::hide && cue->verb == Cue::Verb::remember)
        last.verb = ChatCommand::Verb::remember;
    } else if (auto command = command_at(index, *cue)) {
      command->is_sure &= is_on_first_line && !words_.has_bare_name;
      if (!std::ranges::contains(result.commands, *command)) result.commands.push_back(*std::move(command));
    } else {
      is_used_ = used_before;
    }
  }
  result.may_have_asked |= !result.commands.empty() || mentions_memory(truncate(masked, kMaxTypedBytes)) ||
                           mentions_memory(tail_of(masked, kMaxTypedBytes));
  result.rest = rest();
  const bool is_cut_short = typed_.size() > kMaxMessageBytes && !is_used_.empty() && is_used_.back();
  if (is_cut_short || is_about_wording(ascii_lower(truncate(result.rest, kMaxTypedBytes)))) result.commands.clear();
  if (is_for_this_chat(truncate(masked, kMaxTypedBytes))) {
    std::erase_if(result.commands, [](const ChatCommand& one) { return one.verb != ChatCommand::Verb::hide; });
  }
  if (result.commands.empty()) result.rest = typed_;
  const bool hides = std::ranges::contains(result.commands, ChatCommand::Verb::hide, &ChatCommand::verb);
  for (ChatCommand& command : result.commands) command.is_private |= hides || asks_to_hide(masked);
  return result;
}

}  // namespace

bool opens_with_command(std::string_view typed) {
  const OwnWords words = own_words(truncate(typed, kMaxTypedBytes));
  const std::vector<Clause> clauses = split_clauses(words.masked);
  const auto first = std::ranges::find_if(clauses, [](const Clause& one) { return one.mood != Clause::Mood::filler; });
  const auto cue = first == clauses.end() ? std::nullopt : find_cue(first->words, false);
  return cue && cue->force == Cue::Force::plain;
}

TurnCommands read_commands(std::string_view typed, std::span<const ChatTurn> earlier) {
  return MessageReader(typed, earlier.last(std::min(earlier.size(), kMaxEarlierTurns))).read();
}

}  // namespace memoor
