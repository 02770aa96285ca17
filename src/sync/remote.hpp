#pragma once

#include "git/program.hpp"
#include "git/repository.hpp"

namespace memoor::sync {

/// One branch of the remote and its proposals, reached through the `git` program.
class Remote {
 public:
  /// `branch` is such as `refs/heads/main`.
  Remote(git::Repository& repository, Path folder, std::string name, std::string branch, std::stop_token stop);

  /// Where a push goes. It may hold a password.
  Result<std::string> address() const;

  /// Asks the remote what it has. The two after it give the answer, with what has been pushed since.
  Result<> look();
  /// Empty if it lacks the branch.
  git::Id tip() const;
  /// By transaction.
  std::map<std::string, git::Id> proposals() const;

  /// Brings the tip's commits here, and gives it. It may be newer than the one looked at.
  Result<git::Id> fetch();
  /// Stops keeping what was fetched.
  Result<> forget();

  /// Sets references to commits, or with an empty id deletes them. Only `Push::replace` may drop commits, and only
  /// those that were there at the last look.
  enum class Push { forward, replace };
  Result<> push(const std::map<std::string, git::Id>& references, Push kind = Push::forward);

 private:
  /// `address` is where the command goes, if it leaves the machine.
  Result<std::string> run(std::string_view action, std::vector<std::string> arguments, std::chrono::seconds limit,
                          const std::string& address = {}) const;
  Result<std::string> fetch_address() const;
  git::Id id_of(const std::string& reference) const;
  Result<git::Id> tracked() const;
  Result<> track(const git::Id& commit);

  git::Repository& repository_;
  Path folder_;
  /// The remote as it was set. It may hold a login, which `name_` leaves out, since that goes on command lines.
  std::string configured_;
  std::string name_, branch_, tracking_;
  std::stop_token stop_;
  std::map<std::string, git::Id> heads_;
};

/// `main` for `refs/heads/main`.
std::string short_name(std::string_view branch);

}  // namespace memoor::sync
