#include "vault/commit_group.hpp"

#include <ranges>

#include "record/git_exclusion.hpp"
#include "record/layout.hpp"
#include "record/starter.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

constexpr size_t kMaxFilesPerCommit = 2'000;
constexpr size_t kMaxBytesPerCommit = size_t{16} << 20;
constexpr std::string_view kHandEditSubject = "Save edits made by hand";
/// Each commit stores its audit file whole, so a new file is started at this size.
constexpr size_t kAuditFileBytes = 16'384;

std::string audit_lines(const CommitMetadata& metadata, const git::Id& parent, Instant time) {
  std::string lines;
  for (const Step& step : metadata.steps) {
    Json line;
    line["time"] = format_instant(time);
    line["id"] = metadata.transaction;
    line["caller"] = metadata.client;
    line["target"] = step.id;
    line["operation"] = step.operation;
    line["result"] = step.outcome;
    line["parent"] = parent;
    if (!metadata.approved_by.empty()) line["approved_by"] = metadata.approved_by;
    lines += dump(line) + "\n";
  }
  return lines;
}

/// The blobs in Git's index for those of the paths that the user has staged.
Result<std::map<std::string, git::Id>> staged_by_user(Store& store, std::span<const std::string> paths) {
  // The index may lag behind Memoor's own commits.
  TRY(store.settle());
  const git::Repository& git = *store.repository();
  const git::Id head = TRY(git.head()).commit;
  auto blobs = TRY(git::indexed_blobs(git, paths));
  std::erase_if(blobs, [&](const auto& one) { return git.blob_at(head, one.first) == one.second; });
  return blobs;
}

std::unexpected<Error> cannot_commit(const std::string& path, const Message& cause, Message hint) {
  return fail(Code::forbidden, msg("vault.cannot_commit", "The page {} cannot be committed: {}.", quote(path), cause),
              std::move(hint));
}

/// Fails if a transaction may not write this file, because of its edits by hand or of the user's rules for it.
Result<> check_writable(View& view, Store& store, RepoId repo, const std::string& path) {
  const Policy& policy = view.policy();
  const git::Repository& git = *store.repository();
  const auto text = TRY(store.read(path));
  const bool is_vault = repo == RepoId::vault;
  if (is_vault && git.ignores(path) && TRY(git.blob_at(store.tip(), path)).empty()) {
    return cannot_commit(path, msg("vault.ignored_by_git", "Git is set to ignore it"),
                         msg("vault.unignore", "Edit it by hand, or take it out of .gitignore."));
  }
  if (is_vault && (is_skipped(path, policy, nullptr, {}) || is_sync_copy(path))) {
    return cannot_commit(path, msg("vault.not_read", "it lies where Memoor does not read"),
                         msg("vault.write_elsewhere", "Write to another page, or see `ignore` in POLICY.md."));
  }
  if (is_vault && policy.adopted == Adoption::held && is_users_note(path, text.value_or(""))) {
    return cannot_commit(
        path, msg("vault.not_released", "the vault's own notes have not been released"),
        msg("vault.release", "Edit it by hand. The owner can allow this with `adopted: released` in POLICY.md."));
  }
  if (!text || TRY(store.is_committed(path))) return {};
  // Every cause gets the same message, since the caller may not be allowed to know of a private record.
  if (secret_problem(path, *text) || conflict_marker_problem(path, *text) ||
      (is_vault && TRY(privacy_problem(view, path, *text)))) {
    return cannot_commit(
        path, msg("vault.private_edits", "it has edits by hand that must stay out of Git"),
        msg("vault.see_owner",
            "The vault's owner can see why in the status, and mend the page or commit it themselves."));
  }
  const auto staged = TRY(staged_by_user(store, {&path, 1}));
  if (!staged.empty() && staged.at(path) != git::blob_id(TRY(git.as_stored(path, *text)))) {
    return cannot_commit(path, msg("vault.other_version_staged", "another version of it is staged, and would be lost"),
                         msg("vault.unstage", "Commit or unstage that with Git."));
  }
  return {};
}

}  // namespace

Result<std::vector<git::File>> CommitGroup::hand_edits_to(const PendingCommit& pending) {
  Store& store = stores_[pending.repo];
  std::vector<git::File> edited;
  for (const git::File& file : pending.files) {
    TRY(check_writable(view_, store, pending.repo, file.path));
    if (!TRY(store.is_committed(file.path))) edited.emplace_back(file.path, TRY(store.read(file.path)));
  }
  return edited;
}

