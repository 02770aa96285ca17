#pragma once

#include <array>
#include <memory>

#include "record/policy.hpp"
#include "sqlite/database.hpp"
#include "vault/edit.hpp"
#include "vault/note.hpp"
#include "vault/privacy_ledger.hpp"
#include "vault/rewrites.hpp"

namespace memoor::vault {

/// The two repositories: the user's vault, and the one under `state/` for what must stay out of its Git.
enum class Side : uint8_t { vault, state };
inline constexpr std::array kSides = {Side::vault, Side::state};

template <class T>
struct BySide : std::array<T, kSides.size()> {
  auto& operator[](this auto& self, Side side) { return self.at(static_cast<size_t>(side)); }
};

/// Names one version of one record in the catalog. Keys rise, and are never used again.
using Key = int64_t;

struct Stored {
  Key key = 0;
  /// Differs for any other version, place or audience.
  int64_t stamp = 0;
  Side side = Side::vault;
  Version version;
  /// As it counts under the policy and the privacy ledger.
  Record record;
  /// When it was recorded, or else when its file was first seen.
  Instant time;
  /// While it awaits approval: the transaction, and the client that proposed it.
  std::string proposal, audience;
};

/// Which records to list. Whatever is empty or unset does not narrow it.
struct Selection {
  enum class Shelf { live, all, proposed };
  Shelf shelf = Shelf::live;
  /// A live record is neither retired nor expired at this time.
  Instant now;
  std::string user_id, client, audience;
  std::vector<std::string> scopes, domains;
  Privacy ceiling = Privacy::no_upload;
  std::optional<Status> status;
  std::optional<Kind> kind;
  std::optional<bool> pinned;
  /// Only what sorts before this time and key.
  std::optional<std::pair<Instant, Key>> before;
  size_t limit = 0;
};

/// How many records share a user, scope, domain and privacy.
struct Tally {
  std::string user_id, scope, domain;
  Privacy privacy = Privacy::internal;
  /// Those that are not retired.
  size_t live = 0;
};

struct FileProblem {
  Problem problem;
  /// Of the most private record that the file may hold.
  Privacy privacy = Privacy::internal;
};

struct Provenance {
  /// The last commit that changed the record, or the hash of its text if it differs from that.
  std::string revision;
  bool committed = false;
  std::optional<Instant> created_at;
};

struct PastVersion {
  git::Id commit;
  Version version;
};

enum class Stage : uint8_t { applied, pending, rejected };

struct TransactionEntry {
  std::string id;
  Side side = Side::vault;
  Stage stage = Stage::applied;
  /// For a rejected one, the commit that says so. Its parent is the proposal.
  git::Id commit;
  std::string client, fingerprint;
  Instant time;
};

/// A transaction as its commit has it.
struct TransactionBody {
  Note note;
  git::Commit commit;
  /// Of the records that its steps name.
  std::vector<Edit> edits;
};

/// Reads the catalog, which is a disposable index of the files and commits. For one thread at a time.
class View {
 public:
  View(sql::Database database, BySide<Path> folders, PrivacyLedger& ledger)
      : database_(std::move(database)), folders_(std::move(folders)), ledger_(ledger) {}

  sql::Database& database() { return database_; }
  PrivacyLedger& ledger() { return ledger_; }
  const Path& folder(Side side) const { return folders_[side]; }
  Result<git::Repository*> repository(Side side);
  void use(Side side, std::shared_ptr<git::Repository> repository) { repositories_[side] = std::move(repository); }
  const Policy& policy() const { return *policy_; }
  void use(std::shared_ptr<const Policy> policy) { policy_ = std::move(policy); }
  /// Before a reader takes its snapshot.
  void use(const Rewrites& rewrites) { rewrites_ = &rewrites, opened_at_ = rewrites.catalogued(); }

  /// One of the catalog's own settings; empty if it has none of this name.
  Result<std::string> setting(std::string_view name);

  // Records, as the catalog has them.

