#pragma once

#include <atomic>

#include "sessions/turn.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"

namespace memoor::sessions {

/// One session of one agent. It has no text.
struct Session {
  int64_t id = 0;
  /// The lowest level of its new turns. It rises when the user asks to keep something private.
  Privacy privacy = Privacy::internal;
  /// The newest turn of any session when this one got its handoff, and the time of that. Unset if it has had none.
  std::optional<int64_t> handoff_turn;
  Instant handoff_at;
  /// The span of time whose turns have been kept, or left out on purpose. An import passes over it.
  std::optional<Instant> seen_from, seen_until;
};

/// Which turns to read or delete. A member that is empty or unset does not narrow them.
struct TurnFilter {
  std::string place, scope;
  std::optional<int64_t> id, revision, session;
  std::optional<Instant> before;
};

/// The kept turns, in one SQLite file outside Git. It checks no rights. Any thread may call it.
class TurnStore {
 public:
  static Result<std::unique_ptr<TurnStore>> open(const Path& file);

  /// Finds the session or makes it, and notes that this client has just used it. `key` is the same for its hooks and
  /// its transcript. No client gets another's session. An import names no client.
  Result<Session> use_session(std::string_view key, std::string_view client, Instant time);
  /// The span of time that all sessions with this key have seen, in a session that is not stored.
  Result<Session> seen_under(std::string_view key);
  Result<> save(const Session& session);

  /// Gives its id.
  Result<int64_t> add(const Turn& turn);
  /// Saves its reply, task and privacy level.
  Result<> update(const Turn& turn);
  /// Newest first.
  Result<std::vector<Turn>> turns(const TurnFilter& filter, size_t limit);
  Result<std::optional<Turn>> first_of(int64_t session);
  Result<int64_t> last_id();
  /// Whether another session of that agent has this prompt at this time, as it has after a branch.
  Result<bool> has_copy_of(const Turn& turn);

  /// Notes that the session has had these records since this turn.
  Result<> add_given(int64_t session, int64_t turn, std::span<const std::string> records);
  /// The same for the sessions that this client is most likely working in.
  Result<> add_given(std::string_view client, Instant time, std::span<const std::string> records);
  /// Each record that the session was given, with the first turn that had it.
  Result<std::map<std::string, int64_t>> given_to(int64_t session);
  Result<std::vector<std::string>> all_given();
  Result<std::vector<int64_t>> turns_given(std::string_view record);

  /// Notes that this statement is proposed. Gives false if it was before, or if `limit` have been since that time.
  Result<bool> claim_proposal(std::string_view statement, Instant time, Instant since, size_t limit);
  /// The proposals that the turns themselves gave rise to, by the id of the record.
  Result<> add_proposal(int64_t turn, std::string_view record);
  Result<std::optional<int64_t>> turn_of_proposal(std::string_view record);

  /// The scopes whose turns are not kept. An empty one stands for all.
  Result<std::vector<std::string>> scopes_not_kept();
  Result<> set_kept(std::string_view scope, bool is_kept);

  /// Moves a scope's turns. If none were to be kept there, none are in the other.
  Result<> move(const std::string& from, const std::string& into);

  /// These leave no trace of the text in the files. They give how many turns went.
  Result<size_t> erase(const TurnFilter& filter);
  Result<size_t> erase(std::span<const int64_t> turns);
  /// Forgets a purged record. The turns that had it and that remain are closed to all but the owner.
  Result<> forget_record(std::string_view record);
  /// Drops what is known of sessions that have no turns and were last used before this time.
  Result<> erase_sessions(Instant before);

  /// The revision of each turn, with a number that differs if the file has been replaced.
  Result<std::vector<search::Identity>> revisions();
  /// Rises with each change to a turn.
  uint64_t changes() const { return changes_; }

 private:
  Result<int64_t> next_revision() REQUIRES(mutex_);
  Result<size_t> finish_erasing(size_t count) REQUIRES(mutex_);

  Mutex mutex_;
  sql::Database database_ GUARDED_BY(mutex_);
  std::atomic<uint64_t> changes_ = 1;
};

}  // namespace memoor::sessions
