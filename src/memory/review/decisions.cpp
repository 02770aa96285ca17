#include "memory/review/decisions.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "memory/expiry.hpp"
#include "memory/summaries.hpp"
#include "memory/visibility.hpp"
#include "memory/write/operations.hpp"
#include "record/layout.hpp"
#include "record/page.hpp"
#include "support/crypto.hpp"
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
  vault::TransactionInfo transaction;
  const DecisionRequest& request;
  /// The id of the transaction that an undo makes, if the caller gave no key.
  std::string fresh_id;

  vault::View& view() const { return vault.view(); }

  Result<Receipts> receipts(const std::string& id) const {
    return receipts_for(view(), caller, *TRY(view().history().transaction(id)));
  }

  std::unexpected<Error> wrong_state(Message hint) const {
    const auto status = static_cast<TransactionStatus>(transaction.state);
    return fail(Code::revision_conflict,
                msg("review.wrong_state", "The transaction {} is {}.", quote(transaction.id), name_of(status)),
                std::move(hint));
  }

  /// Fails unless every record is as the edits expect, and may still be committed where it is.
  Result<> check(std::span<const vault::Edit> edits, const Message& since, const Message& hint) const {
    for (const vault::Edit& edit : edits) {
      TRY(vault.current(edit.id));
      const auto effective =
          edit.after.transform([&](auto& after) { return apply_policy(after.record, after.path, view().policy()); });
      if (effective && transaction.repo == vault::RepoId::vault &&
          view().policy().keeps_out_of_git(effective->privacy)) {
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
};

/// Replaces the proposed texts with the owner's. Gives whether any text changed.
Result<bool> reword(vault::TransactionBody& body, const std::map<std::string, std::string>& new_texts) {
  bool changed = false;
  for (const auto& [id, content] : new_texts) {
    const auto edit = std::ranges::find(body.edits, id, &vault::Edit::id);
    if (edit == body.edits.end() || !edit->after || is_retired(edit->after->record.status)) {
      return fail(Code::invalid_request,
                  msg("review.no_text_for_record", "The transaction proposes no text for the record {}.", quote(id)));
    }
    const vault::Version& proposed = *edit->after;
    if (proposed.record.content == content) continue;
    Record record = proposed.record;
    record.content = content;
    auto version = vault::find_version(proposed.path, rewrite_block(proposed.block, proposed.record, record), id);
    if (!version || version->fault || version->record.content != content) {
      return fail(Code::invalid_request,
                  msg("write.would_not_read_back", "The record would not read back from Markdown as it was sent."));
    }
    edit->after = std::move(version);
    changed = true;
  }
  return changed;
}

/// A proposal stores its edits and not its request, so the client's choices are inferred from the record.
RepeatCriteria criteria_of(const vault::Version& version, Instant proposed, MergeMode mode) {
  static const RE2 generated_id("[mi]-[0-9a-z]{12}");
  const Record& record = version.record;
  const bool is_own_file =
      Path(version.path).stem().string().starts_with(file_stem(record.title.empty() ? record.content : record.title));
  const bool is_dated_now =
      record.recorded_at && std::chrono::abs(proposed - record.recorded_at->instant) < std::chrono::minutes(1);
  return {.id = RE2::FullMatch(record.id, generated_id) ? "" : record.id,
          .page = is_own_file ? "" : version.path,
          .is_dated = !is_dated_now,
          .keeps_variants = mode == MergeMode::off};
}

/// Whether no other record of the proposal mentions this id.
bool is_unreferenced(const vault::TransactionBody& body, const std::string& id) {
  return std::ranges::none_of(body.edits, [&](const vault::Edit& edit) {
    return edit.id != id && edit.after && edit.after->block.contains(id);
  });
}

/// If a proposed fact has been saved while the proposal waited, turns its addition into a repeat of the saved record.
Result<> merge_saved_repeats(vault::Vault& vault, access::Registry& registry, MergeMode merge,
                             const vault::TransactionInfo& proposal, vault::TransactionBody& body) {
  // The saved record must be one that the author may see. The inbox and upkeep are not in the registry.
  const access::Client author =
      registry.named(proposal.client).value_or(access::Client{proposal.client, access::Role::propose});
  Draft draft(vault, author, vault.now());
  for (vault::Step& step : body.metadata.steps) {
    if (step.outcome != name_of(Outcome::added) || !step.others.empty()) continue;
    const auto edit = std::ranges::find(body.edits, step.id, &vault::Edit::id);
    if (edit == body.edits.end() || edit->before || !edit->after) continue;
    const Record record = apply_policy(edit->after->record, edit->after->path, draft.policy());
    const auto duplicate =
        TRY(find_duplicate(draft, record, criteria_of(*edit->after, body.commit.time, merge), {}, false));
    if (!duplicate || !draft.check_changeable(*duplicate)) continue;
    // A private repeat moves a committed record to the private store, but no commit can move a record back.
    if (std::max(duplicate->repo, draft.repo_for(record)) != proposal.repo) continue;
    // If the proposal lists the record as related, the client knew of it and chose to keep both.
    if (std::ranges::contains(step.related | std::views::keys, duplicate->record.id)) continue;
    const bool is_changed_too = std::ranges::contains(body.edits, duplicate->record.id, &vault::Edit::id);
    if (duplicate->record.id != record.id && (is_changed_too || !is_unreferenced(body, record.id))) continue;
    TRY(draft_repeat(draft, *duplicate, record, {.source = step.source, .reason = step.reason}));
    body.edits.erase(edit);
    const vault::Step merged = step = draft.steps().back().metadata;
    for (vault::Step& other : body.metadata.steps) {
      if (other.id != record.id) continue;
      other.id = merged.id;
      other.path = merged.path;
    }
  }
  body.edits.append_range(draft.edits());
  return {};
}

/// The record in whose favour a proposal archives another may have been retired while the proposal waited.
Result<> check_proposed_successors(const Decision& decision, const vault::TransactionBody& body) {
  Draft draft(decision.vault, decision.caller, decision.vault.now());
  for (const vault::Edit& edit : body.edits) {
    if (!edit.before || !edit.after || edit.after->record.status != Status::archived) continue;
    const std::string& named = edit.after->record.superseded_by;
    if (named.empty() || named == edit.before->record.superseded_by) continue;
    const std::string id = TRY(decision.view().ledger().resolve(named));
    if (std::ranges::contains(body.edits, id, &vault::Edit::id)) continue;
    auto checked = check_successor(draft, edit.id, id);
    if (!checked) checked.error().hint = msg("review.reject", "Reject the proposal.");
    TRY(checked);
  }
  return {};
}

Result<Receipts> approve_now(const Decision& decision) {
  const auto& transaction = decision.transaction;
  if (transaction.state == TransactionState::rejected)
    return decision.wrong_state(msg("review.propose_again", "Have it proposed again."));
  vault::TransactionBody body = TRY(decision.view().history().body(transaction));
  if (TRY(reword(body, decision.request.edits)) && transaction.state == TransactionState::applied) {
    return decision.wrong_state(msg("review.change_record", "Change the record as it is now."));
  }
  if (transaction.state == TransactionState::pending) {
    TRY(decision.registry.refuse_if_paused());
    TRY(merge_saved_repeats(decision.vault, decision.registry, decision.merge, transaction, body));
    TRY(decision.check(
        body.edits, msg("review.since_proposed", "this was proposed"),
        msg("review.reject_and_redo", "Reject the proposal, and make the change afresh if it still holds.")));
    TRY(check_proposed_successors(decision, body));
    remove_past_expiries(body.edits, decision.view().now());
    body.metadata.approved_by = decision.caller.name;
    TRY(decision.vault.group().commit(
        TRY(prepare_commit(decision.vault, transaction.repo, body.metadata, body.edits))));
  }
  return decision.receipts(transaction.id);
}

Result<Receipts> reject_now(const Decision& decision) {
  const auto& transaction = decision.transaction;
  if (transaction.state == TransactionState::applied)
    return decision.wrong_state(msg("review.undo_instead", "Undo it instead."));
  if (transaction.state == TransactionState::pending) {
    vault::CommitMetadata metadata = TRY(decision.view().history().body(transaction)).metadata;
    metadata.rejection = decision.request.reason;
    TRY(decision.vault.group().reject(transaction, metadata));
  }
  return decision.receipts(transaction.id);
}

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

Result<Receipts> undo_now(const Decision& decision) {
  const auto& transaction = decision.transaction;
  vault::View& view = decision.view();
  const std::string id = decision.request.key.empty()
                             ? decision.fresh_id
                             : TRY(id_for_key(view, decision.caller.name, decision.request.key));
  const std::string fingerprint = sha256(fmt("undo\n{}\n{}", transaction.id, decision.request.reason)).substr(0, 32);
  if (const auto known = decision.request.dry_run ? std::nullopt : TRY(view.history().transaction(id))) {
    if (known->fingerprint == fingerprint) return decision.receipts(id);
    return key_reused(decision.request.key);
  }
  if (transaction.state != TransactionState::applied)
    return decision.wrong_state(msg("review.only_applied", "Only an applied transaction can be undone."));
  if (const std::string undo = TRY(view.history().undone_by(transaction.id)); !undo.empty()) {
    return fail(Code::revision_conflict,
                msg("review.already_undone", "The transaction {} has been undone already.", quote(transaction.id)),
                msg("review.undo_the_undo", "To bring it back, undo {}.", undo));
  }
  if (!decision.request.dry_run) TRY(decision.registry.refuse_if_paused());

  vault::TransactionBody body = TRY(view.history().body(transaction));
  std::map<std::string, std::string> paths;
  for (vault::Edit& edit : body.edits) {
    std::swap(edit.before, edit.after);
    paths[edit.id] = (edit.after ? edit.after : edit.before)->path;
  }
  TRY(decision.check(
      body.edits, msg("review.since_transaction", "that transaction"),
      msg("review.undo_later_first", "Undo the later change first, or change the record as it is now.")));
  vault::CommitMetadata metadata{.transaction = id,
                                 .client = decision.caller.name,
                                 .fingerprint = fingerprint,
                                 .undoes = transaction.id,
                                 .is_list = body.metadata.is_list};
  for (vault::Step& step : body.metadata.steps) {
    const auto path = paths.extract(step.id);
    if (!path && step.others.empty()) continue;
    metadata.steps.push_back({"UNDO", step.id, std::string(name_of(Outcome::undone)), path ? path.mapped() : step.path,
                              decision.caller.name, decision.request.reason, std::move(step.others)});
  }
  if (metadata.steps.empty())
    return fail(Code::invalid_request,
                msg("review.changed_nothing", "The transaction {} changed no record.", quote(transaction.id)));
  const bool has_lost_expiry = remove_past_expiries(body.edits, view.now());
  vault::PendingCommit pending = TRY(prepare_commit(decision.vault, transaction.repo, metadata, body.edits));
  if (!has_lost_expiry) TRY(restore_whole_pages(decision.vault.store(transaction.repo), body.commit, pending.files));
  if (!decision.request.dry_run) {
    TRY(decision.vault.group().commit(std::move(pending)));
    return decision.receipts(metadata.transaction);
  }
  Receipts preview{metadata.transaction,
                   TransactionStatus::preview,
                   TRY(view.history().head(vault::RepoId::vault)),
                   {},
                   metadata.is_list};
  auto diffs = diffs_of(metadata.steps, body.edits);
  for (size_t at = 0; const vault::Step& step : metadata.steps) {
    preview.results.push_back({step.id, metadata.transaction, preview.status, Outcome::undone, preview.revision,
                               step.path, std::move(diffs[at++])});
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
