#pragma once

#include <memory>

#include "platform/files.hpp"

namespace memoor {

/// Reports changes in a tree of folders. Paths are relative to the top, which is "". For one thread at a time.
class FolderWatcher {
 public:
  explicit FolderWatcher(Path top);

  /// Watches the files directly in a folder. Call it before each listing of the folder, and after watching the top
  /// again, call it again for every folder below.
  void watch(const std::string& folder);

  struct Changes {
    std::set<std::string> files;
    /// Folders that were created, removed or renamed, which the caller must scan with all below them. The top is here
    /// if any change may have been missed.
    std::set<std::string> folders;
  };

  enum class Coverage {
    /// Every change made before the call. inotify queues an event before the change returns, so on Linux this is free.
    /// Other systems deliver events late and in no promised order, so there it always asks for a scan of the top.
    complete,
    /// A change may be left to a later call. This is cheap everywhere, and is meant for polling.
    eventual,
  };

  /// The changes since the last call. It does not wait.
  Changes take(Coverage coverage = Coverage::complete);

 private:
  class Backend;

  std::unique_ptr<Backend, void (*)(Backend*)> backend_;
  /// When to ask for a scan of the top, because the system may not be reporting every change.
  std::chrono::steady_clock::time_point next_scan_ = std::chrono::steady_clock::time_point::max();
};

}  // namespace memoor
