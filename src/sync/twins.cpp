#include "sync/twins.hpp"

#include <algorithm>
#include <ranges>

#include "git/ancestry.hpp"
#include "record/layout.hpp"
#include "vault/commit_metadata.hpp"
#include "vault/edit.hpp"

namespace memoor::sync {
namespace {

bool is_scrubbed(std::string_view text) { return text.contains("purged"); }

bool is_renamed(const std::string& path) { return Path(path).filename().string().starts_with(kRenamedPage); }

/// What a commit did, as far as a purge only takes from it.
struct Deeds {
  /// The records with an id that it wrote, and its other files.
  std::set<std::string> subjects;
  std::map<std::string, std::string> texts;
};

Result<Deeds> deeds_of(const git::Repository& git, const git::Commit& commit) {
  Deeds deeds;
  for (git::Change& change : TRY(git.changes(commit.parent, commit.id))) {
    if (!is_record_path(change.path)) deeds.subjects.insert(std::move(change.path));
  }
  for (const vault::Edit& edit : TRY(vault::edits_of(git, commit))) {
    if (!edit.after) continue;
    if (!edit.after->plain) deeds.subjects.insert(edit.id);
    if (!is_scrubbed(edit.after->record.content)) deeds.texts[edit.id] = edit.after->record.content;
  }
  return deeds;
}

/// For two commits of the same second on the same parents, which two devices may also have made apart.
Result<bool> are_twins(const git::Repository& git, const git::Commit& one, const git::Commit& other) {
  const auto note = vault::parse_commit_metadata(one.message), other_note = vault::parse_commit_metadata(other.message);
  if (note && other_note) return note->transaction == other_note->transaction;
  const bool was_transaction = note || one.message.starts_with(vault::kPurgedSubject);
  const bool other_was_transaction = other_note || other.message.starts_with(vault::kPurgedSubject);
  if (was_transaction != other_was_transaction) return false;
  if (one.message != other.message && !is_scrubbed(one.message) && !is_scrubbed(other.message)) return false;
  const Deeds first = TRY(deeds_of(git, one)), second = TRY(deeds_of(git, other));
  const auto agrees = [&](const auto& text) {
    return !second.texts.contains(text.first) || second.texts.at(text.first) == text.second;
  };
  return std::ranges::all_of(first.texts, agrees) && (std::ranges::includes(first.subjects, second.subjects) ||
                                                      std::ranges::includes(second.subjects, first.subjects));
}

/// The time of a commit and its parents, which a purge keeps.
using Place = std::pair<Instant, std::vector<git::Id>>;

Place place_of(const git::Commit& commit) {
  Place place(commit.time, commit.merged);
  if (!commit.parent.empty()) place.second.insert(place.second.begin(), commit.parent);
  return place;
}

}  // namespace

Result<Twins> find_twins(const git::Repository& repository, const git::Id& old_tip, const git::Id& new_tip) {
  const auto history = [&](const git::Id& tip) {
    return git::ancestors_of(repository, tip, {}, git::MarkerMerges::followed);
  };
  const std::vector<git::Id> old_commits = TRY(history(old_tip)).commits;
  const std::set<git::Id> old(old_commits.begin(), old_commits.end());
  Twins twins;
  std::map<Place, std::vector<git::Id>> rewritten;
  for (const git::Id& id : TRY(history(new_tip)).commits) {
    if (old.contains(id)) {
      twins[id] = id;
    } else {
      rewritten[place_of(TRY(repository.commit(id)))].push_back(id);
    }
  }
  for (const git::Id& id : old_commits) {
    if (twins.contains(id)) continue;
    const git::Commit commit = TRY(repository.commit(id));
    Place place = place_of(commit);
    for (git::Id& parent : place.second) parent = twins.contains(parent) ? twins.at(parent) : "";
    for (const git::Id& candidate : rewritten[place]) {
      if (!twins.contains(id) && TRY(are_twins(repository, commit, TRY(repository.commit(candidate))))) {
        twins[id] = candidate;
      }
    }
  }
  return twins;
}

Result<Dropped> dropped_between(const git::Repository& repository, const Twins& twins, const Judge& judge) {
  Dropped dropped;
  std::set<std::string> held, kept;
  const auto keep = [&](const std::string& path, const git::Id& blob) -> Result<> {
    if (!is_record_path(path)) return {};
    for (const vault::Version& version : vault::versions_in(path, TRY(repository.blob(blob)))) {
      kept.insert(version.record.id);
    }
    return {};
  };
  for (const auto& [commit, twin] : twins) {
    if (commit == twin) continue;
    for (const git::Change& change : TRY(git::versions_added(repository, TRY(repository.commit(twin))))) {
      TRY(keep(change.path, change.after));
    }
    for (const git::Change& change : TRY(git::versions_added(repository, TRY(repository.commit(commit))))) {
      const std::string& path = change.path;
      const git::Id stand_in = TRY(repository.blob_at(twin, path));
      if (stand_in == change.after) continue;
      TRY(keep(path, stand_in));
      const std::string bytes = TRY(repository.blob(change.after));
      if (judge && TRY(judge(path, bytes))) {
        dropped.files.insert(path);
      } else if (is_record_path(path)) {
        for (const vault::Version& version : vault::versions_in(path, bytes)) {
          if (!version.plain || (stand_in.empty() && !is_renamed(path))) held.insert(version.record.id);
        }
      }
    }
  }
  std::ranges::set_difference(held, kept, std::inserter(dropped.records, dropped.records.end()));
  return dropped;
}

}  // namespace memoor::sync
