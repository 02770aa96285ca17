#pragma once

// The files of a work tree. Paths are relative to its top, with `/`.

#include <optional>
#include <string>

#include "platform/files.hpp"
#include "support/time.hpp"

namespace memoor::git {

/// A hash of a file's size, inode and times, which changes whenever the file does. 0 stands for "no regular file".
using Signature = int64_t;

struct FileState {
  Signature signature = 0;
  Instant modified;
};
FileState state_of(const Path& file);

/// The paths directly in a folder, and all paths in and under it. A listing ends at the first error.
std::vector<Path> list_folder(const Path& folder);
std::vector<Path> list_recursively(const Path& folder);

/// The part of a path before its last slash.
std::string_view folder_of(std::string_view path);

/// Removes the folders above a file that is gone while they are empty, as Git does, except a top folder or a
/// domain's.
void remove_empty_folders(const Path& top, const std::string& path);

/// Refuses a path that leads through a link, a file or another repository, or that names a folder.
Result<> check_route(const Path& top, const std::string& path);

/// A file's bytes, or nothing for no file.
using Bytes = std::optional<std::string>;

struct WorkTree {
  Path top;
  /// The folder for a new file before it takes its place, and for the old file afterwards, so that a crash leaves no
  /// temporary file among the notes. It is on the same file system.
  Path scratch;
};

/// The `revision_conflict` for a write whose file or branch another program has changed first.
std::unexpected<Error> changed_meanwhile();

/// Whether another program, and not the disk, stopped one of the functions below.
inline bool is_refusal(const Error& error) {
  return error.code == Code::revision_conflict || error.code == Code::unavailable;
}

/// Reads a file once no program has it open for writing. After a second of waiting it is `unavailable`.
Result<Bytes> read_at_rest(const Path& file);

/// Gives `revision_conflict` unless `read_at_rest` finds these bytes.
Result<> check_holds(const Path& file, const Bytes& expected);

/// Writes, creates or removes a file, but only if it still holds `expected`. Otherwise the error is that of
/// `check_holds`, and the file stays as it was saved. Every change to a file that a person may edit goes through here.
/// If two saves cross in that instant, one is kept beside the file as a conflicted copy.
///
/// With `Sync::no` it does not wait for the disk, and the old file stays in `scratch` until `release_replaced`.
Result<> replace_file(const WorkTree& tree, const std::string& path, const Bytes& expected, const Bytes& bytes,
                      Sync sync = Sync::no);

/// Deletes the old files that `replace_file`, or a crash in it, has left. A user's save among them is kept as a
/// conflicted copy.
Result<> release_replaced(const WorkTree& tree);

/// Removes a file that only Memoor changes, if it is there. It does not wait for the disk.
Result<> remove_own_file(const Path& file);

}  // namespace memoor::git
