#pragma once

#include "platform/folder_watcher.hpp"
#include "vault/hand_edit_tracker.hpp"
#include "vault/pages.hpp"
#include "vault/privacy_tracker.hpp"

namespace memoor::vault {

/// How the catalog's records have changed.
struct Delta {
  std::vector<Key> removed;
  std::map<Key, StoredRecord> added;
};

/// Writes files and their records to the catalog. The caller opens and ends the database's transactions.
class RecordIndexer {
 public:
  RecordIndexer(sql::Database& database, View& view, PrivacyTracker& privacy, HandEditTracker& hand_edits)
      : database_(database), view_(view), privacy_(privacy), hand_edits_(hand_edits) {}

  /// The pages in and under a folder that are new, changed or gone, compared with the catalog. It opens no page. It
  /// adds each folder that it enters to the watcher.
  Result<std::vector<std::string>> changed_pages(RepoId repo, const std::string& folder, FolderWatcher& watcher);
  /// Puts pages in the order in which they were first committed, since search draws context from a record's neighbours.
  Result<> sort_by_history(std::vector<std::string>& paths);

  /// Reads again which pages the editors keep as templates, which are not searched. Gives a key of the answer.
  std::string read_editor_settings();

  /// Lists a path of the vault among the problems for as long as it is a link to what may be notes.
  Result<> check_for_link(const std::string& path);

  /// Reads a file again if its signature has changed.
  Result<> index_file(RepoId repo, const std::string& path);
  /// Indexes a page from its text, which need not be on the disk yet. `set_signature` follows once the file is written.
  Result<> index_page(RepoId repo, const std::string& path, const std::optional<std::string>& text,
                      git::FileState state);
  Result<> set_signature(RepoId repo, const std::string& path, git::Signature signature);
  /// Makes every file count as changed.
  Result<> clear_signatures() { return database_.run("UPDATE files SET signature = 0"); }

  /// Adds a record of a pending transaction, or removes all of its records.
  Result<> add_proposed(RepoId repo, Version version, Instant time, const CommitMetadata& proposal);
  Result<> remove_proposed(const std::string& transaction);

  /// The changes since the last call.
  Delta take_delta() { return std::exchange(delta_, {}); }

 private:
  Result<StoredRecord> stored_from(RepoId repo, Version version, Instant seen, const CommitMetadata* proposal);
  Result<> insert(StoredRecord stored);
  Result<> erase(Key key, const std::string& id);
  Result<> mark_copies(const std::string& id);

  sql::Database& database_;
  View& view_;
  PrivacyTracker& privacy_;
  HandEditTracker& hand_edits_;
  EditorSettings editors_ = editor_settings_in(view_.folder(RepoId::vault));
  Delta delta_;
};

}  // namespace memoor::vault