Result<> CommitGroup::check(const PendingCommit& pending) {
  for (const Step& step : pending.metadata.steps) {
    // The record may have been made private after the proposal, or after the transaction that is being undone.
    if (pending.repo == RepoId::vault && view_.policy().keeps_out_of_git(TRY(view_.ledger().level_of(step.id)))) {
      return fail(Code::forbidden,
                  msg("vault.made_private", "The record {} has been made private, so its text must stay out of Git.",
                      quote(step.id)),
                  msg("vault.change_where_kept", "Change it where it is kept now, or add it again under another id."));
    }
  }
  return hand_edits_to(pending).transform([](const auto&) {});
}

Result<> CommitGroup::commit_hand_edits_to(const PendingCommit& pending) {
  const auto edited = TRY(hand_edits_to(pending));
  return edited.empty() ? Result<>() : commit_files(edited, "owner", kHandEditSubject, pending.repo);
}

Result<> CommitGroup::add_audit_lines(PendingCommit& pending) {
  Store& store = stores_[pending.repo];
  const Instant time = view_.now();
  auto& [month, number] = audit_files_[pending.repo];
  if (const std::string current = format_utc_date(time).substr(0, 7); month != current)
    audit_files_[pending.repo] = {current, 1};
  for (;; ++number) {
    const std::string path = fmt("audit/{}/{}-{:04}.jsonl", month, device_, number);
    if (pending.repo == RepoId::vault && store.repository()->ignores(path)) return {};
    std::error_code missing;
    if (const auto size = file_size(store.folder() / path, missing); !missing && size >= kAuditFileBytes) continue;
    const std::string text = TRY(store.read(path)).value_or("");
    if (text.size() >= kAuditFileBytes || !TRY(store.is_committed(path))) continue;
    pending.files.push_back({path, text + audit_lines(pending.metadata, store.tip(), time)});
    return {};
  }
}

Result<git::Id> CommitGroup::stage(PendingCommit pending) {
  Store& store = stores_[pending.repo];
  const size_t pages = pending.files.size();
  TRY(add_audit_lines(pending));
  const CommitMetadata& metadata = pending.metadata;
  if (!metadata.approved_by.empty()) store.stage_removal(std::string(git::kPendingPrefix) + metadata.transaction);
  git::Id id = TRY(store.stage(pending.files, metadata.client, commit_message(metadata)));

  // The edits are read back from the staged commit, so that the catalog holds the same as Git.
  const git::Commit commit = TRY(store.repository()->commit(id));
  const std::vector<Edit> edits = TRY(edits_of(*store.repository(), commit));
  TRY(history_.add_commit(pending.repo, commit, edits));
  for (const auto& [record, before, after] : edits) {
    // Only the owner can make or approve a transaction that lowers a level.
    const bool lowers = before && after && after->record.privacy < before->record.privacy;
    if (lowers && pending.repo == RepoId::vault)
      TRY(view_.ledger().release(*after, apply_policy(after->record, after->path, view_.policy()).privacy));
  }
  for (const git::File& file : std::span(pending.files).first(pages)) {
    TRY(records_.index_page(pending.repo, file.path, file.bytes, {.modified = commit.time}));
  }
  return id;
}

/// Edits by hand are not committed first, since they may be the very text that is made private.
Result<> CommitGroup::withdraw(Withdrawal withdrawal, const std::string& client) {
  if (withdrawal.records.empty()) return {};
  PendingCommit removal{RepoId::vault, {"tx-" + random_name(14), client}, std::move(withdrawal.vault_files)};
  for (const Version& version : withdrawal.records) {
    // The commit must not name a record that the vault's history has never had.
    if (TRY(view_.history().is_in_history(version.record.id)))
      removal.metadata.steps.push_back({std::string(kWithdrawal), version.record.id, "archived"});
  }
  for (const git::File& file : removal.files) TRY(hand_edits_.forget(file.path));
  removal.metadata.is_list = removal.metadata.steps.size() > 1;
  if (removal.metadata.steps.empty()) {
    TRY(commit_files(removal.files, client, kHandEditSubject));
    for (const git::File& file : removal.files)
      TRY(records_.index_page(RepoId::vault, file.path, file.bytes, {.modified = view_.now()}));
  } else {
    TRY(stage(std::move(removal)));
  }
  for (const auto& [files, message] : withdrawal.private_commits)
    TRY(commit_files(files, client, message, RepoId::private_store));
  return {};
}

Result<> CommitGroup::finish_withdrawals() {
  Withdrawal withdrawal = TRY(plan_unfinished_withdrawal(view_, stores_[RepoId::vault]));
  return run([&] { return withdraw(std::move(withdrawal), "Memoor"); });
}

Result<git::Id> CommitGroup::commit(PendingCommit pending) {
  return run([&]() -> Result<git::Id> {
    TRY(withdraw(std::exchange(pending.withdrawal, {}), pending.metadata.client));
    TRY(commit_hand_edits_to(pending));
    for (const auto& [files, message] : restoring_commits(std::exchange(pending.restored, {}))) {
      TRY(commit_files(files, pending.metadata.client, message, pending.repo));
    }
    return stage(std::move(pending));
  });
}

