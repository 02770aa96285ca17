#include "sync/branch.hpp"

#include "git/ancestry.hpp"
#include "git/history.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"
#include "vault/privacy.hpp"

namespace memoor::sync {
namespace {

std::unexpected<Error> git_is_busy() {
  return fail(
      Code::unavailable,
      msg("sync.git_busy", "Git is in the middle of something in the vault, or has changed its branch."),
      msg("sync.finish_git",
          "Finish any merge or rebase, be on a branch, and see `memoor status` for a lock that was left behind."));
}

Result<> refuse_links(const git::Repository& git, const git::Id& base, const git::Id& theirs) {
  const std::string link = TRY(git::changed_link(git, base, theirs));
  if (link.empty()) return {};
  return fail(Code::unavailable,
              msg("sync.remote_has_link", "The remote has changed {}, which is a link or a submodule.", quote(link)),
              msg("sync.pull_link", "Memoor writes neither. Look at it, and run `git pull` in the vault once."));
}

}  // namespace

Result<Branch> Branch::open(vault::Vault& vault, Writer& writer, const access::Registry& registry,
                            const HandEditCommitter& hand_edits) {
  TRY(registry.refuse_if_paused());
  if (!TRY(hand_edits.can_commit())) return git_is_busy();
  git::Repository repository = TRY(git::Repository::open(vault.folder()));
  std::string name = TRY(repository.head()).branch;
  return Branch(vault, writer, registry, hand_edits, std::move(repository), std::move(name));
}

Result<> Branch::reopen() {
  repository_ = TRY(git::Repository::open(vault_.folder()));
  return {};
}

Result<git::Id> Branch::tip() const {
  const git::Head head = TRY(vault_.store(vault::RepoId::vault).saved_head(repository_));
  if (head.branch != name_) return git_is_busy();
  return head.commit;
}

Result<bool> Branch::has(const git::Id& commit) const { return git::is_ancestor(repository_, commit, TRY(tip())); }

Result<> Branch::move(const Rewrite& plan) {
  return writer_.run([&](vault::Vault& vault) -> Result<> {
    // A move must be alone in its commit group. If the writes before it fail, the writer runs each job again.
    TRY(vault.publish());
    vault::Store& store = vault.store(vault::RepoId::vault);
    const auto go = [&]() -> Result<> {
      TRY(registry_.refuse_if_paused());
      TRY(store.settle());
      TRY(store.begin());
      if (TRY(store.repository()->head()).branch != name_) return git_is_busy();
      const git::Id commit = TRY(plan(*store.repository(), store.tip()));
      if (commit == store.tip()) return {};
      TRY(store.stage_checkout(commit, [&](const std::string& path, const std::string& text) {
        return privacy_problem(vault.view(), path, text).transform([](const auto& found) { return found.has_value(); });
      }));
      // This bypasses the catalog, which then reads the new files like those of another program.
      TRY(store.publish(vault.recent_writes()));
      return store.settle();
    };
    const Result<> moved = go();
    TRY(vault.refresh(vault::Vault::Depth::signatures));
    return moved;
  });
}

Result<> Branch::write_filtered(std::span<const FilteredFile> files) {
  return writer_.run([&](vault::Vault& vault) -> Result<> {
    TRY(vault.publish());
    vault::Store& store = vault.store(vault::RepoId::vault);
    const git::Repository& git = *store.repository();
    const auto write = [&]() -> Result<> {
      std::vector<std::string> paths;
      for (const FilteredFile& file : files) paths.push_back(file.path);
      auto indexed = TRY(git::indexed_blobs(git, paths));
      // Git takes a file of another size than its index has for an edited one, so the index forgets the sizes first.
      std::map<std::string, git::IndexEntry> entries;
      for (const FilteredFile& file : files) {
        if (indexed[file.path] == file.blob && git::check_route(store.folder(), file.path))
          entries[file.path] = {file.blob};
      }
      TRY(git::update_index(git.own_folder() / "index", store.folder(), entries));
      for (const auto& [path, blob, bytes] : files) {
        if (!entries.contains(path)) continue;
        const auto replaced = git::replace_file(store.work_tree(), path, TRY(git.blob(blob)), bytes, Sync::yes);
        if (!replaced && !git::is_refusal(replaced.error())) TRY(replaced);
      }
      return {};
    };
    const Result<> written = store.settle().and_then([&] { return git::with_index_lock(git, write); });
    TRY(vault.refresh(vault::Vault::Depth::signatures));
    return written;
  });
}

Result<> Branch::rewrite_and_merge(const Rewrite& rewrite, const git::Id& theirs) {
  size_t conflicts = 0;
  TRY(move([&](git::Repository& git, const git::Id& tip) -> Result<git::Id> {
    git::Id ours = TRY(rewrite(git, tip));
    const git::Id base = TRY(git::merge_base(git, ours, theirs));
    if (base == theirs) return ours;
    TRY(refuse_links(git, base, theirs));
    if (base == ours) return theirs;
    const vault::MergeResult merged = TRY(vault::merge_trees(git, {base, ours, theirs}, *vault_.policy()));
    conflicts = merged.conflicts;
    return git.stage_commit(ours, merged.files, "Memoor", vault::plain_message("Merge another device's work"), theirs);
  }));
  conflicts_ += conflicts;
  return {};
}

Result<> Branch::merge(const git::Id& theirs) {
  if (theirs.empty() || TRY(has(theirs))) return {};
  TRY(commit_hand_edits());
  return rewrite_and_merge([](git::Repository&, const git::Id& tip) { return tip; }, theirs);
}

Result<> Branch::mark_as_merged(const git::Id& commit) {
  return move([&](git::Repository& git, const git::Id& tip) -> Result<git::Id> {
    if (TRY(git::is_ancestor(git, commit, tip))) return tip;
    return git.stage_commit(tip, {}, "Memoor", vault::plain_message(git::kMarkerMergeSubject), commit);
  });
}

}  // namespace memoor::sync
