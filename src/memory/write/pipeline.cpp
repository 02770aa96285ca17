#include "memory/write/pipeline.hpp"

#include <algorithm>

#include "memory/disclosure.hpp"
#include "memory/expiry.hpp"
#include "memory/summaries.hpp"
#include "record/secrets.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/commit_subject.hpp"

namespace memoor {
namespace {

/// The limit for each client, so that a client in a loop cannot flood the owner's review list.
constexpr size_t kMaxPending = 1'000;

Result<Receipts> receipts_of(Draft& draft, const vault::CommitMetadata& metadata, TransactionStatus status,
                             const git::Id& revision) {
  Receipts receipts{metadata.transaction, status, revision, {}, metadata.is_list};
  auto diffs = diffs_of(metadata.steps, TRY(disclose(draft.view(), draft.caller(), draft.edits())));
  for (size_t at = 0; Draft::Step& step : draft.steps()) {
    Receipt& receipt = receipts.results.emplace_back(std::move(step.receipt));
    receipt.diff = std::move(diffs[at++]);
    const auto edit = std::ranges::find(draft.edits(), receipt.id, &vault::Edit::id);
    if (edit != draft.edits().end() && !receipt.diff.empty()) {
      if (status == TransactionStatus::preview) receipt.change = change_for(draft.view(), draft.caller(), &*edit);
      note_removed_expiry(*edit, draft.time(), receipt);
    }
    if (receipt.revision.empty()) receipt.revision = revision;
    for (Related& related : receipt.related) {
      if (related.revision.empty()) related.revision = revision;
      if (status == TransactionStatus::preview && draft.caller().is_owner())
        related.record = TRY(draft.find(related.id)).transform([](const auto& one) { return one.record; });
      related.content = disclose(draft.caller(), std::move(related.content));
      related.title = disclose(draft.caller(), std::move(related.title));
    }
    if (status != TransactionStatus::pending && draft.withdraws(receipt.id))
      TRY(add_withdrawal_notes(draft.view(), receipt));
    if (!receipt.transaction_id.empty()) continue;
    receipt.transaction_id = metadata.transaction;
    receipt.status = status;
    if (!draft.approval_reason().empty() && !receipt.diff.empty()) {
      receipt.notes.push_back(fmt("It is not saved until the owner approves it: {}.", draft.approval_reason()));
    }
  }
  const auto is_pending = [](const Receipt& one) { return one.status == TransactionStatus::pending; };
  if (status == TransactionStatus::applied && std::ranges::any_of(receipts.results, is_pending) &&
      draft.edits().empty()) {
    receipts.status = TransactionStatus::pending;
  }
  return receipts;
}

}  // namespace

Result<std::string> id_for_key(vault::View& view, const std::string& client, const std::string& key) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  std::string hashed = "key-" + sha256(client + '\n' + key).substr(0, 24);
  if (key.size() > 80 || key.find_first_not_of(kLetters) != key.npos || key.starts_with('-')) return hashed;
  const auto existing = TRY(view.history().transaction(key));
  return TRY(view.history().transaction(hashed)) || (existing && existing->client != client) ? hashed : key;
}

std::unexpected<Error> key_reused(std::string_view key) {
  return fail(Code::idempotency_conflict,
              msg("write.key_reused", "The key {} was already used for another request.", quote(key)),
              msg("write.use_new_key", "Use a new key for a new request."));
}

std::string new_transaction_id() { return "tx-" + random_name(14); }

Result<vault::PendingCommit> prepare_commit(vault::Vault& vault, vault::RepoId repo, vault::CommitMetadata metadata,
                                            std::span<const vault::Edit> edits) {
  metadata.headline = vault::headline_of(metadata, edits);
  vault::PendingCommit pending{repo, std::move(metadata)};
  vault::Store& store = vault.store(repo);
  if (repo == vault::RepoId::private_store) {
    pending.withdrawal = TRY(plan_withdrawal(vault.view(), vault.store(vault::RepoId::vault), store, edits));
  }
  const auto& moved_pages = pending.withdrawal.pages;
  pending.files = TRY(vault::files_for(edits, [&](const std::string& path) {
    return moved_pages.contains(path) ? Result<std::optional<std::string>>(moved_pages.at(path)) : store.read(path);
  }));
  TRY(vault.group().check(pending));
  return pending;
}

