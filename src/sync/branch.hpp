#pragma once

#include "memory/write/hand_edit_committer.hpp"

namespace memoor::sync {

/// The vault's branch, as one sync moves it. Not for the writer's thread.
class Branch {
 public:
  /// Fails unless the vault can be written to.
  static Result<Branch> open(vault::Vault& vault, Writer& writer, const access::Registry& registry,
                             const HandEditCommitter& hand_edits);

  /// A handle for reading, separate from the writer's.
  git::Repository& repository() { return repository_; }
  /// Call this after objects have been erased, since an open repository still finds them in its caches.
  Result<> reopen();
  /// Such as `refs/heads/main`.
  const std::string& name() const { return name_; }
  Result<git::Id> tip() const;
  Result<bool> has(const git::Id& commit) const;

  Result<> commit_hand_edits() const { return hand_edits_.commit_all(); }
  /// Merges another device's work.
  Result<> merge(const git::Id& theirs);
  /// Makes a commit part of the history and changes no file, since the branch has its work already.
  Result<> mark_as_merged(const git::Id& commit);
  /// Replaces the branch's commits, and then merges. `rewrite` stages the new commits and gives their tip.
  using Rewrite = std::function<Result<git::Id>(git::Repository&, const git::Id& tip)>;
  Result<> rewrite_and_merge(const Rewrite& rewrite, const git::Id& theirs);

  struct FilteredFile {
    std::string path;
    git::Id blob;
    git::Bytes bytes;
  };
  /// Replaces files that hold their blob's own bytes with what their filter made of those. An edited file stays.
  Result<> write_filtered(std::span<const FilteredFile> files);

  /// The number of conflicts that the merges have left.
  size_t conflicts() const { return conflicts_; }

 private:
  Branch(vault::Vault& vault, Writer& writer, const access::Registry& registry, const HandEditCommitter& hand_edits,
         git::Repository repository, std::string name)
      : vault_(vault),
        writer_(writer),
        registry_(registry),
        hand_edits_(hand_edits),
        repository_(std::move(repository)),
        name_(std::move(name)) {}

  /// Moves the branch and the files, on the writer's thread, to the commit that `plan` gives.
  Result<> move(const Rewrite& plan);

  vault::Vault& vault_;
  Writer& writer_;
  const access::Registry& registry_;
  const HandEditCommitter& hand_edits_;
  git::Repository repository_;
  std::string name_;
  size_t conflicts_ = 0;
};

}  // namespace memoor::sync
