#include "memory/review/decisions.hpp"

#include <algorithm>

#include "memory/review/proposed_repeats.hpp"
#include "memory/summaries.hpp"
#include "memory/visibility.hpp"
#include "record/page.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::TransactionState;

/// One decision, on the writer's thread.
struct Decision {
  access::Registry& registry;
  MergeMode merge;
  vault::Vault& vault;
  const access::Client& caller;
  vault::TransactionInfo entry;
  const DecisionRequest& request;
  /// The id of the transaction that an undo makes, if the caller gave no key.
  std::string fresh_id;

  vault::View& view() const { return vault.view(); }

  Result<Receipts> receipts(const std::string& id) const {
    return receipts_for(view(), caller, *TRY(view().history().transaction(id)));
  }

  std::unexpected<Error> too_late(std::string hint) const {
    const auto status = static_cast<TransactionStatus>(entry.state);
    return fail(Code::revision_conflict, fmt("The transaction {} is {}.", quote(entry.id), name_of(status)),
                std::move(hint));
  }

  /// Fails unless every record is as the edits expect, and may still be committed where it is.
  Result<> check(std::span<const vault::Edit> edits, std::string_view since, const std::string& hint) const {
    for (const vault::Edit& edit : edits) {
      TRY(vault.current(edit.id));
      const auto placed =
          edit.after.transform([&](auto& after) { return apply_policy(after.record, after.path, view().policy()); });
      if (placed && entry.repo == vault::RepoId::vault && view().policy().keeps_out_of_git(placed->privacy)) {
        return fail(Code::forbidden, fmt("POLICY.md now keeps the record {} out of Git.", quote(edit.id)), hint);
      }
    }
    const auto stale = TRY(first_stale(view(), edits));
    if (!stale) return {};
    return conflict_with(view(), caller, TRY(view().find(stale->id)),
                         fmt("The record {} has changed since {}.", quote(stale->id), since), hint);
  }
};

/// Gives whether any text changed.
Result<bool> reword(vault::TransactionBody& body, const std::map<std::string, std::string>& wordings) {
  bool changed = false;
  for (const auto& [id, content] : wordings) {
    const auto edit = std::ranges::find(body.edits, id, &vault::Edit::id);
    if (edit == body.edits.end() || !edit->after || is_retired(edit->after->record.status)) {
      return fail(Code::invalid_request, fmt("The transaction proposes no text for the record {}.", quote(id)));
    }
    const vault::Version& proposed = *edit->after;
    if (proposed.record.content == content) continue;
    Record record = proposed.record;
    record.content = content;
    auto version = vault::find_version(proposed.path, rewrite_block(proposed.block, proposed.record, record), id);
    if (!version || version->fault || version->record.content != content) {
      return fail(Code::invalid_request, "The record would not read back from Markdown as it was sent.");
    }
    edit->after = std::move(version);
    changed = true;
  }
  return changed;
}

Result<Receipts> approve_now(const Decision& decision) {
  const auto& entry = decision.entry;
  if (entry.state == TransactionState::rejected) return decision.too_late("Have it proposed again.");
  vault::TransactionBody body = TRY(decision.view().history().body(entry));
  if (TRY(reword(body, decision.request.edits)) && entry.state == TransactionState::applied) {
    return decision.too_late("Change the record as it is now.");
  }
  if (entry.state == TransactionState::pending) {
    TRY(decision.registry.refuse_if_paused());
    TRY(settle_repeats(decision.vault, decision.registry, decision.merge, entry, body));
    TRY(decision.check(body.edits, "this was proposed",
                       "Reject the proposal, and make the change afresh if it still holds."));
    body.metadata.approved_by = decision.caller.name;
    TRY(decision.vault.group().commit(TRY(prepare_commit(decision.vault, entry.repo, body.metadata, body.edits))));
  }
  return decision.receipts(entry.id);
}

