// Keeping the catalog's files and records.

#include "vault/cataloguer.hpp"

#include "record/sync_copies.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/members.hpp"
#include "support/text.hpp"
#include "vault/edited.hpp"
#include "vault/links.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

/// Raise it when the schema changes, or when a file would be read differently.
constexpr int kVersion = 6;

constexpr const char* kSchema = R"(
  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
  INSERT INTO settings VALUES ('identity', hex(randomblob(8)));

  CREATE TABLE files (side INT, path TEXT, folder TEXT, folded TEXT, signature INT, PRIMARY KEY (side, path)) WITHOUT ROWID;
  CREATE INDEX files_by_folder ON files (side, folder, signature);
  CREATE INDEX files_by_folded ON files (folded);
  CREATE TABLE problems (side INT, path TEXT, line INT, message TEXT, privacy INT);
  CREATE INDEX problems_by_path ON problems (side, path);
  CREATE TABLE edited (path TEXT PRIMARY KEY, signature INT, seen INT, place TEXT, line INT, message TEXT) WITHOUT ROWID;
  CREATE INDEX edited_waiting ON edited (seen) WHERE message IS NULL;
  CREATE INDEX edited_withheld ON edited (place, line, message) WHERE message != '';

  CREATE TABLE records (key INTEGER PRIMARY KEY AUTOINCREMENT, stamp INT, id TEXT, side INT, path TEXT, line INT,
    proposal TEXT, audience TEXT, copy INT DEFAULT 0, user_id TEXT, scope TEXT, domain TEXT, privacy INT,
    written_privacy INT, status INT, retired INT, kind INT, pinned INT, client TEXT, time INT, expires INT,
    repeat_key TEXT, kept INT, block TEXT);
  CREATE INDEX records_by_id ON records (id);
  CREATE INDEX records_by_path ON records (side, path);
  CREATE INDEX records_by_time ON records (time);
  CREATE INDEX records_by_text ON records (repeat_key);
  CREATE INDEX records_stamps ON records (key, stamp, copy);
  CREATE INDEX records_by_expiry ON records (expires) WHERE expires IS NOT NULL AND NOT retired;
  CREATE INDEX records_by_proposal ON records (proposal) WHERE proposal != '';
  CREATE INDEX records_pinned ON records (time) WHERE pinned;
  CREATE INDEX records_kept ON records (path) WHERE kept;
  CREATE INDEX records_marked ON records (side) WHERE written_privacy > 1;
  CREATE INDEX records_copies ON records (path) WHERE copy;

  CREATE TABLE names (name INT, use INT, key INT, PRIMARY KEY (key, name, use)) WITHOUT ROWID;
  CREATE INDEX names_by_name ON names (name, use);
  CREATE TRIGGER drop_names AFTER DELETE ON records BEGIN DELETE FROM names WHERE key = old.key; END;

  CREATE TABLE open_sentences (key INT, digest INT, PRIMARY KEY (key, digest)) WITHOUT ROWID;
  CREATE INDEX open_sentences_by_digest ON open_sentences (digest);
  CREATE TRIGGER drop_sentences AFTER DELETE ON records BEGIN DELETE FROM open_sentences WHERE key = old.key; END;

  CREATE TABLE tallies (user_id TEXT, scope TEXT, domain TEXT, privacy INT, live INT, total INT,
    PRIMARY KEY (user_id, scope, domain, privacy)) WITHOUT ROWID;
  CREATE TRIGGER count_in AFTER INSERT ON records WHEN new.proposal = '' BEGIN
    INSERT INTO tallies VALUES (new.user_id, new.scope, new.domain, new.privacy, NOT new.retired, 1)
      ON CONFLICT DO UPDATE SET live = live + excluded.live, total = total + 1;
  END;
  CREATE TRIGGER count_out AFTER DELETE ON records WHEN old.proposal = '' BEGIN
    UPDATE tallies SET live = live - (NOT old.retired AND NOT old.copy), total = total - 1
      WHERE (user_id, scope, domain, privacy) = (old.user_id, old.scope, old.domain, old.privacy);
  END;
  CREATE TRIGGER count_copies AFTER UPDATE OF copy ON records WHEN NOT old.retired BEGIN
    UPDATE tallies SET live = live + old.copy - new.copy
      WHERE (user_id, scope, domain, privacy) = (old.user_id, old.scope, old.domain, old.privacy);
  END;

  CREATE TABLE commits (sequence INTEGER PRIMARY KEY AUTOINCREMENT, side INT, id TEXT, time INT, is_transaction INT);
  CREATE INDEX commits_by_id ON commits (id);
  CREATE INDEX commits_by_side ON commits (side);
  CREATE TABLE versions (id TEXT, sequence INT, path TEXT, hash TEXT);
  CREATE INDEX versions_by_id ON versions (id, sequence);
  CREATE TABLE transactions (number INTEGER PRIMARY KEY, id TEXT UNIQUE, side INT, stage INT, commit_id TEXT,
    client TEXT, fingerprint TEXT, undoes TEXT, time INT);
  CREATE INDEX transactions_by_time ON transactions (time);
  CREATE INDEX transactions_by_stage ON transactions (stage, time);
  CREATE INDEX transactions_by_undo ON transactions (undoes) WHERE undoes != '')";

