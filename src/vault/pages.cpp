#include "vault/pages.hpp"

#include <algorithm>

#include "git/work_tree.hpp"
#include "record/layout.hpp"
#include "record/note_names.hpp"
#include "record/request_file.hpp"
#include "support/text.hpp"
#include "vault/edit.hpp"

namespace memoor::vault {
namespace {

using Filter = bool (*)(std::string_view path);
enum class Listed { files, links };

/// A folder that cannot be opened counts as empty.
std::vector<std::string> list_files(const Path& top, std::string_view start, Filter enters, Filter takes,
                                    Listed wanted = Listed::files) {
  std::vector<std::string> files;
  for (std::vector<Path> waiting = {start}; !waiting.empty();) {
    const Path here = std::move(waiting.back());
    waiting.pop_back();
    std::error_code error, ignored;
    for (std::filesystem::directory_iterator at(top / here, error), end; !error && at != end; at.increment(error)) {
      const std::string path = (here / at->path().filename()).string();
      // These three use the type that came with the listing, and `symlink_status` would ask the disk again.
      const bool is_link = at->is_symlink(ignored);
      if (!is_link && at->is_directory(ignored) && enters(path)) waiting.emplace_back(path);
      const bool is_wanted = wanted == Listed::links ? is_link : !is_link && at->is_regular_file(ignored);
      if (is_wanted && takes(path)) files.push_back(path);
    }
  }
  std::ranges::sort(files);
  return files;
}

/// Leaves out hidden files, editors' backups and the folder's README.
bool is_for_inbox(std::string_view path) {
  return !path.contains("/.") && !path.ends_with('~') && !ascii_lower(path).ends_with("/readme.md");
}

}  // namespace

std::vector<std::string> list_pages(const Path& top) { return list_files(top, "", is_record_folder, is_record_path); }

bool may_link_to_pages(const Path& top, const std::string& path) {
  std::error_code ignored;
  return is_record_folder(path) && is_symlink(top / path, ignored) && !is_editor_file(path + "/") &&
         (is_record_path(path) || !is_regular_file(top / path, ignored));
}

std::vector<std::string> list_links(const Path& top) {
  auto links = list_files(top, "", is_record_folder, is_record_folder, Listed::links);
  std::erase_if(links, [&](const std::string& path) { return !may_link_to_pages(top, path); });
  return links;
}

EditorSettings editor_settings_in(const Path& top) {
  const auto read = [top](const std::string& path) {
    return read_file(top / path, kMaxPageBytes).value_or(std::nullopt).value_or("");
  };
  // In a vault, the policy's `ignore` decides about the excluded folders.
  return {read, EditorSettings::Excluded::shown};
}

bool has_pages(const Path& folder) {
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    if (is_markdown(at->path().filename().string())) return true;
  }
  return false;
}

bool exists_in_any_case(const Path& top, const Path& path) {
  Path here = top;
  for (const Path& name : path) {
    std::error_code error;
    const std::string wanted = fold(name.string());
    Path found = here / name;
    if (!exists(found, error)) {
      std::filesystem::directory_iterator at(here, error), end;
      while (!error && at != end && fold(at->path().filename().string()) != wanted) at.increment(error);
      if (error || at == end) return false;
      found = at->path();
    }
    here = std::move(found);
  }
  return true;
}

bool has_case_variant(const Path& top, std::string_view path) {
  const std::string name(path.substr(0, path.find('/')));
  return std::ranges::any_of(git::list_folder(top), [&](const Path& other) {
    return other.filename() != name && ascii_lower(other.filename().string()) == ascii_lower(name);
  });
}

bool holds_vault(const Path& folder) {
  std::error_code ignored;
  return exists(git::scratch_in(folder / ".git"), ignored) || exists(folder / kPolicyPath, ignored);
}

std::vector<std::string> list_inbox(const Path& top) {
  return list_files(top, kInboxFolder, is_for_inbox, is_for_inbox);
}

Result<std::optional<std::string>> read_page(const Path& top, const std::string& path) {
  if (!is_utf8(path) && !is_record_path(path)) return fail(Code::unreadable_file, kUnreadNameAdvice);
  auto text = read_file(top / path, kMaxPageBytes);
  if (text) return text;
  return fail(Code::unreadable_file,
              text.error().code == Code::too_large
                  ? msg("problem.too_large", "The file is larger than 8 MiB, so it is left out. Split it.")
                  : msg("problem.cannot_open", "The file cannot be opened. Check its permissions."));
}

bool is_skipped(const std::string& path, const Policy& policy, const git::Repository* git, const git::Id& head) {
  if (is_editor_file(path) ||
      std::ranges::any_of(policy.ignore, [&](const std::string& folder) { return is_path_under(path, folder); })) {
    return true;
  }
  if (git == nullptr || !git->blob_at(head, path).value_or("").empty() || !git->ignores(path)) return false;
  return std::ranges::none_of(policy.folders, [&](const FolderRule& rule) {
    if (rule.path.empty() || !is_path_under(path, rule.path)) return false;
    // The rule's path as the disk spells it, which is how Git matches it.
    const auto parts = split(path, '/');
    const size_t depth = std::min(parts.size(), split(rule.path, '/').size());
    const std::string named = join(std::span(parts).first(depth), "/");
    return depth == parts.size() || git->ignores(named + "/any.md");
  });
}

std::string skip_rules_key(const Path& top, const Policy& policy, const git::Repository& git) {
  return fmt("{} {} {} {} {} {}", git::state_of(top / ".gitignore").signature,
             git::state_of(git.common_folder() / "info/exclude").signature,
             policy.adopted ? name_of(*policy.adopted) : "", policy.commit_sensitive, policy.is_closed,
             join(policy.ignore, "\n"));
}

}  // namespace memoor::vault
