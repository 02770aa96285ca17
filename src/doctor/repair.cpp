#include "doctor/repair.hpp"

#include "access/as_owner.hpp"
#include "doctor/damage_monitor.hpp"
#include "git/damage.hpp"
#include "git/history.hpp"
#include "git/repair.hpp"
#include "memory/write/hand_edit_committer.hpp"
#include "memory/write/pipeline.hpp"
#include "support/error_text.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "sync/remote.hpp"
#include "sync/syncer.hpp"
#include "vault/pages.hpp"

namespace memoor {
namespace {

using vault::RepoId;

/// A copy of the remote's branch in a repository of its own, since Git will not fetch what it takes itself to have.
Result<git::Repository> fetch_spare(Core& core, const Path& place, const std::stop_token& stop) {
  const Path& top = core.vault->folder();
  git::Repository ours = TRY(git::Repository::open(top));
  const std::string branch = TRY(ours.head()).branch;
  std::string address = core.options.sync.remote;
  if (!address.contains(':')) address = TRY(sync::Remote(ours, top, address, branch, stop).address());
  if (std::error_code ignored; exists(top / address, ignored)) address = top / address;
  git::Repository spare = TRY(git::Repository::open_or_create(place));
  sync::Remote remote(spare, place, address, branch, stop);
  TRY(remote.look());
  TRY(remote.fetch());
  return spare;
}

/// Commits again what only Memoor writes. The vault's pages are left to the rules for edits by hand, which know what
/// must stay out of Git.
Result<> commit_own_files(vault::Vault& vault, RepoId side) {
  vault::Store& store = vault.store(side);
  std::set<std::string> paths;
  if (side == RepoId::private_store) {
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
                       : vault.group().commit_files(files, "Memoor", "Save what a damaged history lost", side);
}

void add_to(RepairReport& report, const git::RepairReport& salvage) {
  report.restored += salvage.restored;
  report.lost += salvage.lost;
  report.rewritten += salvage.rewritten;
  for (const std::string& name : salvage.removed) {
    if (name.starts_with(git::kPendingPrefix)) {
      report.notes.push_back(fmt("The proposal {} is lost.", name.substr(git::kPendingPrefix.size())));
    } else if (name.starts_with("refs/heads/") || name.starts_with("refs/tags/")) {
      report.notes.push_back(fmt("The commit that {} named is lost.", name));
    }
  }
  for (const std::string& name : salvage.added) {
    report.notes.push_back(fmt("Commits whose place in the history is not known are kept as {}.", name));
  }
}

Result<> mend_side(Core& core, RepoId side, const Path& folder, RepairReport& report, const std::stop_token& stop) {
  if (!TRY(git::is_damaged(folder, git::ObjectCheck::content, stop))) return {};
  const Path place = git::remote_copy_in(TRY(git::Repository::open(folder)).own_folder());
  std::error_code ignored;
  remove_all(place, ignored);
  std::optional<git::Repository> spare;
  if (side == RepoId::vault && !core.options.sync.remote.empty()) {
    auto fetched = fetch_spare(core, place, stop);
    if (!fetched) report.notes.push_back("Nothing was restored from the remote. " + message_with_hint(fetched.error()));
    if (fetched) spare = *std::move(fetched);
  }
  const auto mended = core.writer->run([&](vault::Vault& vault) -> Result<> {
    // Earlier jobs of the group must learn if this fails, and a refresh would forget it.
    TRY(vault.publish());
    vault::Store& store = vault.store(side);
    TRY(store.settle());
    const auto salvaged = git::with_index_lock(*store.repository(), [&]() -> Result<> {
      add_to(report, TRY(git::repair(folder, spare ? &*spare : nullptr)));
      return {};
    });
    // An open repository still finds lost objects in its caches.
    TRY(vault.reopen(side));
    TRY(vault.refresh(vault::Vault::Depth::contents));
    TRY(salvaged);
    return commit_own_files(vault, side);
  });
  spare.reset();
  remove_all(place, ignored);
  TRY(mended);
  if (side == RepoId::vault) TRY(save_edits(core));
  if (!TRY(git::is_damaged(folder, git::ObjectCheck::content, stop))) return {};
  return fail(Code::storage_failed, fmt("The history in {} is still damaged.", folder.string()),
              "`git fsck` there says where. The files are unchanged.");
}

}  // namespace

Json to_json(const RepairReport& report) {
  return {
      {"restored", report.restored}, {"lost", report.lost}, {"rewritten", report.rewritten}, {"notes", report.notes}};
}

Repair Service::repair() const { return Repair(*core_); }

Result<RepairReport> Repair::run(const access::Client& caller, const std::stop_token& stop) const {
  return as_owner(core_, caller, "REPAIR", "", "repair the history", [&]() -> Result<RepairReport> {
    TRY(refuse_if_paused(core_));
    TRY(core_.read());
    const auto turn = core_.syncer->hold();
    RepairReport report;
    TRY(mend_side(core_, RepoId::vault, core_.vault->folder(), report, stop));
    TRY(mend_side(core_, RepoId::private_store, core_.options.home / "state" / "private", report, stop));
    core_.damage->note_whole();
    return report;
  });
}

}  // namespace memoor
