#include "memory/write/path_allocator.hpp"

#include <algorithm>
#include <charconv>

#include "record/file_names.hpp"
#include "record/layout.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"

namespace memoor {
namespace {

/// Each commit stores a changed folder's whole list of names, so folders are kept small.
constexpr size_t kMaxFilesPerFolder = 200;

std::string part_folder(const std::string& folder, int part) {
  return part <= 1 ? folder : fmt("{}/part-{:04}", folder, part);
}

}  // namespace

Result<PathAllocator::Target> PathAllocator::target(vault::RepoId repo, const std::string& path) {
  const std::pair key(repo, fold(path));
  if (const auto known = targets_.find(key); known != targets_.end()) return known->second;
  // A second name that differs only in case would be the same file on Windows and macOS.
  Target found{TRY(vault_.view().page_like(repo, path)).value_or(path)};
  const std::string text = TRY(vault_.store(repo).read(found.path)).value_or("");
  if (git::folder_of(found.path) != "domains" && vault::is_plain_note(found.path, text)) {
    return fail(
        Code::invalid_request,
        msg("write.page_is_one_note", "The page {} is one note with no `id`, not a page of records.", quote(path)),
        msg("write.update_note", "To extend it, UPDATE the record whose id is that path. Or leave out `target`."));
  }
  const Record probe{.id = random_name(16), .content = "probe", .privacy = Privacy::open};
  const auto written = vault::find_version(found.path, append_block(text, render_block(probe)), probe.id);
  if (written) found.privacy = written->record.privacy;
  return targets_[key] = found;
}

Result<std::string> PathAllocator::new_path(vault::RepoId repo, const std::string& folder, const std::string& stem,
                                            bool is_unique) {
  const auto [open_part, is_first] = open_parts_.try_emplace(folder, 1, 0);
  auto& [part, files] = open_part->second;
  if (is_first) {
    const std::string prefix = folder + "/part-";
    if (const auto last = TRY(vault_.view().last_folder(repo, prefix))) {
      const std::string_view digits = std::string_view(*last).substr(prefix.size(), 4);
      std::from_chars(digits.data(), digits.data() + digits.size(), part);
    }
    files = TRY(vault_.view().pages_in(repo, part_folder(folder, part))).size();
  }
  if (files++ >= kMaxFilesPerFolder) open_part->second = {std::max(part, 1) + 1, 1};

  for (std::string suffix = is_unique ? "" : "-" + random_name(4);; suffix = "-" + random_name(4)) {
    std::string path = fmt("{}/{}{}.md", part_folder(folder, part), stem, suffix);
    if (TRY(claim(repo, path))) return path;
  }
}

Result<bool> PathAllocator::claim(vault::RepoId repo, const std::string& path) {
  return !TRY(vault_.view().page_like(repo, path)) && !TRY(vault_.store(repo).read(path)) &&
         new_paths_.insert(path).second;
}

Result<std::string> PathAllocator::folder_for(vault::RepoId repo, const Record& record) {
  if (is_retired(record.status)) return std::string(kRetiredFolder);
  std::string of_domain = folder_of_domain(record.domain), wanted = folder_of_record(record);
  if (wanted == of_domain) return wanted;
  const auto [known, is_new] = project_folders_.try_emplace({repo, wanted}, of_domain);
  if (is_new) {
    const std::string folder = TRY(vault_.view().folder_like(repo, wanted)).value_or(wanted);
    // A project may be called `build`, which Git is often set to ignore.
    if (can_hold_records(repo, folder + "/new.md")) known->second = folder;
  }
  return known->second;
}

bool PathAllocator::can_hold_records(vault::RepoId repo, const std::string& path) {
  vault::Store& store = vault_.store(repo);
  return git::check_route(store.folder(), path) && !vault::is_skipped(path, vault_.view().policy(), nullptr, {}) &&
         !is_sync_copy(path) && !store.repository()->ignores(path);
}

Result<bool> PathAllocator::is_alone(const vault::StoredRecord& stored) {
  const std::string page = TRY(vault_.store(stored.repo).read(stored.version.path)).value_or("");
  // A file that this draft is making is not there yet.
  return trim(page).size() <= stored.version.block.size() + kByteOrderMark.size();
}

Result<bool> PathAllocator::is_name_in_use(const std::string& path) {
  const Policy& policy = vault_.view().policy();
  const auto is_this = [folded = fold(path)](const std::string& named) { return fold(named) == folded; };
  return std::ranges::any_of(policy.folders, is_this, &FolderRule::path) ||
         std::ranges::any_of(policy.review_folders, is_this) || TRY(vault_.view().links().has_link_to(path));
}

Result<std::string> PathAllocator::current_name(vault::RepoId repo, const vault::StoredRecord& existing,
                                                const Record& after) {
  const std::string& path = existing.version.path;
  const auto renamed = existing.version.plain ? std::nullopt : renamed_path(path, existing.record, after);
  if (!renamed || !TRY(is_alone(existing)) || TRY(is_name_in_use(path)) || !can_hold_records(repo, *renamed) ||
      !TRY(claim(repo, *renamed))) {
    return path;
  }
  return *renamed;
}

Result<std::string> PathAllocator::path_after(vault::RepoId repo, const vault::StoredRecord& existing,
                                              const Record& after) {
  const std::string& old_path = existing.version.path;
  if (is_retired(after.status) && is_retired(existing.record.status)) return old_path;
  std::string path = TRY(current_name(repo, existing, after));
  const std::string folder = TRY(folder_for(repo, after)), folder_domain = domain_of_path(path);
  const bool changes_state = is_retired(after.status) || path.starts_with(fmt("{}/", kRetiredFolder));
  const bool changes_domain =
      after.domain != existing.record.domain && !folder_domain.empty() && folder_domain != after.domain;
  if (!changes_state && !changes_domain) {
    if (after.scope == existing.record.scope || existing.version.plain || !TRY(is_alone(existing))) return path;
    // It follows its project, unless it lies where someone else put it.
    const std::string old_folder = TRY(folder_for(existing.repo, existing.record));
    const std::string_view place = git::folder_of(path);
    const bool is_in_old_folder = place == old_folder || place.starts_with(old_folder + "/part-");
    if (old_folder == folder || !is_in_old_folder || TRY(is_name_in_use(old_path))) return path;
  }
  // A record that has its file to itself keeps the file's name.
  const std::string stem = TRY(is_alone(existing)) ? Path(path).stem().string() : after.id;
  return new_path(repo, folder, is_named_after(path, naming_text(after)) ? stem : file_stem(stem), true);
}

}  // namespace memoor
