#include "vault/view.hpp"

#include "git/work_tree.hpp"
#include "record/handle.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

/// Gives ",a,b," for a search with `instr`. Neither a scope nor a domain can hold a comma.
std::string comma_list(const std::vector<std::string>& names) {
  return names.empty() ? "" : fmt(",{},", join(names, ","));
}

}  // namespace

void View::use_recent_writes(const RecentWrites& writes) {
  recent_writes_ = &writes;
  opened_at_ = writes.catalogued();
}

Result<std::string> View::setting(std::string_view name) {
  return TRY(database_.one("SELECT value FROM settings WHERE name = ?", {name}, sql::first_text)).value_or("");
}

std::optional<Version> View::parse(int64_t stamp, const std::string& path, std::string_view block,
                                   std::string_view id) {
  constexpr size_t kMaxCached = 200, kMaxCachedBytes = 1'000;
  const auto known = parsed_.find(stamp);
  if (known != parsed_.end() && known->second.record.id == id) return known->second;
  auto version = find_version(path, block, id);
  if (parsed_.size() == kMaxCached) parsed_.clear();
  if (version && block.size() <= kMaxCachedBytes) parsed_.emplace(stamp, *version);
  return version;
}

Result<std::vector<StoredRecord>> View::records(std::string_view condition, const sql::Values& values) {
  const std::string query =
      fmt("SELECT key, stamp, side, path, block, id, written_privacy, time, proposal, audience, privacy FROM records "
          "WHERE {}",
          condition);
  std::vector<StoredRecord> found;
  TRY(database_.each(query, values, [&](const sql::Row& row) {
    auto version = parse(row.integer(1), row.text(3), row.view(4), row.view(5));
    if (!version) return;
    // The page's front matter can raise the privacy, and is not part of the block.
    version->record.privacy = static_cast<Privacy>(row.integer(6));
    Record placed = apply_policy(version->record, version->path, *policy_);
    // A stricter policy applies at once. A looser one applies only after the catalog has checked with the ledger.
    placed.privacy = std::max(placed.privacy, static_cast<Privacy>(row.integer(10)));
    found.push_back({row.integer(0), row.integer(1), static_cast<RepoId>(row.integer(2)), *std::move(version),
                     std::move(placed), *row.instant(7), row.text(8), row.text(9)});
  }));
  for (StoredRecord& stored : found) TRY(resolve_aliases(*this, stored.record));
  return found;
}

Result<std::optional<StoredRecord>> View::at(Key key) {
  return records("key = ? AND NOT copy", {key}).transform(first_of<StoredRecord>);
}

Result<std::optional<StoredRecord>> View::find(std::string_view id) {
  return records("id = ? AND proposal = '' AND NOT copy", {id}).transform(first_of<StoredRecord>);
}

Result<std::vector<std::string>> View::ids_starting_with(std::string_view start) {
  return database_.all(R"(SELECT DISTINCT id FROM records WHERE id BETWEEN ?1 AND ?1 || char(0x10FFFF)
                            OR id BETWEEN ?2 AND ?2 || char(0x10FFFF) ORDER BY +id)",
                       {start, fmt("{}{}", kGeneratedIdPrefix, start)}, sql::first_text);
}

Result<std::optional<StoredRecord>> View::find_by_digest(Digest id) {
  const auto key = TRY(links_.key_of(id));
  return key ? at(*key) : std::nullopt;
}

Result<std::vector<StoredRecord>> View::proposals_for(std::string_view id) {
  return records("id = ? AND +proposal != '' ORDER BY key DESC", {id});
}

Result<std::vector<StoredRecord>> View::repeats_of(const Record& record) {
  return records("repeat_key = ? AND user_id = ? AND scope = ? AND NOT copy ORDER BY key DESC LIMIT 50",
                 {repeat_key(record.content), record.user_id, record.scope});
}

