#include "memory/context/commands/command_runner.hpp"

#include <algorithm>

#include "access/proposer.hpp"
#include "record/submission.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr const char* kStatedInChat = "user-stated-in-chat";
constexpr const char* kAnsweredInChat = "assistant-answer-in-chat";
constexpr std::string_view kMeaningOfPrivate =
    "Private means that it stays on the user's device, and only AIs that the owner has cleared can recall it, you "
    "included. This chat's provider has still seen it.";

/// What having all of a description's words adds to a cosine, and the share of a fact's words that its record needs.
constexpr double kWordsCloseness = 0.15, kMinSharedWords = 0.5;
constexpr double kAllWords = 0.99;

/// The model is shown the text, so that it can tell the user which memory was taken to be meant.
std::string named(const Memory& memory) {
  return fmt("The memory {}, {},", memory.record.id, quote(memory.record.content));
}

double shared_words(const Memory& hit) { return hit.explain ? hit.explain->words : 0; }

TextWrite change_of(Operation operation, const Memory& memory, const char* reason, std::string content = {}) {
  return {operation, memory.record.domain, memory.record.id, memory.revision, std::move(content), kStatedInChat,
          reason};
}

CommandOutcome outcome_of(std::string_view status, std::string_view text, std::string id = {}) {
  return {std::string(status), {outcome_element(fmt("{} Tell the user so.", text)), std::move(id)}};
}

CommandOutcome failure_of(std::string_view summary, const Error& error, std::string id = {}) {
  // The message of an internal error can name a file.
  const std::string message = http_status(error.code) >= 500 ? "Memoor had a fault." : std::string(error.message);
  return outcome_of(name_of(error.code), fmt("{} {}", summary, message), std::move(id));
}

/// How the user wants answers holds in every project. Anything else stays in the chat's scope.
std::string scope_for(const ChatCaller& caller, const ChatCommand& command) {
  const std::string& scope = caller.scope.empty() ? caller.writer.default_scope : caller.scope;
  const bool is_wider = command.holds_everywhere && scope.starts_with(kProjectPrefix) &&
                        caller.writer.allows_scope(scope) && caller.writer.allows_scope(kUserScope);
  return is_wider ? std::string(kUserScope) : caller.scope;
}

TextWrite addition_of(const ChatCaller& caller, const ChatCommand& command) {
  const bool is_answer = command.origin == ChatCommand::Origin::answer;
  TextWrite addition{.content = command.statement,
                     .source = is_answer ? kAnsweredInChat : kStatedInChat,
                     .reason = command.is_sure ? "The user asked to remember it" : "The user may want this remembered",
                     .scope = scope_for(caller, command),
                     .user_id = caller.user};
  if (command.is_preference) addition.kind = Kind::preference;
  if (command.is_private) addition.privacy = Privacy::sensitive;
  // An answer may repeat any note that the model was given.
  if (is_answer && caller.reader.privacy > Privacy::internal) addition.privacy = caller.reader.privacy;
  return addition;
}

std::string_view subject_of(const ChatCommand& command) {
  if (command.origin == ChatCommand::Origin::answer) return "Your last answer";
  if (command.origin == ChatCommand::Origin::earlier_turn) return "What the user stated in their previous message";
  return command.is_preference ? "The user's standing instruction" : "What the user asked to remember";
}

}  // namespace

std::vector<CommandOutcome> CommandRunner::run(const ChatCaller& caller, const TurnCommands& turn) const {
  std::vector<CommandOutcome> outcomes;
  for (const ChatCommand& command : turn.commands) {
    if (command.verb == ChatCommand::Verb::remember) {
      outcomes.push_back(remember(caller, command));
      continue;
    }
    const bool forgets = command.verb == ChatCommand::Verb::forget;
    const std::string_view failed = forgets ? "Nothing was forgotten." : "Nothing was saved or made private.";
    const auto memories = memories_meant_by(caller, command);
    if (!memories) {
      outcomes.push_back(failure_of(failed, memories.error()));
      continue;
    }
    if (memories->empty())
      outcomes.push_back(outcome_of(name_of(Code::not_found), fmt("{} No memory matches.", failed)));
    for (const Memory& one : *memories) {
      outcomes.emplace_back(forgets ? forget(caller, one) : hide(caller, command, one)).record = one.record.id;
    }
  }
  if (outcomes.empty() && turn.may_have_asked) {
    outcomes.push_back({"",
                        {outcome_element("Nothing was saved, forgotten or made private by this message. Say so only "
                                         "if the user asked for that; \"Remember: …\" saves a fact.")}});
  }
  return outcomes;
}

CommandOutcome CommandRunner::remember(const ChatCaller& caller, const ChatCommand& command) const {
  const std::string_view subject = subject_of(command);
  const auto receipts = writes_.submit(command.is_sure ? caller.writer : as_proposer(caller.writer),
                                       make_submission({addition_of(caller, command)}), {"ADD"});
  if (!receipts) return failure_of(fmt("{} was NOT saved.", subject), receipts.error());

  const Receipt& receipt = receipts->results.front();
  const bool is_applied = receipt.status == TransactionStatus::applied;
  // An open record with the same words stays open until the owner approves.
  const bool is_still_open = command.is_private && !is_applied && receipt.outcome == Outcome::updated;
  std::string text =
      fmt("{} is {}.", subject, is_applied ? "saved" : "NOT saved yet: it waits for the owner's approval");
  if (is_still_open) text = "This was saved before, and is NOT private yet: that waits for the owner's approval.";
  if (command.is_private) text += fmt(" It {} private. {}", is_applied ? "is" : "will be", kMeaningOfPrivate);
  if (receipt.left_in_history) text += " Git history holds its text until the owner purges it.";
  // A private text must not become the next version of an open record.
  if (!command.is_private && propose_supersession(caller, receipt).value_or(false)) {
    text += " It seems to correct an earlier memory. Both stand until the owner approves the replacement.";
  }
  CommandOutcome outcome = outcome_of(name_of(receipt.status), text);
  outcome.record = receipt.id;
  // The model now knows the record's text, so it must get a correction if the record changes.
  if (const auto saved = reads_.get(caller.reader, receipt.id); saved && saved->record.content == command.statement) {
    outcome.line.id = receipt.id;
    outcome.line.hash = content_hash(*saved);
  }
  return outcome;
}

