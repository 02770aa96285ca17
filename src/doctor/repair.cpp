#include "doctor/repair.hpp"

#include "git/damage.hpp"
#include "git/history.hpp"
#include "git/repair.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"

namespace memoor {
namespace {

using vault::RepoId;

/// Commits again the files that only Memoor writes. The vault's pages are committed later as hand edits, since that
/// path checks what must stay out of Git.
Result<> commit_own_files(vault::Vault& vault, RepoId repo_id) {
  vault::Store& store = vault.store(repo_id);
  std::set<std::string> paths;
  if (repo_id == RepoId::private_store) {
    paths.insert_range(vault::list_pages(store.folder()));
    for (git::Change& file : TRY(store.repository()->changes({}, store.tip()))) paths.insert(std::move(file.path));
  }
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(store.folder() / "audit", error), end; !error && at != end;
       at.increment(error)) {
    const std::string path = at->path().lexically_relative(store.folder());
    const bool is_log = path.starts_with("audit/2") && path.ends_with(".jsonl");
    if ((is_log || path.starts_with("audit/purges/")) && !store.repository()->ignores(path)) paths.insert(path);
  }
  std::vector<git::File> files;
  for (const std::string& path : paths) {
    if (!TRY(store.is_committed(path))) files.emplace_back(path, TRY(store.read(path)));
  }
  return files.empty() ? Result<>()
                       : vault.group().commit_files(files, "Memoor", "Save what a damaged history lost", repo_id);
}

void add_to(RepairReport& report, const git::RepairReport& one) {
  report.restored += one.restored;
  report.lost += one.lost;
  report.rewritten += one.rewritten;
  for (const std::string& name : one.removed) {
    if (name.starts_with(git::kPendingPrefix)) {
      report.notes.push_back(
          msg("repair.lost_proposal", "The proposal {} is lost.", name.substr(git::kPendingPrefix.size())));
    } else if (name.starts_with("refs/heads/") || name.starts_with("refs/tags/")) {
      report.notes.push_back(msg("repair.lost_commit", "The commit that {} named is lost.", name));
    }
  }
  for (const std::string& name : one.added) {
    report.notes.push_back(
        msg("repair.kept_commits", "Commits whose place in the history is not known are kept as {}.", name));
  }
}

}  // namespace

Result<> Repair::repair_one(RepoId repo_id, const Path& folder, RepairReport& report,
                            const std::stop_token& stop) const {
  if (!TRY(git::is_damaged(folder, git::ObjectCheck::content, stop))) return {};
  const Path place = git::remote_copy_in(TRY(git::Repository::open(folder)).own_folder());
  std::error_code ignored;
  remove_all(place, ignored);
  std::optional<git::Repository> remote_copy;
  if (repo_id == RepoId::vault && fetch_remote_) {
    auto fetched = fetch_remote_(place, stop);
    if (!fetched)
      report.notes.push_back(
          msg("repair.remote_failed", "Nothing was restored from the remote. {}", message_with_hint(fetched.error())));
    if (fetched) remote_copy = *std::move(fetched);
  }
  const auto repaired = writer_.run([&](vault::Vault& vault) -> Result<> {
    // Saves the group's earlier jobs first. A refresh would discard a failure that they must learn of.
    TRY(vault.publish());
    vault::Store& store = vault.store(repo_id);
    TRY(store.settle());
    const auto salvaged = git::with_index_lock(*store.repository(), [&]() -> Result<> {
      add_to(report, TRY(git::repair(folder, remote_copy ? &*remote_copy : nullptr)));
      return {};
    });
    // An open repository still finds lost objects in its caches.
    TRY(vault.reopen(repo_id));
    TRY(vault.refresh(vault::Vault::Depth::contents));
    TRY(salvaged);
    return commit_own_files(vault, repo_id);
  });
  remote_copy.reset();
  remove_all(place, ignored);
  TRY(repaired);
  if (repo_id == RepoId::vault) TRY(hand_edits_.commit_all());
  if (!TRY(git::is_damaged(folder, git::ObjectCheck::content, stop))) return {};
  return fail(Code::storage_failed, msg("repair.still_damaged", "The history in {} is still damaged.", folder.string()),
              msg("repair.run_fsck", "`git fsck` there says where. The files are unchanged."));
}

Result<RepairReport> Repair::run(const access::Client& caller, const std::stop_token& stop) const {
  return audit_.as_owner(caller, "REPAIR", "repair the history", [&]() -> Result<RepairReport> {
    TRY(registry_.refuse_if_paused());
    TRY(reader_.scanned_snapshot());
    const Lock lock(history_mutex_);
    RepairReport report;
    TRY(repair_one(RepoId::vault, reader_.vault().folder(), report, stop));
    TRY(repair_one(RepoId::private_store, home_.private_store(), report, stop));
    monitor_.mark_repaired();
    return report;
  });
}

}  // namespace memoor