Result<std::vector<StoredRecord>> View::select(const Selection& selection) {
  const auto [time, key] = selection.before.value_or(std::pair(Instant::max(), Key{0}));
  // Chats and hooks keep asking for the records that are pinned, taken into the profile, proposed or in one scope.
  // SQLite uses their indexes only if the query repeats the index's condition literally.
  std::string narrowed = selection.pinned == true ? "pinned AND " : "";
  if (selection.in_profile.value_or(InProfile::automatic) != InProfile::automatic) narrowed += "in_profile AND ";
  if (selection.subset == Selection::Subset::proposed) narrowed += "proposal != '' AND ";
  if (narrowed.empty() && selection.scopes.size() == 1) narrowed = "scope = trim(?10, ',') AND ";
  return records(narrowed + R"((time, key) < (?1, ?2) AND NOT copy AND (proposal != '') = ?3 AND privacy <= ?4
         AND (NOT ?5 OR (NOT retired AND (expires IS NULL OR expires > ?6)))
         AND ?7 IN ('', user_id) AND ?8 IN ('', client) AND ?9 IN ('', audience)
         AND (?10 = '' OR instr(?10, ',' || scope || ',')) AND (?11 = '' OR instr(?11, ',' || domain || ','))
         AND status = coalesce(?12, status) AND kind = coalesce(?13, kind) AND pinned = coalesce(?14, pinned)
         AND in_profile = coalesce(?16, in_profile) ORDER BY time DESC, key DESC LIMIT ?15)",
                 {time, key, selection.subset == Selection::Subset::proposed, number_of(selection.ceiling),
                  selection.subset == Selection::Subset::live, selection.now, selection.user_id, selection.client,
                  selection.audience, comma_list(selection.scopes), comma_list(selection.domains),
                  selection.status.transform(number_of<Status>), selection.kind.transform(number_of<Kind>),
                  selection.pinned, selection.limit, selection.in_profile.transform(number_of<InProfile>)});
}

Result<std::vector<Key>> View::keys_with(std::optional<Status> status, std::string_view client) {
  return database_.all("SELECT key FROM records WHERE status = coalesce(?, status) AND ? IN ('', client) ORDER BY key",
                       {status.transform(number_of<Status>), client}, sql::first_integer);
}

Result<std::vector<std::string>> View::client_names() {
  return database_.all(
      "SELECT DISTINCT client FROM records WHERE client != '' AND proposal = '' AND NOT copy ORDER BY 1", {},
      sql::first_text);
}

Result<std::vector<StoredRecord>> View::expired(Instant time, size_t limit) {
  return records("expires <= ? AND NOT retired AND proposal = '' AND NOT copy ORDER BY expires DESC LIMIT ?",
                 {time, limit});
}

Result<std::vector<StoredRecord>> View::kept_closed() {
  return records("kept AND NOT copy AND proposal = '' ORDER BY path", {});
}

Result<std::vector<Key>> View::keys_after(Key key, size_t limit) {
  return database_.all("SELECT key FROM records WHERE key > ? ORDER BY key LIMIT ?", {key, limit}, sql::first_integer);
}

Result<std::vector<Key>> View::keys_before(Key key, size_t limit) {
  return database_.all("SELECT key FROM records WHERE key < ? ORDER BY key DESC LIMIT ?", {key, limit},
                       sql::first_integer);
}

Result<std::vector<Key>> View::keys_of_conflict_copies(const StoredRecord& stored) {
  const std::string id = original_id(stored.record.id);
  // A plain note's id is its path, which has the suffix before the extension.
  const std::string start = id.substr(0, stored.version.plain ? id.rfind('.') : id.npos).append(kConflictSuffix);
  return database_.all("SELECT key FROM records WHERE (id = ?1 OR id BETWEEN ?2 AND ?2 || 'g') AND NOT copy",
                       {id, start}, sql::first_integer);
}

Result<std::vector<Version>> View::duplicates_in_vault() {
  std::vector<Version> found;
  TRY(database_.each("SELECT id, path, block FROM records WHERE copy AND +side = ?", {number_of(RepoId::vault)},
                     [&](const sql::Row& row) {
                       if (auto version = find_version(row.text(1), row.view(2), row.view(0)))
                         found.push_back(*std::move(version));
                     }));
  return found;
}

Result<std::vector<std::pair<Key, std::string>>> View::committed_paths_of_marked() {
  return database_.all(
      R"(SELECT DISTINCT key, versions.path FROM records INDEXED BY records_marked CROSS JOIN versions USING (id)
         WHERE written_privacy > 1 AND side = ? AND proposal = '')",
      {number_of(RepoId::vault)}, [](const sql::Row& row) { return std::pair(row.integer(0), row.text(1)); });
}

Result<std::vector<std::pair<Key, int64_t>>> View::stamps() {
  return database_.all("SELECT key, stamp FROM records INDEXED BY records_stamps WHERE NOT copy ORDER BY key", {},
                       [](const sql::Row& row) { return std::pair(row.integer(0), row.integer(1)); });
}

Result<std::optional<StoredRecord>> View::any_under(std::string_view folder, Privacy lowest, Privacy highest) {
  return at(TRY(database_.integer(
      R"(SELECT key FROM records WHERE side = ?1 AND path BETWEEN ?2 || '/' AND ?2 || '0' AND +proposal = ''
           AND privacy BETWEEN ?3 AND ?4 LIMIT 1)",
      {number_of(RepoId::vault), folder, number_of(lowest), number_of(highest)})));
}

Result<std::vector<RecordCount>> View::record_counts() {
  return database_.all("SELECT user_id, scope, domain, privacy, live FROM tallies WHERE total > 0", {},
                       [](const sql::Row& row) {
                         return RecordCount{row.text(0), row.text(1), row.text(2), static_cast<Privacy>(row.integer(3)),
                                            static_cast<size_t>(row.integer(4))};
                       });
}

