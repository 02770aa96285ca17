#pragma once

#include <map>
#include <set>

#include "git/work_tree.hpp"
#include "vault/view.hpp"

namespace memoor::vault {

/// Opens the catalog, making it anew if it is missing, damaged or of another version.
Result<sql::Database> open_catalog(const Path& file);

/// How the catalog's records changed.
struct Delta {
  std::vector<Key> removed;
  std::map<Key, Stored> added;
};

/// Writes the catalog, through the writer's view. The caller opens and ends the database's transactions.
class Cataloguer {
 public:
  explicit Cataloguer(View& view) : view_(view), database_(view.database()) {}

  Result<> set(std::string_view name, std::string_view value);

  /// Reads a file again if it has changed.
  Result<> look_at(Side side, const std::string& path);
  /// Takes a page's text on trust, before it is on the disk. `sign` follows once it is.
  Result<> put_page(Side side, const std::string& path, const std::optional<std::string>& text, FileState state);
  Result<> sign(Side side, const std::string& path, Signature signature);

  /// Makes the commits those that lead to `head`, each after its parents.
  Result<> follow_history(Side side, const git::Id& head);
  /// Adds the next commit, whose edits are known already.
  Result<> add_commit(Side side, const git::Commit& commit, std::span<const Edit> edits);

  /// Makes the proposals those that the repository's references name.
  Result<> follow_proposals(Side side);
  Result<> put_proposal(Side side, Stage stage, const git::Id& commit);
  Result<> drop_proposal(const std::string& transaction);

  // Following the privacy ledger.

  /// Starts a pass over the files.
  void begin();
  /// Shows the ledger the records that a new rule covers, in case their files have been moved as well.
  Result<> remember_under_new_rules();
  /// The rules that private folders would need under the new names that this pass has found for them.
  std::vector<FolderRule> take_renamed_folders() { return std::exchange(renamed_, {}); }
  /// The rules that this pass has found wanting for places that are named like a private one.
  std::vector<FolderRule> take_lookalikes() { return std::exchange(lookalikes_, {}); }
  /// Closes a record that another device has made private. False if it has a private level of its own here.
  Result<bool> close(const std::string& id);
  /// Has `judge_again` read the pages at and under a path. An empty one is the whole vault.
  Result<> doubt(const std::string& path);
  /// Reads again the pages and proposals whose level may have changed since they were read. False if there were none.
  Result<bool> judge_again();

  Delta take_delta() { return std::exchange(delta_, {}); }

 private:
  Result<> insert(Stored stored);
  Result<> erase(Key key, const std::string& id);
  Result<> mark_copies(const std::string& id);
  Result<> put_transaction(Side side, Stage stage, const git::Commit& commit, const Note& note);
  Result<Stored> stored_from(Side side, Version version, Instant seen, const Note* proposal);
  /// Shows a version to the ledger, and gives the level that it keeps from the past.
  Result<Privacy> remember(Side side, const Version& version);
  Result<> remember_unread(const std::string& path, std::string_view text);
  Result<> follow_withdrawal(const Note& note);
  Result<> doubt_where(std::string_view condition, const sql::Values& values);
  Result<> follow_rename(const std::string& from, const std::string& to);
  void find_lookalikes(const Version& version);
  Result<> enter_sentences(const Stored& stored);
  Result<> compare_with_open_notes(const Record& record, std::span<const Digest> sentences);
  Result<bool> was_open_before(Key key);

  View& view_;
  sql::Database& database_;
  Delta delta_;
  /// The first key that this pass has given out.
  Key first_new_key_ = INT64_MAX;
  std::vector<FolderRule> renamed_, lookalikes_;
  std::set<std::pair<Side, std::string>> doubted_pages_, doubted_proposals_;
};

}  // namespace memoor::vault
