#include "vault/staged_files.hpp"

#include <algorithm>
#include <ranges>

#include "git/filters.hpp"
#include "record/layout.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"

namespace memoor::vault {
namespace {

constexpr int kMaxAttemptsPerFile = 3;

/// The file's signature, or 0 if the file does not hold these bytes.
git::Signature signature_if_holds(const Path& file, const git::Bytes& bytes) {
  const git::Signature signature = git::state_of(file).signature;
  const auto found = read_file(file);
  return found && *found == bytes ? signature : 0;
}

/// How many lines are in only one of the two texts.
size_t count_differing_lines(const git::Bytes& one, const git::Bytes& other) {
  const auto sorted_lines = [](const git::Bytes& bytes) {
    auto lines = bytes ? split(*bytes, '\n') : std::vector<std::string_view>();
    std::ranges::sort(lines);
    return lines;
  };
  std::vector<std::string_view> differing;
  std::ranges::set_symmetric_difference(sorted_lines(one), sorted_lines(other), std::back_inserter(differing));
  return differing.size();
}

/// Whether a save is an edit of the text that was just written, rather than of the text before that.
bool is_edit_of(const git::Bytes& saved, const git::Bytes& written, const git::Bytes& before) {
  return count_differing_lines(saved, written) < count_differing_lines(saved, before);
}

/// The hash and the privacy of each record, by id. The privacy is needed because the page's header can raise it.
using RecordStates = std::map<std::string, std::vector<std::pair<std::string, Privacy>>>;

RecordStates record_states(const std::string& path, std::string_view text) {
  RecordStates states;
  for (const Version& version : versions_in(path, text)) {
    states[version.record.id].emplace_back(version.hash(), version.record.privacy);
  }
  return states;
}

/// Merges a write and a save by hand that were both made from `before`, as if the save had come after the write. Gives
/// nothing unless the two changed different records, and each record reads back as it was meant.
git::Bytes merge_with_save(const std::string& path, const git::Bytes& before, const git::Bytes& written,
                           const git::Bytes& saved) {
  // An empty file may have been read in the middle of a save.
  if (!is_record_path(path) || !before || before->empty() || !written || !saved) return std::nullopt;
  // If both added lines at the end, the save's lines come first, so they stay with the record that they were added to.
  git::Bytes merged = merge_text(*before, *saved, *written, true);
  if (!merged) return std::nullopt;

  RecordStates old = record_states(path, *before), ours = record_states(path, *written),
               wanted = record_states(path, *saved);
  for (const std::string& id : old | std::views::keys) ours.try_emplace(id);
  for (const auto& [id, state] : ours) {
    if (state == old[id]) continue;
    if (wanted[id] != old[id]) return std::nullopt;
    wanted[id] = state;
  }
  std::erase_if(wanted, [](const auto& one) { return one.second.empty(); });
  return record_states(path, *merged) == wanted ? merged : std::nullopt;
}

/// A commit from elsewhere can hold any path, since it need not have been made with Git.
Result<> check_safe_path(const std::string& path) {
  const auto is_unsafe = [](std::string_view name) {
    std::string folded = fold(name.substr(0, name.find_first_of("\\:")));
    folded.erase(folded.find_last_not_of(". ") + 1);
    return name.empty() || name == "." || name == ".." || folded == ".git" || folded == "git~1";
  };
  if (std::ranges::none_of(split(path, '/'), is_unsafe)) return {};
  return fail(Code::path_outside_vault,
              msg("sync.path_leaves_vault", "The path {} leads out of the vault's files.", quote(path)),
              msg("sync.remove_commit", "Find out who pushed it, and remove that commit from the remote."));
}

}  // namespace

Result<git::Bytes> StagedFiles::read(const std::string& path) {
  if (const auto staged = staged_.find(path); staged != staged_.end()) return staged->second.bytes;
  if (const auto seen = seen_.find(path); seen != seen_.end()) return seen->second;
  TRY(git::check_route(tree_.top, path));
  return seen_[path] = TRY(read_file(tree_.top / path, kMaxPageBytes));
}

Result<> StagedFiles::stage_change(const git::Repository& repository, const git::Change& change,
                                   const PrivacyTest& is_private) {
  const std::string& path = change.path;
  TRY(check_safe_path(path));
  if (auto route = git::check_route(tree_.top, path); !route) {
    route.error().hint = msg("sync.move_aside", "Move it out of the way, or run `git pull` in the vault once.");
    return route;
  }
  const auto& found = seen_[path] = TRY(read_file(tree_.top / path));
  const git::Id raw = found.transform(git::blob_id).value_or("");
  const auto is_known = [&](const git::Id& blob) { return blob == change.before || blob == change.after; };
  const bool is_edited = !is_known(raw) && (!found || !is_known(TRY(git::stored_id(repository, path, *found))));
  if (is_edited && (!found || change.before.empty() || !is_private || !TRY(is_private(path, *found)))) {
    return fail(Code::revision_conflict,
                msg("sync.uncommitted_edits",
                    "The file {} has changed on the remote, and has edits here that are not committed.", quote(path)),
                msg("sync.commit_edits",
                    "Commit or discard them. `memoor status` says if something in the file keeps it out of Git."));
  }
  File& staged = staged_[path];
  staged.blob = change.after;
  if (!change.after.empty()) staged.bytes = TRY(repository.blob(change.after));
  if (!is_edited) return {};
  // Private edits can never be committed, so the incoming changes are merged with them in the file.
  const git::Bytes merged =
      staged.bytes ? merge_text(TRY(repository.blob(change.before)), *found, *staged.bytes, true) : std::nullopt;
  staged.bytes = merged ? merged : found;
  staged.has_save = true;
  return {};
}

Result<> StagedFiles::merge_saves() {
  for (const auto& [path, staged] : staged_) {
    if (staged.bytes != seen_[path]) TRY(merge_save(path));
    if (staged.bytes == seen_[path] && TRY(read_file(tree_.top / path)) != staged.bytes)
      return git::changed_meanwhile();
  }
  return {};
}

/// A save is merged in because retrying the write would never end if an editor saves more often than the disk syncs.
Result<> StagedFiles::merge_save(const std::string& path) {
  git::Bytes found = TRY(git::read_at_rest(tree_.top / path));
  if (found == seen_[path]) return {};
  File& staged = staged_[path];
  git::Bytes merged = merge_with_save(path, seen_[path], staged.bytes, found);
  if (!merged) return git::changed_meanwhile();
  seen_[path] = std::move(found);
  staged.bytes = std::move(merged);
  staged.has_save = true;
  return {};
}

Result<> StagedFiles::write(const std::string& path) {
  const File& staged = staged_[path];
  for (int attempt = 1;; ++attempt) {
    // A merged save is synced at once, since recovery after a power cut could restore only what the commit has.
    auto done = disk_->replace_file(tree_, path, seen_[path], staged.bytes, staged.has_save ? Sync::yes : Sync::no);
    if (done || done.error().code != Code::revision_conflict || attempt == kMaxAttemptsPerFile) return done;
    TRY(merge_save(path));
  }
}

git::Signature StagedFiles::signature_if_committed(const std::string& path) {
  const File& staged = staged_[path];
  return staged.has_save ? 0 : signature_if_holds(tree_.top / path, staged.bytes);
}

Result<std::map<std::string, git::Signature>> StagedFiles::read_back() {
  std::map<std::string, git::Signature> written;
  for (const auto& [path, staged] : staged_) {
    const git::Signature signature = signature_if_holds(tree_.top / path, staged.bytes);
    written[path] = staged.has_save ? 0 : signature;
    if (signature != 0 || staged.bytes == seen_[path]) continue;
    if (!is_edit_of(TRY(git::read_at_rest(tree_.top / path)), staged.bytes, seen_[path]))
      return git::changed_meanwhile();
  }
  return written;
}

Result<> StagedFiles::revert(const std::string& path) {
  const git::Bytes& written = staged_[path].bytes;
  const git::Bytes found = TRY(git::read_at_rest(tree_.top / path));
  git::Bytes restored = seen_[path];
  if (found != written) {
    if (!found || !written || !restored || !is_edit_of(found, written, restored)) return {};
    restored = merge_text(*written, *found, *restored, false);
    if (!restored) return {};
  }
  return disk_->replace_file(tree_, path, found, restored, Sync::no);
}

}  // namespace memoor::vault
