#include "record/sync_copies.hpp"

#include <re2/re2.h>

namespace memoor {
namespace {

/// Matches the mark that a sync tool adds to a name. Its group is the `.md` or `/` that follows.
const RE2& conflict_mark() {
  static const RE2 mark(
      // Dropbox in several languages, Nextcloud, Obsidian Sync and Seafile.
      R"((?: ?[(（][^/()（）]*(?i:conflicted copy|case conflict|selective sync conflict|SFConflict|conflict \d{4}-|冲突副本|衝突副本|衝突的複本|)"
      R"(競合コピー|in Konflikt stehende Kopie|copie en conflit|copia en conflicto)[^/]*[)）])"
      // Syncthing, ownCloud, Resilio, Nutstore, Synology, rclone and OneDrive.
      R"(|\.sync-conflict-[\w-]*|_conflict-\d{8}-\d+|\.Conflict\d*|-NSConflict-[^/]*?|[-_(（] ?冲突(?:文件|副本)[^/]*?|-冲突-[^/]*[A-Z_][^/]*?)"
      R"(|_[^/_]+_[A-Z][a-z]{2}-\d\d-\d{6}-\d{4}_Conflict|\.conflict\d+|-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8}(?:-\d+)?))"
      R"((\.[mM][dD]$|/))");
  return mark;
}

/// Logseq keeps a folder of dated drafts for each page, and deleted pages under a flat name.
const RE2& logseq_backup() {
  static const RE2 backup(
      R"(^(.*/|)logseq/(?:(?:bak|version-files/[^/]+)/(.+)/[^/]+|\.recycle/([^/_]+)_([^/]+)\.md)$)");
  return backup;
}

}  // namespace

bool is_sync_copy(std::string_view path) { return RE2::PartialMatch(path, conflict_mark()); }

bool is_editor_backup(std::string_view path) {
  return path.contains("logseq/") && RE2::PartialMatch(path, logseq_backup());
}

std::optional<std::string> original_of(std::string_view path) {
  if (std::string top, page, folder, name;
      is_editor_backup(path) && RE2::FullMatch(path, logseq_backup(), &top, &page, &folder, &name)) {
    return top + (page.empty() ? folder + "/" + name : page) + ".md";
  }
  // iCloud, Google Drive, OneDrive on a Mac, file managers, and Memoor's own merges.
  static const RE2 numbering(
      R"((?: \d{1,2}| ?\(\d{1,2}\)|(?: -)? (?i:copy)(?: \(?\d+\)?)?| \(copy\)|(?: - | |的)副本(?: ?\(?\d+\)?)?)"
      R"(|-[^/]*(?:MacBook|iMac|Mac mini)[^/.]*|-conflict-[0-9a-f]{6})(\.[mM][dD])$)");
  std::string original(path);
  const bool is_marked = RE2::GlobalReplace(&original, conflict_mark(), R"(\1)") > 0;
  return RE2::Replace(&original, numbering, R"(\1)") || is_marked ? std::optional(original) : std::nullopt;
}

}  // namespace memoor
