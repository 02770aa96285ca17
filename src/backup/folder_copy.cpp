#include "backup/folder_copy.hpp"

#include <ranges>

#include "backup/archive.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace memoor::backup {
namespace {

namespace fs = std::filesystem;

/// A file that was changed this recently can change again and keep its times.
constexpr int kUnsteadySeconds = 2;

std::string signature_of(const FileStatus& status) {
  if (status.type == fs::file_type::directory) return "folder";
  if (status.changed.tv_sec + kUnsteadySeconds >= now().time_since_epoch().count()) return "";
  return fmt("{} {} {} {}", status.inode, status.size, status.changed.tv_sec, status.changed.tv_nsec);
}

bool is_gone(const Path& path) {
  std::error_code ignored;
  return symlink_status(path, ignored).type() == fs::file_type::not_found;
}

}  // namespace

Result<> FolderCopy::copy_entry(const Path& path, fs::file_type type) const {
  const Path from = from_ / path, to = to_ / path;
  std::error_code error;
  if (remove_all(to, error); error) return file_error("remove", to, error);
  if (type == fs::file_type::directory) return make_folders(to);
  if (type == fs::file_type::symlink) copy_symlink(from, to, error);
  if (type == fs::file_type::regular && copy_file(from, to, error)) {
    const auto time = last_write_time(from, error);
    if (!error) last_write_time(to, time, error);
  }
  return error && !is_gone(from) ? file_error("copy", from, error) : Result<>();
}

Result<> FolderCopy::update_folder(const Path& folder, Signatures& found, const std::stop_token& stop) const {
  std::error_code error;
  for (fs::directory_iterator at(from_ / folder, error), end; !error && at != end; at.increment(error)) {
    if (stop.stop_requested()) return interrupted();
    const Path path = folder / at->path().filename();
    if (skips_ && skips_(path)) continue;
    const auto status = file_status(at->path(), Symlinks::no_follow);
    if (!status && is_gone(at->path())) continue;
    const std::string& signature = found[path] = signature_of(TRY(status));
    const auto known = copied_.find(path);
    if (signature.empty() || known == copied_.end() || known->second != signature) TRY(copy_entry(path, status->type));
    if (status->type == fs::file_type::directory) TRY(update_folder(path, found, stop));
  }
  // A subfolder may be deleted at any time, but the top must be there.
  return error && (folder.empty() || !is_gone(from_ / folder)) ? file_error("read", from_ / folder, error) : Result<>();
}

Result<> FolderCopy::update(const std::stop_token& stop) {
  TRY(make_folders(to_));
  Signatures found;
  TRY(update_folder({}, found, stop));
  std::error_code ignored;
  for (const std::string& path : copied_ | std::views::keys) {
    // The parent may have become a link since, which must not be followed.
    const auto parent = found.find(Path(path).parent_path());
    const bool is_in_folder = !path.contains('/') || (parent != found.end() && parent->second == "folder");
    if (!found.contains(path) && is_in_folder) remove_all(to_ / path, ignored);
  }
  copied_ = std::move(found);
  return {};
}

}  // namespace memoor::backup
