#include "record/layout.hpp"

#include <re2/re2.h>

#include "record/record.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr std::string_view kExtension = ".md";
constexpr size_t kMaxStemBytes = 60;
/// File systems allow 255; the rest is room for the suffixes of temporary and retired copies.
constexpr size_t kMaxPartBytes = 200;
constexpr size_t kMaxTargetBytes = 800;

bool is_log_folder(std::string_view name) { return name == "audit" || name == "transactions"; }

bool has_own_folder(std::string_view domain) {
  return domain == "decisions" || domain == "sources" || domain == kSessionsDomain;
}

/// Why one name in a path is not safe everywhere; empty if it is.
Message path_segment_error(std::string_view part) {
  static const RE2 forbidden(R"([\p{Cc}\x{2028}-\x{202E}\x{2066}-\x{2069}\\<>:"|?*])");
  static const RE2 short_name(R"([^.]{1,6}~\d+(?:\.md)?)");
  // Folding also drops the invisible characters that macOS ignores in names.
  const std::string folded = fold(part);
  if (folded.empty()) return msg("target.absolute", "it is absolute, or has an empty name in it");
  if (part == "..") return msg("target.dot_dot", "it has `..` in it");
  if (RE2::PartialMatch(part, forbidden))
    return msg("target.forbidden_character", R"(it holds a control character or one of \ < > : " | ? *)");
  if (folded.starts_with('.')) return msg("target.hidden", "it names a hidden file or folder");
  if (part.size() > kMaxPartBytes) return msg("target.name_too_long", "a name in it is longer than 200 bytes");
  if (part.ends_with('.') || part.ends_with(' ') || is_device_name(folded) || RE2::FullMatch(folded, short_name)) {
    return msg("target.reserved", "Windows reserves a name in it");
  }
  return {};
}

Message target_error(std::string_view path) {
  if (path.empty()) return msg("target.empty", "it is empty");
  const auto parts = split(path, '/');
  for (const auto part : parts) {
    if (auto cause = path_segment_error(part); !cause.empty()) return cause;
  }
  const std::string top = fold(parts.front());
  if (top == "~") return msg("target.in_home", "it starts in the home folder");
  if (top == fold(kIndexPath) || top == fold(kPolicyPath))
    return msg("target.owners_file", "only the owner edits that file, by hand");
  if (is_log_folder(top) || top == kRetiredFolder)
    return msg("target.memoors_folder", "Memoor keeps that folder itself");
  return is_markdown(path) ? Message() : msg("target.not_markdown", "it does not end in `.md`");
}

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

bool is_device_name(std::string_view folded) {
  static const RE2 device(R"((?:con|prn|aux|nul|conin\$|conout\$|com\d|lpt\d) *(?:\..*)?)");
  return RE2::FullMatch(folded, device);
}

bool is_markdown(std::string_view path) {
  return path.size() > kExtension.size() && ascii_lower(path.substr(path.size() - kExtension.size())) == kExtension;
}

bool is_record_folder(std::string_view path) {
  return !path.starts_with('.') && !path.starts_with('/') && !path.contains("/.") &&
         !is_log_folder(path.substr(0, path.find('/')));
}

bool is_record_path(std::string_view path) {
  return is_markdown(path) && is_record_folder(path) && path != kIndexPath && path != kPolicyPath;
}

Result<std::string> parse_target(std::string_view text) {
  const auto refuse = [&](const Message& cause) {
    return fail(
        Code::path_outside_vault,
        msg("target.refused", "The target {} is not a page for records: {}.", quote(text), cause),
        msg("target.name_a_page",
            "Name a Markdown page from the top of the vault, such as `domains/projects.md`, or give a `domain`."));
  };
  if (text.size() > kMaxTargetBytes) return refuse(msg("target.too_long", "it is longer than 800 bytes"));
  if (!is_utf8(text)) return refuse(msg("target.not_utf8", "it is not UTF-8"));
  std::string path = compose(text);
  if (const auto cause = target_error(path); !cause.empty()) return refuse(cause);
  return path;
}

std::string domain_of_path(std::string_view path) {
  const auto parts = split(path, '/');
  if (parts.size() < 2) return {};
  std::string top = fold(parts[0]);
  if (has_own_folder(top)) return top;
  if (top != "domains") return {};
  std::string_view name = parts[1];
  if (parts.size() == 2 && is_markdown(name)) name.remove_suffix(kExtension.size());
  return parse_domain(name).value_or("");
}

std::string folder_of_domain(std::string_view domain) {
  return has_own_folder(domain) ? std::string(domain) : fmt("domains/{}", domain);
}

std::string file_stem(std::string_view text) {
  static const RE2 word(R"(([\pL\pN][\pL\pM\pN]*))");
  const std::string folded = fold(truncate(trim(text), 1'000));
  std::string stem;
  absl::string_view rest = folded;
  for (std::string next; stem.size() < kMaxStemBytes && RE2::FindAndConsume(&rest, word, &next);) {
    // Cut inside a word only if the name would otherwise be very short. Chinese needs this, as it has no spaces.
    if (stem.size() + 1 + next.size() > kMaxStemBytes && stem.size() >= kMaxStemBytes / 2) break;
    stem += stem.empty() ? next : '-' + next;
  }
  stem.resize(truncate(stem, kMaxStemBytes).size());
  if (stem.empty()) return "note";
  return is_device_name(stem) ? stem + "-note" : stem;
}

bool is_sync_copy(std::string_view path) { return RE2::PartialMatch(path, conflict_mark()); }

bool is_editor_backup(std::string_view path) {
  static const RE2 folder(R"((?:^|/)logseq/(?:bak|version-files|\.recycle)/)");
  return path.contains("logseq/") && RE2::PartialMatch(path, folder);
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
