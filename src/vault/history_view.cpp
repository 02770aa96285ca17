#include "vault/history_view.hpp"

#include <algorithm>

#include "git/damage.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

/// The last commit that changed a record at its present path.
struct LastChange {
  int64_t sequence = 0;
  git::Id commit;
  Instant time;
  std::string hash;
};

Result<std::optional<LastChange>> last_change(sql::Database& database, const StoredRecord& stored) {
  return database.one(
      R"(SELECT sequence, commits.id, time, hash FROM versions JOIN commits USING (sequence)
         WHERE versions.id = ? AND side = ? AND path = ? ORDER BY versions.sequence DESC LIMIT 1)",
      {stored.record.id, number_of(stored.repo), stored.version.path},
      [](const sql::Row& row) { return LastChange{row.integer(0), row.text(1), *row.instant(2), row.text(3)}; });
}

}  // namespace

Result<git::Repository*> HistoryView::repository(RepoId repo) {
  auto& repository = repositories_[repo];
  if (!repository) repository = std::make_shared<git::Repository>(TRY(git::Repository::open(folders_[repo])));
  return repository.get();
}

Result<git::Id> HistoryView::head(RepoId repo) {
  return TRY(database_.one("SELECT id FROM commits WHERE side = ? ORDER BY sequence DESC LIMIT 1", {number_of(repo)},
                           sql::first_text))
      .value_or("");
}

Result<Provenance> HistoryView::provenance(const StoredRecord& stored) {
  const auto last = TRY(last_change(database_, stored));
  const std::string hash = stored.version.hash();
  const bool committed = last && last->hash == hash;
  const auto created = TRY(
      database_.one("SELECT time FROM versions JOIN commits USING (sequence) WHERE versions.id = ? AND side = ? "
                    "ORDER BY versions.sequence LIMIT 1",
                    {stored.record.id, number_of(stored.repo)}, [](const sql::Row& row) { return *row.instant(0); }));
  return Provenance{committed ? last->commit : hash, committed, created};
}

Result<bool> HistoryView::is_fresh(const StoredRecord& stored, const std::string& revision) {
  const std::string hash = stored.version.hash();
  if (hash.starts_with(revision)) return true;
  const auto last = TRY(last_change(database_, stored));
  if (!last || last->hash != hash) return false;
  // The two repositories share no history, so a revision from the other one is compared by its time.
  const auto held = TRY(database_.one(
      R"(SELECT id, side = ?2 AND sequence < (SELECT CAST(value AS INT) FROM settings WHERE name = 'last merge')
         FROM commits WHERE id BETWEEN ?1 AND ?1 || 'g' AND iif(side = ?2, sequence >= ?3, time > ?4) LIMIT 1)",
      {revision, number_of(stored.repo), last->sequence, last->time},
      [](const sql::Row& row) { return std::pair(row.text(0), row.integer(1) != 0); }));
  if (!held) return false;
  const auto& [commit, precedes_merge] = *held;
  if (!precedes_merge || commit == last->commit) return true;

  // The revision may come from a device that did not have the last change yet, so compare the texts.
  const git::Repository* git = TRY(repository(stored.repo));
  const std::string& path = stored.version.path;
  const git::Id page = TRY(git->blob_at(commit, path));
  if (page == TRY(git->blob_at(last->commit, path))) return true;
  const auto then = find_version(path, TRY(git->blob(page)), stored.record.id);
  return then && then->hash() == hash;
}

Result<bool> HistoryView::is_from_transaction(const Version& version) {
  return TRY(database_.integer("SELECT 1 FROM versions JOIN commits USING (sequence) WHERE versions.id = ? AND hash = "
                               "? AND is_transaction LIMIT 1",
                               {version.record.id, version.hash()})) != 0;
}

Result<bool> HistoryView::has_version(RepoId repo, const Version& version) {
  return TRY(database_.integer("SELECT 1 FROM versions JOIN commits USING (sequence) WHERE versions.id = ? AND hash = "
                               "? AND side = ? LIMIT 1",
                               {version.record.id, version.hash(), number_of(repo)})) != 0;
}

