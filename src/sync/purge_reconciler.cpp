#include "sync/purge_reconciler.hpp"

#include <algorithm>
#include <ranges>

#include "git/ancestry.hpp"
#include "git/filters.hpp"
#include "history/commit_scan.hpp"
#include "history/scrubber.hpp"
#include "record/layout.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"

namespace memoor::sync {
namespace {

/// A record that quotes a text may have a part of that text in its file's name.
void add_if_named_after_quote(PurgeTargets& targets, const PhraseMatcher& texts, const std::string& path,
                              const std::string& bytes) {
  if (!texts.occur_in(bytes)) return;
  for (const vault::Version& version : vault::versions_in(path, bytes)) {
    const std::string &content = version.record.content, stem = file_stem(content);
    const bool has_its_name = !version.plain && Path(path).filename().string().starts_with(stem);
    if (has_its_name && file_stem(content.substr(0, texts.first_in(content))) != stem) targets.named_paths.insert(path);
  }
}

/// Every trace of these records in a repository, including their quotes in other records.
Result<PurgeTargets> find_all_targets(const Path& folder, const std::set<std::string>& ids) {
  const RepoHistory repo{folder, TRY(git::History::read(folder))};
  PurgeTargets all;
  for (const std::string& id : ids) {
    if (all.ids.contains(id)) continue;
    PurgeTargets one = TRY(find_purge_targets({&repo, 1}, id, Quotes::spare));
    for (const auto part : {&PurgeTargets::ids, &PurgeTargets::own_paths, &PurgeTargets::named_paths,
                            &PurgeTargets::names, &PurgeTargets::transactions}) {
      (all.*part).merge(one.*part);
    }
    all.versions.append_range(one.versions);
  }
  TRY(repo.history.each_file(is_record_path,
                             std::bind_front(add_if_named_after_quote, std::ref(all), quotable_texts(all))));
  return all;
}

/// Copies the commits that a purged history lacks onto that history, one for one, without the purged text.
class Rebaser {
 public:
  /// The new commits are staged in `repository`. If `exclude` is set, they leave out the files that it flags.
  Rebaser(git::Repository& repository, CommitMap mapping, PurgeTargets targets, const Policy& policy,
          ExclusionCheck exclude = {})
      : repository_(repository),
        mapping_(std::move(mapping)),
        targets_(std::move(targets)),
        policy_(policy),
        exclude_(std::move(exclude)) {}
  Rebaser(const Rebaser&) = delete;

  /// Gives the old commit's counterpart in the new history.
  Result<git::Id> rebase(const git::Id& tip) {
    const auto is_mapped = [&](const git::Id& id) -> Result<bool> { return mapping_.contains(id); };
    for (const git::Id& id : TRY(git::ancestors_of(repository_, tip, is_mapped, git::MarkerMerges::followed)).commits) {
      git::Id made = TRY(copy(TRY(repository_.commit(id))));
      mapping_[id] = std::move(made);
    }
    return mapping_[tip];
  }

 private:
  std::string message_for(const git::Commit& commit) const {
    const auto metadata = vault::parse_commit_metadata(commit.message);
    const auto is_purged = [&](const vault::Step& step) { return targets_.ids.contains(step.id); };
    if (metadata && std::ranges::all_of(metadata->steps, is_purged)) return vault::plain_message(vault::kPurgedSubject);
    return scrubber_.message(commit.message);
  }

