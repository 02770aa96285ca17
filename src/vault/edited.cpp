#include "vault/edited.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "git/damage.hpp"
#include "git/lookup.hpp"
#include "record/adoption.hpp"
#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "record/sync_copies.hpp"
#include "record/withholding.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

constexpr size_t kFilesToACommit = 2'000;
constexpr size_t kBytesToACommit = size_t{16} << 20;

/// Why a file's new text, or its deletion, stays out of Git. The message is empty where the user needs none: the cause
/// is listed already, or is of their own choosing.
Result<std::optional<Problem>> reason_to_withhold(View& view, const std::string& path, std::string_view text,
                                                  bool is_deletion) {
  const Policy& policy = view.policy();
  const bool is_page = is_record_path(path);
  if (policy.is_closed || (policy.adopted == Adoption::held && (!is_page || is_users_note(path, text))))
    return Problem();
  if (is_deletion) {
    // It may be half of a rename, whose other half is withheld.
    return !is_page || TRY(private_text_in(view, path, text)) ? std::optional(Problem()) : std::nullopt;
  }
  if (first_unreadable_line(text) || is_sync_copy(path)) return Problem();
  if (auto conflict = conflict_in(path, text)) return is_page ? Problem() : *std::move(conflict);
  auto problem = TRY(private_text_in(view, path, text));
  if (problem && problem->awaits_opening) return Problem();
  return problem.or_else([&] { return secret_in(path, text); });
}

Result<> look_at(View& view, const std::string& path) {
  const Path& top = view.folder(Side::vault);
  const Signature signature = state_of(top / path).signature;
  const auto text = signature == 0 ? std::nullopt : read_page(top, path);
  if (!text) return forget_edit(view, path);
  return note_edit(view, path, *text, signature).transform([](bool) {});
}

/// What the index has for those of the paths that the user has staged.
Result<std::map<std::string, git::Id>> staged_among(Store& store, std::span<const std::string> paths) {
  // The index may lag behind Memoor's own commits.
  TRY(store.settle());
  const git::Repository& git = *store.repository();
  const git::Id head = TRY(git.head()).commit;
  auto blobs = TRY(git::indexed_blobs(git, paths));
  std::erase_if(blobs, [&](const auto& one) { return git.blob_at(head, one.first) == one.second; });
  return blobs;
}

std::unexpected<Error> kept_out(const std::string& path, std::string_view cause, std::string hint) {
  return fail(Code::forbidden, fmt("The page {} cannot be committed: {}.", quote(path), cause), std::move(hint));
}

}  // namespace

Result<> forget_edit(View& view, const std::string& path) {
  return view.database().run("DELETE FROM edited WHERE path = ?", {path});
}

Result<bool> note_edit(View& view, const std::string& path, const std::optional<std::string>& text,
                       Signature signature) {
  const git::Repository* git = TRY(view.repository(Side::vault));
  const git::Id head = TRY(view.head(Side::vault));
  // What cannot be compared with a damaged history waits for the repair.
  const auto in_head = git->blob_at(head, path);
  const git::Id committed = TRY(git::empty_if_damaged(in_head));
  const auto differs = [&] {
    if (!in_head || (!text && !git->blob(committed))) return false;
    if (text.transform(git::blob_id).value_or("") == committed) return false;
    if (git->ignores(path) && committed.empty()) return false;
    if (is_skipped(path, view.policy(), git, head) || !check_route(view.folder(Side::vault), path)) return false;
    const auto stored = git->as_stored(path, text.value_or(""));
    return stored && (!text || git::blob_id(*stored) != committed);
  };
  if (!differs()) return forget_edit(view, path).transform([] { return false; });

  const auto reason = TRY(reason_to_withhold(view, path, text ? *text : TRY(git->blob(committed)), !text));
  // A file that the policy has only just let in must rest too, since the policy may be in the middle of an edit.
  TRY(view.database().run(
      R"(INSERT INTO edited VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET
         seen = iif(signature = ?2 AND message IS NULL, seen, ?3), signature = ?2, place = ?4, line = ?5, message = ?6)",
      {path, signature, now(), reason ? reason->path : sql::Value(), reason ? reason->line : sql::Value(),
       reason ? reason->message : sql::Value()}));
  return !reason;
}

