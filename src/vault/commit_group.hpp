#pragma once

#include "vault/history_indexer.hpp"
#include "vault/restoration.hpp"
#include "vault/store.hpp"
#include "vault/withdrawal.hpp"

namespace memoor::vault {

/// One transaction, ready to be staged.
struct PendingCommit {
  RepoId repo = RepoId::vault;
  CommitMetadata metadata;
  std::vector<git::File> files;
  /// The records that the transaction makes private, and so takes out of the vault.
  Withdrawal withdrawal;
  /// The earlier versions of the records that it imports.
  std::vector<RestoredVersion> restored;
};

/// Stages commits in the stores and in the catalog. `Vault::publish` then saves them all together. For the writer's
/// thread.
class CommitGroup {
 public:
  /// `device` is this device's name in the names of audit files.
  CommitGroup(PerRepo<Store>& stores, View& view, RecordIndexer& records, HistoryIndexer& history,
              HandEditTracker& hand_edits, std::string device)
      : stores_(stores),
        view_(view),
        records_(records),
        history_(history),
        hand_edits_(hand_edits),
        device_(std::move(device)) {}

  /// Fails if the files may not be committed, for example because the user has left a secret in one. Stages nothing.
  Result<> check(const PendingCommit& pending);
  /// These two first commit any edits by hand to the same files. A proposal goes on a branch of its own.
  Result<git::Id> commit(PendingCommit pending);
  Result<git::Id> propose(const PendingCommit& pending);
  Result<> reject(const TransactionInfo& proposal, const CommitMetadata& metadata);
  /// Makes a rejected proposal pending again, as the same commit.
  Result<> reopen(const TransactionInfo& rejected);
  Result<> forget_rejected(const TransactionInfo& rejected);

  /// Stages a commit that is not a transaction.
  Result<> commit_files(std::span<const git::File> files, const std::string& author, std::string_view subject,
                        RepoId repo = RepoId::vault);
  /// Stages one commit of the edits by hand that were last seen before this time and that the user has not staged.
  /// It starts after the path `after`, and gives the path to continue from, or nothing when all files are done.
  Result<std::optional<std::string>> commit_hand_edits(Instant before, const std::string& after);
  /// Stages the removal of the records that an interrupted withdrawal has left in the vault.
  Result<> finish_withdrawals();
  /// Stages the removal of the audit files of the months that ended before this time.
  Result<> forget_audit(Instant before);

  /// Runs work that changes the group. A failure may leave the group half staged, so all later work then fails with the
  /// same error until `reset`.
  template <class Work>
  std::invoke_result_t<Work> run(Work work) {
    TRY(status_);
    auto result = work();
    if (!result) status_ = std::unexpected(result.error());
    return result;
  }
  /// Starts the next group. Gives false if the last one had failed.
  bool reset() { return std::exchange(status_, {}).has_value(); }

 private:
  Result<std::vector<git::File>> hand_edits_to(const PendingCommit& pending);
  Result<> commit_hand_edits_to(const PendingCommit& pending);
  Result<> add_audit_lines(PendingCommit& pending);
  Result<git::Id> stage(PendingCommit pending);
  Result<> withdraw(Withdrawal withdrawal, const std::string& client);

  PerRepo<Store>& stores_;
  View& view_;
  RecordIndexer& records_;
  HistoryIndexer& history_;
  HandEditTracker& hand_edits_;
  std::string device_;
  /// The month and the number of the audit file that was last written.
  PerRepo<std::pair<std::string, int>> audit_files_;
  Result<> status_;
};

}  // namespace memoor::vault
