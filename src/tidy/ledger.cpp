#include "tidy/ledger.hpp"

#include <algorithm>

namespace memoor::tidy {
namespace {

constexpr const char* kSchema = R"(
  PRAGMA cache_size = -256;
  CREATE TABLE IF NOT EXISTS times (name TEXT PRIMARY KEY, time INT) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS findings (position INTEGER PRIMARY KEY, id TEXT UNIQUE, kind TEXT, subjects BLOB);
  CREATE TABLE IF NOT EXISTS dismissed (mark INTEGER PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS recalls (sequence INTEGER PRIMARY KEY, hits BLOB))";

sql::Blob blob_of(const Digests& digests) {
  return {{reinterpret_cast<const char*>(digests.data()), digests.size() * sizeof(Digest)}};
}

Digests digests_in(std::string_view bytes) {
  Digests digests(bytes.size() / sizeof(Digest));
  std::copy_n(bytes.begin(), digests.size() * sizeof(Digest), reinterpret_cast<char*>(digests.data()));
  return digests;
}

FindingKind kind_in(const sql::Row& row, int column) {
  return parse_name<FindingKind>(row.view(column)).value_or(FindingKind::duplicate);
}

Entry entry_in(const sql::Row& row) { return {row.text(1), kind_in(row, 2), digests_in(row.view(3)), row.integer(0)}; }

}  // namespace

template <class Work>
auto Ledger::use(Work work) {
  const std::scoped_lock lock(mutex_);
  const auto open = [&]() -> Result<> {
    auto database = TRY(sql::Database::open(file_, sql::Durability::full));
    TRY(database.script(kSchema));
    database_ = std::move(database);
    return {};
  };
  return (database_ ? Result<>() : open()).and_then([&] { return work(*database_); });
}

Result<> Ledger::change(const std::function<Result<>(sql::Database&)>& work) {
  return use([&](sql::Database& database) { return database.transact([&] { return work(database); }); });
}

Result<std::optional<Instant>> Ledger::time(std::string_view name) {
  return use([&](sql::Database& database) {
    return database.one("SELECT time FROM times WHERE name = ?", {name},
                        [](const sql::Row& row) { return *row.instant(0); });
  });
}

Result<> Ledger::set_time(std::string_view name, Instant time) {
  return change(
      [&](sql::Database& database) { return database.run("REPLACE INTO times VALUES (?, ?)", {name, time}); });
}

Result<> Ledger::replace_findings(const std::vector<Entry>& entries) {
  return change([&](sql::Database& database) -> Result<> {
    TRY(database.run("DELETE FROM findings"));
    for (const Entry& entry : entries) {
      // One that was dismissed while the run went on is known by its id.
      TRY(
          database.run("INSERT OR IGNORE INTO findings SELECT NULL, ?, ?, ? "
                       "WHERE NOT EXISTS (SELECT 1 FROM dismissed WHERE mark = ?)",
                       {entry.id, name_of(entry.kind), blob_of(entry.subjects), vault::digest_of(entry.id)}));
    }
    return database.run("REPLACE INTO times VALUES (?, ?)", {kCheckedAt, now()});
  });
}

Result<std::vector<Entry>> Ledger::findings(std::optional<FindingKind> kind, int64_t after, size_t limit) {
  return use([&](sql::Database& database) {
    return database.all("SELECT * FROM findings WHERE position > ?1 AND ?2 IN ('', kind) ORDER BY position LIMIT ?3",
                        {after, kind ? name_of(*kind) : "", limit}, entry_in);
  });
}

Result<std::optional<Entry>> Ledger::finding(std::string_view id) {
  return use(
      [&](sql::Database& database) { return database.one("SELECT * FROM findings WHERE id = ?", {id}, entry_in); });
}

Result<std::array<size_t, kFindingKindNames.size()>> Ledger::counts() {
  std::array<size_t, kFindingKindNames.size()> counts{};
  TRY(use([&](sql::Database& database) {
    return database.each("SELECT kind, count(*) FROM findings GROUP BY kind", {},
                         [&](const sql::Row& row) { counts[static_cast<size_t>(kind_in(row, 0))] = row.integer(1); });
  }));
  return counts;
}

Result<> Ledger::drop(const std::vector<std::string>& ids) {
  if (ids.empty()) return {};
  return change([&](sql::Database& database) -> Result<> {
    for (const std::string& id : ids) TRY(database.run("DELETE FROM findings WHERE id = ?", {id}));
    return {};
  });
}

Result<> Ledger::dismiss(const std::string& id, const Digests& marks) {
  return change([&](sql::Database& database) -> Result<> {
    for (const Digest mark : marks) TRY(database.run("REPLACE INTO dismissed VALUES (?)", {mark}));
    TRY(database.run("REPLACE INTO dismissed VALUES (?)", {vault::digest_of(id)}));
    return database.run("DELETE FROM findings WHERE id = ?", {id});
  });
}

Result<std::set<Digest>> Ledger::dismissed() {
  std::set<Digest> marks;
  TRY(use([&](sql::Database& database) {
    return database.each("SELECT mark FROM dismissed", {}, [&](const sql::Row& row) { marks.insert(row.integer(0)); });
  }));
  return marks;
}

Result<> Ledger::add_recalls(const std::vector<Digests>& recalls) {
  if (recalls.empty()) return {};
  return change([&](sql::Database& database) -> Result<> {
    for (const Digests& hits : recalls) TRY(database.run("INSERT INTO recalls VALUES (NULL, ?)", {blob_of(hits)}));
    return database.run("DELETE FROM recalls WHERE sequence <= ? - ?", {database.last_rowid(), kMaxRecalls});
  });
}

Result<std::vector<Digests>> Ledger::recalls() {
  return use([&](sql::Database& database) {
    return database.all("SELECT hits FROM recalls", {}, [](const sql::Row& row) { return digests_in(row.view(0)); });
  });
}

}  // namespace memoor::tidy
