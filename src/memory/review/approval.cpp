// Approving a proposal: as it stands, or with the owner's changes.

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "memory/expiry.hpp"
#include "memory/relations.hpp"
#include "memory/review/decision.hpp"
#include "memory/review/rebase.hpp"
#include "memory/summaries.hpp"
#include "memory/visibility.hpp"
#include "memory/write/operations.hpp"
#include "record/file_names.hpp"
#include "record/layout.hpp"
#include "record/page.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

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
    // The words that the owner took out must not stay in the name of a file that the proposal makes.
    const bool is_new_file = !edit->before || edit->before->path != proposed.path;
    const std::string path =
        is_new_file ? renamed_path(proposed.path, proposed.record, record).value_or(proposed.path) : proposed.path;
    for (vault::Step& step : body.metadata.steps) {
      if (step.id == id) step.path = path;
    }
    auto version = vault::find_version(path, rewrite_block(proposed.block, proposed.record, record), id);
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
  const bool is_own_file = Path(version.path).stem().string().starts_with(file_stem(naming_text(record)));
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

/// What an approval commits to one repository.
struct Approval {
  vault::RepoId repo = vault::RepoId::vault;
  vault::TransactionBody body;

  void add(Draft& draft) {
    for (const Draft::Step& step : draft.steps()) body.metadata.steps.push_back(step.metadata);
    body.edits.append_range(draft.edits());
    body.metadata.is_list = body.metadata.is_list || body.metadata.steps.size() > 1;
  }
};

/// The record that the approval saves in place of an old one. `proposed` has the steps as they were proposed.
Result<vault::StoredRecord> replacing_record(vault::View& view, const Approval& approval,
                                             std::span<const vault::Step> proposed, const Replacement& replacement) {
  const auto& edits = approval.body.edits;
  const auto step = std::ranges::find_if(proposed, [&](const vault::Step& one) {
    if (!replacement.new_id.empty()) return one.id == replacement.new_id;
    return proposed.size() == 1 || std::ranges::contains(one.related | std::views::keys, replacement.old_id);
  });
  // The step may have become a repeat of a saved record, and so have another id.
  const std::string id = step == proposed.end() ? "" : approval.body.metadata.steps[step - proposed.begin()].id;
  auto stored = TRY(view.find(id));
  if (const auto edit = std::ranges::find(edits, id, &vault::Edit::id); edit != edits.end() && edit->after) {
    stored = {.repo = approval.repo, .record = apply_policy(edit->after->record, edit->after->path, view.policy())};
  }
  if (!stored || is_retired(stored->record.status) || id == replacement.old_id ||
      std::ranges::contains(edits, replacement.old_id, &vault::Edit::id)) {
    return fail(Code::invalid_request,
                msg("review.no_replacement", "The transaction has no record that can take the place of {}.",
                    quote(replacement.old_id)));
  }
  return *std::move(stored);
}

/// Archives the records that the proposal replaces. A commit changes one repository, so those in the other one get a
/// transaction of their own, which is returned.
Result<Approval> archive_replaced(const Decision& decision, Approval& approval, std::span<const vault::Step> proposed) {
  const Instant time = decision.vault.now();
  Draft here(decision.vault, decision.caller, time), elsewhere(decision.vault, decision.caller, time);
  for (const Replacement& replacement : decision.request.replacements) {
    const vault::StoredRecord old = TRY(here.open(replacement.old_id, replacement.expected_revision));
    const vault::StoredRecord newer = TRY(replacing_record(decision.view(), approval, proposed, replacement));
    Successor successor;
    if (may_name_successor(old, newer))
      successor = {newer.record.id, newer.record.effective_at.value_or(Timestamp{time})};
    Draft& draft = old.repo == approval.repo ? here : elsewhere;
    TRY(archive(draft, TRY(draft.open(old.record.id, "")), decision.caller.name, decision.request.reason, successor));
  }
  approval.add(here);
  Approval other{elsewhere.repo(), {.metadata = {decision.fresh_id, decision.caller.name}}};
  other.add(elsewhere);
  return other;
}

