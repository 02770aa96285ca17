#pragma once

#include "platform/files.hpp"

namespace memoor {

/// A working copy of a repository, on the machine of whoever calls.
struct Checkout {
  /// Its top folder. Linked work trees have that of the checkout which they belong to.
  std::string folder;
  /// From `plain_remote`. Either may be empty.
  std::string remote, first_commit;
  /// The folder of the monorepo's package that the caller is in, from the top. Empty outside any.
  std::string package;
  /// Whether only to look its scope up, and claim none: for a preview, or a folder that is no checkout any more.
  bool is_lookup = false;

  /// Names the repository in its records. Empty if it has neither a remote nor a commit.
  std::string repository() const;
  std::string commit_name() const;
};

/// The checkout that holds the folder. A repository of the whole home folder is none.
std::optional<Checkout> find_checkout(const Path& folder);

/// The same for a folder that a transcript names, which may have been moved or deleted since. Nothing for the home
/// folder. `remote` is the address that the transcript gives, if any.
std::optional<Checkout> recorded_checkout(const Path& folder, std::string_view remote = {});

/// One spelling for all addresses of a remote, such as `github.com/acme/backend`, with no user, password or query.
/// Empty for the path of another checkout, which only a first commit identifies.
std::string plain_remote(std::string_view address);

}  // namespace memoor
