#include "memory/context/chat_rules.hpp"

#include <algorithm>

#include "support/json.hpp"

namespace memoor {
namespace {

/// Which record the user means is a guess, so whatever rests on it waits for the owner.
Result<Receipts> propose(const Service& service, access::Client caller, const Json& transaction) {
  caller.role = std::min(caller.role, access::Role::propose);
  return service.writes().submit(caller, {Form::transaction}, transaction);
}

Json change_of(const char* operation, const Memory& memory, const char* reason) {
  return {{"operation", operation},        {"domain", memory.record.domain},
          {"record_id", memory.record.id}, {"expected_revision", memory.revision},
          {"source", kStatedInChat},       {"reason", reason}};
}

}  // namespace

access::Client as_model(access::Client caller) {
  if (!caller.is_owner()) return caller;
  caller.role = access::Role::write;
  caller.privacy = Privacy::internal;
  return caller;
}

Result<bool> offer_supersession(const Service& service, const access::Client& caller, const access::Client& reader,
                                const Receipt& receipt) {
  const auto rival = std::ranges::find_if(receipt.related, &Related::conflict);
  if (rival == receipt.related.end() || receipt.status != TransactionStatus::applied) return false;
  const Memory older = TRY(service.reads().get(reader, rival->id));
  const Memory newer = TRY(service.reads().get(caller, receipt.id));
  Json steps = Json::array({change_of("SUPERSEDE", older, "The user seems to have corrected this in a chat"),
                            change_of("ARCHIVE", newer, "Its text now stands in the record that it corrects")});
  steps.front()["content"] = newer.record.content;
  TRY(propose(service, caller, steps));
  return true;
}

Result<Memory> memory_to_forget(const Service& service, const access::Client& reader, Json question) {
  question["limit"] = 1;
  Recall recall = TRY(service.reads().recall(reader, question));
  if (recall.memories.empty()) return fail(Code::not_found, "No memory matches.");
  Memory& best = recall.memories.front();
  if (!best.proposal.empty()) {
    return fail(Code::not_found, "The best match is only a proposal, which the owner can reject.");
  }
  if (best.truncated)
    return fail(Code::invalid_request, "The best match is part of a long note, to be edited by hand.");
  return std::move(best);
}

Result<Receipts> offer_removal(const Service& service, const access::Client& caller, const Memory& memory) {
  return propose(service, caller, change_of("ARCHIVE", memory, "The user asked to forget it"));
}

}  // namespace memoor
