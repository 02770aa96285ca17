#pragma once

#include <set>

#include "vault/view.hpp"

namespace memoor::vault {

/// Keeps the catalog and the privacy ledger in step. It shows each indexed version to the ledger, and collects the
/// pages that may be more private than the catalog says, because of what the ledger has just learned.
class PrivacyTracker {
 public:
  PrivacyTracker(sql::Database& database, View& view) : database_(database), view_(view) {}

  /// Starts a pass over the files, and drops what the last pass collected.
  void begin_pass();

  /// Shows a version to the ledger, and gives the level that the version keeps from the past.
  Result<Privacy> remember(RepoId repo, const Version& version);
  /// The same for a page of the vault that is not indexed, or that has no readable record.
  Result<> remember_unread(const std::string& path, std::string_view text);
  /// Shows the ledger the records that a new rule covers, in case their files have been moved as well.
  Result<> remember_under_new_rules();
  /// Call this for each record that is added to the catalog.
  Result<> add_record(const StoredRecord& stored);

  /// Closes a record that another device has made private. Gives false if the record is already private here.
  Result<bool> close(const std::string& id);
  /// Closes the records that a commit withdraws.
  Result<> follow_withdrawal(const CommitMetadata& metadata);

  /// The rules that are needed for private folders that this pass has found under a new name.
  std::vector<FolderRule> take_renamed_folders() { return std::exchange(renamed_, {}); }
  /// The rules that are needed for paths that are named almost like a private one.
  std::vector<FolderRule> take_lookalikes() { return std::exchange(lookalikes_, {}); }

  /// The pages (by path) and proposals (by id) that must be indexed again, since their privacy may have changed.
  struct Stale {
    std::set<std::pair<RepoId, std::string>> pages, proposals;
  };
  Stale take_stale() { return std::exchange(stale_, {}); }
  /// Adds the vault's pages at and under a path. An empty path means the whole vault.
  Result<> mark_stale(const std::string& path);

 private:
  Result<> mark_stale_where(std::string_view condition, const sql::Values& values);
  Result<> follow_rename(const std::string& from, const std::string& to);
  void find_lookalikes(const Version& version);
  Result<> compare_with_open_notes(const Record& record, std::span<const Digest> sentences);
  Result<bool> was_open_before(Key key);

  sql::Database& database_;
  View& view_;
  /// The first key that this pass has given out.
  Key first_new_key_ = INT64_MAX;
  std::vector<FolderRule> renamed_, lookalikes_;
  Stale stale_;
};

}  // namespace memoor::vault
