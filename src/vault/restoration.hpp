#pragma once

// The commits by which an import gives records their earlier versions. Each puts one version on a temporary page, and
// the last takes that page away. The import's own commit follows and adds the records, so its undo removes them.

#include "vault/origin.hpp"

namespace memoor::vault {

/// A version as a page of its own.
struct RestoredVersion {
  git::File page;
  Origin origin;
};

struct PlainCommit {
  std::vector<git::File> files;
  std::string message;
};

/// Each record's versions must be in order, the oldest first.
std::vector<PlainCommit> restoring_commits(std::vector<RestoredVersion> versions);

}  // namespace memoor::vault
