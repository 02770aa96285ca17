#pragma once

#include <map>
#include <set>
#include <string>

#include "platform/files.hpp"

namespace memoor::vault {

/// Learns from the OS which files of a work tree have changed.
class Watcher {
 public:
  explicit Watcher(Path top);

  /// Watches a folder's own files.
  void watch(const std::string& folder);

  struct News {
    std::set<std::string> files;
    /// Folders that came, went or were renamed. The top itself, if anything may have been missed.
    std::set<std::string> folders;
  };
  /// What happened since the last call. It does not wait.
  News take();

 private:
  Path top_;
  Descriptor queue_;
  std::map<int, std::string> folders_;
  /// Set while the OS refuses more watches. Then the whole tree is looked at every few seconds.
  std::optional<std::chrono::steady_clock::time_point> blind_since_;
};

}  // namespace memoor::vault
