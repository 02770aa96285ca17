#pragma once

// Reading and rewriting every commit of a repository, for a purge.

#include <functional>
#include <map>
#include <set>

#include "git/index_lock.hpp"

namespace memoor::git {

/// All commits and file versions that any reference or Git's index leads to, as they were when they were read.
class History {
 public:
  /// Refuses a repository in which a rewrite would lose the user's work, miss a part or stop halfway.
  static Result<History> read(const Path& folder);

  /// Each version of each file whose path is wanted, oldest first.
  Result<> each_file(const std::function<bool(const std::string& path)>& wanted,
                     const std::function<void(const std::string& path, const std::string& bytes)>& visit) const;
  Result<> each_message(const std::function<void(const std::string&)>& visit) const;
  /// Parents first.
  const std::vector<Id>& commits() const { return commits_; }
  const Repository& repository() const { return repository_; }

  struct Filter {
    /// Gives the file's replacement, perhaps under another name in the same folder, or nothing to keep the file. May be
    /// unset.
    std::function<std::optional<File>(const std::string& path, const std::string& bytes)> file;
    /// Versions, by path and blob, that must look as if they had never been committed. The file keeps its earlier
    /// version, or is absent.
    std::set<std::pair<std::string, Id>> dropped_versions;
    /// Gives the new message of a commit or a tag.
    std::function<std::string(const Id&, const std::string&)> message;
    /// Whether a reference is deleted.
    std::function<bool(const std::string& name)> drops;
  };
  struct Rewrite {
    /// How many commits get a new id, and those of them whose parents keep their ids.
    size_t commits = 0;
    std::vector<Id> oldest;
    /// The old and the new target of each reference that moves. An empty new target deletes the reference.
    std::map<std::string, std::pair<Id, Id>> references;
    std::map<std::string, IndexEntry> index;
  };
  /// Counts what would change, and writes nothing.
  Result<Rewrite> preview(const Filter& filter) const { return rewrite(filter, false); }
  /// Puts the new commits on the disk. No reference names them yet.
  Result<Rewrite> store(const Filter& filter) const { return rewrite(filter, true); }

 private:
  struct Version {
    std::string path;
    Id blob;
    /// The blobs that the parents of the version's first commit had at this path.
    std::vector<Id> before;
  };

  Result<Rewrite> rewrite(const Filter& filter, bool stores) const;

  Path folder_;
  Repository repository_;
  std::map<std::string, Id> references_;
  std::vector<Id> commits_;
  std::vector<Version> files_;
  std::map<std::string, Id> index_;
};

/// Waits a few seconds for other Git programs to release their locks, and never removes one. Do not call it while a
/// sync runs.
Result<> await_locks(const Repository& repository);

/// Moves the references of a rewrite, the checked-out branch last. The caller holds the index's lock.
Result<> move_references(Repository& repository, const History::Rewrite& rewrite);

/// Removes the reflogs, the unreachable objects, and the files in which Git records recent commands. It takes only the
/// index's lock, and refuses while another program holds any lock.
Result<> erase_unreachable(const Repository& repository, const Path& folder);

/// Runs `change` under the index's lock. The repository's `Store` must be settled, and cleans up after a failure or a
/// crash.
Result<> with_index_lock(const Repository& repository, const std::function<Result<>()>& change);

}  // namespace memoor::git
