#include "memory/write/path_allocator.hpp"

#include <charconv>

#include "record/layout.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"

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
    if (TRY(vault_.view().page_like(repo, path)) || TRY(vault_.store(repo).read(path))) continue;
    if (new_paths_.insert(path).second) return path;
  }
}

Result<std::string> PathAllocator::path_after(vault::RepoId repo, const vault::StoredRecord& existing,
                                              const Record& after) {
  const std::string& path = existing.version.path;
  const bool is_in_retired_folder = path.starts_with(fmt("{}/", kRetiredFolder));
  std::string folder = folder_of_domain(after.domain);
  if (is_retired(after.status)) {
    if (is_retired(existing.record.status)) return path;
    folder = kRetiredFolder;
  } else if (!is_in_retired_folder) {
    const std::string folder_domain = domain_of_path(path);
    if (after.domain == existing.record.domain || folder_domain.empty() || folder_domain == after.domain) return path;
  }
  const std::string page = TRY(vault_.store(existing.repo).read(path)).value_or("");
  // A record that has its file to itself keeps the file's name.
  const bool is_alone = trim(page).size() <= existing.version.block.size() + 3;
  return new_path(repo, folder, file_stem(is_alone ? Path(path).stem().string() : after.id), true);
}

}  // namespace memoor
