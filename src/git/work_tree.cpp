#include "git/work_tree.hpp"

#include <array>

#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::git {

FileState state_of(const Path& file) {
  const auto status = file_status(file, Symlinks::no_follow);
  if (!status || status->type != std::filesystem::file_type::regular) return {};
  const std::array<int64_t, 6> parts = {static_cast<int64_t>(status->size),
                                        static_cast<int64_t>(status->inode),
                                        status->modified.tv_sec,
                                        status->modified.tv_nsec,
                                        status->changed.tv_sec,
                                        status->changed.tv_nsec};
  const size_t hash = std::hash<std::string_view>{}({reinterpret_cast<const char*>(parts.data()), sizeof parts});
  return {static_cast<Signature>(hash | 1), Instant(std::chrono::seconds(status->modified.tv_sec))};
}

std::string_view folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

Result<> check_route(const Path& top, const std::string& path) {
  const auto refuse = [&](std::string_view flaw) {
    return fail(Code::path_outside_vault, fmt("The path {} {}.", quote(path), flaw),
                "Name an ordinary Markdown file inside the vault.");
  };
  Path reached = top;
  const auto parts = split(path, '/');
  for (size_t at = 0; at < parts.size(); ++at) {
    reached /= parts[at];
    std::error_code ignored;
    const auto status = symlink_status(reached, ignored);
    if (!exists(status)) break;
    if (is_symlink(status)) return refuse("leads through a link");
    if (at + 1 == parts.size()) return is_regular_file(status) ? Result<>() : refuse("is not a file");
    if (!is_directory(status)) return refuse("leads through a file");
    if (exists(reached / ".git", ignored)) return refuse("lies in another Git repository");
  }
  return {};
}

Result<> remove_own_file(const Path& file) {
  std::error_code error;
  std::filesystem::remove(file, error);
  return error ? file_error("remove", file, error) : Result<>();
}

}  // namespace memoor::git
