#include "gateway/capture.hpp"

#include "memory/context/chat_rules.hpp"
#include "support/format.hpp"
#include "support/json.hpp"

namespace memoor::gateway {
namespace {

Captured told(std::string_view status, std::string_view text, std::string id = {}) {
  return {std::string(status), {outcome_element(fmt("{} Tell the user so.", text)), std::move(id)}};
}

Captured refused(std::string_view what, const Error& error, std::string id = {}) {
  // The message of a fault can name a file.
  const bool is_fault = http_status(error.code) >= 500;
  return told(name_of(error.code), fmt("{} {}", what, is_fault ? "Memoor had a fault." : error.message), std::move(id));
}

Captured remember(const Service& service, const Party& party, const Command& command) {
  const Json request = party.asking(
      {{"content", command.statement}, {"source", kStatedInChat}, {"reason", "The user asked to remember it"}});
  const auto receipts = service.writes().submit(party.caller, {Form::memory}, request);
  if (!receipts) return refused("What the user asked to remember was NOT saved.", receipts.error());

  const Receipt& receipt = receipts->results.front();
  std::string text = receipt.status == TransactionStatus::applied
                         ? "What the user asked to remember is saved."
                         : "What the user asked to remember is NOT saved yet: it waits for the owner's approval.";
  if (command.is_partial) text += " That covers the statement after the command, not the rest of the message.";
  if (offer_supersession(service, party.caller, party.reader, receipt).value_or(false)) {
    text += " It seems to correct an earlier memory. Both stand until the owner approves the replacement.";
  }
  Captured captured = told(name_of(receipt.status), text);
  // The conversation now knows the record, and should hear when it changes.
  if (const auto saved = service.reads().get(party.reader, receipt.id);
      saved && saved->record.content == command.statement) {
    captured.line.id = receipt.id;
    captured.line.stamp = stamp_of(*saved);
  }
  return captured;
}

Captured forget(const Service& service, const Party& party, const Command& command) {
  constexpr std::string_view kFailed = "Nothing was forgotten.";
  const auto memory = memory_to_forget(service, party.reader, party.asking({{"query", command.statement}}));
  if (!memory) return refused(kFailed, memory.error());
  const std::string& id = memory->record.id;
  const auto receipts = offer_removal(service, party.caller, *memory);
  if (!receipts) return refused(kFailed, receipts.error(), id);
  return told(name_of(receipts->status),
              fmt("The memory {} is NOT forgotten yet: its removal waits for the owner's approval.", id), id);
}

}  // namespace

Captured capture(const Service& service, const Party& party, const Command& command) {
  return command.verb == Command::Verb::remember ? remember(service, party, command) : forget(service, party, command);
}

}  // namespace memoor::gateway
