#include "home/relocation.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "git/ancestry.hpp"
#include "git/program.hpp"
#include "home/home_checks.hpp"
#include "record/layout.hpp"
#include "record/policy.hpp"
#include "record/starter.hpp"
#include "record/yaml.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"
#include "vault/pages.hpp"

namespace memoor {
namespace {

namespace fs = std::filesystem;
using git::Bytes;

/// A newly formatted disk, which has only `lost+found`, counts as empty.
bool is_empty_folder(const Path& folder) {
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    if (at->path().filename() != "lost+found") return false;
  }
  return !error || error == std::errc::no_such_file_or_directory;
}

/// Keeps the files' times, which date the notes that were never committed. `.git` gets its name last, so that a
/// half-copied repository is never opened.
Result<> copy_vault(const Path& from, const Path& to) {
  const Path unfinished = to / ".git-unfinished";
  TRY(make_folders(to));
  std::error_code error;
  for (fs::recursive_directory_iterator at(from, error), end; !error && at != end; at.increment(error)) {
    const Path path = at->path().lexically_relative(from);
    const Path copy = *path.begin() == ".git" ? unfinished / path.lexically_relative(".git") : to / path;
    const fs::file_status status = at->symlink_status(error);
    if (is_symlink(status)) copy_symlink(at->path(), copy, error);
    if (is_directory(status)) create_directories(copy.lexically_normal(), error);
    if (is_regular_file(status) && copy_file(at->path(), copy, error)) {
      last_write_time(copy, at->last_write_time(error), error);
    }
    if (error) return file_error("copy", at->path(), error);
  }
  if (error) return file_error("copy", from, error);
  TRY(sync_file_system(to));
  if (rename(unfinished, to / ".git", error); error) return file_error("write", to / ".git", error);
  return sync_path(to);
}

/// One of the two vaults that are merged.
struct PolicySide {
  /// The text of its POLICY.md.
  std::string text;
  std::vector<std::string> pages;
};

Privacy level_at(const std::string& page, const Policy& policy) { return apply_policy({}, page, policy).privacy; }

bool opens_none(const Policy& merged, const Policy& before, std::span<const std::string> pages) {
  return std::ranges::all_of(pages, [&](const auto& page) { return level_at(page, merged) >= level_at(page, before); });
}

/// The lines of folder rules that `ours` needs to keep the other vault's pages closed.
std::string closing_rules(Policy ours, const Policy& theirs, std::span<const std::string> pages) {
  std::string lines;
  const auto close = [&](const std::string& path, Privacy level) {
    const auto is_same = [&](const FolderRule& rule) {
      return is_path_under(rule.path, path) && is_path_under(path, rule.path);
    };
    if (level < Privacy::sensitive || level_at(path, ours) >= level || !is_valid_rule_path(path) ||
        std::ranges::any_of(ours.folders, is_same)) {
      return;
    }
    ours.folders.push_back({path, "", level});
    lines += fmt("  {}: {}\n", yaml_key(path), name_of(level));
  };
  for (const FolderRule& rule : theirs.folders) {
    if (rule.privacy >= Privacy::sensitive && !rule.path.empty()) close(rule.path, *rule.privacy);
  }
  for (const std::string& page : pages) close(page, level_at(page, theirs));
  return lines;
}

/// A POLICY.md for both vaults, under which no page is more open than it was. This is the merge of the two texts if
/// that is safe, and otherwise our text plus the rules that keep their pages closed. Nothing if neither is possible.
std::optional<std::string> merge_policies(const PolicySide& ours, const PolicySide& theirs) {
  const std::string starter = starter_text(kPolicyPath);
  const auto our_policy = parse_policy(ours.text), their_policy = parse_policy(theirs.text);
  if (!our_policy || !their_policy) return std::nullopt;
  const auto is_safe = [&](const std::optional<std::string>& text) {
    const auto merged = parse_policy(text.value_or(""));
    return text && merged && merged->adopted == our_policy->adopted &&
           merged->commit_sensitive == our_policy->commit_sensitive && opens_none(*merged, *our_policy, ours.pages) &&
           opens_none(*merged, *their_policy, theirs.pages);
  };
  static const RE2 folders(R"((?m)^folders:[ \t]*\r?\n)");
  std::string_view anchor;
  const bool takes_rules = folders.Match(ours.text, 0, ours.text.size(), RE2::UNANCHORED, &anchor, 1);
  std::optional<std::string> text = ours.text;
  if (takes_rules) {
    // Their adoption covered other notes, so the folders that it opens or releases must not apply to our notes.
    text = their_policy->adopted ? std::nullopt : vault::merge_text(starter, ours.text, theirs.text, true);
    if (is_safe(text)) return text;
    const std::string rules = closing_rules(*our_policy, *their_policy, theirs.pages);
    text = ours.text;
    text->insert(anchor.data() + anchor.size() - ours.text.data(), with_line_ends(rules, line_end_of(ours.text)));
  }
  return is_safe(text) ? text : std::nullopt;
}

/// Merges an old vault into one that has files or a history of its own.
class VaultMerger {
 public:
  VaultMerger(vault::Vault& vault, vault::Store& old)
      : vault_(vault), store_(vault.store(vault::RepoId::vault)), old_(old) {}

