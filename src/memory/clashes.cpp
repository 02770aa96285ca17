#include "memory/clashes.hpp"

#include <algorithm>
#include <ranges>

#include "memory/present.hpp"
#include "memory/relations.hpp"
#include "memory/same_fact.hpp"
#include "text/wording.hpp"
#include "vault/merge.hpp"
#include "vault/view.hpp"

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

bool is_in_force(const vault::StoredRecord& stored, Instant time) {
  return stored.proposal.empty() && holds_at(stored.record, time);
}

bool can_clash(const vault::StoredRecord& stored, Instant time) {
  return is_in_force(stored, time) && stored.record.domain != kSessionsDomain;
}

bool is_recorded_later(const vault::StoredRecord& one, const vault::StoredRecord& other) {
  return std::pair(one.time, one.key) > std::pair(other.time, other.key);
}

}  // namespace

bool seem_to_clash(const vault::StoredRecord& one, const vault::StoredRecord& other, Instant time) {
  if (is_recorded_later(one, other)) return seem_to_clash(other, one, time);
  const Record &older = one.record, &newer = other.record;
  if (std::ranges::contains(older.distinct_from, newer.id) || std::ranges::contains(newer.distinct_from, older.id)) {
    return false;
  }
  if (vault::are_conflict_copies(older, newer)) return is_in_force(one, time) && is_in_force(other, time);
  if (!can_clash(one, time) || !can_clash(other, time) || older.id == newer.id || !are_comparable(older, newer)) {
    return false;
  }
  // The older may since have been corrected to announce a change.
  return compare_wording(older.content, newer.content) == WordingMatch::clash ||
         (touched_at(one) > other.time && compare_wording(newer.content, older.content) == WordingMatch::clash);
}

Result<std::unique_ptr<ClashFinder>> ClashFinder::open(const Path& file, vault::Vault& vault, search::Engine& engine) {
  auto database = TRY(sql::Database::open_disposable(file, 2, kSchema));
  const std::string catalog = TRY(TRY(vault.read())->setting("identity"));
  if (TRY(database.integer("SELECT count(*) FROM progress WHERE catalog = ?", {catalog})) == 0) {
    TRY(database.script("DELETE FROM progress; DELETE FROM pairs"));
    TRY(database.run("INSERT INTO progress VALUES (?, NULL, NULL)", {catalog}));
  }
  return std::make_unique<ClashFinder>(std::move(database), vault, engine);
}

Result<> ClashFinder::examine(vault::Key key) {
  const Instant time = now();
  const auto stored = TRY(TRY(vault_.read())->at(key));
  if (!stored || !is_in_force(*stored, time)) return {};
  const Record& record = stored->record;
  const search::Filter filter{.user_id = record.user_id,
                              .scopes = std::ranges::to<std::set>(scopes_compared_with(record.scope)),
                              .ceiling = Privacy::no_upload,
                              .now = time};
  std::vector<search::Neighbour> neighbours;
  if (can_clash(*stored, time))
    neighbours = TRY(engine_.neighbours(record, filter, kNeighbours, search::Engine::By::words));
  const auto view = TRY(vault_.read());
  std::vector<vault::Key> candidates = TRY(view->keys_of_conflict_copies(*stored));
  for (const search::Neighbour& neighbour : neighbours) candidates.push_back(neighbour.key);
  for (const vault::Key candidate : candidates) {
    const auto other = candidate == key ? std::nullopt : TRY(view->at(candidate));
    if (!other || !seem_to_clash(*stored, *other, time)) continue;
    TRY(database_.run("REPLACE INTO pairs VALUES (max(?1, ?2), min(?1, ?2))", {key, other->key}));
  }
  return {};
}

Result<bool> ClashFinder::examine_some() {
  auto low = TRY(database_.integer("SELECT low FROM progress"));
  auto high = TRY(database_.integer("SELECT high FROM progress"));
  std::vector<vault::Key> keys;
  {
    const auto view = TRY(vault_.read());
    if (high != 0) keys = TRY(view->keys_after(high, kComparedAtOnce));
    if (high == 0) low = INT64_MAX;
    if (keys.empty()) keys = TRY(view->keys_before(low, kComparedAtOnce));
  }
  vault_.await_listener();
  for (const vault::Key key : keys) {
    TRY(examine(key));
    low = std::min(low, key);
    high = std::max(high, key);
  }
  if (!keys.empty()) TRY(database_.run("UPDATE progress SET low = ?, high = ?", {low, high}));
  return !keys.empty();
}

Result<> ClashFinder::advance(std::chrono::milliseconds budget) {
  const auto deadline = std::chrono::steady_clock::now() + budget;
  do {
    const std::scoped_lock lock(mutex_);
    const auto more = examine_some();
    unfinished_ = more.value_or(false);
    TRY(more);
  } while (unfinished_ && std::chrono::steady_clock::now() < deadline);
  return {};
}

Result<std::vector<ClashFinder::Pair>> ClashFinder::pairs(Pair before, size_t limit) {
  const std::scoped_lock lock(mutex_);
  return database_.all("SELECT newer, older FROM pairs WHERE (newer, older) < (?, ?) ORDER BY 1 DESC, 2 DESC LIMIT ?",
                       {before.first, before.second, limit},
                       [](const sql::Row& row) { return Pair(row.integer(0), row.integer(1)); });
}

Result<> ClashFinder::forget(Pair pair) {
  const std::scoped_lock lock(mutex_);
  return database_.run("DELETE FROM pairs WHERE newer = ? AND older = ?", {pair.first, pair.second});
}

int64_t ClashFinder::digest_of_text(const Record& record) {
  return vault::digest_of(record.title + '\n' + record.content);
}

Result<> ClashFinder::note_shown(const access::Client& client, std::span<const vault::StoredRecord> records) {
  const std::scoped_lock lock(mutex_);
  for (const vault::StoredRecord& stored : records) {
    TRY(database_.run("REPLACE INTO shown VALUES (?1, ?3, ?4), (?2, ?3, ?4)",
                      {client.name, client.is_owner() ? kAnyOwner : std::string_view(client.name),
                       vault::digest_of(stored.record.id), digest_of_text(stored.record)}));
  }
  return {};
}

Result<std::optional<int64_t>> ClashFinder::shown(const access::Client& client, std::string_view id) {
  const std::scoped_lock lock(mutex_);
  return database_.one(
      "SELECT text FROM shown WHERE client IN (?1, ?2) AND id = ?3 ORDER BY client != ?1 LIMIT 1",
      {client.name, client.is_owner() ? kAnyOwner : std::string_view(client.name), vault::digest_of(id)},
      [](const sql::Row& row) { return row.integer(0); });
}

}  // namespace memoor