Result<bool> HistoryView::is_in_any_history(std::string_view id) {
  return TRY(database_.integer("SELECT count(*) FROM versions WHERE id = ?", {id})) > 0;
}

Result<bool> HistoryView::is_in_history(std::string_view id) {
  return TRY(database_.integer(
             "SELECT 1 FROM versions JOIN commits USING (sequence) WHERE versions.id = ? AND side = ? LIMIT 1",
             {id, number_of(RepoId::vault)})) != 0;
}

Result<std::optional<std::pair<Instant, int64_t>>> HistoryView::time_of(const git::Id& commit) {
  return database_.one("SELECT time, sequence FROM commits WHERE id = ?", {commit},
                       [](const sql::Row& row) { return std::pair(*row.instant(0), row.integer(1)); });
}

Result<std::optional<Version>> HistoryView::version_at(RepoId repo, const git::Id& commit, const std::string& path,
                                                       std::string_view id) {
  const git::Repository* git = TRY(repository(repo));
  const git::Id blob = TRY(git::empty_if_damaged(git->blob_at(commit, path)));
  return find_version(path, TRY(git::empty_if_damaged(git->blob(blob))), id);
}

Result<std::optional<Version>> HistoryView::version_known_to(const StoredRecord& reader, const StoredRecord& stored) {
  // The two repositories share no history, so commits from different ones are ordered by time.
  const auto place = TRY(database_.one(
      R"(WITH last AS (SELECT sequence, side, time, hash FROM versions JOIN commits USING (sequence)
                       WHERE versions.id = ?1 ORDER BY versions.sequence DESC LIMIT 1)
         SELECT commits.side, commits.id, path, versions.hash FROM last, versions JOIN commits
           ON commits.sequence = versions.sequence
         WHERE versions.id = ?3 AND last.hash = ?2 AND versions.hash != ''
           AND iif(commits.side = last.side, commits.sequence <= last.sequence, commits.time <= last.time)
         ORDER BY versions.sequence DESC LIMIT 1)",
      {reader.record.id, reader.version.hash(), stored.record.id}, [](const sql::Row& row) {
        return std::tuple(static_cast<RepoId>(row.integer(0)), row.text(1), row.text(2), row.text(3));
      }));
  if (!place) return std::nullopt;
  const auto& [repo, commit, path, hash] = *place;
  if (hash == stored.version.hash() && path == stored.version.path) return std::nullopt;
  return version_at(repo, commit, path, stored.record.id);
}

Result<std::vector<PastVersion>> HistoryView::past_versions(std::string_view id, size_t limit) {
  const auto places = TRY(database_.all(
      R"(SELECT side, commits.id, path FROM versions JOIN commits USING (sequence)
         WHERE versions.id = ?1 AND hash != ''
           AND side = coalesce((SELECT max(side) FROM records WHERE id = ?1 AND +proposal = ''), side)
         ORDER BY versions.sequence DESC LIMIT ?2)",
      {id, limit},
      [](const sql::Row& row) { return std::tuple(static_cast<RepoId>(row.integer(0)), row.text(1), row.text(2)); }));
  std::vector<PastVersion> versions;
  for (const auto& [repo, commit, path] : places) {
    if (auto version = TRY(version_at(repo, commit, path, id))) versions.push_back({commit, *std::move(version)});
  }
  return versions;
}

Result<std::vector<VersionPlace>> HistoryView::places_of(std::string_view id, RepoId repo) {
  // A move has two rows, and `max` picks the one with the new path.
  return database_.all(
      R"(SELECT commits.id, path, max(hash) FROM versions JOIN commits USING (sequence)
         WHERE versions.id = ? AND +side = ? GROUP BY versions.sequence ORDER BY versions.sequence DESC)",
      {id, number_of(repo)},
      [&](const sql::Row& row) { return VersionPlace{repo, row.text(0), row.text(1), row.text(2)}; });
}