Result<> follow_edits(View& view, const git::Id& old_head, bool in_full) {
  const Path& top = view.folder(Side::vault);
  const git::Id head = TRY(view.head(Side::vault));
  std::vector<std::string> paths;
  if (in_full) {
    paths = TRY(view.database().all("SELECT path FROM edited WHERE signature = 0", {},
                                    [](const sql::Row& row) { return row.text(0); }));
  }
  if (head != old_head) {
    // After a rewrite of the history, the old commit may be gone.
    const git::Repository* git = TRY(view.repository(Side::vault));
    const git::Id from = git->commit(old_head) ? old_head : "";
    for (git::Change& change : TRY(git::empty_if_damaged(git->changes(from, head)))) {
      // A new catalog reads every file that is there anyway.
      const bool is_seen = old_head.empty() && state_of(top / change.path).signature != 0;
      if (is_record_path(change.path) && !is_seen) paths.push_back(std::move(change.path));
    }
  }
  const std::string guides = fmt("{} {}", state_of(top / kIndexPath).signature, state_of(top / kPolicyPath).signature);
  if (in_full || head != old_head || guides != TRY(view.setting("guides"))) {
    paths.append_range(std::array{std::string(kIndexPath), std::string(kPolicyPath)});
    TRY(view.database().run("REPLACE INTO settings VALUES ('guides', ?)", {guides}));
  }
  for (const std::string& path : paths) TRY(look_at(view, path));
  return {};
}

Result<std::optional<std::pair<Instant, Instant>>> waiting_edits(View& view) {
  return view.database().one("SELECT min(seen), max(seen) FROM edited WHERE message IS NULL HAVING count(*) > 0", {},
                             [](const sql::Row& row) { return std::pair(*row.instant(0), *row.instant(1)); });
}

Result<std::optional<std::string>> commit_edits(Vault& vault, Instant before, const std::string& after) {
  Store& store = vault.store(Side::vault);
  View& view = vault.view();
  std::vector<std::string> paths;
  std::map<std::string, Signature> signatures;
  TRY(view.database().each(
      "SELECT path, signature FROM edited WHERE message IS NULL AND seen < ? AND path > ? ORDER BY path LIMIT ?",
      {before, after, kFilesToACommit},
      [&](const sql::Row& row) { signatures[paths.emplace_back(row.text(0))] = row.integer(1); }));
  if (paths.empty()) return std::nullopt;

  const auto staged = TRY(staged_among(store, paths));
  std::vector<git::File> files;
  std::string last;
  for (size_t bytes = 0; const auto& [path, signature] : signatures) {
    if (bytes >= kBytesToACommit) break;
    last = path;
    const auto text = store.read(path);
    if (!text || staged.contains(path) || state_of(store.folder() / path).signature != signature) {
      TRY(view.database().run("UPDATE edited SET seen = ? WHERE path = ?", {now(), path}));
    } else if (TRY(note_edit(view, path, *text, signature))) {
      bytes += files.emplace_back(path, *text).bytes.transform(&std::string::size).value_or(0);
    }
  }
  if (!files.empty()) TRY(vault.commit_files(files, "owner", "Save edits made by hand"));
  for (const git::File& file : files) TRY(forget_edit(view, file.path));
  return last;
}

Result<> check_writable(View& view, Store& store, Side side, const std::string& path) {
  const Policy& policy = view.policy();
  const git::Repository& git = *store.repository();
  const auto text = TRY(store.read(path));
  const bool is_vault = side == Side::vault;
  if (is_vault && git.ignores(path) && TRY(git.blob_at(store.tip(), path)).empty()) {
    return kept_out(path, "Git is set to ignore it", "Edit it by hand, or take it out of .gitignore.");
  }
  if (is_vault && (is_skipped(path, policy, nullptr, {}) || is_sync_copy(path))) {
    return kept_out(path, "it lies where Memoor does not read", "Write to another page, or see `ignore` in POLICY.md.");
  }
  if (is_vault && policy.adopted == Adoption::held && is_users_note(path, text.value_or(""))) {
    return kept_out(path, "the vault's own notes have not been released",
                    "Edit it by hand. The owner can allow this with `adopted: released` in POLICY.md.");
  }
  if (!text || TRY(store.is_committed(path))) return {};
  // The same words for every cause, since the caller may not be meant to know of a private record.
  if (secret_in(path, *text) || conflict_in(path, *text) || (is_vault && TRY(private_text_in(view, path, *text)))) {
    return kept_out(path, "it has edits by hand that must stay out of Git",
                    "The vault's owner can see why in the status, and mend the page or commit it themselves.");
  }
  const auto staged = TRY(staged_among(store, {&path, 1}));
  if (!staged.empty() && staged.at(path) != git::blob_id(TRY(git.as_stored(path, *text)))) {
    return kept_out(path, "another version of it is staged, and would be lost", "Commit or unstage that with Git.");
  }
  return {};
}

}  // namespace memoor::vault
