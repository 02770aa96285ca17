#pragma once

#include <memory>
#include <set>

#include "vault/catalog.hpp"
#include "vault/commit_metadata.hpp"

namespace memoor::vault {

struct Provenance {
  /// The last commit that changed the record. If the record has uncommitted edits, the hash of its block.
  std::string revision;
  bool committed = false;
  std::optional<Instant> created_at;
};

struct PastVersion {
  git::Id commit;
  Version version;
};

/// Where a commit left a record. The hash is empty if the commit removed it.
struct VersionPlace {
  RepoId repo = RepoId::vault;
  git::Id commit;
  std::string path, hash;
};

enum class TransactionState : uint8_t { applied, pending, rejected };

/// A transaction as the catalog lists it.
struct TransactionInfo {
  std::string id;
  RepoId repo = RepoId::vault;
  TransactionState state = TransactionState::applied;
  /// For a rejected transaction this is the commit of the rejection, whose parent is the proposal.
  git::Id commit;
  std::string client, fingerprint;
  Instant time;
};

/// A transaction as read from its commit.
struct TransactionBody {
  CommitMetadata metadata;
  git::Commit commit;
  /// Only the edits of the records that the steps name, in the order of the steps.
  std::vector<Edit> edits;
};

/// Reads commits, past versions and transactions from the catalog and from Git. A part of `View`.
class HistoryView {
 public:
  HistoryView(sql::Database& database, const PerRepo<Path>& folders) : database_(database), folders_(folders) {}

  /// Opens the repository on first use, unless `use_repository` has supplied it.
  Result<git::Repository*> repository(RepoId repo);
  void use_repository(RepoId repo, std::shared_ptr<git::Repository> opened) { repositories_[repo] = std::move(opened); }

  Result<git::Id> head(RepoId repo);
  /// A commit's time, and its number in the catalog, which orders the commits of one second.
  Result<std::optional<std::pair<Instant, int64_t>>> time_of(const git::Id& commit);

  Result<Provenance> provenance(const StoredRecord& stored);
  /// Whether the record is unchanged since this revision.
  Result<bool> is_fresh(const StoredRecord& stored, const std::string& revision);
  /// Whether a transaction wrote exactly this version.
  Result<bool> is_from_transaction(const Version& version);
  /// Whether a commit of this repository has exactly this version.
  Result<bool> has_version(RepoId repo, const Version& version);
  /// Whether the vault's history has any version of this record.
  Result<bool> is_in_history(std::string_view id);
  /// The same for either repository.
  Result<bool> is_in_any_history(std::string_view id);
  /// The committed versions, newest first. For a record in the private store, only its versions there.
  Result<std::vector<PastVersion>> past_versions(std::string_view id, size_t limit);
  /// One for each commit of this repository that changed the record, newest first.
  Result<std::vector<VersionPlace>> places_of(std::string_view id, RepoId repo);
  /// Gives nothing if the commit lacks the record, or if the history is damaged there.
  Result<std::optional<Version>> version_at(RepoId repo, const git::Id& commit, const std::string& path,
                                            std::string_view id);
  /// The version that `stored` had when `reader` was last committed. Gives nothing if `stored` has not changed since,
  /// if it did not exist then, or if `reader` has uncommitted edits.
  Result<std::optional<Version>> version_known_to(const StoredRecord& reader, const StoredRecord& stored);

  Result<std::optional<TransactionInfo>> transaction(std::string_view id);
  /// Newest first, starting after the transaction with the id `after`. An empty `client` means all clients.
  Result<std::vector<TransactionInfo>> transactions(std::optional<TransactionState> state, std::string_view client,
                                                    std::string_view after, size_t limit);
  /// The client's pending transaction for the same request.
  Result<std::optional<TransactionInfo>> pending_like(std::string_view client, std::string_view fingerprint);
  Result<size_t> count_pending(std::string_view client);
  /// The id of the transaction that undid this one, or an empty string.
  Result<std::string> undone_by(std::string_view id);
  /// The ids of the records that the undos of this transaction have put back. A partial undo leaves some.
  Result<std::set<std::string>> undone_records(std::string_view id);
  Result<TransactionBody> body(const TransactionInfo& info);

 private:
  Result<std::vector<TransactionInfo>> transactions_where(std::string_view condition, const sql::Values& values);
  /// The undos of a transaction that have not been undone themselves.
  Result<std::vector<TransactionInfo>> undos_of(std::string_view id);

  sql::Database& database_;
  const PerRepo<Path>& folders_;
  PerRepo<std::shared_ptr<git::Repository>> repositories_;
};

}  // namespace memoor::vault
