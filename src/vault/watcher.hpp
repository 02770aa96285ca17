#pragma once

#include <functional>

#include "platform/folder_watcher.hpp"
#include "record/layout.hpp"

namespace memoor::vault {

/// A `FolderWatcher` for a work tree. It reports only the files and folders that can hold records.
class Watcher : FolderWatcher {
 public:
  using FolderWatcher::Changes, FolderWatcher::Coverage, FolderWatcher::FolderWatcher, FolderWatcher::watch;

  Changes take(Coverage coverage = Coverage::complete) {
    Changes changes = FolderWatcher::take(coverage);
    std::erase_if(changes.files, std::not_fn(is_record_path));
    std::erase_if(changes.folders, std::not_fn(is_record_folder));
    return changes;
  }
};

}  // namespace memoor::vault
