#include "access/audit_log.hpp"

#include "support/json.hpp"
#include "support/log.hpp"

namespace memoor::access {

Result<std::unique_ptr<AuditLog>> AuditLog::open(const Path& file) {
  auto audit = std::make_unique<AuditLog>();
  audit->file_ = file;
  const Lock lock(audit->mutex_);
  // An applied write is also logged in its own commit, so a power cut can cost only the last few refusals.
  audit->database_ = TRY(sql::Database::open(file, sql::Durability::rebuildable));
  TRY(audit->database_.script(R"(
    PRAGMA cache_size = -256;
    CREATE TABLE IF NOT EXISTS attempts (number INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER, caller TEXT,
      operation TEXT, target TEXT, result TEXT, transaction_id TEXT, revision TEXT))"));
  return audit;
}

void AuditLog::add(std::span<const Attempt> attempts) {
  const Lock lock(mutex_);
  const auto added = database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    for (const Attempt& one : attempts) {
      TRY(database_.run(
          "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
          {one.time, one.caller, one.operation, one.target, one.result, one.transaction_id, one.revision}));
    }
    return {};
  });
  if (!added) log(LogLevel::error, added.error().message);
}

void AuditLog::add(std::string_view caller, std::string_view operation, std::string_view target,
                   std::string_view result) {
  const Attempt attempt{.time = now(),
                        .caller = std::string(caller),
                        .operation = std::string(operation),
                        .target = std::string(target),
                        .result = std::string(result)};
  add({&attempt, 1});
}

void AuditLog::add_unauthorized(std::string_view caller, std::string_view operation) {
  const Instant time = now();
  if (last_unauthorized_.exchange(time) == time) return;
  const Attempt attempt{.time = time,
                        .caller = std::string(caller),
                        .operation = std::string(operation),
                        .result = std::string(name_of(Code::unauthorized))};
  add({&attempt, 1});
}

Result<std::vector<Attempt>> AuditLog::find(const Client& caller, const Result<Search>& request) {
  TRY(require_role(caller, Role::owner, "read the audit log"));
  const Search search = TRY(request);
  const Lock lock(mutex_);
  return database_.all(
      "SELECT * FROM attempts WHERE number < ?1 AND caller = coalesce(?2, caller) AND target = coalesce(?3, target) "
      "ORDER BY number DESC LIMIT ?4",
      {search.before, search.caller, search.target, search.limit}, [](const sql::Row& row) {
        return Attempt{row.integer(0), *row.instant(1), row.text(2), row.text(3),
                       row.text(4),    row.text(5),     row.text(6), row.text(7)};
      });
}

Result<> AuditLog::forget_before(Instant time) {
  const Lock lock(mutex_);
  return database_.run("DELETE FROM attempts WHERE time < ?", {time});
}

Result<std::vector<std::pair<std::string, std::string>>> AuditLog::written_targets() const {
  return TRY(sql::Database::open(file_, sql::Durability::full))
      .all(
          "SELECT DISTINCT target, transaction_id FROM attempts WHERE target != '' AND transaction_id != '' AND result "
          "!= 'preview'",
          {}, [](const sql::Row& row) { return std::pair(row.text(0), row.text(1)); });
}

Result<> AuditLog::erase(const std::set<std::string>& names) const {
  sql::Database database = TRY(sql::Database::open(file_, sql::Durability::full));
  const std::string list = dump(Json(names));
  TRY(database.run("UPDATE attempts SET target = 'purged' WHERE target IN (SELECT value FROM json_each(?))", {list}));
  TRY(database.run(
      "UPDATE attempts SET transaction_id = 'purged' WHERE transaction_id IN (SELECT value FROM json_each(?))",
      {list}));
  return sql::erase_deleted(database);
}

}  // namespace memoor::access