Result<Receipts> Pipeline::stage(vault::Vault& vault, const access::Client& caller, const PlannedWrite& request,
                                 const std::string& fresh_id) const {
  vault::View& view = vault.view();
  const std::string id = request.key.empty() ? fresh_id : TRY(id_for_key(view, caller.name, request.key));
  if (const auto known = request.dry_run ? std::nullopt : TRY(view.history().transaction(id))) {
    if (known->fingerprint == request.fingerprint) return receipts_for(view, caller, *known);
    return key_reused(request.key);
  }
  if (!request.dry_run) TRY(registry_.refuse_if_paused());

  Draft draft(vault, caller, reader_.now());
  TRY(request.plan(draft));
  vault::CommitMetadata metadata{id, caller.name, request.fingerprint};
  metadata.is_list = request.is_list;
  for (const Draft::Step& step : draft.steps()) metadata.steps.push_back(step.metadata);
  vault::PendingCommit pending = TRY(prepare_commit(vault, draft.repo(), metadata, draft.edits()));
  pending.restored = std::move(draft.restored());
  const git::Id head = vault.store(vault::RepoId::vault).tip();
  if (request.dry_run) return receipts_of(draft, metadata, TransactionStatus::preview, head);
  if (draft.edits().empty()) return receipts_of(draft, metadata, TransactionStatus::applied, head);
  if (draft.approval_reason().empty())
    return receipts_of(draft, metadata, TransactionStatus::applied, TRY(vault.group().commit(std::move(pending))));

  if (const auto same =
          request.key.empty() ? TRY(view.history().pending_like(caller.name, request.fingerprint)) : std::nullopt) {
    if (!TRY(first_stale(view, TRY(view.history().body(*same)).edits))) return receipts_for(view, caller, *same);
  }
  if (TRY(view.history().count_pending(caller.name)) >= kMaxPending) {
    return fail(Code::too_large, msg("write.too_many_proposals", "This client already has 1,000 proposals waiting."),
                msg("write.ask_for_review", "Ask the owner to review them."));
  }
  return receipts_of(draft, metadata, TransactionStatus::pending, TRY(vault.group().propose(pending)));
}

Result<Receipts> Pipeline::apply(const access::Client& caller, const PlannedWrite& write) const {
  const std::string id = new_transaction_id();
  Receipts receipts;
  TRY(writer_.run([&](vault::Vault& vault) -> Result<> {
    receipts = TRY(stage(vault, caller, write, id));
    return {};
  }));
  if (receipts.status == TransactionStatus::pending && on_proposal_) on_proposal_();
  return receipts;
}

Result<Receipts> Pipeline::audited(const access::Client& caller, const AuditLabel& label,
                                   Result<Receipts> result) const {
  // A refused request can have anything where an id should be.
  const bool is_loggable = label.target.size() <= 200 && is_utf8(label.target) && !find_secret(label.target);
  const access::Attempt attempt{.time = reader_.now(),
                                .caller = caller.name,
                                .operation = label.operation,
                                .target = is_loggable ? label.target : ""};
  std::vector<access::Attempt> attempts;
  if (!result) {
    attempts.emplace_back(attempt).result = name_of(result.error().code);
    attempts.back().revision =
        reader_.snapshot().and_then([](auto view) { return view->history().head(vault::RepoId::vault); }).value_or("");
  }
  for (size_t at = 0; result && at < result->results.size(); ++at) {
    const Receipt& receipt = result->results[at];
    access::Attempt& one = attempts.emplace_back(attempt);
    if (at < label.operations.size()) one.operation = label.operations[at];
    one.target = receipt.id;
    const bool changed_nothing = receipt.outcome == Outcome::duplicate || receipt.outcome == Outcome::discarded;
    one.result = changed_nothing && receipt.diff.empty() ? name_of(receipt.outcome) : name_of(receipt.status);
    one.transaction_id = receipt.transaction_id;
    one.revision = receipt.revision;
  }
  audit_.add(attempts);
  return result;
}

}  // namespace memoor