bool is_kept_closed(const Record& record, const Version& version, const Policy& policy) {
  return record.privacy >= Privacy::sensitive && record.privacy > level_as_written(version, policy);
}

/// The date that other programs write into a note's header.
std::optional<Instant> date_in_header(const Record& record) {
  if (record.other_fields.empty()) return std::nullopt;
  const Json fields = parse_json(record.other_fields).value_or(Json());
  for (const char* key : {"created", "created_at", "date"}) {
    if (const auto date = parse_timestamp(text_of(fields, key))) return date->instant;
  }
  return std::nullopt;
}

}  // namespace

Result<sql::Database> open_catalog(const Path& file) { return sql::Database::open_disposable(file, kVersion, kSchema); }

Result<> Cataloguer::set(std::string_view name, std::string_view value) {
  return database_.run("REPLACE INTO settings VALUES (?, ?)", {name, value});
}

Result<Stored> Cataloguer::stored_from(Side side, Version version, Instant seen, const Note* proposal) {
  const Privacy kept =
      proposal != nullptr ? TRY(view_.ledger().level_of(version.record.id)) : TRY(remember(side, version));
  Stored stored{.side = side, .record = TRY(with_kept_level(view_, version, kept))};
  const Record& record = stored.record;
  stored.time = record.recorded_at ? record.recorded_at->instant : record.starts().value_or(seen);
  if (proposal != nullptr) {
    stored.proposal = proposal->transaction;
    stored.audience = proposal->client;
  }
  const std::string digest =
      sha256(fmt("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", is_kept_closed(stored.record, version, view_.policy()),
                 number_of(side), version.path, record.domain, name_of(record.privacy), name_of(version.record.privacy),
                 stored.proposal, version.block));
  stored.stamp = std::stoll(digest.substr(0, 15), nullptr, 16);
  stored.version = std::move(version);
  return stored;
}

Result<> Cataloguer::insert(Stored stored) {
  const Record& record = stored.record;
  TRY(database_.run(
      "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {stored.stamp,
       record.id,
       number_of(stored.side),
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
       record.client,
       stored.time,
       record.expires(),
       repeat_key(record.content),
       is_kept_closed(record, stored.version, view_.policy()),
       stored.version.block}));
  stored.key = database_.last_rowid();
  first_new_key_ = std::min(first_new_key_, stored.key);
  TRY(enter_names(database_, stored));
  TRY(enter_sentences(stored));
  const auto added = delta_.added.emplace(stored.key, std::move(stored)).first;
  return mark_copies(std::string(added->second.record.id));
}

Result<> Cataloguer::erase(Key key, const std::string& id) {
  TRY(database_.run("DELETE FROM records WHERE key = ?", {key}));
  if (delta_.added.erase(key) == 0) delta_.removed.push_back(key);
  return mark_copies(id);
}

/// Of the records that share an id, one counts: a private one, or else one whose file is not named like a copy, a live
/// one, the one with the shortest path.
Result<> Cataloguer::mark_copies(const std::string& id) {
  auto twins = TRY(database_.all(
      "SELECT key, copy, path FROM records WHERE id = ? AND +proposal = '' ORDER BY side DESC, retired, length(path), "
      "path",
      {id}, [](const sql::Row& row) { return std::tuple(row.integer(0), row.integer(1) != 0, row.text(2)); }));
  if (twins.size() > 1) {
    std::ranges::stable_partition(twins, [](const auto& twin) { return !original_of(std::get<std::string>(twin)); });
  }
  for (const auto& [key, was_copy, path] : twins) {
    const bool is_copy = key != std::get<Key>(twins.front());
    if (is_copy == was_copy) continue;
    TRY(database_.run("UPDATE records SET copy = ? WHERE key = ?", {is_copy, key}));
    if (is_copy) {
      if (delta_.added.erase(key) == 0) delta_.removed.push_back(key);
    } else if (auto stored = TRY(view_.at(key))) {
      // Under a new key, since the listener has been told that this one is gone.
      TRY(database_.run("DELETE FROM records WHERE key = ?", {key}));
      return insert(*std::move(stored));
    }
  }
  return {};
}