  Result<git::Id> copy(const git::Commit& commit) {
    const auto scrub = [&](const std::string& path, std::optional<std::string>& text) {
      // The new history has its own purge marks.
      if (path.starts_with(kPurgeMarksFolder)) text.reset();
      if (auto after = text ? scrubber_.file(path, *text) : std::nullopt) text = std::move(after->bytes);
    };
    git::Id onto = mapping_[commit.parent];
    const git::Id other = commit.merged.empty() ? "" : mapping_[commit.merged.front()];
    auto files = TRY(vault::merge_trees(repository_, {commit.parent, onto, commit.id}, policy_, scrub)).files;
    if (exclude_) {
      std::vector<git::File> passed;
      for (git::File& file : files) {
        if (file.bytes && TRY(exclude_(file.path, *file.bytes))) {
          // A merge that lacked its other parent's file would delete it.
          const git::Id theirs = TRY(repository_.blob_at(other, file.path));
          if (theirs.empty()) continue;
          file.bytes = TRY(repository_.blob(theirs));
        }
        passed.push_back(std::move(file));
      }
      files = std::move(passed);
    }
    for (git::File& file : files) {
      if (!file.bytes || !targets_.named_paths.contains(file.path)) continue;
      if (!TRY(repository_.blob_at(onto, file.path)).empty()) continue;
      file.path =
          Path(file.path).replace_filename(fmt("{}{}.md", kRenamedPagePrefix, git::blob_id(*file.bytes).substr(0, 6)));
    }
    if (files.empty() && other.empty() && !vault::parse_commit_metadata(commit.message)) return onto;
    const std::string message = message_for(commit);
    const auto metadata = vault::parse_commit_metadata(message);
    const std::string author = metadata && !metadata->client.empty() ? metadata->client : "owner";
    return repository_.stage_commit(onto, files, author, message, other);
  }

