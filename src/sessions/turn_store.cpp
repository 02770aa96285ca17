#include "sessions/turn_store.hpp"

#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor::sessions {
namespace {

/// The texts come last, so that a scan of the other columns does not read them.
constexpr const char* kSchema = R"(
  PRAGMA secure_delete = ON;
  BEGIN;
  CREATE TABLE IF NOT EXISTS sessions (id INTEGER PRIMARY KEY AUTOINCREMENT, privacy TEXT NOT NULL,
    handoff_turn INTEGER, handoff_at INTEGER, seen_from INTEGER, seen_until INTEGER, key TEXT NOT NULL,
    client TEXT NOT NULL, used_at INTEGER NOT NULL, UNIQUE (key, client));
  CREATE TABLE IF NOT EXISTS turns (id INTEGER PRIMARY KEY AUTOINCREMENT, session INTEGER NOT NULL,
    time INTEGER NOT NULL, revision INTEGER NOT NULL UNIQUE, agent TEXT NOT NULL, user_id TEXT NOT NULL,
    scope TEXT NOT NULL, place TEXT NOT NULL, package TEXT NOT NULL, privacy TEXT NOT NULL, task TEXT,
    prompt TEXT NOT NULL, reply TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS turns_by_session ON turns (session, time);
  CREATE INDEX IF NOT EXISTS turns_by_place ON turns (place, time);
  CREATE INDEX IF NOT EXISTS turns_by_time ON turns (time, revision);
  CREATE TABLE IF NOT EXISTS given (session INTEGER, record TEXT, turn INTEGER NOT NULL,
    PRIMARY KEY (session, record)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS proposals (record TEXT PRIMARY KEY, turn INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS proposed (digest TEXT PRIMARY KEY, time INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS not_kept (scope TEXT PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS revisions (id INTEGER PRIMARY KEY AUTOINCREMENT);
  COMMIT)";

/// A tool call can come this long after its session's last prompt.
constexpr std::chrono::hours kLongestTurn{12};

Privacy level_in(const sql::Row& row, int column) {
  return parse_name<Privacy>(row.view(column)).value_or(Privacy::no_upload);
}

Turn read_turn(const sql::Row& row) {
  return {.id = row.integer(0),
          .session = row.integer(1),
          .time = row.instant(2).value_or(Instant()),
          .agent = row.text(4),
          .user_id = row.text(5),
          .scope = row.text(6),
          .place = row.text(7),
          .package = row.text(8),
          .privacy = level_in(row, 9),
          .prompt = row.text(11),
          .reply = row.text(12),
          .task = row.is_null(10) ? std::nullopt : std::optional(row.text(10)),
          .revision = row.integer(3)};
}

/// The condition of a query. It adds its values to `values`.
std::string condition_of(const TurnFilter& filter, sql::Values& values) {
  std::string condition = "1";
  const auto add = [&](bool is_set, std::string_view test, sql::Value value) {
    if (!is_set) return;
    condition += fmt(" AND {} ?", test);
    values.push_back(value);
  };
  add(!filter.place.empty(), "place =", filter.place);
  add(!filter.scope.empty(), "scope =", filter.scope);
  add(filter.id.has_value(), "id =", filter.id);
  add(filter.revision.has_value(), "revision =", filter.revision);
  add(filter.session.has_value(), "session =", filter.session);
  add(filter.before.has_value(), "time <", filter.before);
  return condition;
}

}  // namespace

Result<std::unique_ptr<TurnStore>> TurnStore::open(const Path& file) {
  auto store = std::make_unique<TurnStore>();
  const Lock lock(store->mutex_);
  // A hook must not wait for the disk. A power cut may lose the last turns, but damages nothing.
  store->database_ = TRY(sql::Database::open(file, sql::Durability::rebuildable));
  TRY(store->database_.script(kSchema));
  return store;
}

Result<Session> TurnStore::use_session(std::string_view key, std::string_view client, Instant time) {
  const Lock lock(mutex_);
  const auto read = [](const sql::Row& row) {
    return Session{row.integer(0),
                   level_in(row, 1),
                   row.is_null(2) ? std::nullopt : std::optional(row.integer(2)),
                   row.instant(3).value_or(Instant()),
                   row.instant(4),
                   row.instant(5)};
  };
  const auto session = TRY(database_.one(
      R"(INSERT INTO sessions (privacy, key, client, used_at) VALUES ('internal', ?1, ?2, ?3)
         ON CONFLICT (key, client) DO UPDATE SET used_at = ?3 RETURNING *)",
      {sha256(key), client, time}, read));
  return session.value_or(Session());
}

Result<Session> TurnStore::seen_under(std::string_view key) {
  const Lock lock(mutex_);
  const auto read = [](const sql::Row& row) {
    return Session{.seen_from = row.instant(0), .seen_until = row.instant(1)};
  };
  return TRY(database_.one("SELECT min(seen_from), max(seen_until) FROM sessions WHERE key = ?", {sha256(key)}, read))
      .value_or(Session());
}

Result<> TurnStore::save(const Session& session) {
  const Lock lock(mutex_);
  return database_.run(
      "UPDATE sessions SET privacy = ?, handoff_turn = ?, handoff_at = ?, seen_from = ?, seen_until = ? WHERE id = ?",
      {name_of(session.privacy), session.handoff_turn, session.handoff_at, session.seen_from, session.seen_until,
       session.id});
}

Result<int64_t> TurnStore::next_revision() {
  ++changes_;
  TRY(database_.run("DELETE FROM revisions"));
  return database_.integer("INSERT INTO revisions DEFAULT VALUES RETURNING id");
}

Result<int64_t> TurnStore::add(const Turn& turn) {
  const Lock lock(mutex_);
  TRY(database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    const int64_t revision = TRY(next_revision());
    return database_.run("INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         {turn.session, turn.time, revision, turn.agent, turn.user_id, turn.scope, turn.place,
                          turn.package, name_of(turn.privacy), turn.task, turn.prompt, turn.reply});
  }));
  return database_.last_rowid();
}

