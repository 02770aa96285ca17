#include "vault/record_indexer.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "record/layout.hpp"
#include "record/note_names.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

bool is_kept_closed(const Record& record, const Version& version, const Policy& policy) {
  return record.privacy >= Privacy::sensitive && record.privacy > level_as_written(version, policy);
}

/// Whether the prose above a page's records has been saved as a record with an id, which then stands for it.
Result<bool> has_own_record(View& view, const Record& prose) {
  return view.history().is_in_history(fmt("{}-{}", prose.id, text_key(prose.content).substr(0, 8)));
}

}  // namespace

Result<StoredRecord> RecordIndexer::stored_from(RepoId repo, Version version, Instant seen,
                                                const CommitMetadata* proposal) {
  const Privacy kept =
      proposal != nullptr ? TRY(view_.ledger().level_of(version.record.id)) : TRY(privacy_.remember(repo, version));
  StoredRecord stored{.repo = repo, .record = TRY(with_kept_level(view_, version, kept))};
  const Record& record = stored.record;
  stored.time = record.recorded_at ? record.recorded_at->instant : record.starts().value_or(seen);
  if (proposal != nullptr) {
    stored.proposal = proposal->transaction;
    stored.audience = proposal->client;
  }
  stored.stamp = digest_of(fmt("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", is_kept_closed(stored.record, version, view_.policy()),
                               number_of(repo), version.path, record.domain, name_of(record.privacy),
                               name_of(version.record.privacy), stored.proposal, version.block));
  stored.version = std::move(version);
  return stored;
}

Result<> RecordIndexer::insert(StoredRecord stored) {
  const Record& record = stored.record;
  TRY(database_.run(
      "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {stored.stamp,
       record.id,
       number_of(stored.repo),
       stored.version.path,
       stored.version.line,
       stored.proposal,
       stored.audience,
       record.user_id,
       record.scope,
       record.domain,
       number_of(record.privacy),
       number_of(stored.version.record.privacy),
       number_of(record.status),
       is_retired(record.status),
       number_of(record.kind),
       record.pinned,
       number_of(record.in_profile),
       record.client,
       stored.time,
       record.expires(),
       repeat_key(record.content),
       is_kept_closed(record, stored.version, view_.policy()),
       stored.version.block}));
  stored.key = database_.last_rowid();
  TRY(view_.links().add(stored));
  TRY(privacy_.add_record(stored));
  const auto added = delta_.added.emplace(stored.key, std::move(stored)).first;
  return mark_copies(std::string(added->second.record.id));
}

Result<> RecordIndexer::erase(Key key, const std::string& id) {
  TRY(database_.run("DELETE FROM records WHERE key = ?", {key}));
  if (delta_.added.erase(key) == 0) delta_.removed.push_back(key);
  return mark_copies(id);
}

/// Only one of the records that share an id counts, and the others are marked as copies. A record whose file is not
/// named like a sync tool's copy is preferred, then one in the private store, then a live one, then the shortest path.
Result<> RecordIndexer::mark_copies(const std::string& id) {
  auto same_id = TRY(database_.all(
      "SELECT key, copy, path FROM records WHERE id = ? AND +proposal = '' ORDER BY side DESC, retired, length(path), "
      "path",
      {id}, [](const sql::Row& row) { return std::tuple(row.integer(0), row.integer(1) != 0, row.text(2)); }));
  if (same_id.size() > 1) {
    std::ranges::stable_partition(same_id, [](const auto& one) { return !original_of(std::get<std::string>(one)); });
  }
  for (const auto& [key, was_copy, path] : same_id) {
    const bool is_copy = key != std::get<Key>(same_id.front());
    if (is_copy == was_copy) continue;
    TRY(database_.run("UPDATE records SET copy = ? WHERE key = ?", {is_copy, key}));
    if (is_copy) {
      if (delta_.added.erase(key) == 0) delta_.removed.push_back(key);
    } else if (auto stored = TRY(view_.at(key))) {
      // It gets a new key, since the listener has been told that the old key is gone.
      TRY(database_.run("DELETE FROM records WHERE key = ?", {key}));
      return insert(*std::move(stored));
    }
  }
  return {};
}

std::string RecordIndexer::read_editor_settings() {
  editors_.forget();
  return join(editors_.hidden_in(""), "\n");
}

