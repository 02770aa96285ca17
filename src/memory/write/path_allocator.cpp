// Where a draft's records go.

#include <charconv>

#include "memory/write/draft.hpp"
#include "record/layout.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// Each commit stores the list of a folder's names whole, so folders are kept short.
constexpr size_t kFilesToAFolder = 200;

std::string part_folder(const std::string& folder, int part) {
  return part <= 1 ? folder : fmt("{}/part-{:04}", folder, part);
}

}  // namespace

Result<Draft::Target> Draft::target(vault::RepoId side, const std::string& path) {
  const std::pair key(side, fold(path));
  if (const auto known = targets_.find(key); known != targets_.end()) return known->second;
  // A second name that differs only in case would be the same file on Windows and macOS.
  Target found{TRY(view().page_like(side, path)).value_or(path)};
  const std::string text = TRY(vault_.store(side).read(found.path)).value_or("");
  if (git::folder_of(found.path) != "domains" && vault::is_plain_note(found.path, text)) {
    return fail(Code::invalid_request, fmt("The page {} is one note with no `id`, not a page of records.", quote(path)),
                "To extend it, UPDATE the record whose id is that path. Or leave out `target`.");
  }
  const Record probe{.id = random_name(16), .content = "probe", .privacy = Privacy::open};
  const auto written = vault::find_version(found.path, append_block(text, render_block(probe)), probe.id);
  if (written) found.privacy = written->record.privacy;
  return targets_[key] = found;
}

/// A name that is not unique in itself gets a random ending, so that two devices seldom choose the same.
Result<std::string> Draft::new_path(vault::RepoId side, const std::string& folder, const std::string& stem,
                                    bool is_unique) {
  const auto [filling, fresh] = filling_.try_emplace(folder, 1, 0);
  auto& [part, files] = filling->second;
  if (fresh) {
    const std::string prefix = folder + "/part-";
    if (const auto last = TRY(view().last_folder(side, prefix))) {
      const std::string_view digits = std::string_view(*last).substr(prefix.size(), 4);
      std::from_chars(digits.begin(), digits.end(), part);
    }
    files = TRY(view().pages_in(side, part_folder(folder, part))).size();
  }
  if (files++ >= kFilesToAFolder) filling->second = {std::max(part, 1) + 1, 1};

  for (std::string ending = is_unique ? "" : "-" + random_name(4);; ending = "-" + random_name(4)) {
    std::string path = fmt("{}/{}{}.md", part_folder(folder, part), stem, ending);
    if (TRY(view().page_like(side, path)) || TRY(vault_.store(side).read(path))) continue;
    if (new_paths_.insert(path).second) return path;
  }
}

Result<std::string> Draft::path_after(const vault::StoredRecord& held, const Record& after) {
  const std::string& path = held.version.path;
  const bool lies_retired = path.starts_with(fmt("{}/", kRetiredFolder));
  std::string folder = folder_of_domain(after.domain);
  if (is_retired(after.status)) {
    if (is_retired(held.record.status)) return path;
    folder = kRetiredFolder;
  } else if (!lies_retired) {
    const std::string home = domain_of_path(path);
    if (after.domain == held.record.domain || home.empty() || home == after.domain) return path;
  }
  const std::string page = TRY(vault_.store(held.repo).read(path)).value_or("");
  // A record that has its file to itself keeps the file's name.
  const bool is_alone = trim(page).size() <= held.version.block.size() + 3;
  return new_path(side(), folder, file_stem(is_alone ? Path(path).stem().string() : after.id), true);
}

}  // namespace memoor