  Result<std::optional<Stored>> at(Key key);
  Result<std::optional<Stored>> find(std::string_view id);
  /// The newest proposals for this id.
  Result<std::vector<Stored>> proposals_for(std::string_view id);
  /// Records and proposals with this very text.
  Result<std::vector<Stored>> repeats_of(const Record& record);
  /// Newest first.
  Result<std::vector<Stored>> select(const Selection& selection);
  /// Records that are not retired, though their time is up.
  Result<std::vector<Stored>> expired(Instant now, size_t limit);
  /// The records that are more private than their header and POLICY.md say, because they once were.
  Result<std::vector<Stored>> kept_closed();
  /// Any one of the vault's records under a folder whose level lies in this range.
  Result<std::optional<Stored>> any_under(std::string_view folder, Privacy lowest, Privacy highest);
  /// The nearest keys above or below one, nearest first.
  Result<std::vector<Key>> keys_after(Key key, size_t limit);
  Result<std::vector<Key>> keys_before(Key key, size_t limit);
  Result<std::vector<std::pair<Key, int64_t>>> stamps();
  Result<std::vector<Tally>> tallies();

  /// The record as its file has it at this moment; nothing if it is no longer there. One that a write has moved since
  /// the snapshot is given as it was.
  Result<std::optional<Stored>> confirm(std::optional<Stored> stored);

  // Files.

  /// The page whose path is this one but for case and composition.
  Result<std::optional<std::string>> page_like(Side side, std::string_view path);
  Result<std::vector<std::string>> pages_in(Side side, std::string_view folder);
  /// The last folder, in order of name, that starts with this text and holds pages.
  Result<std::optional<std::string>> last_folder(Side side, const std::string& prefix);
  Result<std::vector<FileProblem>> problems(size_t limit);

  // History.

  Result<git::Id> head(Side side);
  Result<Provenance> provenance(const Stored& stored);
  /// Whether whoever holds this revision has seen the record as it is now.
  Result<bool> is_fresh(const Stored& stored, const std::string& revision);
  /// Whether a transaction wrote this very version.
  Result<bool> is_from_transaction(const Version& version);
  /// Whether the vault's Git has a version of this record.
  Result<bool> is_in_history(std::string_view id);
  /// A commit's time and its number in the catalog, which orders those of one second.
  Result<std::optional<std::pair<Instant, int64_t>>> time_of(const git::Id& commit);
  /// Every committed version, newest first. Of a record that has moved to the private store, those that it has there.
  Result<std::vector<PastVersion>> past_versions(std::string_view id, size_t limit);

  Result<std::optional<TransactionEntry>> transaction(std::string_view id);
  /// Newest first, starting after the one with the id `after`.
  Result<std::vector<TransactionEntry>> transactions(std::optional<Stage> stage, std::string_view client,
                                                     std::string_view after, size_t limit);
  Result<std::optional<TransactionEntry>> pending_like(std::string_view client, std::string_view fingerprint);
  /// Of one client, or of all.
  Result<size_t> count_pending(std::string_view client);
  /// The transaction that undid this one; empty if none has.
  Result<std::string> undone_by(std::string_view id);
  Result<TransactionBody> body(const TransactionEntry& entry);

 private:
  Result<std::vector<Stored>> records(std::string_view condition, const sql::Values& values);
  std::optional<Version> parse(int64_t stamp, const std::string& path, std::string_view block, std::string_view id);
  Result<std::vector<TransactionEntry>> entries(std::string_view condition, const sql::Values& values);

  sql::Database database_;
  BySide<Path> folders_;
  PrivacyLedger& ledger_;
  BySide<std::shared_ptr<git::Repository>> repositories_;
  std::shared_ptr<const Policy> policy_;
  const Rewrites* rewrites_ = nullptr;
  Rewrites::Mark opened_at_ = 0;
  /// Short records that were read lately, by stamp. Each turn of a chat reads again those that the chat was given.
  std::map<int64_t, Version> parsed_;
};

/// An enum as the catalog stores it.
template <class E>
  requires std::is_enum_v<E>
int64_t number_of(E value) {
  return static_cast<int64_t>(value);
}

}  // namespace memoor::vault
