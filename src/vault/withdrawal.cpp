#include "vault/withdrawal.hpp"

#include <algorithm>
#include <ranges>

#include "record/git_exclusion.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/origin.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

constexpr size_t kMaxVersionsMoved = 100'000;

Result<> plan_vault_files(View& view, Store& vault, Withdrawal& withdrawal) {
  const auto to_removal = [](const Version& version) { return Edit{version.record.id, version}; };
  const auto removals = std::ranges::to<std::vector>(withdrawal.records | std::views::transform(to_removal));
  withdrawal.vault_files = TRY(files_for(removals, [&](const std::string& path) { return vault.read(path); }));
  for (const auto& [path, rest] : withdrawal.vault_files) {
    if (!rest || TRY(vault.is_committed(path))) continue;
    if (secret_problem(path, *rest) || conflict_marker_problem(path, *rest) ||
        TRY(privacy_problem(view, path, *rest))) {
      return fail(
          Code::forbidden,
          msg("vault.page_has_private_edits", "The page {} has edits by hand that must stay out of Git.", quote(path)),
          msg("vault.set_privacy_by_hand",
              "Set `privacy` in the record's header by hand, which closes it where it is."));
    }
  }
  return {};
}

Result<> plan_private_commits(View& view, Store& private_store, const Version& present, Withdrawal& withdrawal) {
  auto versions = TRY(view.history().past_versions(present.record.id, kMaxVersionsMoved));
  std::ranges::reverse(versions);
  versions.push_back({"", present});
  const auto read = [&](const std::string& path) -> Result<std::optional<std::string>> {
    return withdrawal.pages.contains(path) ? withdrawal.pages.at(path) : TRY(private_store.read(path));
  };
  for (std::optional<Version> before; auto& [commit, version] : versions) {
    if (before && before->same_as(version)) continue;
    const Edit edit{present.record.id, std::exchange(before, version), std::move(version)};
    auto files = TRY(files_for({&edit, 1}, read));
    for (const git::File& file : files) withdrawal.pages[file.path] = file.bytes;
    Origin origin{view.now()};
    if (!commit.empty()) origin = TRY(origin_of(view.history(), RepoId::vault, commit, present.record.id));
    withdrawal.private_commits.push_back({std::move(files), message_of_copy(origin)});
  }
  return {};
}

/// The committed records of the vault whose exact version is also in the private store's history.
Result<std::vector<Version>> left_behind(View& view) {
  std::vector<Version> found;
  for (const Version& copy : TRY(view.duplicates_in_vault())) {
    if (!TRY(view.history().provenance({.version = copy, .record = copy.record})).committed) continue;
    const bool has_arrived = TRY(view.history().has_version(RepoId::private_store, copy));
    const auto same_id = [&](const Version& one) { return one.record.id == copy.record.id; };
    if (has_arrived && std::ranges::none_of(found, same_id)) found.push_back(copy);
  }
  return found;
}

}  // namespace

Result<Withdrawal> plan_withdrawal(View& view, Store& vault, Store& private_store, std::span<const Edit> edits) {
  Withdrawal withdrawal;
  for (const Edit& edit : edits) {
    const auto held = edit.before ? TRY(view.find(edit.id)) : std::nullopt;
    if (!held || held->repo != RepoId::vault) continue;
    TRY(plan_private_commits(view, private_store, withdrawal.records.emplace_back(held->version), withdrawal));
  }
  TRY(plan_vault_files(view, vault, withdrawal));
  return withdrawal;
}

Result<Withdrawal> plan_unfinished_withdrawal(View& view, Store& vault) {
  Withdrawal withdrawal{.records = TRY(left_behind(view))};
  TRY(plan_vault_files(view, vault, withdrawal));
  return withdrawal;
}

Result<std::vector<CommitMetadata>> plan_announcements(View& view, const git::Id& published) {
  std::vector<CommitMetadata> announcements;
  const git::Repository* git = TRY(view.repository(RepoId::vault));
  if (published.empty() || !git->commit(published)) return announcements;
  for (const auto& [key, path] : TRY(view.committed_paths_of_marked())) {
    const auto stored = TRY(view.at(key));
    if (!stored || !is_marked_private(*stored, view.policy())) continue;
    const auto theirs = find_version(path, TRY(git->blob(TRY(git->blob_at(published, path)))), stored->record.id);
    if (!theirs || apply_policy(theirs->record, path, view.policy()).privacy >= Privacy::sensitive) continue;
    CommitMetadata metadata{"tx-" + sha256(stored->record.id + theirs->hash()).substr(0, 14), "owner"};
    metadata.steps.push_back({std::string(kWithdrawal), stored->record.id, "archived"});
    if (!TRY(view.history().transaction(metadata.transaction))) announcements.push_back(std::move(metadata));
  }
  return announcements;
}

Result<bool> has_unfinished_withdrawal(View& view) { return !TRY(left_behind(view)).empty(); }

}  // namespace memoor::vault
