#include "vault/hand_edit_tracker.hpp"

#include <array>
#include <utility>

#include "git/damage.hpp"
#include "record/git_exclusion.hpp"
#include "record/layout.hpp"
#include "record/starter.hpp"
#include "support/bad_characters.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

/// Why a file's new text, or its deletion, must stay out of Git. The message is empty if the user needs none, because
/// the cause is reported elsewhere or is the user's own choice.
Result<std::optional<Problem>> reason_to_withhold(View& view, const std::string& path, std::string_view text,
                                                  bool is_deletion) {
  const Policy& policy = view.policy();
  const bool is_page = is_record_path(path);
  if (policy.is_closed || (policy.adopted == Adoption::held && (!is_page || is_users_note(path, text))))
    return Problem();
  if (is_deletion) {
    // The deletion may be one half of a rename whose other half is withheld.
    return !is_page || TRY(privacy_problem(view, path, text)) ? std::optional(Problem()) : std::nullopt;
  }
  if ((is_page ? is_unreadable(text) : has_bad_character(text)) || !is_utf8(path) || is_sync_copy(path))
    return Problem();
  if (auto conflict = conflict_marker_problem(path, text)) return is_page ? Problem() : *std::move(conflict);
  auto problem = TRY(privacy_problem(view, path, text));
  if (problem && problem->awaits_opening) return Problem();
  return problem.or_else([&] { return secret_problem(path, text); });
}

}  // namespace

Result<> HandEditTracker::track_from_disk(const std::string& path) {
  const Path& top = view_.folder(RepoId::vault);
  const git::Signature signature = git::state_of(top / path).signature;
  const auto text = signature == 0 ? std::nullopt : read_page(top, path);
  if (!text) return forget(path);
  return track(path, *text, signature).transform([](bool) {});
}

Result<bool> HandEditTracker::track(const std::string& path, const git::Bytes& text, git::Signature signature) {
  const git::Repository* git = TRY(view_.repository(RepoId::vault));
  const git::Id head = TRY(view_.history().head(RepoId::vault));
  // If damage prevents the comparison with the history, the file is not listed until the repair.
  const auto in_head = git->blob_at(head, path);
  const git::Id committed = TRY(git::empty_if_damaged(in_head));
  const auto differs = [&] {
    if (!in_head || (!text && !git->blob(committed))) return false;
    if (text.transform(git::blob_id).value_or("") == committed) return false;
    if (git->ignores(path) && committed.empty()) return false;
    if (is_skipped(path, view_.policy(), git, head) || !git::check_route(view_.folder(RepoId::vault), path))
      return false;
    const auto stored = git->as_stored(path, text.value_or(""));
    return stored && (!text || git::blob_id(*stored) != committed);
  };
  if (!differs()) return forget(path).transform([] { return false; });

  const auto reason = TRY(reason_to_withhold(view_, path, text ? *text : TRY(git->blob(committed)), !text));
  // The wait also starts again for a file that was withheld until now, since the policy may be only half edited.
  TRY(database_.run(
      R"(INSERT INTO edited VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET
         seen = iif(signature = ?2 AND message IS NULL, seen, ?3), signature = ?2, place = ?4, line = ?5, message = ?6)",
      {path, signature, view_.now(), reason ? reason->path : sql::Value(), reason ? reason->line : sql::Value(),
       reason ? sql::Value(reason->message.serialize()) : sql::Value()}));
  return !reason;
}

Result<> HandEditTracker::refresh(const git::Id& old_head, bool in_full) {
  const Path& top = view_.folder(RepoId::vault);
  const git::Id head = TRY(view_.history().head(RepoId::vault));
  std::vector<std::string> paths;
  if (in_full) paths = TRY(database_.all("SELECT path FROM edited WHERE signature = 0", {}, sql::first_text));
  if (head != old_head) {
    // After a rewrite of the history, the old commit may be gone.
    const git::Repository* git = TRY(view_.repository(RepoId::vault));
    const git::Id from = git->commit(old_head) ? old_head : "";
    for (git::Change& change : TRY(git::empty_if_damaged(git->changes(from, head)))) {
      // A new catalog reads every existing file anyway.
      const bool is_seen = old_head.empty() && git::state_of(top / change.path).signature != 0;
      if (is_record_path(change.path) && !is_seen) paths.push_back(std::move(change.path));
    }
  }
  // The setting "guides" holds the last signatures of these two files.
  const std::string signatures =
      fmt("{} {}", git::state_of(top / kIndexPath).signature, git::state_of(top / kPolicyPath).signature);
  if (in_full || head != old_head || signatures != TRY(view_.setting("guides"))) {
    paths.append_range(std::array{std::string(kIndexPath), std::string(kPolicyPath)});
    TRY(set_catalog_setting(database_, "guides", signatures));
  }
  for (const std::string& path : paths) TRY(track_from_disk(path));
  return {};
}

Result<> HandEditTracker::postpone(const std::string& path) {
  return database_.run("UPDATE edited SET seen = ? WHERE path = ?", {view_.now(), path});
}

Result<std::map<std::string, git::Signature>> HandEditTracker::waiting(Instant before, const std::string& after,
                                                                       size_t limit) {
  std::map<std::string, git::Signature> files;
  TRY(database_.each(
      "SELECT path, signature FROM edited WHERE message IS NULL AND seen < ? AND path > ? ORDER BY path LIMIT ?",
      {before, after, limit}, [&](const sql::Row& row) { files[row.text(0)] = row.integer(1); }));
  return files;
}

}  // namespace memoor::vault
