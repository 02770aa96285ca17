// Taking back an applied transaction, whole or as far as that is possible, and taking back a rejection.

#include <algorithm>

#include "memory/disclosure.hpp"
#include "memory/expiry.hpp"
#include "memory/review/decision.hpp"
#include "memory/summaries.hpp"
#include "memory/visibility.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

/// A page that is unchanged since the commit is restored byte for byte, so each record returns to its old position.
Result<> restore_whole_pages(vault::Store& store, const git::Commit& undone, std::vector<git::File>& files) {
  const git::Repository& git = *store.repository();
  for (git::File& file : files) {
    const git::Id current = TRY(store.read(file.path)).transform(git::blob_id).value_or("");
    if (current != TRY(git.blob_at(undone.id, file.path))) continue;
    const git::Id before = TRY(git.blob_at(undone.parent, file.path));
    file.bytes = before.empty() ? std::nullopt : std::optional(TRY(git.blob(before)));
  }
  return {};
}

/// The ids of the records that must stay as they are. `edits` are the reversed ones.
Result<std::set<std::string>> records_to_leave(const Decision& decision, std::span<const vault::Step> steps,
                                               std::span<const vault::Edit> edits) {
  vault::View& view = decision.view();
  const vault::RepoId repo = decision.transaction.repo;
  std::set<std::string> left;
  // The records of one step go together, and a retired record needs the one that has replaced it.
  std::multimap<std::string, std::string> needs;
  for (const vault::Edit& edit : edits) {
    const auto now = TRY(decision.vault.current(edit.id));
    const bool is_private_now =
        repo == vault::RepoId::vault && view.policy().keeps_out_of_git(TRY(view.ledger().level_of(edit.id)));
    if (is_private_now || decision.is_kept_out(repo, edit) || TRY(first_stale(view, {&edit, 1}))) left.insert(edit.id);
    if (now && is_retired(now->record.status)) needs.emplace(edit.id, now->record.superseded_by);
  }
  for (const vault::Step& step : steps) {
    for (const std::string& other : step.others) needs.insert({{step.id, other}, {other, step.id}});
  }
  for (std::vector<std::string> waiting(std::from_range, left); !waiting.empty();) {
    const auto [first, last] = needs.equal_range(waiting.back());
    waiting.pop_back();
    for (auto need = first; need != last; ++need) {
      if (left.insert(need->second).second) waiting.push_back(need->second);
    }
  }
  return left;
}

/// The record as it is now, or else as it last was.
Result<NotUndone> describe_left(const Decision& decision, const vault::Edit& edit) {
  vault::View& view = decision.view();
  const auto now = TRY(view.find(edit.id));
  const Record record = now ? now->record : TRY(effective_past_record(view, edit.before ? *edit.before : *edit.after));
  NotUndone left{.cause = NotUndone::Cause::linked};
  if (TRY(first_stale(view, {&edit, 1}))) left.cause = now ? NotUndone::Cause::changed : NotUndone::Cause::deleted;
  if (!decision.caller.sees(record)) return left;
  return NotUndone{edit.id, record.title, record.content, left.cause};
}

/// What is still to be undone of a transaction.
struct Reversal {
  /// With the edits reversed.
  vault::TransactionBody body;
  /// Whether the edits put everything back exactly as it was.
  bool is_whole = true;
  std::vector<NotUndone> left;
};

Result<Reversal> plan_reversal(const Decision& decision) {
  vault::View& view = decision.view();
  Reversal reversal{TRY(view.history().body(decision.transaction))};
  auto& [metadata, commit, edits] = reversal.body;
  const size_t all = edits.size();
  const auto undone = TRY(view.history().undone_records(decision.transaction.id));
  if (decision.request.partial || !undone.empty()) edits = TRY(not_yet_undone(view, std::move(edits), undone));
  for (vault::Edit& edit : edits) std::swap(edit.before, edit.after);
  if (decision.request.partial) {
    const auto left = TRY(records_to_leave(decision, metadata.steps, edits));
    std::set<std::string> subjects;
    for (const vault::Step& step : metadata.steps) subjects.insert(step.id);
    for (const vault::Edit& edit : edits) {
      if (left.contains(edit.id) && subjects.contains(edit.id))
        reversal.left.push_back(TRY(describe_left(decision, edit)));
    }
    std::erase_if(edits, [&](const vault::Edit& edit) { return left.contains(edit.id); });
  }
  const bool has_lost_expiry = remove_past_expiries(edits, view.now());
  reversal.is_whole = edits.size() == all && !has_lost_expiry;
  return reversal;
}

