#include "memory/review/conflict_finder.hpp"

#include <algorithm>
#include <ranges>

#include "memory/conflict.hpp"
#include "memory/newer_records.hpp"
#include "memory/same_fact.hpp"

namespace memoor {
namespace {

constexpr size_t kNeighbours = 6;
constexpr size_t kComparedAtOnce = 20;
/// No client has this name.
constexpr std::string_view kAnyOwner = "*";

// The records with keys from `low` to `high` have been examined. Keys mean something only in one catalog.
constexpr const char* kSchema = R"(
  CREATE TABLE progress (catalog TEXT, low INT, high INT);
  CREATE TABLE shown (client TEXT, id INT, text INT, PRIMARY KEY (client, id)) WITHOUT ROWID;
  CREATE TABLE pairs (newer INT, older INT, PRIMARY KEY (newer, older)) WITHOUT ROWID)";

}  // namespace

Result<std::unique_ptr<ConflictFinder>> ConflictFinder::open(const Path& file, VaultReader& reader,
                                                             search::Engine& engine) {
  auto database = TRY(sql::Database::open_disposable(file, 3, kSchema));
  const std::string catalog = TRY(TRY(reader.snapshot())->setting("identity"));
  if (TRY(database.integer("SELECT count(*) FROM progress WHERE catalog = ?", {catalog})) == 0) {
    TRY(database.script("DELETE FROM progress; DELETE FROM pairs"));
    TRY(database.run("INSERT INTO progress VALUES (?, NULL, NULL)", {catalog}));
  }
  return std::make_unique<ConflictFinder>(std::move(database), reader, engine);
}

Result<> ConflictFinder::examine(vault::Key key) {
  const Instant time = reader_.now();
  const auto stored = TRY(TRY(reader_.snapshot())->at(key));
  if (!stored || !is_in_force(*stored, time)) return {};
  const Record& record = stored->record;
  const search::Filter filter{.user_id = record.user_id,
                              .scopes = std::ranges::to<std::set>(scopes_compared_with(record.scope)),
                              .ceiling = Privacy::no_upload,
                              .now = time};
  std::vector<search::Neighbour> neighbours;
  if (can_conflict(*stored, time))
    neighbours = TRY(engine_.neighbours(record, filter, kNeighbours, search::Engine::By::words));
  const auto view = TRY(reader_.snapshot());
  std::vector<vault::Key> candidates = TRY(view->keys_of_conflict_copies(*stored));
  for (const search::Neighbour& neighbour : neighbours) candidates.push_back(neighbour.key);
  for (const vault::Key candidate : candidates) {
    const auto other = candidate == key ? std::nullopt : TRY(view->at(candidate));
    if (!other || !seem_to_conflict(*stored, *other, time)) continue;
    TRY(database_.run("REPLACE INTO pairs VALUES (max(?1, ?2), min(?1, ?2))", {key, other->key}));
  }
  return {};
}

Result<bool> ConflictFinder::examine_some() {
  auto low = TRY(database_.integer("SELECT low FROM progress"));
  auto high = TRY(database_.integer("SELECT high FROM progress"));
  std::vector<vault::Key> keys;
  {
    const auto view = TRY(reader_.snapshot());
    if (high != 0) keys = TRY(view->keys_after(high, kComparedAtOnce));
    if (high == 0) low = INT64_MAX;
    if (keys.empty()) keys = TRY(view->keys_before(low, kComparedAtOnce));
  }
  reader_.await_engine();
  for (const vault::Key key : keys) {
    TRY(examine(key));
    low = std::min(low, key);
    high = std::max(high, key);
  }
  if (!keys.empty()) TRY(database_.run("UPDATE progress SET low = ?, high = ?", {low, high}));
  return !keys.empty();
}

Result<> ConflictFinder::add_linked_pairs() {
  reader_.await_engine();
  const auto links = TRY(engine_.all_links());
  const Lock lock(mutex_);
  if (links == links_) return {};
  const auto view = TRY(reader_.snapshot());
  for (const search::Link& link : *links) {
    if (!link.is_likely) continue;
    const auto older = TRY(view->at(link.older)), newer = TRY(view->at(link.newer));
    if (!older || !newer || !needs_review(link, *older, *newer, reader_.now())) continue;
    TRY(database_.run("INSERT OR IGNORE INTO pairs VALUES (max(?1, ?2), min(?1, ?2))", {link.older, link.newer}));
  }
  links_ = links;
  return {};
}

Result<bool> ConflictFinder::is_conflict(const vault::StoredRecord& one, const vault::StoredRecord& other) const {
  const Instant time = reader_.now();
  if (seem_to_conflict(one, other, time)) return true;
  for (const auto& [older, newer] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    for (const search::Link& link : TRY(engine_.links_from(older->key))) {
      if (link.newer == newer->key && needs_review(link, *older, *newer, time)) return true;
    }
  }
  return false;
}

Result<> ConflictFinder::advance(std::chrono::milliseconds budget) {
  TRY(add_linked_pairs());
  const auto deadline = std::chrono::steady_clock::now() + budget;
  do {
    const Lock lock(mutex_);
    const auto more = examine_some();
    unfinished_ = more.value_or(false);
    TRY(more);
  } while (unfinished_ && std::chrono::steady_clock::now() < deadline);
  return {};
}

Result<std::vector<ConflictFinder::Pair>> ConflictFinder::pairs(Pair before, size_t limit) {
  const Lock lock(mutex_);
  return database_.all("SELECT newer, older FROM pairs WHERE (newer, older) < (?, ?) ORDER BY 1 DESC, 2 DESC LIMIT ?",
                       {before.first, before.second, limit},
                       [](const sql::Row& row) { return Pair(row.integer(0), row.integer(1)); });
}

Result<> ConflictFinder::forget(Pair pair) {
  const Lock lock(mutex_);
  return database_.run("DELETE FROM pairs WHERE newer = ? AND older = ?", {pair.first, pair.second});
}

int64_t ConflictFinder::digest_of_text(const Record& record) {
  return vault::digest_of(record.title + '\n' + record.content);
}

Result<> ConflictFinder::remember_shown(const access::Client& client, std::span<const vault::StoredRecord> records) {
  const Lock lock(mutex_);
  for (const vault::StoredRecord& stored : records) {
    TRY(database_.run("REPLACE INTO shown VALUES (?1, ?3, ?4), (?2, ?3, ?4)",
                      {client.name, client.is_owner() ? kAnyOwner : std::string_view(client.name),
                       vault::digest_of(stored.record.id), digest_of_text(stored.record)}));
  }
  return {};
}

Result<std::optional<int64_t>> ConflictFinder::shown(const access::Client& client, std::string_view id) {
  const Lock lock(mutex_);
  return database_.one(
      "SELECT text FROM shown WHERE client IN (?1, ?2) AND id = ?3 ORDER BY client != ?1 LIMIT 1",
      {client.name, client.is_owner() ? kAnyOwner : std::string_view(client.name), vault::digest_of(id)},
      sql::first_integer);
}

}  // namespace memoor
