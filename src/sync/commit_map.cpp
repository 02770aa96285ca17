#include "sync/commit_map.hpp"

#include <algorithm>
#include <ranges>

#include "git/ancestry.hpp"
#include "record/layout.hpp"
#include "vault/commit_metadata.hpp"
#include "vault/edit.hpp"

namespace memoor::sync {
namespace {

bool is_scrubbed(std::string_view text) { return text.contains("purged"); }

bool is_renamed(const std::string& path) { return Path(path).filename().string().starts_with(kRenamedPagePrefix); }

/// The parts of a commit that a purge can remove from, but never adds to.
struct CommitContent {
  /// The ids of the records that the commit wrote, and the paths of its other files.
  std::set<std::string> subjects;
  std::map<std::string, std::string> texts;
};

Result<CommitContent> content_of(const git::Repository& git, const git::Commit& commit) {
  CommitContent content;
  for (git::Change& change : TRY(git.changes(commit.parent, commit.id))) {
    if (!is_record_path(change.path)) content.subjects.insert(std::move(change.path));
  }
  for (const vault::Edit& edit : TRY(vault::edits_of(git, commit))) {
    if (!edit.after) continue;
    if (!edit.after->plain) content.subjects.insert(edit.id);
    if (!is_scrubbed(edit.after->record.content)) content.texts[edit.id] = edit.after->record.content;
  }
  return content;
}

/// Compares two commits with the same time and parents. Two devices could also have made such commits separately.
Result<bool> are_counterparts(const git::Repository& git, const git::Commit& one, const git::Commit& other) {
  const auto metadata = vault::parse_commit_metadata(one.message),
             other_metadata = vault::parse_commit_metadata(other.message);
  if (metadata && other_metadata) return metadata->transaction == other_metadata->transaction;
  const bool was_transaction = metadata || one.message.starts_with(vault::kPurgedSubject);
  const bool other_was_transaction = other_metadata || other.message.starts_with(vault::kPurgedSubject);
  if (was_transaction != other_was_transaction) return false;
  if (one.message != other.message && !is_scrubbed(one.message) && !is_scrubbed(other.message)) return false;
  const CommitContent first = TRY(content_of(git, one)), second = TRY(content_of(git, other));
  const auto agrees = [&](const auto& text) {
    return !second.texts.contains(text.first) || second.texts.at(text.first) == text.second;
  };
  return std::ranges::all_of(first.texts, agrees) && (std::ranges::includes(first.subjects, second.subjects) ||
                                                      std::ranges::includes(second.subjects, first.subjects));
}

/// The time of a commit and its parents, which a purge keeps.
using Position = std::pair<Instant, std::vector<git::Id>>;

Position position_of(const git::Commit& commit) {
  Position position(commit.time, commit.merged);
  if (!commit.parent.empty()) position.second.insert(position.second.begin(), commit.parent);
  return position;
}

}  // namespace

Result<CommitMap> map_commits(const git::Repository& repository, const git::Id& old_tip, const git::Id& new_tip) {
  const auto history = [&](const git::Id& tip) {
    return git::ancestors_of(repository, tip, {}, git::MarkerMerges::followed);
  };
  const std::vector<git::Id> old_commits = TRY(history(old_tip)).commits;
  const std::set<git::Id> old(old_commits.begin(), old_commits.end());
  CommitMap mapping;
  std::map<Position, std::vector<git::Id>> rewritten;
  for (const git::Id& id : TRY(history(new_tip)).commits) {
    if (old.contains(id)) {
      mapping[id] = id;
    } else {
      rewritten[position_of(TRY(repository.commit(id)))].push_back(id);
    }
  }
  for (const git::Id& id : old_commits) {
    if (mapping.contains(id)) continue;
    const git::Commit commit = TRY(repository.commit(id));
    Position position = position_of(commit);
    for (git::Id& parent : position.second) parent = mapping.contains(parent) ? mapping.at(parent) : "";
    for (const git::Id& candidate : rewritten[position]) {
      if (!mapping.contains(id) && TRY(are_counterparts(repository, commit, TRY(repository.commit(candidate))))) {
        mapping[id] = candidate;
      }
    }
  }
  return mapping;
}

Result<PurgedItems> find_purged(const git::Repository& repository, const CommitMap& mapping,
                                const ExclusionCheck& check) {
  PurgedItems purged;
  std::set<std::string> held, kept;
  const auto keep = [&](const std::string& path, const git::Id& blob) -> Result<> {
    if (!is_record_path(path)) return {};
    for (const vault::Version& version : vault::versions_in(path, TRY(repository.blob(blob)))) {
      kept.insert(version.record.id);
    }
    return {};
  };
  for (const auto& [commit, counterpart] : mapping) {
    if (commit == counterpart) continue;
    for (const git::Change& change : TRY(git::versions_added(repository, TRY(repository.commit(counterpart))))) {
      TRY(keep(change.path, change.after));
    }
    for (const git::Change& change : TRY(git::versions_added(repository, TRY(repository.commit(commit))))) {
      const std::string& path = change.path;
      const git::Id replacement = TRY(repository.blob_at(counterpart, path));
      if (replacement == change.after) continue;
      TRY(keep(path, replacement));
      const std::string bytes = TRY(repository.blob(change.after));
      if (check && TRY(check(path, bytes))) {
        purged.files.insert(path);
      } else if (is_record_path(path)) {
        for (const vault::Version& version : vault::versions_in(path, bytes)) {
          if (!version.plain || (replacement.empty() && !is_renamed(path))) held.insert(version.record.id);
        }
      }
    }
  }
  std::ranges::set_difference(held, kept, std::inserter(purged.records, purged.records.end()));
  return purged;
}

}  // namespace memoor::sync