Result<> RecordIndexer::check_for_link(const std::string& path) {
  const RepoId repo = RepoId::vault;
  const bool is_reported =
      may_link_to_pages(view_.folder(repo), path) &&
      !is_skipped(path, view_.policy(), TRY(view_.repository(repo)), TRY(view_.history().head(repo)));
  return database_.run(
      is_reported ? "INSERT OR IGNORE INTO symlinks VALUES (?)" : "DELETE FROM symlinks WHERE path = ?", {path});
}

Result<> RecordIndexer::index_file(RepoId repo, const std::string& path) {
  const git::FileState state = git::state_of(view_.folder(repo) / path);
  const auto known = TRY(database_.one("SELECT signature FROM files WHERE side = ? AND path = ?",
                                       {number_of(repo), path}, sql::first_integer));
  if (state.signature == 0 ? !known : known == state.signature) return {};

  const bool is_vault = repo == RepoId::vault;
  const bool skips =
      is_vault && is_skipped(path, view_.policy(), TRY(view_.repository(repo)), TRY(view_.history().head(repo)));
  const auto text = state.signature == 0                   ? std::nullopt
                    : skips                                ? std::optional(std::string())
                    : may_evade_rule(path, view_.policy()) ? fail(Code::unreadable_file, kUnreadNameAdvice)
                                                           : read_page(view_.folder(repo), path);
  const bool is_copy = text && *text && !skips && is_sync_copy(path);
  const bool is_unread = is_copy || (is_vault && text && *text && !skips && editors_.hides(path));
  if (is_vault && is_unread) TRY(privacy_.remember_unread(path, **text));
  // The ledger must learn a private page even if it is ignored, since renaming its folder would get it read.
  if (skips && kept_rule_for(path, "", view_.policy()) != nullptr) {
    TRY(privacy_.remember_unread(path, read_page(view_.folder(repo), path).value_or(std::nullopt).value_or("")));
  }
  TRY(index_page(repo, path, text && !is_unread ? *text : "", state));
  if (is_vault && text && !skips) TRY(hand_edits_.track(path, *text, state.signature));
  if (is_vault && (!text || skips)) TRY(hand_edits_.forget(path));
  if (text && !is_copy) return {};
  return database_.run("INSERT INTO problems VALUES (?, ?, 1, ?, ?)",
                       {number_of(repo), path, (is_copy ? kSyncCopyAdvice : text.error().message).serialize(),
                        number_of(Privacy::no_upload)});
}

Result<> RecordIndexer::index_page(RepoId repo, const std::string& path, const std::optional<std::string>& text,
                                   git::FileState state) {
  const sql::Values file = {number_of(repo), path};
  TRY(text ? database_.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
                           {number_of(repo), path, git::folder_of(path), fold(path), state.signature})
           : database_.run("DELETE FROM files WHERE side = ? AND path = ?", file));
  TRY(database_.run("DELETE FROM problems WHERE side = ? AND path = ?", file));

  std::map<int64_t, std::pair<Key, std::string>> old;
  TRY(database_.each("SELECT stamp, key, id FROM records WHERE side = ? AND path = ? AND +proposal = ''", file,
                     [&](const sql::Row& row) { old[row.integer(0)] = {row.integer(1), row.text(2)}; }));
  Page page = text ? parse_page(path, *text) : Page();
  Privacy privacy = repo == RepoId::private_store ? Privacy::no_upload : apply_policy({}, path, view_.policy()).privacy;
  if (repo == RepoId::vault && text && page.entries.empty()) {
    TRY(privacy_.remember_unread(path, *text));
    privacy = std::max(privacy, TRY(view_.ledger().level_of(path)));
  }
  std::vector<StoredRecord> added_records;
  for (PageEntry& entry : page.entries) {
    if (entry.plain && page.entries.size() > 1 && TRY(has_own_record(view_, entry.record))) continue;
    StoredRecord stored = TRY(stored_from(repo, version_of(path, *text, std::move(entry)), state.modified, nullptr));
    privacy = std::max(privacy, stored.record.privacy);
    if (old.erase(stored.stamp) == 0) added_records.push_back(std::move(stored));
  }
  for (const auto& [stamp, gone] : old) TRY(erase(gone.first, gone.second));
  for (StoredRecord& stored : added_records) {
    // A clone loses the times of files, so the first commit dates a record that has no date in its header or name.
    if (!stored.record.starts()) {
      const auto dated = date_of_note(stored.record, path);
      stored.time = dated ? dated->instant : TRY(view_.history().provenance(stored)).created_at.value_or(stored.time);
    }
    TRY(insert(std::move(stored)));
  }
  for (const Problem& problem : page.problems) {
    TRY(database_.run("INSERT INTO problems VALUES (?, ?, ?, ?, ?)",
                      {number_of(repo), path, problem.line, problem.message.serialize(), number_of(privacy)}));
  }
  return {};
}

