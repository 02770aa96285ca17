#pragma once

#include "vault/record_indexer.hpp"

namespace memoor::vault {

/// Writes commits, versions and transactions to the catalog. The caller opens and ends the database's transactions.
class HistoryIndexer {
 public:
  HistoryIndexer(sql::Database& database, HistoryView& history, RecordIndexer& records, PrivacyTracker& privacy)
      : database_(database), history_(history), records_(records), privacy_(privacy) {}

  /// Makes the catalog list exactly `head` and its ancestors, each after its parents.
  Result<> follow_history(RepoId repo, const git::Id& head);
  /// Adds the next commit, whose edits the caller already has.
  Result<> add_commit(RepoId repo, const git::Commit& commit, std::span<const Edit> edits);

  /// Makes the catalog list exactly the pending and rejected transactions that the repository's references name.
  Result<> follow_proposals(RepoId repo);
  Result<> add_proposal(RepoId repo, TransactionState state, const git::Id& commit);
  Result<> remove_proposal(const std::string& transaction);

 private:
  Result<> add_transaction(RepoId repo, TransactionState state, const git::Commit& commit,
                           const CommitMetadata& metadata);

  sql::Database& database_;
  HistoryView& history_;
  RecordIndexer& records_;
  PrivacyTracker& privacy_;
};

}  // namespace memoor::vault