Result<git::Id> CommitGroup::propose(const PendingCommit& pending) {
  return run([&]() -> Result<git::Id> {
    Store& store = stores_[pending.repo];
    TRY(commit_hand_edits_to(pending));
    const CommitMetadata& metadata = pending.metadata;
    const std::string branch = std::string(git::kPendingPrefix) + metadata.transaction;
    git::Id id = store.tip();
    if (!pending.withdrawal.records.empty()) {
      // Nothing moves before the approval, but the proposal's diff needs the records as they are.
      const auto to_file = [](const auto& page) { return git::File{page.first, page.second}; };
      const auto pages = std::ranges::to<std::vector>(pending.withdrawal.pages | std::views::transform(to_file));
      const std::string message = plain_message("Copy records from the vault");
      id = TRY(store.stage_on_reference(branch, id, pages, metadata.client, message));
    }
    id = TRY(store.stage_on_reference(branch, id, pending.files, metadata.client, commit_message(metadata)));
    TRY(history_.add_proposal(pending.repo, TransactionState::pending, id));
    return id;
  });
}

Result<> CommitGroup::reject(const TransactionInfo& proposal, const CommitMetadata& metadata) {
  return run([&]() -> Result<> {
    Store& store = stores_[proposal.repo];
    const git::Id id = TRY(store.stage_on_reference(std::string(git::kRejectedPrefix) + proposal.id, proposal.commit,
                                                    {}, "owner", commit_message(metadata)));
    store.stage_removal(std::string(git::kPendingPrefix) + proposal.id);
    return history_.add_proposal(proposal.repo, TransactionState::rejected, id);
  });
}

Result<> CommitGroup::reopen(const TransactionInfo& rejected) {
  return run([&]() -> Result<> {
    Store& store = stores_[rejected.repo];
    const git::Id proposal = TRY(store.repository()->commit(rejected.commit)).parent;
    TRY(store.stage_reference(std::string(git::kPendingPrefix) + rejected.id, proposal));
    store.stage_removal(std::string(git::kRejectedPrefix) + rejected.id);
    return history_.add_proposal(rejected.repo, TransactionState::pending, proposal);
  });
}

Result<> CommitGroup::forget_rejected(const TransactionInfo& rejected) {
  for (const auto prefix : {git::kPendingPrefix, git::kRejectedPrefix}) {
    stores_[rejected.repo].stage_removal(std::string(prefix) + rejected.id);
  }
  return history_.remove_proposal(rejected.id);
}

Result<> CommitGroup::commit_files(std::span<const git::File> files, const std::string& author,
                                   std::string_view subject, RepoId repo) {
  return run([&]() -> Result<> {
    return history_.follow_history(repo, TRY(stores_[repo].stage(files, author, plain_message(subject))));
  });
}

Result<std::optional<std::string>> CommitGroup::commit_hand_edits(Instant before, const std::string& after) {
  Store& store = stores_[RepoId::vault];
  const auto signatures = TRY(hand_edits_.waiting(before, after, kMaxFilesPerCommit));
  if (signatures.empty()) return std::nullopt;

  const auto staged = TRY(staged_by_user(store, std::ranges::to<std::vector>(signatures | std::views::keys)));
  std::vector<git::File> files;
  std::string last;
  for (size_t bytes = 0; const auto& [path, signature] : signatures) {
    if (bytes >= kMaxBytesPerCommit) break;
    last = path;
    const auto text = store.read(path);
    if (!text || staged.contains(path) || git::state_of(store.folder() / path).signature != signature) {
      TRY(hand_edits_.postpone(path));
    } else if (TRY(hand_edits_.track(path, *text, signature))) {
      files.emplace_back(path, *text);
      if (*text) bytes += (*text)->size();
    }
  }
  if (!files.empty()) TRY(commit_files(files, "owner", kHandEditSubject));
  for (const git::File& file : files) TRY(hand_edits_.forget(file.path));
  return last;
}

Result<> CommitGroup::forget_audit(Instant before) {
  const std::string first_kept = fmt("audit/{}", format_utc_date(before).substr(0, 7));
  for (const RepoId repo : kRepos) {
    Store& store = stores_[repo];
    std::vector<git::File> old;
    for (const Path& file : git::list_recursively(store.folder() / "audit")) {
      const std::string path = file.lexically_relative(store.folder());
      const bool is_old = path.starts_with("audit/2") && path.ends_with(".jsonl") && path < first_kept;
      if (is_old && store.is_committed(path) == true) old.push_back({path});
    }
    if (!old.empty()) TRY(commit_files(old, "Memoor", "Remove audit lines past their retention", repo));
  }
  return {};
}

}  // namespace memoor::vault
