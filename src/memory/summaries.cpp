#include "memory/summaries.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "memory/disclosure.hpp"
#include "memory/expiry.hpp"
#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"
#include "support/text.hpp"
#include "text/wording.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

Result<bool> may_see_edit(vault::View& view, const access::Client& caller, const vault::Edit& edit) {
  if (caller.is_owner() && caller.privacy == Privacy::no_upload) return true;
  for (const auto* version : {&edit.before, &edit.after}) {
    if (*version && !caller.sees(TRY(effective_past_record(view, **version)))) return false;
  }
  return true;
}

Result<std::vector<Related>> related_for(vault::View& view, const access::Client& caller, const vault::Step& step,
                                         const vault::Edit* edit) {
  std::vector<Related> related;
  for (const auto& [id, similarity] : step.related) {
    const auto other = TRY(if_visible(view, caller, TRY(view.find(id))));
    if (!other || !is_live_at(other->record, view.now())) continue;
    const std::string content = disclose(caller, other->record.content);
    const bool clashes = edit && edit->after && !are_told_apart(other->record, edit->after->record) &&
                         compare_wording(content, edit->after->record.content) == WordingMatch::clash;
    related.push_back({id, content, similarity, TRY(view.history().provenance(*other)).revision, clashes,
                       disclose(caller, other->record.title)});
    if (caller.is_owner()) related.back().record = other->record;
  }
  return related;
}

/// Whether the record is now as this version has it. With no version, whether it is absent.
Result<bool> is_now(vault::View& view, const std::string& id, const std::optional<vault::Version>& version) {
  const auto current = TRY(view.find(id));
  return version ? current && current->version.same_as(*version) : !current;
}

Result<> mark_as_stale(vault::View& view, const access::Client& caller, Receipt& receipt) {
  if (!receipt.change) return {};
  receipt.change->is_stale = true;
  if (auto now = TRY(view.find(receipt.id)); now && may_see(caller, *now))
    receipt.change->current = std::move(now->record);
  return {};
}

Result<TransactionSummary> summarise(vault::View& view, const access::Client& caller,
                                     const vault::TransactionInfo& transaction, vault::TransactionBody body) {
  const vault::CommitMetadata& metadata = body.metadata;
  TransactionSummary summary{.id = transaction.id,
                             .status = static_cast<TransactionStatus>(transaction.state),
                             .client = transaction.client,
                             .created_at = body.commit.time,
                             .revision = body.commit.id,
                             .approved_by = metadata.approved_by,
                             .decision_reason = metadata.rejection,
                             .undoes = metadata.undoes,
                             .undone_by = TRY(view.history().undone_by(transaction.id))};
  const bool is_pending = transaction.state == vault::TransactionState::pending;
  const auto stale = is_pending ? TRY(stale_subjects(view, body)) : std::set<std::string>();
  summary.stale = !stale.empty();
  if (!summary.undone_by.empty()) {
    const auto undone = TRY(view.history().undone_records(transaction.id));
    summary.partly_undone = !TRY(not_yet_undone(view, body.edits, undone)).empty();
    if (summary.partly_undone) summary.undone_by.clear();
  }

  std::set<std::string> hidden;
  for (const vault::Edit& edit : body.edits) {
    if (!TRY(may_see_edit(view, caller, edit))) hidden.insert(edit.id);
  }
  std::erase_if(body.edits, [&](const vault::Edit& edit) { return hidden.contains(edit.id); });
  body.edits = TRY(disclose(view, caller, std::move(body.edits)));
  // An author learns the status of its addition even if the record is above its ceiling. A transaction from before the
  // client was created belongs to an earlier client of that name.
  const bool is_author = body.commit.time >= caller.created_at.value_or(Instant::min());
  std::map<std::string_view, const vault::Edit*> edits;
  for (const vault::Edit& edit : body.edits) edits[edit.id] = &edit;
  auto diffs = diffs_of(metadata.steps, body.edits);
  for (size_t at = 0; at < metadata.steps.size(); ++at) {
    const vault::Step& step = metadata.steps[at];
    const Outcome outcome = parse_name<Outcome>(step.outcome).value_or(Outcome::updated);
    if (hidden.contains(step.id)) {
      if (!is_author || outcome != Outcome::added) continue;
      summary.steps.push_back(
          {step.operation, "", "", {"", transaction.id, summary.status, outcome, summary.revision}});
      continue;
    }
    summary.count += diffs[at].empty() ? 0 : 1;
    summary.steps.push_back({step.operation,
                             disclose(caller, step.source),
                             step.reason,
                             {.id = step.id,
                              .transaction_id = transaction.id,
                              .status = summary.status,
                              .outcome = outcome,
                              .revision = summary.revision,
                              .path = step.path,
                              .diff = std::move(diffs[at]),
                              .related = TRY(related_for(view, caller, step, edits[step.id])),
                              .change = change_for(view, caller, edits[step.id])}});
    if (const vault::Edit* edit = edits[step.id])
      note_removed_expiry(*edit, body.commit.time, summary.steps.back().receipt);
    if (stale.contains(step.id)) TRY(mark_as_stale(view, caller, summary.steps.back().receipt));
  }
  return summary;
}

static_assert(static_cast<TransactionStatus>(vault::TransactionState::pending) == TransactionStatus::pending &&
              static_cast<TransactionStatus>(vault::TransactionState::rejected) == TransactionStatus::rejected);

}  // namespace

