#pragma once

// A merge writes each file as Git stores it. For a file with a Git filter, that is an LFS pointer or encrypted text.

#include "sync/branch.hpp"
#include "sync/remote.hpp"

namespace memoor::sync {

struct FilterReport {
  /// Set if a filter failed. Its files stay as they are, for the next sync to try again.
  Message problem;
  /// Set if Git LFS leaves pointers as they are on this device.
  Message note;
};

/// Gives every such file its real content. This runs outside the writer, since a filter may download for minutes.
/// `unchanged` collects the blobs that their filter leaves as they are, so that it is not run on them again.
Result<FilterReport> run_filters(Branch& branch, const Remote& remote, std::set<git::Id>& unchanged,
                                 const std::stop_token& stop);

}  // namespace memoor::sync
