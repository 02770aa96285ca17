#pragma once

#include "git/program.hpp"
#include "git/repository.hpp"
#include "sync/sync_options.hpp"

namespace memoor::sync {

/// One branch of the remote and its proposals, reached through the `git` program.
class Remote {
 public:
  /// `branch` is such as `refs/heads/main`.
  Remote(git::Repository& repository, Path folder, std::string name, std::string branch, std::stop_token stop);

  /// Where a push goes. It may hold a password.
  Result<std::string> address() const;

  /// Lists the remote's branches. `tip` and `proposals` answer from that list, and from the pushes made since.
  Result<> refresh();
  /// Empty if the remote lacks the branch.
  git::Id tip() const;
  /// The proposals' commits, by transaction id.
  std::map<std::string, git::Id> proposals() const;

  /// Fetches the branch and gives its tip, which may be newer than at the last `refresh`.
  Result<git::Id> fetch();
  /// Deletes the tracking reference, so that the fetched commits can be erased.
  Result<> forget();

  /// Sets references to commits, or with an empty id deletes them. Only `Push::replace` may drop commits, and only
  /// those that were there at the last `refresh`.
  enum class Push { forward, replace };
  Result<> push(const std::map<std::string, git::Id>& references, Push kind = Push::forward);

  /// The bytes that a checkout would write for a blob with a filter. Git LFS downloads them from this remote.
  Result<std::string> smudge(const std::string& path, const git::Id& blob) const;

 private:
  /// Runs a command of Git LFS, or one that may start it. `address` may hold a login.
  Result<git::ProgramResult> run_with_lfs(std::vector<std::string> arguments, const std::string& address) const;
  Result<> upload_lfs_objects(const git::Id& commit, const std::string& destination) const;
  /// `address` is where the command goes, if it leaves the machine.
  Result<std::string> run(std::string_view action, std::vector<std::string> arguments, std::chrono::seconds limit,
                          const std::string& address = {}) const;
  Result<std::string> fetch_address() const;
  git::Id id_of(const std::string& reference) const;
  Result<git::Id> tracked() const;
  Result<> track(const git::Id& commit);

  git::Repository& repository_;
  Path folder_;
  /// The remote as configured. It may hold a login, which `name_` leaves out, since that goes on command lines.
  std::string configured_;
  std::string name_, branch_, tracking_;
  std::stop_token stop_;
  std::map<std::string, git::Id> heads_;
};

/// The text with the user name and password taken out of every URL in it.
std::string without_passwords(std::string text);

/// The likely web address of a repository that is reached over HTTP or SSH. Empty for any other repository.
std::string web_address(const std::string& address);

/// Whether the repository at this address can be read with no credential.
Result<bool> is_public(const std::string& address, const ForgeOptions& forge, const std::stop_token& stop);

/// For a repair: fetches the vault's branch from the remote into a new repository at `place`. A fetch into the vault
/// would skip the lost objects, since Git assumes that it has them.
Result<git::Repository> fetch_remote_copy(const Path& vault, std::string address, const Path& place,
                                          const std::stop_token& stop);

}  // namespace memoor::sync
