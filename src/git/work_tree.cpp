#include "git/work_tree.hpp"

#include <array>
#include <set>
#include <thread>

#include "support/crypto.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

// Replacing a file that its owner may be saving at the same moment.
//
// No system call compares and replaces in one step. So the new text is written to a "slot", a file in the scratch
// folder, and the slot is exchanged with the real file. The slot then holds the old text. If that is not the expected
// text, someone has saved meanwhile, and the two are exchanged back.

constexpr std::string_view kSlotPrefix = "swap-";
/// A file beside a slot, with the hashes of the old and the new text, and then the real file's path. Any other text in
/// the slot is someone's save.
constexpr std::string_view kLabelSuffix = ".label";
/// A file beside a slot. It holds the old text during an exchange, if the file system needs several renames for that.
constexpr std::string_view kAsideSuffix = ".aside";
constexpr size_t kHashDigits = 64;
constexpr std::chrono::seconds kSaveTimeout(1);

Path with_suffix(Path slot, std::string_view suffix) { return slot += suffix; }

bool is_closed_and_holds(const Path& file, const Bytes& bytes) {
  if (is_open_for_writing(file)) return false;
  const auto found = read_file(file);
  return found && *found == bytes;
}

/// Writes the new text to the slot with the real file's permissions, and reads it back.
Result<> fill_slot(const Path& slot, const std::string& bytes, const Path& file, Sync sync) {
  TRY(write_file(slot, bytes, sync));
  const Descriptor written = TRY(open_for_reading(slot));
  if (TRY(read_all(written.get(), slot)) != bytes) {
    return fail(Code::storage_failed,
                msg("git.read_back_differs", "{} did not read back as it was written.", file.string()),
                msg("common.try_again", "Try again."));
  }
  if (const auto old = file_status(file)) {
    std::error_code ignored;
    permissions(slot, old->permissions, ignored);
    // File systems do this by themselves when a plain rename replaces a file, but not for an exchange.
    start_writeback(written);
  }
  return {};
}

/// Gives false if the file is missing.
Result<bool> move_to_slot(const Path& file, const Path& slot) {
  std::error_code error;
  rename(file, slot, error);
  if (error && error != std::errc::no_such_file_or_directory) return file_error("remove", file, error);
  return !error;
}

/// Keeps a save that cannot go back to its file. The vault reports a file with such a name, and hides it from clients.
Result<> keep_conflicted_copy(const Path& saved, const Path& file) {
  const std::string name = fmt("{} (conflicted copy {} {}){}", truncate(file.stem().string(), 180), format_date(now()),
                               random_name(6), file.extension().string());
  TRY(make_folders(file.parent_path()));
  if (!TRY(rename_no_replace(saved, file.parent_path() / name))) return file_error("keep a save of", file);
  log(LogLevel::warning, "Two saves of one file crossed during a write. One is kept beside it as a conflicted copy.");
  return sync_path(file.parent_path());
}

/// Gives false if the file is missing, or if another program creates it again between two renames.
Result<bool> exchange_with(const Path& slot, const Path& file) {
  const std::error_code error = exchange_files(slot, file);
  if (!error || error == std::errc::no_such_file_or_directory) return !error;
  if (error != std::errc::not_supported) return file_error("write", file, error);
  const Path aside = with_suffix(slot, kAsideSuffix);
  if (!TRY(move_to_slot(file, aside))) return false;
  const auto placed = rename_no_replace(slot, file);
  if (placed.value_or(false)) return move_to_slot(aside, slot);
  if (!TRY(rename_no_replace(aside, file))) TRY(keep_conflicted_copy(aside, file));
  return placed;
}

/// Deletes a slot, and keeps any save that is in it. A slot that an editor still has open is left for a later call.
Result<> release_slot(const WorkTree& tree, const Path& slot) {
  const Path label_file = with_suffix(slot, kLabelSuffix), aside = with_suffix(slot, kAsideSuffix);
  const std::string label = TRY(read_file(label_file)).value_or("");
  // A power cut can leave a file empty, or full of zeros.
  if (label.size() > 2 * kHashDigits && !label.contains('\0')) {
    const Path file = tree.top / label.substr(2 * kHashDigits);
    if (file_status(aside, Symlinks::no_follow) && !TRY(rename_no_replace(aside, file))) TRY(move_to_slot(aside, slot));
    if (is_open_for_writing(slot)) return {};
    const std::string text = TRY(read_file(slot)).value_or("");
    if (text.find_first_not_of('\0') != text.npos && !label.contains(sha256(text)))
      TRY(keep_conflicted_copy(slot, file));
  }
  for (const Path& part : {aside, slot, label_file}) {
    if (file_status(part, Symlinks::no_follow)) TRY(remove_own_file(part));
  }
  return {};
}