  /// The rules come first, so that no note arrives before the rule that keeps it closed.
  Result<> run() {
    TRY(merge_rules());
    if (!old_.tip().empty()) TRY(merge_histories());
    TRY(store_.begin());
    std::set<std::string> paths = {".gitignore", std::string(kIndexPath)};
    paths.insert_range(vault::list_pages(old_.folder()));
    paths.insert_range(vault::list_inbox(old_.folder()));
    for (git::Change& file : TRY(old_.repository()->changes({}, old_.tip()))) paths.insert(std::move(file.path));
    paths.erase(std::string(kPolicyPath));
    for (const std::string& path : paths) TRY(copy_edit(path));
    TRY(store_.settle());
    return sync_file_system(store_.folder());
  }

 private:
  Result<> save() {
    const auto published = store_.publish(vault_.recent_writes());
    TRY(store_.settle());
    TRY(published);
    return store_.begin();
  }

  Result<> merge_rules() {
    const std::string path(kPolicyPath);
    TRY(store_.begin());
    const Bytes ours = TRY(store_.read(path));
    const auto merged = merge_policies({ours.value_or(""), vault::list_pages(store_.folder())},
                                       {TRY(old_.read(path)).value_or(""), vault::list_pages(old_.folder())});
    if (!merged) {
      return fail(
          Code::invalid_request,
          msg("home.rules_not_merged", "The rules in {} could not be added to {}, so no memory was brought along.",
              (old_.folder() / path).string(), (store_.folder() / path).string()),
          msg("home.merge_rules",
              "Mend any fault in either file, copy the rules under `folders` by hand, and run this again."));
    }
    if (merged == ours) return {};
    if (!TRY(store_.is_committed(path))) return git::replace_file(store_.work_tree(), path, ours, merged, Sync::yes);
    const git::File file{path, merged};
    TRY(store_.stage({&file, 1}, "Memoor", vault::plain_message("Take over the rules of the old vault")));
    return save();
  }

  Result<> merge_histories() {
    const auto all_under = [](std::string_view prefix) { return fmt("+{0}*:{0}*", prefix); };
    TRY(git::run_program(
        store_.folder(),
        {.arguments = {"fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--", old_.folder(),
                       "HEAD", all_under(git::kPendingPrefix), all_under(git::kRejectedPrefix)}}));
    git::Repository& git = *store_.repository();
    const git::Id ours = store_.tip(), theirs = old_.tip(), base = TRY(git::merge_base(git, ours, theirs));
    if (base == theirs) return {};
    const auto starters = std::ranges::to<std::map>(starter_files());
    const Policy policy = parse_policy(TRY(store_.read(std::string(kPolicyPath))).value_or("")).value_or(Policy());
    std::vector<git::File> files;
    for (git::File& file : TRY(vault::merge_trees(git, {base, ours, theirs}, policy)).files) {
      // A starter file that this vault lacks was left out for a reason.
      const bool is_starter = starters.contains(file.path) && starters.at(file.path) == file.bytes;
      if (is_starter || file.path == kPolicyPath ||
          file.path.starts_with("POLICY" + std::string(vault::kConflictSuffix))) {
        continue;
      }
      const Bytes found = TRY(read_file(store_.folder() / file.path));
      if (found != file.bytes && found.transform(git::blob_id).value_or("") != TRY(git.blob_at(ours, file.path))) {
        if (!file.bytes) continue;
        file.path = vault::conflict_copy_path(file.path, *file.bytes);
      }
      files.push_back(std::move(file));
    }
    const std::string message = vault::plain_message("Bring along the memories of the old vault");
    TRY(store_.stage_checkout(TRY(git.stage_commit(ours, files, "Memoor", message, theirs))));
    return save();
  }

