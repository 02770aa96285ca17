#include "sync/purges.hpp"

#include <ranges>

#include "git/ancestry.hpp"
#include "memory/write/hand_edit_committer.hpp"
#include "purge/erasure.hpp"
#include "purge/plan.hpp"
#include "record/layout.hpp"
#include "support/format.hpp"
#include "support/members.hpp"
#include "support/text.hpp"
#include "sync/graft.hpp"

namespace memoor::sync {
namespace {

/// What still holds purged text on this device.
struct Leftovers {
  std::set<std::string> records, files;
};

Result<Leftovers> purge_each(Core& core, Dropped dropped, const std::string& policy) {
  Leftovers left;
  const auto purge = [&](PurgeOrder order) -> Result<> {
    order.keeps_private = true;
    order.incoming_policy = policy;
    const PurgeReport report = TRY(Purge(core).carry_out(order)).value_or(PurgeReport());
    for (const std::string& id : report.ids) dropped.records.erase(id);
    left.records.insert_range(report.also_in);
    left.files.insert_range(report.kept);
    return {};
  };
  while (!dropped.records.empty()) TRY(purge({.id = dropped.records.extract(dropped.records.begin()).value()}));
  if (!dropped.files.empty()) TRY(purge({.files = dropped.files}));
  return left;
}

Result<std::vector<std::string>> notes_on(Core& core, const PurgeTargets& targets, const Leftovers& left) {
  std::vector<std::string> notes;
  const auto view = TRY(core.vault->read());
  for (const std::string& id : left.records) {
    const auto stored = TRY(view->find(id));
    const auto is_held = [&](const std::string& text) { return stored && stored->record.content.contains(text); };
    if (std::ranges::any_of(targets.versions | std::views::values, is_held)) {
      notes.push_back(fmt("The purged text is still in the record {}.", quote(id)));
    }
  }
  for (const std::string& id : targets.ids) {
    if (const auto stored = TRY(view->find(id)); stored && stored->repo == vault::RepoId::private_store) {
      notes.push_back(fmt("The private record {} stays on this device. `memoor purge` deletes it.", quote(id)));
    }
  }
  for (const std::string& path : left.files) {
    notes.push_back(fmt("The file {} stays on this device, out of Git.", quote(path)));
  }
  return notes;
}

Result<> carry_proposals(git::Repository& git, Graft& graft) {
  for (const std::string_view prefix : {git::kPendingPrefix, git::kRejectedPrefix}) {
    for (const auto& [id, commit] : TRY(git.references(std::string(prefix)))) {
      const git::Id carried = TRY(graft.carry(commit));
      TRY(git.store_staged());
      TRY(git.move_reference(std::string(prefix) + id, commit, carried));
    }
  }
  return {};
}

}  // namespace

Path replacement_flag(const Core& core) { return core.options.home / "state" / "replace-remote"; }

bool awaits_replacement(const Core& core) {
  std::error_code ignored;
  return exists(replacement_flag(core), ignored);
}

Result<Purges> Purges::compare(Core& core, Branch& branch, const git::Id& theirs) {
  Purges purges(core, branch, theirs);
  const git::Repository& git = branch.repository();
  const git::Id ours = TRY(branch.tip());
  std::set<git::Id> marks, unshared_of_files, unshared_of_history;
  for (const git::Id& tip : {ours, theirs}) {
    for (const auto& [name, blob] : TRY(git::files_in(git, tip, std::string(kPurgesFolder)))) {
      unshared_of_files.erase(blob);
      unshared_of_history.erase(blob);
      if (!marks.insert(blob).second) continue;
      purges.have_news_ = purges.have_news_ || tip != ours;
      const Json mark = parse_json(TRY(git.blob(blob))).value_or(Json());
      if (member(mark, "files") == true) unshared_of_files.insert(blob);
      if (member(mark, "history") == true) unshared_of_history.insert(blob);
      for (const Json& commit : member(mark, "commits")) {
        if (commit.is_string() && git::is_id(commit.get<std::string>())) {
          purges.replaced_.insert(commit.get<std::string>());
        }
      }
    }
  }
  purges.concern_files_ = !unshared_of_files.empty();
  purges.concern_history_ = !unshared_of_history.empty();
  purges.linger_here_ = TRY(purges.linger_in(ours));
  purges.linger_there_ = TRY(purges.linger_in(theirs));
  return purges;
}

Result<bool> Purges::linger_in(const git::Id& tip) const {
  for (const git::Id& commit : replaced_) {
    if (TRY(git::is_ancestor(branch_.repository(), commit, tip))) return true;
  }
  return false;
}

Result<std::string> Purges::their_policy() const {
  return branch_.repository().blob(TRY(branch_.repository().blob_at(theirs_, std::string(kPolicyPath))));
}

Result<Judge> Purges::judge_of_files() const {
  if (!concern_files_) return Judge();
  const std::string policy = TRY(their_policy());
  return judge_with(*core_.vault, TRY(terms_of(core_, {.incoming_policy = policy})));
}

/// A file that was kept for its secret, is as the old history had it, and has since lost the secret on another device,
/// follows that as in any sync.
Result<> Purges::follow_mended(const std::map<std::string, git::Id>& old_blobs) {
  const std::string policy = TRY(their_policy());
  const Terms terms = TRY(terms_of(core_, {.incoming_policy = policy}));
  return core_.writer->run([&](vault::Vault& vault) -> Result<> {
    vault::Store& store = vault.store(vault::RepoId::vault);
    const git::Repository& git = *store.repository();
    for (const auto& [path, old_blob] : old_blobs) {
      const git::Id mended = TRY(git.blob_at(theirs_, path));
      if (mended.empty() || mended == TRY(git.blob_at(store.tip(), path))) continue;
      TRY(git::check_route(store.folder(), path));
      const git::Bytes found = TRY(git::read_at_rest(store.folder() / path));
      if (!found || git::blob_id(TRY(git.as_stored(path, *found))) != old_blob) continue;
      const auto objection = TRY(objection_to(vault.view(), path, *found, terms));
      const std::string bytes = TRY(git.blob(mended));
      if ((objection && objection->ground == Ground::privacy) || TRY(objection_to(vault.view(), path, bytes, terms)))
        continue;
      TRY(git::replace_file(store.work_tree(), path, found, bytes, Sync::yes));
    }
    return {};
  });
}

Result<Dropped> Purges::purged_from(const git::Id& old_tip, const git::Id& new_tip) const {
  const git::Repository& git = branch_.repository();
  const Twins twins = TRY(find_twins(git, old_tip, new_tip));
  Dropped dropped = TRY(dropped_between(git, twins, TRY(judge_of_files())));
  // A proposal that was purged, and yet merged on the forge, has no twin to compare with.
  for (const git::Id& commit : replaced_) {
    if (twins.contains(commit) || !TRY(git::is_ancestor(git, commit, old_tip))) continue;
    for (const vault::Edit& edit : TRY(vault::edits_of(git, TRY(git.commit(commit))))) {
      const bool still_waits = !TRY(TRY(core_.vault->read())->proposals_for(edit.id)).empty();
      if (!edit.before && !still_waits) dropped.records.insert(edit.id);
    }
  }
  return dropped;
}

/// A device that cleans only Git keeps its own text, and so must this one. Closing a record keeps its file on the disk:
/// every note after a purge of files, and after that of a record, a version that the other device never had.
Result<> Purges::close_what_stays(const git::Id& ours) {
  if (!concern_files_ && !concern_history_) return {};
  const Twins twins = TRY(find_twins(branch_.repository(), ours, theirs_));
  const Dropped dropped = TRY(purged_from(ours, theirs_));
  return core_.writer->run([&](vault::Vault& vault) -> Result<> {
    std::set<std::string> staying;
    for (const std::string& id : dropped.records) {
      const auto held = TRY(vault.current(id));
      if (held && (concern_files_ || !twins.contains(TRY(vault.view().history().provenance(*held)).revision)))
        staying.insert(id);
    }
    return vault.close(staying);
  });
}

Result<std::vector<std::string>> Purges::accept(Remote& remote) {
  TRY(save_edits(core_));
  const git::Id ours = TRY(branch_.tip());
  TRY(close_what_stays(ours));
  const Dropped dropped = TRY(purged_from(ours, theirs_));
  // The remote's history still holds what this device has purged meanwhile.
  const Dropped own = awaits_replacement(core_) || linger_there_ ? TRY(purged_from(theirs_, ours)) : Dropped();
  const PurgeTargets targets = TRY(traces_of(core_.vault->folder(), dropped.records));
  const std::string incoming = TRY(their_policy());
  std::map<std::string, git::Id> old_blobs;
  for (const std::string& path : dropped.files) old_blobs[path] = TRY(branch_.repository().blob_at(ours, path));

  // A purge of our own reaches what no branch holds. If the rest is cut short, accepting again completes it.
  Leftovers left = TRY(purge_each(core_, dropped, incoming));
  TRY(branch_.reopen());
  theirs_ = TRY(remote.fetch());
  TRY(follow_mended(old_blobs));
  const auto carry = [&](git::Repository& git, const git::Id& tip) -> Result<git::Id> {
    const auto policy = core_.vault->policy();
    Graft graft(git, TRY(find_twins(git, tip, theirs_)), targets, *policy);
    TRY(carry_proposals(git, graft));
    return graft.carry(tip);
  };
  TRY(branch_.join_as(carry, theirs_));
  if (own.empty()) TRY(git::remove_own_file(replacement_flag(core_)));
  TRY(purge_each(core_, own, incoming));
  TRY(erase_traces(core_));
  TRY(branch_.reopen());
  std::erase_if(left.files, [&](const std::string& path) {
    const auto bytes = read_file(core_.vault->folder() / path).value_or(std::nullopt);
    return !bytes || branch_.repository().blob_at(theirs_, path) == git::blob_id(*bytes);
  });
  return notes_on(core_, targets, left);
}

Result<> Purges::salvage() {
  TRY(save_edits(core_));
  git::Repository& git = branch_.repository();
  const git::Id ours = TRY(branch_.tip());
  const PurgeTargets targets = TRY(traces_of(core_.vault->folder(), TRY(purged_from(theirs_, ours)).records));
  const auto policy = core_.vault->policy();
  Graft graft(git, TRY(find_twins(git, theirs_, ours)), targets, *policy, TRY(judge_of_files()));
  const git::Id carried = TRY(graft.carry(theirs_));
  TRY(git.store_staged());
  return branch_.join(carried);
}

Result<> Purges::discard(Remote& remote) {
  TRY(remote.forget());
  git::Repository& git = branch_.repository();
  for (const auto& [name, commit] : TRY(git.references("refs/remotes/"))) {
    if (commit == theirs_ || TRY(linger_in(commit))) TRY(git.move_reference("refs/remotes/" + name, commit, {}));
  }
  TRY(erase_traces(core_));
  return branch_.reopen();
}

}  // namespace memoor::sync