  git::Repository& repository_;
  CommitMap mapping_;
  PurgeTargets targets_;
  Scrubber scrubber_{targets_};
  const Policy& policy_;
  ExclusionCheck exclude_;
};

/// The records and files that still hold purged text on this device.
struct Leftovers {
  std::set<std::string> records, files;
};

Result<Leftovers> purge_each(const PurgeRunner& purger, PurgedItems purged, const std::string& policy) {
  Leftovers left;
  const auto purge = [&](PurgeOrder order) -> Result<> {
    order.keeps_private = true;
    order.incoming_policy = policy;
    const PurgeReport report = TRY(purger.execute(order)).value_or(PurgeReport());
    for (const std::string& id : report.ids) purged.records.erase(id);
    left.records.insert_range(report.also_in);
    left.files.insert_range(report.kept);
    return {};
  };
  while (!purged.records.empty()) TRY(purge({.id = purged.records.extract(purged.records.begin()).value()}));
  if (!purged.files.empty()) TRY(purge({.files = purged.files}));
  return left;
}

Result<std::vector<Message>> notes_on(VaultReader& reader, const PurgeTargets& targets, const Leftovers& left) {
  std::vector<Message> notes;
  const auto view = TRY(reader.snapshot());
  for (const std::string& id : left.records) {
    const auto stored = TRY(view->find(id));
    const auto is_held = [&](const std::string& text) { return stored && stored->record.content.contains(text); };
    if (std::ranges::any_of(targets.versions | std::views::values, is_held)) {
      notes.push_back(msg("sync.text_remains", "The purged text is still in the record {}.", quote(id)));
    }
  }
  for (const std::string& id : targets.ids) {
    if (const auto stored = TRY(view->find(id)); stored && stored->repo == vault::RepoId::private_store) {
      notes.push_back(msg("sync.private_record_stays",
                          "The private record {} stays on this device. `memoor purge` deletes it.", quote(id)));
    }
  }
  for (const std::string& path : left.files) {
    notes.push_back(msg("sync.file_stays", "The file {} stays on this device, out of Git.", quote(path)));
  }
  return notes;
}

Result<> rebase_proposals(git::Repository& git, Rebaser& rebaser) {
  for (const std::string_view prefix : {git::kPendingPrefix, git::kRejectedPrefix}) {
    for (const auto& [id, commit] : TRY(git.references(std::string(prefix)))) {
      const git::Id rebased = TRY(rebaser.rebase(commit));
      TRY(git.store_staged());
      TRY(git.move_reference(std::string(prefix) + id, commit, rebased));
    }
  }
  return {};
}

}  // namespace

Result<> PurgeReconciler::compare(const git::Id& theirs) {
  theirs_ = theirs;
  const git::Repository& git = branch_.repository();
  const git::Id ours = TRY(branch_.tip());
  std::set<git::Id> marks, unshared_of_files, unshared_of_history;
  for (const git::Id& tip : {ours, theirs}) {
    for (const auto& [name, blob] : TRY(git::files_in(git, tip, std::string(kPurgeMarksFolder)))) {
      unshared_of_files.erase(blob);
      unshared_of_history.erase(blob);
      if (!marks.insert(blob).second) continue;
      remote_has_new_purge_ = remote_has_new_purge_ || tip != ours;
      const Json mark = parse_json(TRY(git.blob(blob))).value_or(Json());
      if (member(mark, "files") == true) unshared_of_files.insert(blob);
      if (member(mark, "history") == true) unshared_of_history.insert(blob);
      for (const Json& commit : member(mark, "commits")) {
        if (commit.is_string() && git::is_id(commit.get<std::string>())) {
          replaced_.insert(commit.get<std::string>());
        }
      }
    }
  }
  has_file_purge_ = !unshared_of_files.empty();
  has_history_purge_ = !unshared_of_history.empty();
  local_has_replaced_ = TRY(contains_replaced(ours));
  remote_has_replaced_ = TRY(contains_replaced(theirs));
  return {};
}

Result<bool> PurgeReconciler::contains_replaced(const git::Id& tip) const {
  for (const git::Id& commit : replaced_) {
    if (TRY(git::is_ancestor(branch_.repository(), commit, tip))) return true;
  }
  return false;
}

Result<std::string> PurgeReconciler::their_policy() const {
  return branch_.repository().blob(TRY(branch_.repository().blob_at(theirs_, std::string(kPolicyPath))));
}

Result<ExclusionCheck> PurgeReconciler::file_check() const {
  if (!has_file_purge_) return ExclusionCheck();
  const std::string policy = TRY(their_policy());
  return exclusion_check(reader_, TRY(load_exclusion_rules(home_, policy)));
}

/// A purge keeps a file with a secret on the disk. If another device has since removed the secret, and the file was not
/// edited here, the file gets that device's version, as in any sync.
Result<> PurgeReconciler::update_cleaned_files(const std::map<std::string, git::Id>& old_blobs) {
  const std::string policy = TRY(their_policy());
  const ExclusionRules rules = TRY(load_exclusion_rules(home_, policy));
  return writer_.run([&](vault::Vault& vault) -> Result<> {
    vault::Store& store = vault.store(vault::RepoId::vault);
    const git::Repository& git = *store.repository();
    for (const auto& [path, old_blob] : old_blobs) {
      const git::Id cleaned = TRY(git.blob_at(theirs_, path));
      if (cleaned.empty() || cleaned == TRY(git.blob_at(store.tip(), path))) continue;
      TRY(git::check_route(store.folder(), path));
      const git::Bytes found = TRY(git::read_at_rest(store.folder() / path));
      if (!found || TRY(git::stored_id(git, path, *found)) != old_blob) continue;
      const auto violation = TRY(find_violation(vault.view(), path, *found, rules));
      const std::string bytes = TRY(git.blob(cleaned));
      if ((violation && violation->kind == ViolationKind::privacy) ||
          TRY(find_violation(vault.view(), path, bytes, rules)))
        continue;
      TRY(git::replace_file(store.work_tree(), path, found, bytes, Sync::yes));
      git::remove_empty_folders(store.folder(), path);
    }
    return {};
  });
}

Result<PurgedItems> PurgeReconciler::purged_from(const git::Id& old_tip, const CommitMap& mapping) const {
  const git::Repository& git = branch_.repository();
  PurgedItems purged = TRY(find_purged(git, mapping, TRY(file_check())));
  // A proposal that was purged, and yet merged on the forge, has no counterpart to compare with.
  for (const git::Id& commit : replaced_) {
    if (mapping.contains(commit) || !TRY(git::is_ancestor(git, commit, old_tip))) continue;
    for (const vault::Edit& edit : TRY(vault::edits_of(git, TRY(git.commit(commit))))) {
      const bool is_pending = !TRY(TRY(reader_.snapshot())->proposals_for(edit.id)).empty();
      if (!edit.before && !is_pending) purged.records.insert(edit.id);
    }
  }
  return purged;
}

/// A device that purged only Git's history kept its own text, so this device must too. Closing a record keeps its file
/// on the disk. After a purge of files, every purged record is closed. After the purge of a record with `--history`, a
/// record is closed only if the other device never had its present version.
Result<> PurgeReconciler::close_kept_records(const git::Id& ours, const CommitMap& mapping) {
  if (!has_file_purge_ && !has_history_purge_) return {};
  const PurgedItems purged = TRY(purged_from(ours, mapping));
  return writer_.run([&](vault::Vault& vault) -> Result<> {
    std::set<std::string> kept;
    for (const std::string& id : purged.records) {
      const auto held = TRY(vault.current(id));
      if (held && (has_file_purge_ || !mapping.contains(TRY(vault.view().history().provenance(*held)).revision)))
        kept.insert(id);
    }
    return vault.close(kept);
  });
}

Result<std::vector<Message>> PurgeReconciler::accept(Remote& remote) {
  TRY(branch_.commit_hand_edits());
  const git::Id ours = TRY(branch_.tip());
  const CommitMap mapping = TRY(map_commits(branch_.repository(), ours, theirs_));
  TRY(close_kept_records(ours, mapping));
  // Closing records can change which files must stay out of Git, so this result cannot be shared with the call above.
  const PurgedItems purged = TRY(purged_from(ours, mapping));
  // The remote's history may still hold text that this device has purged meanwhile.
  PurgedItems own;
  if (awaits_replacement(home_) || remote_has_replaced_) {
    own = TRY(purged_from(theirs_, TRY(map_commits(branch_.repository(), theirs_, ours))));
  }
  const PurgeTargets targets = TRY(find_all_targets(reader_.vault().folder(), purged.records));
  const std::string incoming = TRY(their_policy());
  std::map<std::string, git::Id> old_blobs;
  for (const std::string& path : purged.files) old_blobs[path] = TRY(branch_.repository().blob_at(ours, path));

  // Only a local purge reaches the text that no branch holds. If the later steps are cut short, accepting again
  // completes them.
  Leftovers left = TRY(purge_each(purger_, purged, incoming));
  TRY(branch_.reopen());
  theirs_ = TRY(remote.fetch());
  TRY(update_cleaned_files(old_blobs));
  const auto rebase = [&](git::Repository& git, const git::Id& tip) -> Result<git::Id> {
    const auto policy = reader_.vault().policy();
    Rebaser rebaser(git, TRY(map_commits(git, tip, theirs_)), targets, *policy);
    TRY(rebase_proposals(git, rebaser));
    return rebaser.rebase(tip);
  };
  TRY(branch_.rewrite_and_merge(rebase, theirs_));
  if (own.empty()) TRY(git::remove_own_file(home_.replace_remote_flag()));
  TRY(purge_each(purger_, own, incoming));
  TRY(purger_.erase_traces());
  TRY(branch_.reopen());
  std::erase_if(left.files, [&](const std::string& path) {
    const auto bytes = read_file(reader_.vault().folder() / path).value_or(std::nullopt);
    return !bytes || branch_.repository().blob_at(theirs_, path) == git::blob_id(*bytes);
  });
  return notes_on(reader_, targets, left);
}

Result<> PurgeReconciler::salvage() {
  TRY(branch_.commit_hand_edits());
  git::Repository& git = branch_.repository();
  const git::Id ours = TRY(branch_.tip());
  const CommitMap mapping = TRY(map_commits(git, theirs_, ours));
  const PurgeTargets targets =
      TRY(find_all_targets(reader_.vault().folder(), TRY(purged_from(theirs_, mapping)).records));
  const auto policy = reader_.vault().policy();
  Rebaser rebaser(git, mapping, targets, *policy, TRY(file_check()));
  const git::Id rebased = TRY(rebaser.rebase(theirs_));
  TRY(git.store_staged());
  return branch_.merge(rebased);
}

Result<> PurgeReconciler::discard(Remote& remote) {
  TRY(remote.forget());
  git::Repository& git = branch_.repository();
  for (const auto& [name, commit] : TRY(git.references("refs/remotes/"))) {
    if (commit == theirs_ || TRY(contains_replaced(commit)))
      TRY(git.move_reference("refs/remotes/" + name, commit, {}));
  }
  TRY(purger_.erase_traces());
  return branch_.reopen();
}

}  // namespace memoor::sync
