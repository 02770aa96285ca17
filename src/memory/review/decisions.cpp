#include "memory/review/decisions.hpp"

#include "memory/review/decision.hpp"
#include "memory/summaries.hpp"
#include "memory/visibility.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

Result<Receipts> reject_now(const Decision& decision) {
  const auto& transaction = decision.transaction;
  if (transaction.state == vault::TransactionState::applied)
    return decision.wrong_state(msg("review.undo_instead", "Undo it instead."));
  if (transaction.state == vault::TransactionState::pending) {
    vault::CommitMetadata metadata = TRY(decision.view().history().body(transaction)).metadata;
    metadata.rejection = decision.request.reason;
    TRY(decision.vault.group().reject(transaction, metadata));
  }
  return decision.receipts(transaction.id);
}

}  // namespace

Result<Receipts> Decision::receipts(const std::string& id) const {
  return receipts_for(view(), caller, *TRY(view().history().transaction(id)));
}

std::unexpected<Error> Decision::wrong_state(Message hint) const {
  const auto status = static_cast<TransactionStatus>(transaction.state);
  return fail(Code::revision_conflict,
              msg("review.wrong_state", "The transaction {} is {}.", quote(transaction.id), name_of(status)),
              std::move(hint));
}

bool Decision::is_kept_out(vault::RepoId repo, const vault::Edit& edit) const {
  const Policy& policy = view().policy();
  return edit.after && repo == vault::RepoId::vault &&
         policy.keeps_out_of_git(apply_policy(edit.after->record, edit.after->path, policy).privacy);
}

Result<> Decision::check(vault::RepoId repo, std::span<const vault::Edit> edits, const Message& since,
                         const Message& hint) const {
  for (const vault::Edit& edit : edits) {
    TRY(vault.current(edit.id));
    if (is_kept_out(repo, edit)) {
      return fail(Code::forbidden,
                  msg("review.now_private", "POLICY.md now keeps the record {} out of Git.", quote(edit.id)), hint);
    }
  }
  const auto stale = TRY(first_stale(view(), edits));
  if (!stale) return {};
  return revision_conflict_error(
      view(), caller, TRY(view().find(stale->id)),
      msg("review.record_changed", "The record {} has changed since {}.", quote(stale->id), since), hint);
}

template <class Act>
Result<Receipts> Decisions::decide(const char* operation, const access::Client& caller, std::string_view id,
                                   const Result<DecisionRequest>& request, Act act) const {
  const auto apply = [&](const DecisionRequest& checked) -> Result<Receipts> {
    const std::string fresh_id = new_transaction_id();
    Receipts receipts;
    TRY(writer_.run([&](vault::Vault& vault) -> Result<> {
      const auto transaction = TRY(vault.view().history().transaction(id));
      if (!transaction) return no_such_transaction(id);
      receipts = TRY(act(Decision{registry_, merge_, vault, caller, *transaction, checked, fresh_id}));
      return {};
    }));
    if (on_decision_ && !checked.dry_run) on_decision_(id);
    return receipts;
  };
  return pipeline_.handle(caller, access::Role::owner, "approve, reject or undo a transaction",
                          {operation, std::string(id)}, request, apply);
}

Result<Receipts> Decisions::approve(const access::Client& caller, std::string_view id,
                                    const Result<DecisionRequest>& request) const {
  return decide("APPROVE", caller, id, request, approve_now);
}

Result<Receipts> Decisions::reject(const access::Client& caller, std::string_view id,
                                   const Result<DecisionRequest>& request) const {
  return decide("REJECT", caller, id, request, reject_now);
}

Result<Receipts> Decisions::undo(const access::Client& caller, std::string_view id,
                                 const Result<DecisionRequest>& request) const {
  return decide("UNDO", caller, id, request, undo_now);
}

}  // namespace memoor