Result<std::vector<TransactionInfo>> HistoryView::transactions_where(std::string_view condition,
                                                                     const sql::Values& values) {
  const std::string query =
      fmt("SELECT id, side, stage, commit_id, client, fingerprint, time FROM transactions WHERE {}", condition);
  return database_.all(query, values, [](const sql::Row& row) {
    const auto repo = static_cast<RepoId>(row.integer(1));
    const auto state = static_cast<TransactionState>(row.integer(2));
    return TransactionInfo{row.text(0), repo, state, row.text(3), row.text(4), row.text(5), *row.instant(6)};
  });
}

Result<std::optional<TransactionInfo>> HistoryView::transaction(std::string_view id) {
  return transactions_where("id = ?", {id}).transform(first_of<TransactionInfo>);
}

Result<std::vector<TransactionInfo>> HistoryView::transactions(std::optional<TransactionState> state,
                                                               std::string_view client, std::string_view after,
                                                               size_t limit) {
  const auto start = TRY(database_.one("SELECT time, number FROM transactions WHERE id = ?", {after},
                                       [](const sql::Row& row) { return std::pair(row.integer(0), row.integer(1)); }));
  const auto [time, number] = start.value_or(std::pair(INT64_MAX, int64_t{0}));
  return transactions_where(
      fmt("{} AND ?2 IN ('', client) AND (time, number) < (?3, ?4) ORDER BY time DESC, number DESC LIMIT ?5",
          state ? "stage = ?1" : "?1 IS NULL"),
      {state.transform(number_of<TransactionState>), client, time, number, limit});
}

Result<std::optional<TransactionInfo>> HistoryView::pending_like(std::string_view client,
                                                                 std::string_view fingerprint) {
  return transactions_where("stage = ? AND client = ? AND fingerprint = ? LIMIT 1",
                            {number_of(TransactionState::pending), client, fingerprint})
      .transform(first_of<TransactionInfo>);
}

Result<size_t> HistoryView::count_pending(std::string_view client) {
  return TRY(database_.integer("SELECT count(*) FROM transactions WHERE stage = ? AND ? IN ('', client)",
                               {number_of(TransactionState::pending), client}));
}

Result<std::vector<TransactionInfo>> HistoryView::undos_of(std::string_view id) {
  std::vector<TransactionInfo> undos;
  for (const TransactionInfo& undo : TRY(transactions_where("undoes = ? AND undoes != '' AND id != undoes AND number > "
                                                            "(SELECT number FROM transactions WHERE id = ?1)",
                                                            {id}))) {
    if (TRY(undos_of(undo.id)).empty()) undos.push_back(undo);
  }
  return undos;
}

Result<std::string> HistoryView::undone_by(std::string_view id) {
  const auto undos = TRY(undos_of(id));
  return undos.empty() ? "" : undos.back().id;
}

Result<std::set<std::string>> HistoryView::undone_records(std::string_view id) {
  std::set<std::string> records;
  for (const TransactionInfo& undo : TRY(undos_of(id))) {
    const git::Commit commit = TRY(TRY(repository(undo.repo))->commit(undo.commit));
    const CommitMetadata metadata = parse_commit_metadata(commit.message).value_or(CommitMetadata{});
    for (const Step& step : metadata.steps) {
      records.insert(step.id);
      records.insert_range(step.others);
    }
  }
  return records;
}

Result<TransactionBody> HistoryView::body(const TransactionInfo& info) {
  const git::Repository* git = TRY(repository(info.repo));
  TransactionBody body{.commit = TRY(git->commit(info.commit))};
  body.metadata = parse_commit_metadata(body.commit.message).value_or(CommitMetadata{});
  if (info.state == TransactionState::rejected) body.commit = TRY(git->commit(body.commit.parent));
  std::map<std::string, size_t> order;
  for (const Step& step : body.metadata.steps) {
    order.try_emplace(step.id, order.size());
    for (const std::string& other : step.others) order.try_emplace(other, order.size());
  }
  body.edits = TRY(edits_of(*git, body.commit));
  std::erase_if(body.edits, [&](const Edit& edit) { return !order.contains(edit.id); });
  std::ranges::stable_sort(body.edits, {}, [&](const Edit& edit) { return order[edit.id]; });
  return body;
}

}  // namespace memoor::vault
