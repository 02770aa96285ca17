#include "tidy/tidy_store.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace memoor::tidy {
namespace {

constexpr size_t kMaxRecalls = 5'000;
/// A recall's first hits count as recalled together if they have at least this share of the best score.
constexpr size_t kCountedHits = 8;
constexpr double kMinScoreShare = 0.5;

constexpr const char* kSchema = R"(
  PRAGMA cache_size = -256;
  CREATE TABLE IF NOT EXISTS times (name TEXT PRIMARY KEY, time INT) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS findings (position INTEGER PRIMARY KEY, id TEXT UNIQUE, kind TEXT, subjects BLOB);
  CREATE TABLE IF NOT EXISTS dismissed (mark INTEGER PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS dismissals (finding INT, mark INT, PRIMARY KEY (finding, mark)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS judged (mark INTEGER PRIMARY KEY);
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

StoredFinding finding_in(const sql::Row& row) {
  return {row.text(1), kind_in(row, 2), digests_in(row.view(3)), row.integer(0)};
}

}  // namespace

template <class Work>
std::invoke_result_t<Work, sql::Database&> TidyStore::use(Work work) {
  const Lock lock(mutex_);
  if (!database_) {
    auto database = TRY(sql::Database::open(file_, sql::Durability::full));
    TRY(database.script(kSchema));
    database_ = std::move(database);
  }
  return work(*database_);
}

Result<> TidyStore::transact(const std::function<Result<>(sql::Database&)>& work) {
  return use([&](sql::Database& database) { return database.transact([&] { return work(database); }); });
}

Result<std::optional<Instant>> TidyStore::time(std::string_view name) {
  return use([&](sql::Database& database) {
    return database.one("SELECT time FROM times WHERE name = ?", {name},
                        [](const sql::Row& row) { return *row.instant(0); });
  });
}

Result<> TidyStore::set_time(std::string_view name, Instant time) {
  return transact(
      [&](sql::Database& database) { return database.run("REPLACE INTO times VALUES (?, ?)", {name, time}); });
}

Result<> TidyStore::replace_findings(const std::vector<StoredFinding>& findings, Instant checked_at) {
  return transact([&](sql::Database& database) -> Result<> {
    TRY(database.run("DELETE FROM findings"));
    for (const StoredFinding& listed : findings) {
      // Skips a finding that was dismissed during the scan. `dismiss` stores the digest of its id for this.
      TRY(
          database.run("INSERT OR IGNORE INTO findings SELECT NULL, ?, ?, ? "
                       "WHERE NOT EXISTS (SELECT 1 FROM dismissed WHERE mark = ?)",
                       {listed.id, name_of(listed.kind), blob_of(listed.subjects), vault::digest_of(listed.id)}));
    }
    return database.run("REPLACE INTO times VALUES (?, ?)", {kCheckedAt, checked_at});
  });
}

Result<std::vector<StoredFinding>> TidyStore::findings(std::optional<FindingKind> kind, int64_t after, size_t limit) {
  return use([&](sql::Database& database) {
    return database.all("SELECT * FROM findings WHERE position > ?1 AND ?2 IN ('', kind) ORDER BY position LIMIT ?3",
                        {after, kind ? name_of(*kind) : "", limit}, finding_in);
  });
}

Result<std::optional<StoredFinding>> TidyStore::finding(std::string_view id) {
  return use(
      [&](sql::Database& database) { return database.one("SELECT * FROM findings WHERE id = ?", {id}, finding_in); });
}

Result<FindingCounts> TidyStore::counts() {
  FindingCounts counts{};
  TRY(use([&](sql::Database& database) {
    return database.each("SELECT kind, count(*) FROM findings GROUP BY kind", {},
                         [&](const sql::Row& row) { counts[static_cast<size_t>(kind_in(row, 0))] = row.integer(1); });
  }));
  return counts;
}

Result<> TidyStore::drop(const std::vector<std::string>& ids) {
  if (ids.empty()) return {};
  return transact([&](sql::Database& database) -> Result<> {
    for (const std::string& id : ids) TRY(database.run("DELETE FROM findings WHERE id = ?", {id}));
    return {};
  });
}

Result<> TidyStore::dismiss(const std::string& id, const Digests& dismissal_keys) {
  return transact([&](sql::Database& database) -> Result<> {
    const Digest finding = vault::digest_of(id);
    Digests keys = dismissal_keys;
    keys.push_back(finding);
    for (const Digest key : keys) {
      TRY(database.run("REPLACE INTO dismissals SELECT ?1, ?2 WHERE ?2 NOT IN dismissed", {finding, key}));
      TRY(database.run("REPLACE INTO dismissed VALUES (?)", {key}));
    }
    return database.run("DELETE FROM findings WHERE id = ?", {id});
  });
}

Result<bool> TidyStore::undo_dismissal(std::string_view id) {
  const sql::Values finding = {vault::digest_of(id)};
  bool is_known = false;
  TRY(transact([&](sql::Database& database) -> Result<> {
    is_known = TRY(database.integer("SELECT count(*) FROM dismissals WHERE finding = ?", finding)) > 0;
    TRY(database.run("DELETE FROM dismissed WHERE mark IN (SELECT mark FROM dismissals WHERE finding = ?)", finding));
    return database.run("DELETE FROM dismissals WHERE finding = ?", finding);
  }));
  return is_known;
}

Result<std::set<Digest>> TidyStore::dismissed() {
  std::set<Digest> dismissal_keys;
  TRY(use([&](sql::Database& database) {
    return database.each("SELECT mark FROM dismissed", {},
                         [&](const sql::Row& row) { dismissal_keys.insert(row.integer(0)); });
  }));
  return dismissal_keys;
}

Result<bool> TidyStore::is_judged(Digest pair) {
  return use([&](sql::Database& database) {
    return database.integer("SELECT count(*) FROM judged WHERE mark = ?", {pair}).transform([](int64_t count) {
      return count > 0;
    });
  });
}

Result<> TidyStore::mark_judged(Digest pair) {
  return transact([&](sql::Database& database) { return database.run("REPLACE INTO judged VALUES (?)", {pair}); });
}

void TidyStore::note_recall(const access::Client& caller, const Recall& recall) {
  if (recall.memories.size() < 2 || caller.name == access::kUpkeepName) return;
  const double min_score = recall.memories.front().score.value_or(0) * kMinScoreShare;
  Digests hits;
  for (const Memory& memory : recall.memories | std::views::take(kCountedHits)) {
    if (memory.score >= min_score && memory.proposal.empty()) hits.push_back(vault::digest_of(memory.record.id));
  }
  const Lock lock(recalls_mutex_);
  if (hits.size() > 1 && unsaved_recalls_.size() < kMaxRecalls) unsaved_recalls_.push_back(std::move(hits));
}

Result<> TidyStore::save_recalls() {
  Lock lock(recalls_mutex_);
  const auto recalls = std::exchange(unsaved_recalls_, {});
  lock.unlock();
  if (recalls.empty()) return {};
  return transact([&](sql::Database& database) -> Result<> {
    for (const Digests& hits : recalls) TRY(database.run("INSERT INTO recalls VALUES (NULL, ?)", {blob_of(hits)}));
    return database.run("DELETE FROM recalls WHERE sequence <= ? - ?", {database.last_rowid(), kMaxRecalls});
  });
}

Result<std::vector<Digests>> TidyStore::recalls() {
  return use([&](sql::Database& database) {
    return database.all("SELECT hits FROM recalls", {}, [](const sql::Row& row) { return digests_in(row.view(0)); });
  });
}

}  // namespace memoor::tidy