Result<> TurnStore::update(const Turn& turn) {
  const Lock lock(mutex_);
  return database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    const int64_t revision = TRY(next_revision());
    return database_.run("UPDATE turns SET revision = ?, privacy = ?, task = ?, reply = ? WHERE id = ?",
                         {revision, name_of(turn.privacy), turn.task, turn.reply, turn.id});
  });
}

Result<std::vector<Turn>> TurnStore::turns(const TurnFilter& filter, size_t limit) {
  sql::Values values;
  const std::string condition = condition_of(filter, values);
  values.emplace_back(limit);
  const Lock lock(mutex_);
  return database_.all(fmt("SELECT * FROM turns WHERE {} ORDER BY time DESC, id DESC LIMIT ?", condition), values,
                       read_turn);
}

Result<std::optional<Turn>> TurnStore::first_of(int64_t session) {
  const Lock lock(mutex_);
  return database_.one("SELECT * FROM turns WHERE session = ? AND task IS NOT '' ORDER BY time, id LIMIT 1", {session},
                       read_turn);
}

Result<int64_t> TurnStore::last_id() {
  const Lock lock(mutex_);
  return database_.integer("SELECT seq FROM sqlite_sequence WHERE name = 'turns'");
}

Result<bool> TurnStore::has_copy_of(const Turn& turn) {
  const Lock lock(mutex_);
  return TRY(database_.integer(
             "SELECT count(*) FROM turns WHERE time = ? AND agent = ? AND place = ? AND session != ? AND prompt = ?",
             {turn.time, turn.agent, turn.place, turn.session, turn.prompt})) > 0;
}

Result<> TurnStore::add_given(int64_t session, int64_t turn, std::span<const std::string> records) {
  if (records.empty()) return {};
  const Lock lock(mutex_);
  return database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    for (const std::string& record : records) {
      TRY(database_.run("INSERT OR IGNORE INTO given VALUES (?, ?, ?)", {session, record, turn}));
    }
    return {};
  });
}

Result<> TurnStore::add_given(std::string_view client, Instant time, std::span<const std::string> records) {
  std::vector<std::pair<int64_t, int64_t>> working;
  if (const Lock lock(mutex_); !records.empty()) {
    // Every session that still owes a reply, and the one that was used last.
    TRY(database_.each(
        R"(SELECT sessions.id, turns.id, reply = '' FROM sessions JOIN turns
           ON turns.id = (SELECT max(id) FROM turns WHERE session = sessions.id)
           WHERE client = ? AND used_at > ? ORDER BY used_at DESC, turns.id DESC)",
        {client, time - kLongestTurn}, [&](const sql::Row& row) {
          if (working.empty() || row.integer(2) != 0) working.emplace_back(row.integer(0), row.integer(1));
        }));
  }
  for (const auto& [session, turn] : working) TRY(add_given(session, turn, records));
  return {};
}

Result<std::map<std::string, int64_t>> TurnStore::given_to(int64_t session) {
  std::map<std::string, int64_t> given;
  const Lock lock(mutex_);
  TRY(database_.each("SELECT record, turn FROM given WHERE session = ?", {session},
                     [&](const sql::Row& row) { given[row.text(0)] = row.integer(1); }));
  return given;
}

Result<std::vector<std::string>> TurnStore::all_given() {
  const Lock lock(mutex_);
  return database_.all("SELECT DISTINCT record FROM given", {}, sql::first_text);
}