Result<> RecordIndexer::set_signature(RepoId repo, const std::string& path, git::Signature signature) {
  return database_.run("UPDATE files SET signature = ? WHERE side = ? AND path = ?",
                       {signature, number_of(repo), path});
}

Result<> RecordIndexer::add_proposed(RepoId repo, Version version, Instant time, const CommitMetadata& proposal) {
  return insert(TRY(stored_from(repo, std::move(version), time, &proposal)));
}

Result<> RecordIndexer::remove_proposed(const std::string& transaction) {
  const auto records =
      TRY(database_.all("SELECT key, id FROM records WHERE proposal = ? AND proposal != ''", {transaction},
                        [](const sql::Row& row) { return std::pair(row.integer(0), row.text(1)); }));
  for (const auto& [key, id] : records) TRY(erase(key, id));
  return {};
}

Result<std::vector<std::string>> RecordIndexer::changed_pages(RepoId repo, const std::string& folder,
                                                              FolderWatcher& watcher) {
  namespace fs = std::filesystem;
  std::set<std::string> unvisited;
  TRY(database_.each(
      "SELECT DISTINCT folder FROM files WHERE side = ?1 AND (?2 = '' OR folder BETWEEN ?2 || '/' AND ?2 || '0')",
      {number_of(repo), folder}, [&](const sql::Row& row) { unvisited.insert(row.text(0)); }));
  const bool is_vault = repo == RepoId::vault;
  if (is_vault)
    TRY(database_.run("DELETE FROM symlinks WHERE ?1 = '' OR path BETWEEN ?1 || '/' AND ?1 || '0'", {folder}));

  std::vector<std::string> changed;
  for (std::vector<std::string> waiting = {folder}; !waiting.empty();) {
    const std::string here = std::move(waiting.back());
    waiting.pop_back();
    unvisited.erase(here);
    std::unordered_map<std::string, git::Signature> known;
    TRY(database_.each("SELECT path, signature FROM files WHERE side = ? AND folder = ?", {number_of(repo), here},
                       [&](const sql::Row& row) { known[row.text(0)] = row.integer(1); }));
    watcher.watch(here);
    std::error_code error, ignored;
    for (fs::directory_iterator at(view_.folder(repo) / here, error), end; !error && at != end; at.increment(error)) {
      const std::string path = (Path(here) / at->path().filename()).string();
      if (at->is_symlink(ignored)) {
        if (is_vault) TRY(check_for_link(path));
      } else if (at->is_directory(ignored)) {
        if (is_record_folder(path)) waiting.push_back(path);
      } else if (is_record_path(path)) {
        const auto was = known.extract(path);
        if (!was || was.mapped() != git::state_of(at->path()).signature) changed.push_back(path);
      }
    }
    for (const auto& [path, signature] : known) changed.push_back(path);
  }
  for (const std::string& gone : unvisited) changed.append_range(TRY(view_.pages_in(repo, gone)));
  return changed;
}

Result<> RecordIndexer::sort_by_history(std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());
  // For a few files added to an existing catalog, the order is not worth a pass over the whole history.
  if (paths.size() < 50 && TRY(database_.integer("SELECT EXISTS (SELECT 1 FROM files)")) != 0) return {};
  std::vector<int64_t> first_versions(paths.size(), INT64_MAX);
  TRY(database_.each("SELECT rowid, path FROM versions", {}, [&](const sql::Row& row) {
    const auto found = std::ranges::lower_bound(paths, row.view(1));
    if (found == paths.end() || *found != row.view(1)) return;
    int64_t& first = first_versions[found - paths.begin()];
    first = std::min(first, row.integer(0));
  }));
  std::ranges::sort(std::views::zip(first_versions, paths));
  return {};
}

}  // namespace memoor::vault
