#pragma once

// Reading and rewriting every commit of a repository, for a purge.

#include <functional>
#include <map>
#include <set>

#include "git/repository.hpp"

namespace memoor::git {

/// All that any reference or Git's index leads to, as it was when it was read.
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
    /// What takes a file's place, perhaps under another name in its folder. Nothing leaves it as it is. May be unset.
    std::function<std::optional<File>(const std::string& path, const std::string& bytes)> file;
    /// Versions, by path and blob, that are to look as if they had never been committed: the file stays as it was
    /// before them, or absent.
    std::set<std::pair<std::string, Id>> unmade;
    /// The id is that of a commit or a tag.
    std::function<std::string(const Id&, const std::string&)> message;
    /// Whether a reference goes altogether.
    std::function<bool(const std::string& name)> drops;
  };
  struct Rewrite {
    /// How many commits get a new id, and those of them whose parents do not.
    size_t commits = 0;
    std::vector<Id> oldest;
    /// Each reference that moves, from and to. It is deleted if the second is empty.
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
    /// What the parents of its first commit had there.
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

/// Makes the moves of a rewrite, that of the checked-out branch last. The caller holds the index's lock.
Result<> move_references(Repository& repository, const History::Rewrite& rewrite);

/// Removes the reflogs, the objects that nothing names, and Git's notes of recent commands. It takes no lock but the
/// index's, and refuses while another program holds one.
Result<> erase_unreachable(const Repository& repository, const Path& folder);

/// Holds the index's lock meanwhile, for a settled `Store`. What a failure or a crash leaves, that store clears up.
Result<> exclusively(const Repository& repository, const std::function<Result<>()>& change);

}  // namespace memoor::git
