#pragma once

// The results of reads and writes.

#include <optional>
#include <string>
#include <vector>

#include "record/links.hpp"
#include "record/page.hpp"
#include "search/query.hpp"

namespace memoor {

/// A record, with what the vault knows about it.
struct Memory {
  Record record;
  std::string path;
  /// The last commit that changed it, or the hash of its text while it has edits that are not committed.
  std::string revision;
  /// When it reached the vault.
  std::optional<Instant> created_at;
  /// The transaction that proposes it, while that awaits approval.
  std::string proposal;
  /// The day that its relative dates count from, if that is known. See relative_dates.hpp.
  std::optional<Day> said_on;

  struct Replaced {
    std::string id;
    std::optional<Timestamp> recorded_at;
  };
  std::optional<Replaced> replaced;
  /// The record that `source` names.
  struct Source {
    std::string id, content, path;
  };
  std::optional<Source> source_record;

  /// In recall only.
  std::optional<double> score;
  std::optional<double> similarity;
  /// The ids of the older memories in the same reply that it may outdate.
  std::vector<std::string> newer_than;
  /// Whether `content` is only a part: the passage that matched, or what fitted the budget.
  bool truncated = false;

  /// The signals behind its rank, besides `similarity` and its own importance and status.
  struct Explanation {
    /// The share of the question's words that it contains, each weighted by its IDF.
    double words = 0;
    /// How near it is to a time that the question names, from 0 to 1.
    double time = 0;
    /// Whether it ranks lower for being in a scope that was not asked about.
    bool other_scope = false;
  };
  std::optional<Explanation> explain;
};

enum class TransactionStatus { applied, pending, rejected, preview };
inline constexpr std::array<std::string_view, 4> kTransactionStatusNames = {"applied", "pending", "rejected",
                                                                            "preview"};
constexpr const auto& names_of(TransactionStatus) { return kTransactionStatusNames; }

enum class Outcome { added, duplicate, updated, superseded, appended, archived, discarded, undone };
inline constexpr std::array<std::string_view, 8> kOutcomeNames = {"added",    "duplicate", "updated",   "superseded",
                                                                  "appended", "archived",  "discarded", "undone"};
constexpr const auto& names_of(Outcome) { return kOutcomeNames; }

struct Related {
  std::string id;
  std::string content;
  /// The cosine; with no vectors, the share of words in common.
  double similarity = 0;
  std::string revision;
  /// Whether it seems to contradict the new record.
  bool conflict = false;
  std::string title;
  /// For an owner, in a preview or a summary.
  std::optional<Record> record;
};

/// A live record that a new one may have made untrue.
struct Nearby {
  Memory memory;
  /// Whether it seems to contradict the new record.
  bool conflict = false;
  /// Whether it may name the new record in `superseded_by`.
  bool may_link = false;
};

/// A record on each side of a change. Only an owner is shown it, since it holds more than the diff.
struct Change {
  std::optional<Record> before, after;
  /// If the change archives the record in favour of another, that one as it is now.
  std::optional<Record> successor;
  /// In a proposal: whether the record has changed since, and then the record as it is now, unless it is deleted.
  bool is_stale = false;
  std::optional<Record> current;
};

/// What became of one transaction of a request.
struct Receipt {
  /// The record's id.
  std::string id;
  std::string transaction_id;
  TransactionStatus status = TransactionStatus::applied;
  Outcome outcome = Outcome::added;
  std::string revision;
  std::string path;
  /// A unified diff of this record alone.
  std::string diff;
  std::vector<Related> related;
  /// Things worth telling the caller, in sentences: why it waits, that a scope is new, that Git keeps archived text.
  std::vector<std::string> notes;
  /// Whether the record has moved to the private store, while the vault's Git history still holds its text.
  bool left_in_history = false;
  /// In a preview or a summary.
  std::optional<Change> change;
  /// The nearest first. Set if the request asked for it, or was meant to replace a record and replaced none.
  std::optional<std::vector<Nearby>> nearest;
  /// An expiry that had passed, and that the change took away.
  std::optional<Timestamp> removed_expiry;
};

/// A record that a partial undo has left as it is. Only `cause` is set if the caller may not see the record.
struct NotUndone {
  /// `linked` means that it goes with another record that was left, or must now stay out of Git.
  enum class Cause : uint8_t { changed, deleted, linked };
  std::string id, title, content;
  Cause cause = Cause::changed;
};
inline constexpr std::array<std::string_view, 3> kNotUndoneCauseNames = {"changed", "deleted", "linked"};
constexpr const auto& names_of(NotUndone::Cause) { return kNotUndoneCauseNames; }

/// What became of a request.
struct Receipts {
  std::string transaction_id;
  TransactionStatus status = TransactionStatus::applied;
  std::string revision;
  std::vector<Receipt> results;
  bool is_list = false;
  /// Set by a partial undo.
  std::optional<std::vector<NotUndone>> not_undone;
};

/// A request that was applied, is pending or was rejected.
struct TransactionSummary {
  struct Step {
    /// `ADD`, `UPDATE`, `SUPERSEDE`, `ARCHIVE` or `UNDO`.
    std::string operation;
    std::string source;
    std::string reason;
    Receipt receipt;
  };

  std::string id;
  TransactionStatus status = TransactionStatus::applied;
  std::string client;
  Instant created_at;
  std::string revision;
  std::string approved_by;
  /// What the owner said on rejecting it.
  std::string decision_reason;
  std::string undoes;
  std::string undone_by;
  /// Whether an undo has left some of its records. `undone_by` is then empty.
  bool partly_undone = false;
  /// Pending, but its records have changed since, so it cannot be approved as it stands.
  bool stale = false;
  std::vector<Step> steps;
  /// How many records it changes, and how many of its steps were left out at the caller's wish.
  size_t count = 0;
  size_t more_results = 0;
};

/// One page of a list.
template <class T>
struct Listing {
  std::vector<T> items;
  /// Empty on the last page.
  std::string next_cursor;
};

/// A record that a hit depends on, or cites as its source.
struct Reason {
  Memory memory;
  /// The id of the hit, or of another of its reasons.
  std::string reason_for;
  Relation relation = Relation::depends_on;
  /// Whether it has changed since `reason_for` was written.
  bool changed = false;
  /// Whether the same reply has its text elsewhere.
  bool is_repeat = false;
};

struct Recall {
  std::string revision;
  search::Health index;
  std::vector<Memory> memories;
  /// One list for each memory, or none if reasons were not asked for.
  std::vector<std::vector<Reason>> reasons;
  /// Groups of ids of records that seem to contradict each other, newest first.
  std::vector<std::vector<std::string>> conflicts;
  std::vector<std::string> scope_hints;
  search::KeepRequest keep_request;
};

/// Two records that seem to contradict each other, newest first.
struct Conflict {
  std::vector<Memory> memories;
};

struct Domain {
  std::string name;
  std::string description;
  size_t records = 0;
};

struct ScopeCount {
  std::string name;
  size_t records = 0;
};

/// Counts cover only what the caller may see.
struct VaultStatus {
  std::string revision;
  /// Records that are not retired.
  size_t records = 0;
  search::Health index;
  size_t pending_transactions = 0;
  bool writes_paused = false;
  /// The folder, for an owner only.
  std::string vault;
  std::vector<Problem> problems;
  /// The name of whoever asked.
  std::string client;
  /// `held` or `released`, for the owner of an adopted vault.
  std::string adopted;
};

}  // namespace memoor