Result<std::vector<int64_t>> TurnStore::turns_given(std::string_view record) {
  const Lock lock(mutex_);
  return database_.all("SELECT id FROM given JOIN turns USING (session) WHERE record = ? AND id >= turn", {record},
                       sql::first_integer);
}

Result<bool> TurnStore::claim_proposal(std::string_view statement, Instant time, Instant since, size_t limit) {
  const Lock lock(mutex_);
  TRY(database_.run(
      "INSERT OR IGNORE INTO proposed SELECT ?, ? WHERE (SELECT count(*) FROM proposed WHERE time >= ?) < ?",
      {sha256(statement), time, since, limit}));
  return database_.changes() > 0;
}

Result<> TurnStore::add_proposal(int64_t turn, std::string_view record) {
  const Lock lock(mutex_);
  return database_.run("INSERT OR REPLACE INTO proposals VALUES (?, ?)", {record, turn});
}

Result<std::optional<int64_t>> TurnStore::turn_of_proposal(std::string_view record) {
  const Lock lock(mutex_);
  return database_.one("SELECT turn FROM proposals WHERE record = ?", {record}, sql::first_integer);
}

Result<std::vector<std::string>> TurnStore::scopes_not_kept() {
  const Lock lock(mutex_);
  return database_.all("SELECT scope FROM not_kept ORDER BY scope", {}, sql::first_text);
}

Result<> TurnStore::set_kept(std::string_view scope, bool is_kept) {
  const Lock lock(mutex_);
  TRY(database_.run(is_kept ? "DELETE FROM not_kept WHERE scope = ?" : "INSERT OR IGNORE INTO not_kept VALUES (?)",
                    {scope}));
  // The checkpoint puts this choice on the disk.
  return sql::truncate_wal(database_);
}

Result<> TurnStore::move(const std::string& from, const std::string& into) {
  const Lock lock(mutex_);
  return database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    for (const int64_t id : TRY(database_.all("SELECT id FROM turns WHERE place = ?", {from}, sql::first_integer))) {
      const int64_t revision = TRY(next_revision());
      TRY(database_.run("UPDATE turns SET revision = ?1, scope = ?2, place = ?2 WHERE id = ?3", {revision, into, id}));
    }
    return database_.run("UPDATE OR REPLACE not_kept SET scope = ? WHERE scope = ?", {into, from});
  });
}

Result<size_t> TurnStore::finish_erasing(size_t count) {
  if (count == 0) return count;
  ++changes_;
  TRY(database_.run("DELETE FROM proposals WHERE turn NOT IN (SELECT id FROM turns)"));
  // The write-ahead log still holds the deleted text.
  TRY(sql::truncate_wal(database_));
  return count;
}

Result<size_t> TurnStore::erase(const TurnFilter& filter) {
  sql::Values values;
  const std::string condition = condition_of(filter, values);
  const Lock lock(mutex_);
  TRY(database_.run("DELETE FROM turns WHERE " + condition, values));
  return finish_erasing(static_cast<size_t>(database_.changes()));
}

Result<size_t> TurnStore::erase(std::span<const int64_t> turns) {
  const Lock lock(mutex_);
  for (const int64_t id : turns) TRY(database_.run("DELETE FROM turns WHERE id = ?", {id}));
  return finish_erasing(turns.size());
}

Result<> TurnStore::forget_record(std::string_view record) {
  const Lock lock(mutex_);
  const std::string_view closed = name_of(Privacy::no_upload);
  TRY(database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    TRY(database_.run(R"(UPDATE turns SET privacy = ? WHERE id >=
                         (SELECT turn FROM given WHERE session = turns.session AND record = ?))",
                      {closed, record}));
    TRY(database_.run("UPDATE sessions SET privacy = ? WHERE id IN (SELECT session FROM given WHERE record = ?)",
                      {closed, record}));
    TRY(database_.run("DELETE FROM proposals WHERE record = ?", {record}));
    return database_.run("DELETE FROM given WHERE record = ?", {record});
  }));
  return sql::truncate_wal(database_);
}

Result<> TurnStore::erase_sessions(Instant before) {
  const Lock lock(mutex_);
  TRY(database_.run("DELETE FROM sessions WHERE used_at < ? AND id NOT IN (SELECT session FROM turns)", {before}));
  if (database_.changes() > 0) TRY(database_.run("DELETE FROM given WHERE session NOT IN (SELECT id FROM sessions)"));
  return database_.run("DELETE FROM proposed WHERE time < ?", {before - std::chrono::days(1)});
}

Result<std::vector<search::Identity>> TurnStore::revisions() {
  const Lock lock(mutex_);
  return database_.all("SELECT revision, time FROM turns INDEXED BY turns_by_time", {},
                       [](const sql::Row& row) { return search::Identity{row.integer(0), row.integer(1)}; });
}

}  // namespace memoor::sessions