Result<std::optional<StoredRecord>> View::check_against_file(std::optional<StoredRecord> stored) {
  if (!stored || !stored->proposal.empty()) return stored;
  const std::string path = stored->version.path;
  const Path file = folders_[stored->repo] / path;
  const git::Signature signature = git::state_of(file).signature;
  const auto if_moved_by_write = [&] {
    return recent_writes_ && recent_writes_->has_since(opened_at_, file) ? stored : std::nullopt;
  };
  if (signature == 0) return if_moved_by_write();
  const git::Signature known = TRY(
      database_.integer("SELECT signature FROM files WHERE side = ? AND path = ?", {number_of(stored->repo), path}));
  if (signature == known) return stored;

  const auto page = read_file(file, kMaxPageBytes).value_or(std::nullopt);
  auto version = find_version(path, page.value_or(""), stored->record.id);
  if (!version) return if_moved_by_write();
  const Privacy catalogued = stored->record.privacy;
  stored->record = TRY(effective_record(*this, stored->repo, *version));
  stored->record.privacy = std::max(stored->record.privacy, catalogued);
  stored->version = *std::move(version);
  return stored;
}

Result<std::optional<std::string>> View::page_like(RepoId repo, std::string_view path) {
  return database_.one("SELECT path FROM files WHERE folded = ?1 AND +side = ?2 ORDER BY path = ?3 DESC LIMIT 1",
                       {fold(path), number_of(repo), path}, sql::first_text);
}

Result<std::optional<std::string>> View::folder_like(RepoId repo, const std::string& folder) {
  const auto page = TRY(database_.one(
      "SELECT path FROM files WHERE folded BETWEEN ?1 || '/' AND ?1 || '/' || char(0x10FFFF) AND +side = ?2 LIMIT 1",
      {folder, number_of(repo)}, sql::first_text));
  if (!page) return std::nullopt;
  const auto names = split(*page, '/');
  return join(std::span(names).first(std::min(names.size() - 1, split(folder, '/').size())), "/");
}

Result<std::vector<std::string>> View::pages_in(RepoId repo, std::string_view folder) {
  return database_.all("SELECT path FROM files WHERE side = ? AND folder = ?", {number_of(repo), folder},
                       sql::first_text);
}

Result<std::vector<std::string>> View::pages_without_records() {
  return database_.all(
      "SELECT path FROM files WHERE NOT EXISTS (SELECT 1 FROM records WHERE side = files.side AND path = files.path)",
      {}, sql::first_text);
}

Result<std::optional<std::string>> View::last_folder(RepoId repo, const std::string& prefix) {
  return database_.one(
      "SELECT folder FROM files WHERE side = ? AND folder BETWEEN ? AND ? ORDER BY folder DESC LIMIT 1",
      {number_of(repo), prefix + "0", prefix + ":"}, sql::first_text);
}

Result<std::vector<FileProblem>> View::problems(size_t limit) {
  // Problems of files that are still searched come last, so that the limit does not hide the files that are left out.
  return database_.all(
      R"(SELECT * FROM (
         SELECT path, line, message, privacy,
                EXISTS (SELECT 1 FROM records WHERE side = problems.side AND path = problems.path) AS is_searched
         FROM problems UNION ALL
         SELECT DISTINCT place, line, message, ?2, 0 FROM edited WHERE message != '' UNION ALL
         SELECT path, 1, ?5, ?2, 0 FROM symlinks UNION ALL
         SELECT path, line, iif(id = path, ?3, ?4),
                (SELECT max(privacy) FROM records twin WHERE twin.id = records.id), 0
         FROM records WHERE copy ORDER BY is_searched, 1, 2 LIMIT ?1) ORDER BY 1, 2)",
      {limit, number_of(Privacy::no_upload),
       msg("problem.name_made_private",
           "A note of this name has been made private, so this one is left out. Rename it.")
           .serialize(),
       msg("problem.id_in_other_file", "This record has the same `id` as one in another file, so it is left out.")
           .serialize(),
       kLinkAdvice.serialize()},
      [](const sql::Row& row) {
        return FileProblem{{row.text(0), static_cast<int>(row.integer(1)), Message::deserialize(row.text(2))},
                           static_cast<Privacy>(row.integer(3))};
      });
}

Result<std::optional<std::pair<Instant, Instant>>> View::waiting_edits() {
  return database_.one("SELECT min(seen), max(seen) FROM edited WHERE message IS NULL HAVING count(*) > 0", {},
                       [](const sql::Row& row) { return std::pair(*row.instant(0), *row.instant(1)); });
}

}  // namespace memoor::vault
