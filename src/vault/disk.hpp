#pragma once

#include <set>

#include "git/index_lock.hpp"
#include "git/work_tree.hpp"

namespace memoor::vault {

/// The steps by which a `Store` changes the disk. Tests override them to make a step fail, or to act between two steps.
class Disk {
 public:
  static Disk& real() {
    static Disk disk;
    return disk;
  }
  virtual ~Disk() = default;

  virtual Result<> store_objects(git::Repository& repository) { return repository.store_staged(); }
  virtual Result<> move_reference(git::Repository& repository, const std::string& name, const git::Id& from,
                                  const git::Id& to) {
    return repository.move_reference(name, from, to);
  }
  virtual Result<> replace_file(const git::WorkTree& tree, const std::string& path, const git::Bytes& expected,
                                const git::Bytes& bytes, Sync sync) {
    return git::replace_file(tree, path, expected, bytes, sync);
  }
  virtual Result<> update_index(const Path& index, const Path& top,
                                const std::map<std::string, git::IndexEntry>& entries) {
    return git::update_index(index, top, entries);
  }
  virtual Result<> sync_path(const Path& path) { return memoor::sync_path(path); }
  /// Syncs these files and every folder that holds one.
  virtual Result<> sync_files(const Path& top, const std::set<std::string>& paths) {
    return memoor::sync_files(top, paths);
  }
};

}  // namespace memoor::vault