  /// Copies a file's uncommitted edits from the old vault. They stay uncommitted here too.
  Result<> copy_edit(const std::string& path) {
    if (!git::check_route(old_.folder(), path)) return {};
    const Bytes theirs = TRY(read_file(old_.folder() / path));
    const git::Id committed = TRY(old_.repository()->blob_at(old_.tip(), path));
    if (theirs.transform(git::blob_id).value_or("") == committed) return {};
    TRY(git::check_route(store_.folder(), path));
    const Bytes ours = TRY(read_file(store_.folder() / path));
    const std::string base = TRY(old_.repository()->blob(committed));
    if (ours == theirs) return {};
    Bytes wanted = theirs;
    if (ours && (committed.empty() || *ours != base)) {
      if (!theirs) return {};
      wanted = committed.empty() && path != ".gitignore" ? Bytes() : vault::merge_text(base, *ours, *theirs, true);
      if (!wanted) return write_conflict_copy(path, *theirs);
    }
    TRY(git::replace_file(store_.work_tree(), path, ours, wanted));
    std::error_code ignored;
    if (theirs) last_write_time(store_.folder() / path, last_write_time(old_.folder() / path, ignored), ignored);
    return {};
  }

  /// A rule for the original file would not cover the copy. So the copy is named like a sync tool's conflict copy,
  /// which Memoor reports and keeps closed.
  Result<> write_conflict_copy(const Path& path, const std::string& text) {
    const std::string copy = path.parent_path() / fmt("{} (conflicted copy {}){}", truncate(path.stem().string(), 200),
                                                      git::blob_id(text).substr(0, 6), path.extension().string());
    if (TRY(read_file(store_.folder() / copy)) == text) return {};
    return git::replace_file(store_.work_tree(), copy, {}, text);
  }

  vault::Vault& vault_;
  vault::Store &store_, &old_;
};

Result<> move_vault(const vault::Vault::Paths& target, const Path& source, Relocation& done) {
  if (is_within(source, target.vault) || is_within(target.vault, source)) {
    return fail(Code::invalid_request,
                msg("home.vaults_overlap", "The new vault {} overlaps the old one, {}.", target.vault.string(),
                    source.string()),
                msg("home.move_by_hand", "Move the old vault's folder by hand to where you want it, and name that."));
  }
  TRY(check_formats(source, target.home));
  // Finishes an interrupted write, and keeps other processes out.
  vault::Store old = TRY(vault::Store::open(source));
  const Path home = target.home.top();
  const bool is_homes_own = source == target.home.default_vault();
  done.sources.push_back(source);
  std::error_code error, ignored;
  const bool is_whole_copy = is_empty_folder(target.vault) && is_directory(source / ".git", ignored);
  if (is_whole_copy) {
    TRY(make_folders(target.vault.parent_path()));
    if (is_homes_own && !exists(target.vault, ignored)) {
      if (rename(source, target.vault, error); !error) return sync_file_system(target.vault);
    }
    TRY(copy_vault(source, target.vault));
  } else {
    const auto vault = TRY(vault::Vault::open(target));
    done.created.append_range(vault->created_files());
    TRY(VaultMerger(*vault, old).run());
  }
  if (!is_homes_own) {
    done.copies.push_back(source);
    return {};
  }
  // Under its old name, the folder would be taken for the vault if the setting were lost.
  const Path retired = home / fmt("old-vault-{}", random_name(6));
  if (rename(source, retired, error); error) return file_error("rename", source, error);
  if (is_whole_copy) remove_all(retired, ignored);
  if (exists(retired, ignored)) done.copies.push_back(retired);
  return sync_path(home);
}

}  // namespace

std::vector<Path> other_vaults(const Path& vault, std::vector<Path> folders) {
  std::erase_if(folders, [&](const Path& folder) { return folder == vault || !vault::holds_vault(folder); });
  folders.erase(std::ranges::unique(folders).begin(), folders.end());
  return folders;
}

Result<Relocation> relocate(const Path& folder, const Home& home, std::span<const Path> sources) {
  const vault::Vault::Paths target = TRY(resolve_paths(folder, home));
  TRY(check_formats(target.vault, target.home));
  Relocation done;
  for (const Path& source : sources) TRY(move_vault(target, source, done));
  // The service lays out a repository that Memoor has opened once.
  if (!vault::holds_vault(target.vault)) TRY(vault::Store::open(target.vault));
  return done;
}

}  // namespace memoor
