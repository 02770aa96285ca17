#pragma once

#include "memory/core.hpp"

namespace memoor::sync {

/// The vault's branch, as one sync moves it. Not for the writer's thread.
class Branch {
 public:
  /// Fails unless the vault can be written to.
  static Result<Branch> open(Core& core);

  /// For reading, beside the writer's own.
  git::Repository& repository() { return repository_; }
  /// For after objects have been removed, which an open repository would still find in its caches.
  Result<> reopen();
  /// Such as `refs/heads/main`.
  const std::string& name() const { return name_; }
  Result<git::Id> tip() const;
  Result<bool> has(const git::Id& commit) const;

  /// Takes in another device's work.
  Result<> join(const git::Id& theirs);
  /// Makes a commit part of the history and changes no file, since the branch has its work already.
  Result<> mark_as_merged(const git::Id& commit);
  /// The same as `join`, with the branch's commits first replaced by those that `stand_in` stages and gives the tip of.
  using Rewrite = std::function<Result<git::Id>(git::Repository&, const git::Id& tip)>;
  Result<> join_as(const Rewrite& stand_in, const git::Id& theirs);

  /// How many the merges have left.
  size_t conflicts() const { return conflicts_; }

 private:
  Branch(Core& core, git::Repository repository, std::string name)
      : core_(core), repository_(std::move(repository)), name_(std::move(name)) {}

  /// Moves the branch and the files, on the writer's thread, to the commit that `plan` gives.
  Result<> move(const Rewrite& plan);

  Core& core_;
  git::Repository repository_;
  std::string name_;
  size_t conflicts_ = 0;
};

}  // namespace memoor::sync
