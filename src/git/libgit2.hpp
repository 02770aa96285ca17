#pragma once

// Helpers for the files that call libgit2. No other file includes this.

#include <git2.h>

#include <functional>
#include <memory>

#include "git/repository.hpp"

namespace memoor::git {

/// Packs are asked for an object first, as Git does, then the guard of `open_handle`, and last the loose objects.
inline constexpr int kPackedPriority = 3, kGuardPriority = 2;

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

/// A handle that writes straight to the disk. It does not look in the folders above.
Result<Owned<git_repository>> open_handle(const Path& folder);

/// Replaces Git's index with an edited copy. The caller holds its lock.
Result<> edit_index(const Path& index, const std::function<Result<>(git_index*)>& edit);

git_oid to_oid(const Id& id);
Id to_id(const git_oid* oid);

/// Gives null for an empty id.
Result<Owned<git_tree>> read_tree(git_repository* repository, const Id& tree);

}  // namespace memoor::git