std::vector<vault::Step> undo_steps(const Decision& decision, const vault::TransactionBody& reversed) {
  std::map<std::string, std::string> paths;
  for (const vault::Edit& edit : reversed.edits) paths[edit.id] = (edit.after ? edit.after : edit.before)->path;
  const auto edited = paths;
  std::vector<vault::Step> steps;
  for (vault::Step step : reversed.metadata.steps) {
    const auto path = paths.extract(step.id);
    std::erase_if(step.others, [&](const std::string& other) { return !edited.contains(other); });
    if (!path && step.others.empty()) continue;
    steps.push_back({"UNDO", step.id, std::string(name_of(Outcome::undone)), path ? path.mapped() : step.path,
                     decision.caller.name, decision.request.reason, std::move(step.others)});
  }
  return steps;
}

Result<Receipts> reverse(const Decision& decision, const Reversal& reversal) {
  const vault::TransactionInfo& transaction = decision.transaction;
  const DecisionRequest& request = decision.request;
  const vault::TransactionBody& body = reversal.body;
  vault::View& view = decision.view();
  const std::string id =
      request.key.empty() ? decision.fresh_id : TRY(id_for_key(view, decision.caller.name, request.key));
  const std::string fingerprint = sha256(fmt("undo\n{}\n{}", transaction.id, request.reason)).substr(0, 32);
  if (const auto known = request.dry_run ? std::nullopt : TRY(view.history().transaction(id))) {
    if (known->fingerprint == fingerprint) return decision.receipts(id);
    return key_reused(request.key);
  }
  const git::Id head = TRY(view.history().head(vault::RepoId::vault));
  if (body.edits.empty()) {
    if (request.partial)
      return Receipts{id, request.dry_run ? TransactionStatus::preview : TransactionStatus::applied, head};
    const std::string undo = TRY(view.history().undone_by(transaction.id));
    if (undo.empty())
      return fail(Code::invalid_request,
                  msg("review.changed_nothing", "The transaction {} changed no record.", quote(transaction.id)));
    return fail(Code::revision_conflict,
                msg("review.already_undone", "The transaction {} has been undone already.", quote(transaction.id)),
                msg("review.undo_the_undo", "To bring it back, undo {}.", undo));
  }
  if (!request.dry_run) TRY(decision.registry.refuse_if_paused());
  TRY(decision.check(
      transaction.repo, body.edits, msg("review.since_transaction", "that transaction"),
      msg("review.undo_later_first", "Undo the later change first, or change the record as it is now.")));
  const vault::CommitMetadata metadata{.transaction = id,
                                       .client = decision.caller.name,
                                       .fingerprint = fingerprint,
                                       .undoes = transaction.id,
                                       .is_list = body.metadata.is_list,
                                       .steps = undo_steps(decision, body)};
  vault::PendingCommit pending = TRY(prepare_commit(decision.vault, transaction.repo, metadata, body.edits));
  if (reversal.is_whole) TRY(restore_whole_pages(decision.vault.store(transaction.repo), body.commit, pending.files));
  if (request.dry_run) return preview_for(view, decision.caller, {metadata, body.commit, body.edits}, head);
  TRY(decision.vault.group().commit(std::move(pending)));
  return decision.receipts(id);
}

}  // namespace

Result<Receipts> undo_now(const Decision& decision) {
  const vault::TransactionInfo& transaction = decision.transaction;
  const DecisionRequest& request = decision.request;
  if (transaction.state == vault::TransactionState::applied) {
    Reversal reversal = TRY(plan_reversal(decision));
    Receipts receipts = TRY(reverse(decision, reversal));
    if (request.partial) receipts.not_undone = std::move(reversal.left);
    return receipts;
  }
  if (transaction.state == vault::TransactionState::rejected) {
    if (request.dry_run) {
      return preview_for(decision.view(), decision.caller, TRY(decision.view().history().body(transaction)),
                         transaction.commit);
    }
    TRY(decision.vault.group().reopen(transaction));
  } else if (!request.partial) {
    return decision.wrong_state(msg("review.only_decided", "Only an applied or a rejected transaction can be undone."));
  }
  return decision.receipts(transaction.id);
}

}  // namespace memoor
