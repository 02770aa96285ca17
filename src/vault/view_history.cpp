// The catalog's commits, versions and transactions.

#include <algorithm>
#include <set>

#include "git/damage.hpp"
#include "support/format.hpp"
#include "vault/view.hpp"

namespace memoor::vault {
namespace {

/// The last commit that put a record where it is.
struct LastChange {
  int64_t sequence = 0;
  git::Id commit;
  Instant time;
  std::string hash;
};

Result<std::optional<LastChange>> last_change(sql::Database& database, const Stored& stored) {
  return database.one(
      R"(SELECT sequence, commits.id, time, hash FROM versions JOIN commits USING (sequence)
         WHERE versions.id = ? AND side = ? AND path = ? ORDER BY versions.sequence DESC LIMIT 1)",
      {stored.record.id, number_of(stored.side), stored.version.path},
      [](const sql::Row& row) { return LastChange{row.integer(0), row.text(1), *row.instant(2), row.text(3)}; });
}

std::optional<TransactionEntry> first_entry(std::vector<TransactionEntry> found) {
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

}  // namespace

Result<git::Id> View::head(Side side) {
  return TRY(database_.one("SELECT id FROM commits WHERE side = ? ORDER BY sequence DESC LIMIT 1", {number_of(side)},
                           [](const sql::Row& row) { return row.text(0); }))
      .value_or("");
}

Result<Provenance> View::provenance(const Stored& stored) {
  const auto last = TRY(last_change(database_, stored));
  const std::string hash = stored.version.hash();
  const bool committed = last && last->hash == hash;
  const auto created = TRY(
      database_.one("SELECT time FROM versions JOIN commits USING (sequence) WHERE versions.id = ? AND side = ? "
                    "ORDER BY versions.sequence LIMIT 1",
                    {stored.record.id, number_of(stored.side)}, [](const sql::Row& row) { return *row.instant(0); }));
  return Provenance{committed ? last->commit : hash, committed, created};
}

Result<bool> View::is_fresh(const Stored& stored, const std::string& revision) {
  const std::string hash = stored.version.hash();
  if (hash.starts_with(revision)) return true;
  const auto last = TRY(last_change(database_, stored));
  if (!last || last->hash != hash) return false;
  // The two repositories share no history, so a revision of the other one is judged by its time.
  const auto held = TRY(database_.one(
      R"(SELECT id, side = ?2 AND sequence < (SELECT CAST(value AS INT) FROM settings WHERE name = 'last merge')
         FROM commits WHERE id BETWEEN ?1 AND ?1 || 'g' AND iif(side = ?2, sequence >= ?3, time > ?4) LIMIT 1)",
      {revision, number_of(stored.side), last->sequence, last->time},
      [](const sql::Row& row) { return std::pair(row.text(0), row.integer(1) != 0); }));
  if (!held) return false;
  const auto& [commit, precedes_merge] = *held;
  if (!precedes_merge || commit == last->commit) return true;

  // It may have been made on a device that did not have the change yet.
  const git::Repository* git = TRY(repository(stored.side));
  const std::string& path = stored.version.path;
  const git::Id page = TRY(git->blob_at(commit, path));
  if (page == TRY(git->blob_at(last->commit, path))) return true;
  const auto then = find_version(path, TRY(git->blob(page)), stored.record.id);
  return then && then->hash() == hash;
}

Result<bool> View::is_from_transaction(const Version& version) {
  return TRY(database_.integer("SELECT 1 FROM versions JOIN commits USING (sequence) WHERE versions.id = ? AND hash = "
                               "? AND is_transaction LIMIT 1",
                               {version.record.id, version.hash()})) != 0;
}

Result<bool> View::is_in_history(std::string_view id) {
  return TRY(database_.integer(
             "SELECT 1 FROM versions JOIN commits USING (sequence) WHERE versions.id = ? AND side = ? LIMIT 1",
             {id, number_of(Side::vault)})) != 0;
}

Result<std::optional<std::pair<Instant, int64_t>>> View::time_of(const git::Id& commit) {
  return database_.one("SELECT time, sequence FROM commits WHERE id = ?", {commit},
                       [](const sql::Row& row) { return std::pair(*row.instant(0), row.integer(1)); });
}

