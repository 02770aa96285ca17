#pragma once

#include "record/policy.hpp"
#include "support/wall_clock.hpp"
#include "vault/history_view.hpp"
#include "vault/link_index.hpp"
#include "vault/privacy_ledger.hpp"
#include "vault/recent_writes.hpp"

namespace memoor::vault {

/// Which records to list. A member that is empty or unset does not narrow the list.
struct Selection {
  enum class Subset { live, all, proposed };
  Subset subset = Subset::live;
  /// A live record is neither retired nor expired at this time.
  Instant now;
  std::string user_id, client, audience;
  std::vector<std::string> scopes, domains;
  Privacy ceiling = Privacy::no_upload;
  std::optional<Status> status;
  std::optional<Kind> kind;
  std::optional<bool> pinned;
  std::optional<InProfile> in_profile;
  /// For paging: only the records that sort before this time and key.
  std::optional<std::pair<Instant, Key>> before;
  /// Required: 0 gives no records.
  size_t limit = 0;
};

/// How many records that are not retired share a user, scope, domain and privacy.
struct RecordCount {
  std::string user_id, scope, domain;
  Privacy privacy = Privacy::internal;
  size_t not_retired = 0;
};

struct FileProblem {
  Problem problem;
  /// The level of the most private record that the file may hold.
  Privacy privacy = Privacy::internal;
};

/// Reads the catalog through one connection. For one thread at a time.
class View {
 public:
  View(sql::Database& database, PerRepo<Path> folders, PrivacyLedger& ledger, const WallClock& clock)
      : database_(database), folders_(std::move(folders)), ledger_(ledger), clock_(clock) {}
  View(sql::Database& database, const View& other) : View(database, other.folders_, other.ledger_, other.clock_) {}
  View(const View&) = delete;

  HistoryView& history() { return history_; }
  LinkIndex& links() { return links_; }
  PrivacyLedger& ledger() { return ledger_; }
  const Path& folder(RepoId repo) const { return folders_[repo]; }
  Result<git::Repository*> repository(RepoId repo) { return history_.repository(repo); }
  const Policy& policy() const { return *policy_; }
  /// The current time. Every rule about records uses it, so that tests can set it.
  Instant now() const { return clock_.now(); }

  void use_policy(std::shared_ptr<const Policy> policy) { policy_ = std::move(policy); }
  /// Call this just before a reader starts its database transaction.
  void use_recent_writes(const RecentWrites& writes);

  /// One of the catalog's own settings, or an empty string.
  Result<std::string> setting(std::string_view name);

  // Records.

  Result<std::optional<StoredRecord>> at(Key key);
  Result<std::optional<StoredRecord>> find(std::string_view id);
  /// The sorted ids of records and of proposals that start with this text, at once or after `kGeneratedIdPrefix`.
  Result<std::vector<std::string>> ids_starting_with(std::string_view start);
  /// By the digest of the id.
  Result<std::optional<StoredRecord>> find_by_digest(Digest id);
  /// Newest first.
  Result<std::vector<StoredRecord>> proposals_for(std::string_view id);
  /// Records and proposals with the same text, user and scope.
  Result<std::vector<StoredRecord>> repeats_of(const Record& record);
  /// Newest first.
  Result<std::vector<StoredRecord>> select(const Selection& selection);
  /// In rising order. An unset status or an empty client matches every record.
  Result<std::vector<Key>> keys_with(std::optional<Status> status, std::string_view client);
  /// The distinct `client` of the records, sorted.
  Result<std::vector<std::string>> client_names();
  /// Records that have expired but are not retired yet.
  Result<std::vector<StoredRecord>> expired(Instant time, size_t limit);
  /// Records that are more private than their header and POLICY.md say, because they once were private.
  Result<std::vector<StoredRecord>> kept_closed();
  /// Any record under a folder of the vault whose privacy lies in this range.
  Result<std::optional<StoredRecord>> any_under(std::string_view folder, Privacy lowest, Privacy highest);
  /// The nearest keys above or below a key, nearest first.
  Result<std::vector<Key>> keys_after(Key key, size_t limit);
  Result<std::vector<Key>> keys_before(Key key, size_t limit);
  /// The record from which a merge split this one, and all of its conflict copies. This record is among them.
  Result<std::vector<Key>> keys_of_conflict_copies(const StoredRecord& stored);
  Result<std::vector<std::pair<Key, int64_t>>> stamps();
  Result<std::vector<RecordCount>> record_counts();
  /// The vault's records that are left out because another record has the same id.
  Result<std::vector<Version>> duplicates_in_vault();
  /// The vault's records whose own text marks them as private, once with each path at which they were committed.
  Result<std::vector<std::pair<Key, std::string>>> committed_paths_of_marked();

  /// Gives the record as its file has it now, or nothing if the file no longer has it. If Memoor itself has moved the
  /// record since this view's snapshot, the record is given as the snapshot has it.
  Result<std::optional<StoredRecord>> check_against_file(std::optional<StoredRecord> stored);

  // Files.

  /// The page whose path equals this one, ignoring letter case and Unicode composition.
  Result<std::optional<std::string>> page_like(RepoId repo, std::string_view path);
  /// The same for a folder that has pages. `folder` is folded.
  Result<std::optional<std::string>> folder_like(RepoId repo, const std::string& folder);
  Result<std::vector<std::string>> pages_in(RepoId repo, std::string_view folder);
  Result<std::vector<std::string>> pages_without_records();
  /// Of the folders with pages whose path is `prefix` and a number, the last by name.
  Result<std::optional<std::string>> last_folder(RepoId repo, const std::string& prefix);
  Result<std::vector<FileProblem>> problems(size_t limit);
  /// The times of the oldest and the newest edit by hand that waits for a commit. Nothing if none waits.
  Result<std::optional<std::pair<Instant, Instant>>> waiting_edits();

 private:
  Result<std::vector<StoredRecord>> records(std::string_view condition, const sql::Values& values);
  std::optional<Version> parse(int64_t stamp, const std::string& path, std::string_view block, std::string_view id);

  sql::Database& database_;
  const PerRepo<Path> folders_;
  PrivacyLedger& ledger_;
  const WallClock& clock_;
  HistoryView history_{database_, folders_};
  LinkIndex links_{database_};
  std::shared_ptr<const Policy> policy_;
  const RecentWrites* recent_writes_ = nullptr;
  RecentWrites::Position opened_at_ = 0;
  /// A cache of short records by stamp, since each turn of a chat reads again the records that the chat was given.
  std::map<int64_t, Version> parsed_;
};

}  // namespace memoor::vault
