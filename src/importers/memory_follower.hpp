#pragma once

#include "memory/project/projects.hpp"
#include "memory/read/reads.hpp"
#include "memory/write/writes.hpp"
#include "transfer/importer.hpp"

namespace memoor::importers {

struct Followed {
  size_t added = 0, archived = 0;
  /// The notes that were skipped or kept private, each with its place and the cause.
  std::vector<std::string> problems;
};

/// Keeps the vault in step with the memory folders that agents write for themselves, and never writes to those. A note
/// is saved with the rights of that agent's client, and is archived when the agent rewrites or drops it. Any thread but
/// the writer's may call it.
class MemoryFollower {
 public:
  struct Parts {
    access::Registry& registry;
    Projects& projects;
    const Importer& importer;
    const Reads& reads;
    const Writes& writes;
  };

  /// `file` keeps which folders are followed, and what has been read.
  MemoryFollower(Path file, Parts parts) : file_(std::move(file)), parts_(parts) {}

  /// For owners. Reads the folder now, and from now on. An empty folder stops following for that client.
  Result<Followed> follow(const access::Client& caller, const std::string& client, const Path& folder);

  /// For owners. Brings the vault in step with one file now, such as a `CLAUDE.md`, and does not follow it: a
  /// checkout's files change with its branch, and are not only the user's.
  Result<Followed> read_once(const access::Client& caller, const Path& file);

  /// Reads the followed files that have changed.
  Result<Followed> catch_up();

 private:
  Result<> load() REQUIRES(mutex_);
  /// Gives whether the file had changed.
  bool update(const access::Client& client, const std::string& path, const std::string& signature, Json& files,
              Followed& followed) const;
  /// `known` is `{signature, ids, dropped}`: the ids of the records that the file gave, and how often each text, by its
  /// digest, has been archived.
  Result<> read_file_again(const access::Client& client, const Path& file, Json& known, Followed& followed) const;

  const Path file_;
  const Parts parts_;
  Mutex mutex_;
  /// `{CLIENT: {folder, files: {PATH: known}}}`. The owner's has no folder. Null until it is loaded.
  Json state_ GUARDED_BY(mutex_);
};

}  // namespace memoor::importers