Result<std::vector<PastVersion>> View::past_versions(std::string_view id, size_t limit) {
  const auto places = TRY(database_.all(
      R"(SELECT side, commits.id, path FROM versions JOIN commits USING (sequence)
         WHERE versions.id = ?1 AND hash != ''
           AND side = coalesce((SELECT max(side) FROM records WHERE id = ?1 AND +proposal = ''), side)
         ORDER BY versions.sequence DESC LIMIT ?2)",
      {id, limit},
      [](const sql::Row& row) { return std::tuple(static_cast<Side>(row.integer(0)), row.text(1), row.text(2)); }));
  std::vector<PastVersion> versions;
  for (const auto& [side, commit, path] : places) {
    const git::Repository* git = TRY(repository(side));
    const git::Id blob = TRY(git::empty_if_damaged(git->blob_at(commit, path)));
    const std::string page = TRY(git::empty_if_damaged(git->blob(blob)));
    if (auto version = find_version(path, page, id)) versions.push_back({commit, *std::move(version)});
  }
  return versions;
}

Result<std::vector<TransactionEntry>> View::entries(std::string_view condition, const sql::Values& values) {
  const std::string query =
      fmt("SELECT id, side, stage, commit_id, client, fingerprint, time FROM transactions WHERE {}", condition);
  return database_.all(query, values, [](const sql::Row& row) {
    return TransactionEntry{row.text(0),
                            static_cast<Side>(row.integer(1)),
                            static_cast<Stage>(row.integer(2)),
                            row.text(3),
                            row.text(4),
                            row.text(5),
                            *row.instant(6)};
  });
}

Result<std::optional<TransactionEntry>> View::transaction(std::string_view id) {
  return entries("id = ?", {id}).transform(first_entry);
}

Result<std::vector<TransactionEntry>> View::transactions(std::optional<Stage> stage, std::string_view client,
                                                         std::string_view after, size_t limit) {
  const auto start = TRY(database_.one("SELECT time, number FROM transactions WHERE id = ?", {after},
                                       [](const sql::Row& row) { return std::pair(row.integer(0), row.integer(1)); }));
  const auto [time, number] = start.value_or(std::pair(INT64_MAX, int64_t{0}));
  return entries(fmt("{} AND ?2 IN ('', client) AND (time, number) < (?3, ?4) ORDER BY time DESC, number DESC LIMIT ?5",
                     stage ? "stage = ?1" : "?1 IS NULL"),
                 {stage.transform(number_of<Stage>), client, time, number, limit});
}

Result<std::optional<TransactionEntry>> View::pending_like(std::string_view client, std::string_view fingerprint) {
  return entries("stage = ? AND client = ? AND fingerprint = ? LIMIT 1",
                 {number_of(Stage::pending), client, fingerprint})
      .transform(first_entry);
}

Result<size_t> View::count_pending(std::string_view client) {
  return TRY(database_.integer("SELECT count(*) FROM transactions WHERE stage = ? AND ? IN ('', client)",
                               {number_of(Stage::pending), client}));
}

Result<std::string> View::undone_by(std::string_view id) {
  // An undo that was itself undone counts for nothing.
  for (const TransactionEntry& undo : TRY(entries("undoes = ? AND undoes != '' AND id != undoes AND number > "
                                                  "(SELECT number FROM transactions WHERE id = ?1)",
                                                  {id}))) {
    if (TRY(undone_by(undo.id)).empty()) return undo.id;
  }
  return "";
}

Result<TransactionBody> View::body(const TransactionEntry& entry) {
  const git::Repository* git = TRY(repository(entry.side));
  TransactionBody body{.commit = TRY(git->commit(entry.commit))};
  body.note = read_note(body.commit.message).value_or(Note{});
  if (entry.stage == Stage::rejected) body.commit = TRY(git->commit(body.commit.parent));
  std::map<std::string, size_t> order;
  for (const Step& step : body.note.steps) {
    order.try_emplace(step.id, order.size());
    for (const std::string& other : step.others) order.try_emplace(other, order.size());
  }
  body.edits = TRY(edits_of(*git, body.commit));
  std::erase_if(body.edits, [&](const Edit& edit) { return !order.contains(edit.id); });
  std::ranges::stable_sort(body.edits, {}, [&](const Edit& edit) { return order[edit.id]; });
  return body;
}

}  // namespace memoor::vault
