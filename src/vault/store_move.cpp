// Moving the branch and the files to a commit that was made elsewhere.

#include <algorithm>

#include "support/format.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"
#include "vault/store.hpp"

namespace memoor::vault {
namespace {

/// Whoever made the commit chose the path, and may not have used Git to do it.
Result<> check_names(const std::string& path) {
  const auto is_unsafe = [](std::string_view name) {
    std::string folded = fold(name.substr(0, name.find_first_of("\\:")));
    folded.erase(folded.find_last_not_of(". ") + 1);
    return name.empty() || name == "." || name == ".." || folded == ".git" || folded == "git~1";
  };
  if (std::ranges::none_of(split(path, '/'), is_unsafe)) return {};
  return fail(Code::path_outside_vault, fmt("The path {} leads out of the vault's files.", quote(path)),
              "Find out who pushed it, and remove that commit from the remote.");
}

}  // namespace

Result<> Store::stage_move(const git::Id& commit, const PrivacyTest& is_private) {
  for (const git::Change& change : TRY(repository_->changes(tip_, commit))) {
    const std::string& path = change.path;
    TRY(check_names(path));
    if (auto route = check_route(folder_, path); !route) {
      route.error().hint = "Move it out of the way, or run `git pull` in the vault once.";
      return route;
    }
    const auto& found = seen_[path] = TRY(read_file(folder_ / path));
    const git::Id stored = git::blob_id(TRY(repository_->as_stored(path, found.value_or(""))));
    const git::Id raw = found.transform(git::blob_id).value_or("");
    const bool is_edited = raw != change.before && raw != change.after && (!found || stored != change.before);
    if (is_edited && (!found || change.before.empty() || !is_private || !TRY(is_private(path, *found)))) {
      return fail(Code::revision_conflict,
                  fmt("The file {} has changed on the remote, and has edits here that are not committed.", quote(path)),
                  "Commit or discard them. `memoor status` says if something in the file keeps it out of Git.");
    }
    Staged& staged = staged_[path];
    staged.blob = change.after;
    if (!change.after.empty()) staged.bytes = TRY(repository_->blob(change.after));
    if (!is_edited) continue;
    // Private edits can never be committed, so the other side's changes join them in the file.
    const Bytes joined =
        staged.bytes ? merge_text(TRY(repository_->blob(change.before)), *found, *staged.bytes, true) : std::nullopt;
    staged.bytes = joined ? joined : found;
    staged.has_save = true;
  }
  // For `recover`, which cannot tell such a move from the commits alone.
  TRY(write_file(scratch_ / "moved", fmt("{} {}", tip_, commit)));
  tip_ = commit;
  return {};
}

}  // namespace memoor::vault