std::vector<std::string> diffs_of(std::span<const vault::Step> steps, std::span<const vault::Edit> edits) {
  std::map<std::string_view, const vault::Edit*> unshown;
  for (const vault::Edit& edit : edits) unshown[edit.id] = &edit;
  std::vector<std::string> diffs;
  for (const vault::Step& step : steps) {
    std::string& diff = diffs.emplace_back();
    const auto show = [&](const std::string& id) {
      if (const auto edit = unshown.extract(id)) diff += diff_of(*edit.mapped());
    };
    if (step.outcome != name_of(Outcome::duplicate)) show(step.id);
    std::ranges::for_each(step.others, show);
  }
  return diffs;
}

std::optional<Change> change_for(vault::View& view, const access::Client& caller, const vault::Edit* edit) {
  if (edit == nullptr || !caller.is_owner()) return std::nullopt;
  const auto effective = [&](const vault::Version& version) {
    return with_kept_level(view, version, Privacy::open).value_or(version.record);
  };
  Change change{edit->before.transform(effective), edit->after.transform(effective)};
  if (change.after && change.after->status == Status::archived && !change.after->superseded_by.empty()) {
    auto successor = view.find(change.after->superseded_by).value_or(std::nullopt);
    if (successor && may_see(caller, *successor)) change.successor = std::move(successor->record);
  }
  return change;
}

Result<std::optional<vault::Edit>> first_stale(vault::View& view, std::span<const vault::Edit> edits) {
  for (const vault::Edit& edit : edits) {
    if (!TRY(is_now(view, edit.id, edit.before))) return edit;
  }
  return std::nullopt;
}

Result<std::set<std::string>> stale_subjects(vault::View& view, const vault::TransactionBody& body) {
  std::set<std::string> stale, subjects;
  for (const vault::Edit& edit : body.edits) {
    if (!TRY(is_now(view, edit.id, edit.before))) stale.insert(edit.id);
  }
  const auto is_stale = [&](const std::string& id) { return stale.contains(id); };
  for (const vault::Step& step : body.metadata.steps) {
    if (is_stale(step.id) || std::ranges::any_of(step.others, is_stale)) subjects.insert(step.id);
  }
  return subjects;
}

Result<std::vector<vault::Edit>> not_yet_undone(vault::View& view, std::vector<vault::Edit> edits,
                                                const std::set<std::string>& undone) {
  std::vector<vault::Edit> rest;
  for (vault::Edit& edit : edits) {
    if (!undone.contains(edit.id) && !TRY(is_now(view, edit.id, edit.before))) rest.push_back(std::move(edit));
  }
  return rest;
}

std::unexpected<Error> no_such_transaction(std::string_view id) {
  return fail(
      Code::not_found, msg("review.not_found", "There is no transaction with the id {}.", quote(id)),
      msg("review.where_ids_are",
          "A receipt gives it as `transaction_id`, and `memoor log` lists them. A request that changed nothing is "
          "not kept."));
}

Result<TransactionSummary> summary_for(vault::View& view, const access::Client& caller,
                                       const vault::TransactionInfo& transaction) {
  return summarise(view, caller, transaction, TRY(view.history().body(transaction)));
}

Result<Receipts> receipts_for(vault::View& view, const access::Client& caller,
                              const vault::TransactionInfo& transaction) {
  vault::TransactionBody body = TRY(view.history().body(transaction));
  const bool is_list = body.metadata.is_list;
  TransactionSummary summary = TRY(summarise(view, caller, transaction, std::move(body)));
  Receipts receipts{transaction.id, summary.status, summary.revision, {}, is_list};
  for (auto& step : summary.steps) receipts.results.emplace_back(std::move(step.receipt)).change.reset();
  for (Receipt& receipt : receipts.results) {
    for (Related& related : receipt.related) related.record.reset();
    const bool has_moved = transaction.repo == vault::RepoId::private_store &&
                           transaction.state == vault::TransactionState::applied && caller.is_owner();
    if (has_moved && TRY(view.history().is_in_history(receipt.id))) TRY(add_withdrawal_notes(view, receipt));
  }
  return receipts;
}

Result<Receipts> preview_for(vault::View& view, const access::Client& caller, vault::TransactionBody body,
                             const std::string& revision) {
  Receipts preview{body.metadata.transaction, TransactionStatus::preview, revision, {}, body.metadata.is_list};
  for (auto& step : TRY(summarise(view, caller, {.id = preview.transaction_id}, std::move(body))).steps) {
    Receipt& receipt = preview.results.emplace_back(std::move(step.receipt));
    receipt.status = preview.status;
    receipt.revision = revision;
  }
  return preview;
}

Result<> add_withdrawal_notes(vault::View& view, Receipt& receipt) {
  static const RE2 needs_no_quotes(R"([\w/][\w./-]*)");
  receipt.notes.emplace_back(
      "The record and its versions now live on this device alone, in `state/private/` in the home folder, which is "
      "never synced. Undo opens it to clients again, but does not move it back.");
  if (TRY(view.links().has_link_to(receipt.path))) {
    receipt.notes.emplace_back(
        "Other notes link to its file, whose name may tell what it says. Take those links out, or make the notes "
        "private too.");
  }
  receipt.left_in_history = TRY(view.history().is_in_history(receipt.id));
  if (!receipt.left_in_history) return {};
  receipt.notes.push_back(
      fmt("Git history still holds its text. `memoor purge {} --history` removes that, and keeps the record.",
          RE2::FullMatch(receipt.id, needs_no_quotes) ? receipt.id : "ID"));
  return {};
}

}  // namespace memoor