CommandOutcome CommandRunner::forget(const ChatCaller& caller, const Memory& memory) const {
  const std::string& id = memory.record.id;
  const TextWrite removal = change_of(Operation::archive, memory, "The user asked to forget it");
  const auto receipts = writes_.submit(as_proposer(caller.writer), make_submission({removal}), {"ARCHIVE", id});
  if (!receipts) return failure_of(fmt("{} was NOT forgotten.", named(memory)), receipts.error(), id);
  return outcome_of(name_of(receipts->status),
                    fmt("{} is NOT forgotten yet: its removal waits for the owner's approval.", named(memory)), id);
}

CommandOutcome CommandRunner::hide(const ChatCaller& caller, const ChatCommand& command, const Memory& memory) const {
  const std::string& id = memory.record.id;
  TextWrite change = change_of(Operation::update, memory, "The user asked to keep it from other AIs");
  change.privacy = std::max(memory.record.privacy, Privacy::sensitive);
  const bool is_sure = command.is_sure && memory.record.content == command.statement;
  const auto receipts =
      writes_.submit(is_sure ? caller.writer : as_proposer(caller.writer), make_submission({change}), {"UPDATE", id});
  if (!receipts) return failure_of(fmt("{} was NOT made private.", named(memory)), receipts.error(), id);
  if (receipts->status != TransactionStatus::applied) {
    return outcome_of(name_of(receipts->status),
                      fmt("{} is NOT private yet: other AIs can recall it until the owner approves.", named(memory)),
                      id);
  }
  // The line names no record, since the reader may no longer see it.
  const bool is_in_git = receipts->results.front().left_in_history;
  return outcome_of(name_of(receipts->status),
                    fmt("The memory is now private. {}{}", kMeaningOfPrivate,
                        is_in_git ? " Git history holds its text until the owner purges it." : ""));
}

/// If the new record seems to correct an older one, proposes its text as the older record's next version. If the owner
/// rejects that, both records stay. Gives whether it made a proposal.
Result<bool> CommandRunner::propose_supersession(const ChatCaller& caller, const Receipt& receipt) const {
  const auto conflicting = std::ranges::find_if(receipt.related, &Related::conflict);
  if (conflicting == receipt.related.end() || receipt.status != TransactionStatus::applied) return false;
  const Memory older = TRY(reads_.get(caller.reader, conflicting->id));
  const Memory newer = TRY(reads_.get(caller.writer, receipt.id));
  const auto submission = make_submission(
      {change_of(Operation::supersede, older, "The user seems to have corrected this in a chat", newer.record.content),
       change_of(Operation::archive, newer, "Its text now stands in the record that it corrects")});
  TRY(writes_.submit(as_proposer(caller.writer), submission));
  return true;
}

/// The record with the statement's text, or else the closest and any others with all the words of a description. Each
/// is a whole record that can be changed.
Result<std::vector<Memory>> CommandRunner::memories_meant_by(const ChatCaller& caller,
                                                             const ChatCommand& command) const {
  const RecallRequest request{
      .query = command.statement, .scope = caller.scope, .user_id = std::string(trim(caller.user)), .explain = true};
  Recall recall = TRY(recaller_.recall(caller.reader, request));
  auto best =
      std::ranges::find_if(recall.memories, [&](const Memory& one) { return one.record.content == command.statement; });
  // If an earlier command's record is gone or hidden, a similar one is not meant in its place.
  const bool is_exact =
      command.origin == ChatCommand::Origin::earlier_command || command.origin == ChatCommand::Origin::answer;
  if (best == recall.memories.end() && !is_exact) {
    // A search also gives what goes with the subject. Here only the subject itself will do.
    const auto closeness = [&](const Memory& one) {
      return one.similarity.value_or(0) + kWordsCloseness * shared_words(one);
    };
    best = std::ranges::max_element(recall.memories, {}, closeness);
    // If the user stated the fact itself, a record of it has most of those words.
    if (best != recall.memories.end() && !command.is_description && shared_words(*best) < kMinSharedWords)
      best = recall.memories.end();
  }
  if (best == recall.memories.end()) return {};
  if (!best->proposal.empty()) {
    return fail(Code::not_found,
                msg("chat.match_is_proposal", "The best match is only a proposal, which the owner can reject."));
  }
  if (best->truncated) {
    return fail(Code::invalid_request,
                msg("chat.match_in_long_note", "The best match is part of a long note, to be edited by hand."));
  }
  std::vector<Memory> meant = {*best};
  if (!command.is_description || best->record.content == command.statement) return meant;
  for (const Memory& other : recall.memories) {
    const bool can_change = other.proposal.empty() && !other.truncated;
    if (&other != &*best && can_change && shared_words(other) >= kAllWords) meant.push_back(other);
  }
  return meant;
}

}  // namespace memoor