Result<Receipts> reject_now(const Decision& decision) {
  const auto& entry = decision.entry;
  if (entry.state == TransactionState::applied) return decision.too_late("Undo it instead.");
  if (entry.state == TransactionState::pending) {
    vault::CommitMetadata note = TRY(decision.view().history().body(entry)).metadata;
    note.rejection = decision.request.reason;
    TRY(decision.vault.group().reject(entry, note));
  }
  return decision.receipts(entry.id);
}

/// A page that nobody has touched since goes back byte for byte, each record to its old place on it.
Result<> restore_whole_pages(vault::Store& store, const git::Commit& undone, std::vector<git::File>& files) {
  const git::Repository& git = *store.repository();
  for (git::File& file : files) {
    const git::Id present = TRY(store.read(file.path)).transform(git::blob_id).value_or("");
    if (present != TRY(git.blob_at(undone.id, file.path))) continue;
    const git::Id before = TRY(git.blob_at(undone.parent, file.path));
    file.bytes = before.empty() ? std::nullopt : std::optional(TRY(git.blob(before)));
  }
  return {};
}

Result<Receipts> undo_now(const Decision& decision) {
  const auto& entry = decision.entry;
  vault::View& view = decision.view();
  const std::string id = decision.request.key.empty()
                             ? decision.fresh_id
                             : TRY(id_for_key(view, decision.caller.name, decision.request.key));
  const std::string fingerprint = sha256(fmt("undo\n{}\n{}", entry.id, decision.request.reason)).substr(0, 32);
  if (const auto known = decision.request.dry_run ? std::nullopt : TRY(view.history().transaction(id))) {
    if (known->fingerprint == fingerprint) return decision.receipts(id);
    return key_reused(decision.request.key);
  }
  if (entry.state != TransactionState::applied) return decision.too_late("Only an applied transaction can be undone.");
  if (const std::string undo = TRY(view.history().undone_by(entry.id)); !undo.empty()) {
    return fail(Code::revision_conflict, fmt("The transaction {} has been undone already.", quote(entry.id)),
                fmt("To bring it back, undo {}.", undo));
  }
  if (!decision.request.dry_run) TRY(decision.registry.refuse_if_paused());

  vault::TransactionBody body = TRY(view.history().body(entry));
  std::map<std::string, std::string> paths;
  for (vault::Edit& edit : body.edits) {
    std::swap(edit.before, edit.after);
    paths[edit.id] = (edit.after ? edit.after : edit.before)->path;
  }
  TRY(decision.check(body.edits, "that transaction",
                     "Undo the later change first, or change the record as it is now."));
  vault::CommitMetadata note{.transaction = id,
                             .client = decision.caller.name,
                             .fingerprint = fingerprint,
                             .undoes = entry.id,
                             .is_list = body.metadata.is_list};
  for (vault::Step& step : body.metadata.steps) {
    const auto path = paths.extract(step.id);
    if (!path && step.others.empty()) continue;
    note.steps.push_back({"UNDO", step.id, std::string(name_of(Outcome::undone)), path ? path.mapped() : step.path,
                          decision.caller.name, decision.request.reason, std::move(step.others)});
  }
  if (note.steps.empty())
    return fail(Code::invalid_request, fmt("The transaction {} changed no record.", quote(entry.id)));
  vault::PendingCommit landing = TRY(prepare_commit(decision.vault, entry.repo, note, body.edits));
  TRY(restore_whole_pages(decision.vault.store(entry.repo), body.commit, landing.files));
  if (!decision.request.dry_run) {
    TRY(decision.vault.group().commit(std::move(landing)));
    return decision.receipts(note.transaction);
  }
  Receipts preview{
      note.transaction, TransactionStatus::preview, TRY(view.history().head(vault::RepoId::vault)), {}, note.is_list};
  auto diffs = diffs_of(note.steps, body.edits);
  for (size_t at = 0; const vault::Step& step : note.steps) {
    preview.results.push_back({step.id, note.transaction, preview.status, Outcome::undone, preview.revision, step.path,
                               std::move(diffs[at++])});
  }
  return preview;
}

}  // namespace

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
    if (on_decision_) on_decision_();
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
