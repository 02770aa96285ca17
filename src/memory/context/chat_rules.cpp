#include "memory/context/chat_rules.hpp"

#include <algorithm>

#include "memory/disclosure.hpp"
#include "record/submission.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr const char* kStatedInChat = "user-stated-in-chat";

/// The client with a role under which every write waits for the owner's approval.
access::Client as_proposer(access::Client client) {
  client.role = std::min(client.role, access::Role::propose);
  return client;
}

TextWrite change_of(Operation operation, const Memory& memory, const char* reason, std::string content = {}) {
  return {operation, memory.record.domain, memory.record.id, memory.revision, std::move(content), kStatedInChat,
          reason};
}

CommandOutcome outcome_of(std::string_view status, std::string_view text, std::string id = {}) {
  return {std::string(status), {outcome_element(fmt("{} Tell the user so.", text)), std::move(id)}};
}

CommandOutcome failure_of(std::string_view summary, const Error& error, std::string id = {}) {
  // The message of an internal error can name a file.
  const std::string message = http_status(error.code) >= 500 ? "Memoor had a fault." : error.message;
  return outcome_of(name_of(error.code), fmt("{} {}", summary, message), std::move(id));
}

}  // namespace

access::Client as_model(access::Client caller) {
  if (!caller.is_owner()) return caller;
  caller.role = access::Role::write;
  caller.privacy = Privacy::internal;
  return caller;
}

ChatCaller::ChatCaller(const access::Client& client, Privacy ceiling)
    : writer(client), reader(reading_for_model(client)) {
  reader.privacy = std::min(reader.privacy, ceiling);
}

CommandOutcome CommandRunner::remember(const ChatCaller& caller, const ChatCommand& command) const {
  const TextWrite addition{.content = command.statement,
                           .source = kStatedInChat,
                           .reason = "The user asked to remember it",
                           .scope = caller.scope,
                           .user_id = caller.user};
  const auto receipts = writes_.submit(caller.writer, make_submission({addition}), {"ADD"});
  if (!receipts) return failure_of("What the user asked to remember was NOT saved.", receipts.error());

  const Receipt& receipt = receipts->results.front();
  std::string text = receipt.status == TransactionStatus::applied
                         ? "What the user asked to remember is saved."
                         : "What the user asked to remember is NOT saved yet: it waits for the owner's approval.";
  if (command.is_partial) text += " That covers the statement after the command, not the rest of the message.";
  if (propose_supersession(caller, receipt).value_or(false)) {
    text += " It seems to correct an earlier memory. Both stand until the owner approves the replacement.";
  }
  CommandOutcome outcome = outcome_of(name_of(receipt.status), text);
  // The model now knows the record's text, so it must get a correction if the record changes.
  if (const auto saved = reads_.get(caller.reader, receipt.id); saved && saved->record.content == command.statement) {
    outcome.line.id = receipt.id;
    outcome.line.hash = content_hash(*saved);
  }
  return outcome;
}

CommandOutcome CommandRunner::forget(const ChatCaller& caller, const ChatCommand& command) const {
  constexpr std::string_view kFailed = "Nothing was forgotten.";
  const auto memory = memory_to_forget(caller, command.statement);
  if (!memory) return failure_of(kFailed, memory.error());
  const std::string& id = memory->record.id;
  const TextWrite removal = change_of(Operation::archive, *memory, "The user asked to forget it");
  const auto receipts = writes_.submit(as_proposer(caller.writer), make_submission({removal}), {"ARCHIVE", id});
  if (!receipts) return failure_of(kFailed, receipts.error(), id);
  return outcome_of(name_of(receipts->status),
                    fmt("The memory {} is NOT forgotten yet: its removal waits for the owner's approval.", id), id);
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

/// The best match, if it is a whole record that can be archived.
Result<Memory> CommandRunner::memory_to_forget(const ChatCaller& caller, const std::string& query) const {
  const RecallRequest request{
      .query = query, .scope = caller.scope, .user_id = std::string(trim(caller.user)), .limit = 1};
  Recall recall = TRY(recaller_.recall(caller.reader, request));
  if (recall.memories.empty()) return fail(Code::not_found, "No memory matches.");
  Memory& best = recall.memories.front();
  if (!best.proposal.empty()) {
    return fail(Code::not_found, "The best match is only a proposal, which the owner can reject.");
  }
  if (best.truncated) {
    return fail(Code::invalid_request, "The best match is part of a long note, to be edited by hand.");
  }
  return std::move(best);
}

}  // namespace memoor