Result<> replace_through(const Path& slot, const WorkTree& tree, const std::string& path, const Bytes& expected,
                         const Bytes& bytes, Sync sync) {
  const Path file = tree.top / path;
  if (bytes) TRY(fill_slot(slot, *bytes, file, sync));
  if (!expected) {
    TRY(make_folders(file.parent_path()));
    return TRY(rename_no_replace(slot, file)) ? Result<>() : changed_meanwhile();
  }
  TRY(write_file(with_suffix(slot, kLabelSuffix), sha256(*expected) + sha256(bytes.value_or("")) + path, Sync::no));
  TRY(check_holds(file, expected));
  if (!TRY(bytes ? exchange_with(slot, file) : move_to_slot(file, slot))) return changed_meanwhile();
  if (is_closed_and_holds(slot, expected)) return {};
  // If the file has been saved yet again, that save stays. `release_slot` keeps the earlier one as a conflicted copy.
  if (is_closed_and_holds(file, bytes)) TRY(bytes ? exchange_with(slot, file) : rename_no_replace(slot, file));
  return changed_meanwhile();
}

template <class Iterator>
std::vector<Path> list_with(const Path& folder) {
  std::vector<Path> paths;
  std::error_code error;
  for (Iterator at(folder, error), end; !error && at != end; at.increment(error)) paths.push_back(at->path());
  return paths;
}

}  // namespace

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

std::vector<Path> list_folder(const Path& folder) { return list_with<std::filesystem::directory_iterator>(folder); }

std::vector<Path> list_recursively(const Path& folder) {
  return list_with<std::filesystem::recursive_directory_iterator>(folder);
}

std::string_view folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

void remove_empty_folders(const Path& top, const std::string& path) {
  std::error_code ignored;
  if (exists(symlink_status(top / path, ignored)) || !check_route(top, path)) return;
  for (std::string_view folder = folder_of(path); folder.contains('/'); folder = folder_of(folder)) {
    const bool is_of_domain = folder_of(folder) == "domains";
    if (is_of_domain || !std::filesystem::remove(top / folder, ignored)) return;
  }
}

Result<> check_route(const Path& top, const std::string& path) {
  const auto refuse = [&](const Message& flaw) {
    return fail(Code::path_outside_vault, msg("git.bad_path", "The path {} {}.", quote(path), flaw),
                msg("git.name_ordinary_file", "Name an ordinary Markdown file inside the vault."));
  };
  Path reached = top;
  const auto parts = split(path, '/');
  for (size_t at = 0; at < parts.size(); ++at) {
    reached /= parts[at];
    std::error_code ignored;
    const auto status = symlink_status(reached, ignored);
    if (!exists(status)) break;
    if (is_symlink(status)) return refuse(msg("git.path_through_link", "leads through a link"));
    if (at + 1 == parts.size())
      return is_regular_file(status) ? Result<>() : refuse(msg("git.path_not_a_file", "is not a file"));
    if (!is_directory(status)) return refuse(msg("git.path_through_file", "leads through a file"));
    if (exists(reached / ".git", ignored))
      return refuse(msg("git.path_in_other_repository", "lies in another Git repository"));
  }
  return {};
}

Result<> remove_own_file(const Path& file) {
  std::error_code error;
  std::filesystem::remove(file, error);
  return error ? file_error("remove", file, error) : Result<>();
}

std::unexpected<Error> changed_meanwhile() {
  return fail(Code::revision_conflict, msg("git.vault_changed", "Another program changed the vault during the write."),
              msg("common.try_again", "Try again."));
}

Result<Bytes> read_at_rest(const Path& file) {
  for (const auto deadline = std::chrono::steady_clock::now() + kSaveTimeout; is_open_for_writing(file);) {
    if (std::chrono::steady_clock::now() > deadline) {
      return fail(Code::unavailable,
                  msg("git.file_in_use", "Another program keeps a file of this write open for writing."),
                  msg("git.close_file", "Close the file there, and try again."));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return read_file(file);
}

Result<> check_holds(const Path& file, const Bytes& expected) {
  return TRY(read_at_rest(file)) == expected ? Result<>() : changed_meanwhile();
}

Result<> replace_file(const WorkTree& tree, const std::string& path, const Bytes& expected, const Bytes& bytes,
                      Sync sync) {
  if (bytes == expected) return check_holds(tree.top / path, expected);
  const Path slot = tree.scratch / fmt("{}{}", kSlotPrefix, random_name(12));
  auto replaced = replace_through(slot, tree, path, expected, bytes, sync);
  if (replaced && sync == Sync::no) return {};
  if (replaced) replaced = sync_path((tree.top / path).parent_path());
  TRY(release_slot(tree, slot));
  return replaced;
}

Result<> release_replaced(const WorkTree& tree) {
  std::set<Path> slots;
  for (const Path& file : list_folder(tree.scratch)) {
    if (file.filename().string().starts_with(kSlotPrefix)) slots.insert(tree.scratch / file.stem());
  }
  for (const Path& slot : slots) TRY(release_slot(tree, slot));
  return {};
}

}  // namespace memoor::git
