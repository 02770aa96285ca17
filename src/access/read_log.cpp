#include "access/read_log.hpp"

#include <algorithm>

#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::access {
namespace {

/// For each client, so that a busy one cannot push another's entries out.
constexpr int64_t kMaxEntries = 20'000;

// An entry is one row, with its ids as JSON lists, since it is written while a chat waits and is seldom read.
constexpr const char* kReadsSchema = R"(
  CREATE TABLE entries (number INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER, client TEXT, kind TEXT,
    scope TEXT, found TEXT, profile TEXT))";

/// Whether the entry has the record `?1`. The text is searched first, which is much faster than parsing it.
constexpr std::string_view kHasRecord =
    "instr(found || profile, json_quote(?1)) AND ?1 IN (SELECT value FROM json_each(found) UNION ALL SELECT value FROM "
    "json_each(profile))";

std::vector<std::string> ids_from(std::string_view list) {
  return parse_json(list).value_or(Json::array()).get<std::vector<std::string>>();
}

ReadEntry read_entry(const sql::Row& row) {
  return {row.integer(0), *row.instant(1),
          row.text(2),    parse_name<ReadKind>(row.view(3)).value_or(ReadKind::fetch),
          row.text(4),    {ids_from(row.view(5)), ids_from(row.view(6))}};
}

}  // namespace

void GivenIds::add(const std::string& id, bool is_of_profile) {
  if (std::ranges::contains(found, id) || std::ranges::contains(profile, id)) return;
  (is_of_profile ? profile : found).push_back(id);
}

Result<std::unique_ptr<ReadLog>> ReadLog::open(const Path& file, std::optional<std::chrono::seconds> retention) {
  auto reads = std::make_unique<ReadLog>();
  reads->retention_ = retention;
  const Lock lock(reads->mutex_);
  // A damaged log is started afresh, since it must not keep the vault from opening.
  reads->database_ = TRY(sql::Database::open_disposable(file, 1, kReadsSchema));
  TRY(reads->database_.script("PRAGMA cache_size = -256"));
  return reads;
}

void ReadLog::add(const Client& client, ReadKind kind, const GivenIds& given, std::string_view scope) {
  if (given.found.empty() && given.profile.empty()) return;
  const std::string found = dump(given.found), profile = dump(given.profile);
  const Lock lock(mutex_);
  const auto added =
      database_.run("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                    {now(), client.name, name_of(kind), scope.empty() ? client.default_scope : scope, found, profile});
  if (!added) log(LogLevel::error, added.error().message);
}

Instant ReadLog::oldest_kept() const { return retention_ ? now() - *retention_ : Instant(); }

Result<std::vector<ReadEntry>> ReadLog::find(const Search& search) {
  const Lock lock(mutex_);
  return database_.all(fmt("SELECT * FROM entries WHERE number < ?2 AND time >= ?3 AND client = coalesce(?4, client) "
                           "AND (?1 IS NULL OR {}) ORDER BY number DESC LIMIT ?5",
                           kHasRecord),
                       {search.record, search.before, oldest_kept(), search.client, search.limit}, read_entry);
}

Result<std::vector<ReadCount>> ReadLog::readers_of(const std::string& record) {
  const Lock lock(mutex_);
  return database_.all(fmt("SELECT client, count(*), max(time) FROM entries WHERE time >= ?2 AND {} GROUP BY client "
                           "ORDER BY max(number) DESC",
                           kHasRecord),
                       {record, oldest_kept()}, [](const sql::Row& row) {
                         return ReadCount{row.text(0), static_cast<size_t>(row.integer(1)), row.instant(2)};
                       });
}

Result<> ReadLog::forget_old() {
  const Lock lock(mutex_);
  return database_.run(
      "DELETE FROM entries WHERE time < ? OR number IN (SELECT number FROM (SELECT number, row_number() OVER "
      "(PARTITION BY client ORDER BY number DESC) AS place FROM entries) WHERE place > ?)",
      {oldest_kept(), kMaxEntries});
}

Result<std::vector<std::string>> ReadLog::records() {
  const Lock lock(mutex_);
  return database_.all(
      "SELECT value FROM entries, json_each(found) UNION SELECT value FROM entries, json_each(profile)", {},
      sql::first_text);
}

Result<> ReadLog::erase(const std::set<std::string>& records) {
  const std::string list = dump(Json(records));
  const Lock lock(mutex_);
  for (const std::string_view column : {"found", "profile"}) {
    TRY(database_.run(
        fmt("UPDATE entries SET {0} = (SELECT json_group_array(value) FROM json_each({0}) WHERE value NOT "
            "IN (SELECT value FROM json_each(?)))",
            column),
        {list}));
  }
  TRY(database_.run("DELETE FROM entries WHERE found = '[]' AND profile = '[]'"));
  return sql::erase_deleted(database_);
}

}  // namespace memoor::access
