#pragma once

// The parts of Git that Memoor needs, in our own types.

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/files.hpp"
#include "support/time.hpp"

struct git_repository;
struct git_odb_backend;  // NOLINT(readability-identifier-naming)

namespace memoor::git {

/// The prefixes of the references of pending and of rejected transactions.
inline constexpr std::string_view kPendingPrefix = "refs/heads/memoor/tx/";
inline constexpr std::string_view kRejectedPrefix = "refs/memoor/rejected/";

/// 40 hex digits, or empty for "none".
using Id = std::string;

struct Head {
  /// Such as `refs/heads/main`. Empty if no branch is checked out.
  std::string branch;
  Id commit;
};

/// Whether the text has the form of a whole id.
bool is_id(std::string_view text);

struct Commit {
  Id id;
  /// The first parent.
  Id parent;
  Instant time;
  std::string message;
  /// A merge's other parents.
  std::vector<Id> merged;
};

/// A regular file's blob on each side of a change.
struct Change {
  std::string path;
  Id before, after;
};

/// A file's new bytes, or none to remove it.
struct File {
  std::string path;
  std::optional<std::string> bytes;
};

/// For one thread at a time.
class Repository {
 public:
  /// Opens the repository whose work tree is exactly this folder.
  static Result<Repository> open(const Path& folder);
  static Result<Repository> open_or_create(const Path& folder);

  /// The `.git` folder, and the one that holds objects and branches. They differ in a linked work tree.
  Path own_folder() const;
  Path common_folder() const;

  /// For the files that call libgit2.
  git_repository* handle() const { return handle_.get(); }

  Result<Head> head() const;
  /// Whether a merge, rebase or the like is under way.
  bool is_busy() const;
  bool ignores(const std::string& path) const;

  Result<Commit> commit(const Id& id) const;
  /// The id of a commit's tree. Empty for an empty id.
  Result<Id> tree_of(const Id& commit) const;
  Result<std::string> blob(const Id& id) const;
  /// Empty if the commit has no such file.
  Result<Id> blob_at(const Id& commit, const std::string& path) const;
  /// Takes time in proportion to what differs, not to the size of the trees.
  Result<std::vector<Change>> changes(const Id& from, const Id& to) const;

  /// The bytes that Git would store for a file, after converting line ends as it is configured to.
  Result<std::string> as_stored(const std::string& path, std::string_view bytes) const;

  /// The references that start with a prefix, by name without the prefix.
  Result<std::map<std::string, Id>> references(const std::string& prefix) const;
  /// Creates, moves or deletes a reference, durably. If it is not at `from`, the error is `revision_conflict`.
  Result<> move_reference(const std::string& name, const Id& from, const Id& to);

  /// Makes a commit in memory. This object can read it; nothing else can until `store_staged`. `merged` is a second
  /// parent, if any.
  Result<Id> stage_commit(const Id& parent, std::span<const File> files, const std::string& author,
                          const std::string& message, const Id& merged = {});
  /// Returns once all that was staged is on the disk.
  Result<> store_staged();
  void drop_staged();

 private:
  Result<Id> stage_tree(const Id& base, std::span<const File* const> files, size_t depth);
  Result<> store_loose();
  Result<> store_packed();

  std::unique_ptr<git_repository, void (*)(git_repository*)> handle_{nullptr, nullptr};
  /// Owned by `handle_`.
  git_odb_backend* staging_ = nullptr;
  /// The staged objects. Each comes after the objects that it refers to.
  std::vector<Id> staged_;
  /// A cache of the last commit that was asked for, and its tree. A commit with many steps is too large for libgit2's
  /// cache.
  mutable std::pair<Id, Id> last_tree_;
};

/// The blob that Git's index has for each of these paths. It is empty if the index has none, or has a conflict there.
Result<std::map<std::string, Id>> indexed_blobs(const Repository& repository, std::span<const std::string> paths);

/// The commit whose id starts with these digits. Empty if there is none, or more than one.
Id find_commit(const Repository& repository, const std::string& digits);

/// The common folder of the repository that contains this folder, if any. The repository is not opened, so its owner
/// and its format do not matter.
std::optional<Path> find_repository(const Path& folder);

/// Where Memoor keeps its locks, markers and half-written files, within a `.git` folder.
inline Path scratch_in(const Path& git_folder) { return git_folder / "memoor"; }

/// Where a repair keeps its copy of the remote.
inline Path remote_copy_in(const Path& git_folder) { return scratch_in(git_folder) / "spare"; }

Id blob_id(std::string_view bytes);

/// The hunks of a unified diff.
std::string diff_hunks(std::string_view before, std::string_view after);

}  // namespace memoor::git