Result<> Cataloguer::look_at(Side side, const std::string& path) {
  const FileState state = state_of(view_.folder(side) / path);
  const auto known = TRY(database_.one("SELECT signature FROM files WHERE side = ? AND path = ?",
                                       {number_of(side), path}, [](const sql::Row& row) { return row.integer(0); }));
  if (state.signature == 0 ? !known : known == state.signature) return {};

  const bool is_vault = side == Side::vault;
  const bool skips = is_vault && is_skipped(path, view_.policy(), TRY(view_.repository(side)), TRY(view_.head(side)));
  const auto text = state.signature == 0 ? std::nullopt
                    : skips              ? std::optional(std::string())
                                         : read_page(view_.folder(side), path);
  const bool is_copy = text && *text && !skips && is_sync_copy(path);
  if (is_vault && is_copy) TRY(remember_unread(path, **text));
  // A private folder that is also ignored would be read once it has another name.
  if (skips && kept_rule_for(path, "", view_.policy()) != nullptr) {
    TRY(remember_unread(path, read_page(view_.folder(side), path).value_or(std::nullopt).value_or("")));
  }
  TRY(put_page(side, path, text && !is_copy ? *text : "", state));
  if (is_vault && text && !skips) TRY(note_edit(view_, path, *text, state.signature));
  if (is_vault && (!text || skips)) TRY(forget_edit(view_, path));
  if (text && !is_copy) return {};
  return database_.run("INSERT INTO problems VALUES (?, ?, 1, ?, ?)",
                       {number_of(side), path, is_copy ? kSyncCopyAdvice : std::string_view(text.error().message),
                        number_of(Privacy::no_upload)});
}

Result<> Cataloguer::put_page(Side side, const std::string& path, const std::optional<std::string>& text,
                              FileState state) {
  const sql::Values file = {number_of(side), path};
  TRY(text ? database_.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
                           {number_of(side), path, folder_of(path), fold(path), state.signature})
           : database_.run("DELETE FROM files WHERE side = ? AND path = ?", file));
  TRY(database_.run("DELETE FROM problems WHERE side = ? AND path = ?", file));

  std::map<int64_t, std::pair<Key, std::string>> old;
  TRY(database_.each("SELECT stamp, key, id FROM records WHERE side = ? AND path = ? AND +proposal = ''", file,
                     [&](const sql::Row& row) { old[row.integer(0)] = {row.integer(1), row.text(2)}; }));
  Page page = text ? parse_page(path, *text) : Page();
  Privacy privacy = side == Side::state ? Privacy::no_upload : place({}, path, view_.policy()).privacy;
  if (side == Side::vault && text && page.entries.empty()) {
    TRY(remember_unread(path, *text));
    privacy = std::max(privacy, TRY(view_.ledger().level_of(path)));
  }
  std::vector<Stored> fresh;
  for (Entry& entry : page.entries) {
    Stored stored = TRY(stored_from(side, version_of(path, *text, std::move(entry)), state.modified, nullptr));
    privacy = std::max(privacy, stored.record.privacy);
    if (old.erase(stored.stamp) == 0) fresh.push_back(std::move(stored));
  }
  for (const auto& [stamp, gone] : old) TRY(erase(gone.first, gone.second));
  for (Stored& stored : fresh) {
    // A file's own time is lost in a clone, so its first commit dates it where there is one.
    if (!stored.record.starts()) {
      const auto dated = date_in_header(stored.record);
      stored.time = dated ? *dated : TRY(view_.provenance(stored)).created_at.value_or(stored.time);
    }
    TRY(insert(std::move(stored)));
  }
  for (const Problem& problem : page.problems) {
    TRY(database_.run("INSERT INTO problems VALUES (?, ?, ?, ?, ?)",
                      {number_of(side), path, problem.line, problem.message, number_of(privacy)}));
  }
  return {};
}

Result<> Cataloguer::sign(Side side, const std::string& path, Signature signature) {
  return database_.run("UPDATE files SET signature = ? WHERE side = ? AND path = ?",
                       {signature, number_of(side), path});
}

}  // namespace memoor::vault
