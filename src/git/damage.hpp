#pragma once

// Noticing that a repository has lost objects, as it can when `git gc --prune=now` runs beside a write.

#include <stop_token>

#include "git/repository.hpp"
#include "support/message.hpp"

namespace memoor::git {

/// The hint of every error that comes from a missing or unreadable object.
inline const Message kRepairAdvice = msg("git.run_repair", "Run `memoor repair`, which keeps all that is left.");

inline bool is_damage(const Error& error) { return error.cause == Cause::damaged_repository; }

/// Turns an error that comes from damage into an empty value, for work that must go on without the lost object.
template <class T>
Result<T> empty_if_damaged(Result<T> result) {
  if (!result && is_damage(result.error())) return Result<T>();
  return result;
}

/// Whether each object only has to exist, or is also read and compared with its id.
enum class ObjectCheck { existence, content };

/// Whether any reference leads to an object that is lost. It runs the `git` program, and changes nothing.
Result<bool> is_damaged(const Path& folder, ObjectCheck depth, const std::stop_token& stop = {});

/// A power failure can empty the file of the checked-out branch. This restores the file from the reflog, which Git
/// writes first.
Result<> restore_emptied_branch(const Repository& repository);

/// Changes whenever an object is added or removed. It takes a fraction of a millisecond.
std::string objects_signature(const Path& git_folder);

}  // namespace memoor::git
