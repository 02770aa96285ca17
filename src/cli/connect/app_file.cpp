#include "cli/connect/app_file.hpp"

#include "cli/terminal.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kMaxBytes = 64 * 1024 * 1024;

}  // namespace

Result<AppFile> AppFile::open(const Path& path, const Syntax& syntax) {
  AppFile file(syntax);
  file.path_ = path;
  std::error_code error;
  if (exists(path, error) && !is_regular_file(path, error)) return file.refuse("it is not a regular file");
  // This fails on a loop of links, so the loop below ends.
  file.original_ = TRY(read_file(path, kMaxBytes));
  while (is_symlink(file.path_, error)) file.path_ = file.path_.parent_path() / read_symlink(file.path_, error);
  file.text_ = file.original_.value_or("");
  if (file.text_.starts_with(kByteOrderMark)) file.byte_order_mark_ = kByteOrderMark;
  file.text_.erase(0, file.byte_order_mark_.size());
  if (!is_utf8(file.text_) || file.text_.contains('\0')) return file.refuse("it is not saved as UTF-8");
  return file;
}

std::unexpected<Error> AppFile::refuse(std::string_view clause) const {
  return fail(Code::invalid_request, fmt("{} was left as it is, because {}.", path_.string(), clause),
              "Mend the file, or run `memoor connect` without --write and add what it prints by hand.");
}

Result<Json> AppFile::find(const Keys& keys) const {
  auto found = syntax_->find(text_, keys);
  if (!found) return refuse(found.error().message);
  return found;
}

Result<> AppFile::merge(Keys keys, const Json& value) {
  const Json old = TRY(find(keys));
  if (old == value) return {};
  if (!old.is_object() || !value.is_object()) {
    auto edited = syntax_->set(text_, keys, value);
    if (!edited) return refuse(edited.error().message);
    text_ = *std::move(edited);
    return {};
  }
  keys.emplace_back();
  for (auto one = value.begin(); one != value.end(); ++one) {
    keys.back() = one.key();
    TRY(merge(keys, *one));
  }
  return {};
}

Result<> AppFile::check_writable() const {
  Path folder = path_.parent_path();
  std::error_code error;
  while (!exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  if (const auto denied = access_error(folder, Access::write)) return file_error("write in", folder, denied);
  if (original_ && access_error(path_, Access::write)) return refuse("it is read-only");
  return {};
}

Result<Path> AppFile::back_up() const {
  for (int number = 1;; ++number) {
    Path backup = fmt("{}.memoor-backup-{}", path_.string(), number);
    if (std::error_code ignored; exists(symlink_status(backup, ignored))) continue;
    TRY(write_file(backup, original_.value_or("")));
    return backup;
  }
}

Result<std::string> AppFile::save(Holds holds) const {
  // This comes before the token is written. A Windows drive may lack these permissions, but protects the user's folder.
  std::error_code error;
  if (holds == Holds::token && original_) permissions(path_, std::filesystem::perms{0600}, error);
  if (error) warn(file_error("keep other users out of", path_, error).error().message);
  if (original_ == byte_order_mark_ + text_) return fmt("{} needs no change.", path_.string());
  const std::string backup = original_ ? TRY(back_up()).filename() : "";
  TRY(make_folders(path_.parent_path()));
  TRY(write_file(path_, byte_order_mark_ + text_));
  return original_ ? fmt("Changed {}. Its earlier text is beside it, in {}.", path_.string(), backup)
                   : fmt("Created {}.", path_.string());
}

}  // namespace memoor::cli
