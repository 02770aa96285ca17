#pragma once

#include <deque>
#include <mutex>

#include "platform/files.hpp"

namespace memoor::vault {

/// The files that Memoor's latest writes have changed. Files change before the catalog does, so a reader asks here
/// whether a record that has left its file was moved by a write, and not removed by hand. Any thread may call it.
class Rewrites {
 public:
  /// A count of the files that have been added.
  using Mark = size_t;

  /// Before the file changes.
  void add(const Path& file);
  /// Once the catalog shows all that was added.
  void mark_catalogued();

  /// How many of them a view of the catalog shows, if it is opened after this call.
  Mark catalogued() const;
  bool has_since(Mark mark, const Path& file) const;

 private:
  mutable std::mutex mutex_;
  std::deque<size_t> hashes_;
  Mark forgotten_ = 0;
  Mark catalogued_ = 0;
};

}  // namespace memoor::vault
