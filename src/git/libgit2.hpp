#pragma once

// Helpers for the files of this folder that call libgit2. No other file includes this header.

#include <git2.h>

#include <memory>
#include <span>

#include "git/repository.hpp"

namespace memoor::git {

/// An object is looked for in the packs first, as Git does, then in the truncation guard of `open_handle`, and last
/// among the loose objects.
inline constexpr int kPackedPriority = 3, kGuardPriority = 2;

inline constexpr const char* kCommitEmail = "memoor@localhost";

/// Sets the library up, once.
void start_library();

/// Turns a status below zero into an error such as "Git could not read a commit: object not found".
Result<> check(int status, std::string_view action);

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Calls a libgit2 function whose first parameter receives a new object.
template <class T, class... Parameters, class... Arguments>
Result<Owned<T>> make(std::string_view action, void (*release)(T*), int (*create)(T**, Parameters...),
                      Arguments... arguments) {
  T* made = nullptr;
  TRY(check(create(&made, arguments...), action));
  return Owned<T>(made, release);
}

/// A handle whose new objects go straight to the disk. It does not search the parent folders for a repository. Reading
/// an object that a power failure has cut short gives an error, and does not hang.
Result<Owned<git_repository>> open_handle(const Path& folder);

git_oid to_oid(const Id& id);
Id to_id(const git_oid* oid);

inline Result<Owned<git_odb>> objects_of(git_repository* repository) {
  return make("open its objects", git_odb_free, git_repository_odb, repository);
}

Result<Owned<git_object>> read_object(git_repository* repository, const Id& id);
Result<Owned<git_commit>> read_commit(git_repository* repository, const Id& id);
std::vector<Id> parents_of(const git_commit* commit);

/// Gives null for an empty id.
Result<Owned<git_tree>> read_tree(git_repository* repository, const Id& tree);
/// Gives null if the tree has nothing at this path.
Result<Owned<git_tree_entry>> entry_at(git_repository* repository, const Id& tree, const std::string& path);

// Changed copies of objects, for the purge and the repair.

/// Replaces one entry of a tree, keeping its mode. An empty `id` removes the entry.
struct TreeEdit {
  const git_tree_entry* entry;
  std::string name;
  Id id;
};

/// Gives an empty id if no entry is left.
Result<Id> copy_tree(git_repository* repository, const git_tree* tree, std::span<const TreeEdit> edits);

/// Keeps the author, the committer and their times. An empty `tree` stands for a tree with no entries.
Result<Id> copy_commit(git_repository* repository, const git_commit* commit, const Id& tree,
                       std::span<const Id> parents, const char* message);

/// Keeps the name and the tagger.
Result<Id> copy_tag(git_repository* repository, const git_tag* tag, const Id& target, const std::string& message);

inline std::string message_of(const git_tag* tag) {
  const char* message = git_tag_message(tag);
  return message != nullptr ? message : "";
}

}  // namespace memoor::git