/// Applies the owner's choices to a pending proposal. A stale one is rebased only if the owner has seen the result.
Result<> adapt(const Decision& decision, Approval& approval, const std::string& records_revision) {
  const DecisionRequest& request = decision.request;
  vault::TransactionBody& body = approval.body;
  const auto is_expected = [&](const std::string& revision) {
    return !request.expected_revision.empty() && revision.starts_with(request.expected_revision);
  };
  const bool rebases = request.dry_run || is_expected(records_revision);
  if (!rebases && !request.expected_revision.empty() && !is_expected(body.commit.id)) {
    return fail(Code::revision_conflict,
                msg("review.changed_again", "One of the proposal's records has changed again, so nothing was saved."),
                msg("review.look_again", "Look at what it would do now."));
  }
  for (const std::string& id : std::set(std::from_range, request.skip)) TRY(leave_out(body, id));
  if (!request.skip.empty() && body.edits.empty()) {
    return fail(Code::invalid_request, msg("review.all_left_out", "Every change of the proposal is left out."),
                msg("review.reject", "Reject the proposal."));
  }
  TRY(merge_saved_repeats(decision.vault, decision.registry, decision.merge, decision.transaction, body));
  if (rebases) approval.repo = TRY(rebase(decision.vault, decision.caller, approval.repo, body, request.edits));
  TRY(decision.check(approval.repo, body.edits, msg("review.since_proposed", "this was proposed"),
                     msg("review.preview_first", "Look at what it would do now, and approve that or reject it.")));
  remove_past_expiries(body.edits, decision.view().now());
  body.metadata.approved_by = decision.caller.name;
  return check_proposed_successors(decision, body);
}

Result<Receipts> approve_pending(const Decision& decision, vault::TransactionBody body) {
  const bool is_dry = decision.request.dry_run;
  if (!is_dry) TRY(decision.registry.refuse_if_paused());
  const std::string revision = TRY(revision_of_records(decision.vault, body));
  const std::vector<vault::Step> proposed = body.metadata.steps;
  Approval approval{decision.transaction.repo, std::move(body)};
  TRY(adapt(decision, approval, revision));
  const Approval other = TRY(archive_replaced(decision, approval, proposed));
  std::vector<const Approval*> parts = {&approval};
  if (!other.body.edits.empty()) parts.push_back(&other);

  // Neither is staged until both are known to be possible.
  std::vector<vault::PendingCommit> commits;
  commits.reserve(parts.size());
  for (const Approval* part : parts)
    commits.push_back(TRY(prepare_commit(decision.vault, part->repo, part->body.metadata, part->body.edits)));
  if (!is_dry) {
    for (vault::PendingCommit& commit : commits) TRY(decision.vault.group().commit(std::move(commit)));
    // The proposal's branch is not in the private store if its record moved there while it waited.
    decision.vault.store(decision.transaction.repo)
        .stage_removal(std::string(git::kPendingPrefix) + decision.transaction.id);
  }
  const auto receipts_of_part = [&](const Approval& part) {
    return is_dry ? preview_for(decision.view(), decision.caller, part.body, revision)
                  : decision.receipts(part.body.metadata.transaction);
  };
  Receipts receipts = TRY(receipts_of_part(approval));
  if (parts.size() > 1) receipts.results.append_range(TRY(receipts_of_part(other)).results);
  return receipts;
}

}  // namespace

Result<Receipts> approve_now(const Decision& decision) {
  const DecisionRequest& request = decision.request;
  const vault::TransactionState state = decision.transaction.state;
  if (state == vault::TransactionState::rejected)
    return decision.wrong_state(msg("review.undo_rejection_first", "Undo the rejection first."));
  vault::TransactionBody body = TRY(decision.view().history().body(decision.transaction));
  const bool is_reworded = TRY(reword(body, request.edits));
  if (state == vault::TransactionState::pending) return approve_pending(decision, std::move(body));
  // The earlier approval may have saved something other than what this caller asks for.
  const bool is_plain_repeat = !is_reworded && !request.dry_run && request.expected_revision.empty() &&
                               request.skip.empty() && request.replacements.empty();
  if (!is_plain_repeat) return decision.wrong_state(msg("review.change_record", "Change the record as it is now."));
  return decision.receipts(decision.transaction.id);
}

}  // namespace memoor
