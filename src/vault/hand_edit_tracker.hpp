#pragma once

#include "git/work_tree.hpp"
#include "vault/view.hpp"

namespace memoor::vault {

/// Keeps the catalog's list of the vault's files that differ from the last commit. Each file is listed with the time
/// at which it was last seen to change, or with the reason why it must stay out of Git.
class HandEditTracker {
 public:
  HandEditTracker(sql::Database& database, View& view) : database_(database), view_(view) {}

  /// Lists a file if its text differs from the last commit, and otherwise takes it off the list. A deleted file has no
  /// text. Gives true if the file differs and may be committed.
  Result<bool> track(const std::string& path, const git::Bytes& text, git::Signature signature);
  Result<> forget(const std::string& path) { return database_.run("DELETE FROM edited WHERE path = ?", {path}); }
  /// Treats a file as if it had just changed.
  Result<> postpone(const std::string& path);

  /// Tracks what the watcher does not report: INDEX.md, POLICY.md, and the files that are affected because another
  /// program has moved the branch away from `old_head`. `in_full` also checks the listed deletions again.
  Result<> refresh(const git::Id& old_head, bool in_full);

  /// The first `limit` files after the path `after` that may be committed and have not changed since `before`.
  Result<std::map<std::string, git::Signature>> waiting(Instant before, const std::string& after, size_t limit);

 private:
  Result<> track_from_disk(const std::string& path);

  sql::Database& database_;
  View& view_;
};

}  // namespace memoor::vault
