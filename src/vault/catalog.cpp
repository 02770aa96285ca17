#include "vault/catalog.hpp"

#include "support/crypto.hpp"
#include "support/time_zone.hpp"

namespace memoor::vault {
namespace {

/// Raise this when the schema changes, or when a file would be parsed differently.
constexpr int kVersion = 13;

// A `side` column holds a `RepoId`, and `stage` a `TransactionState`. `copy` marks a record that is left out because
// another has the same id. In queries, `+column` keeps SQLite from choosing the index of that column.
constexpr const char* kSchema = R"(
  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
  INSERT INTO settings VALUES ('identity', hex(randomblob(8)));

  CREATE TABLE files (side INT, path TEXT, folder TEXT, folded TEXT, signature INT, PRIMARY KEY (side, path)) WITHOUT ROWID;
  CREATE INDEX files_by_folder ON files (side, folder, signature);
  CREATE INDEX files_by_folded ON files (folded);
  CREATE TABLE problems (side INT, path TEXT, line INT, message TEXT, privacy INT);
  CREATE INDEX problems_by_path ON problems (side, path);
  CREATE TABLE symlinks (path TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE edited (path TEXT PRIMARY KEY, signature INT, seen INT, place TEXT, line INT, message TEXT) WITHOUT ROWID;
  CREATE INDEX edited_waiting ON edited (seen) WHERE message IS NULL;
  CREATE INDEX edited_withheld ON edited (place, line, message) WHERE message != '';

  CREATE TABLE records (key INTEGER PRIMARY KEY AUTOINCREMENT, stamp INT, id TEXT, side INT, path TEXT, line INT,
    proposal TEXT, audience TEXT, copy INT DEFAULT 0, user_id TEXT, scope TEXT, domain TEXT, privacy INT,
    written_privacy INT, status INT, retired INT, kind INT, pinned INT, in_profile INT, client TEXT, time INT,
    expires INT, repeat_key TEXT, kept INT, block TEXT);
  CREATE INDEX records_by_id ON records (id);
  CREATE INDEX records_by_path ON records (side, path);
  CREATE INDEX records_by_time ON records (time);
  CREATE INDEX records_by_scope ON records (scope, time);
  CREATE INDEX records_by_text ON records (repeat_key);
  CREATE INDEX records_stamps ON records (key, stamp, copy);
  CREATE INDEX records_by_expiry ON records (expires) WHERE expires IS NOT NULL AND NOT retired;
  CREATE INDEX records_by_proposal ON records (proposal) WHERE proposal != '';
  CREATE INDEX records_proposed ON records (time) WHERE proposal != '';
  CREATE INDEX records_pinned ON records (time) WHERE pinned;
  CREATE INDEX records_chosen ON records (time) WHERE in_profile;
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

}  // namespace

Digest digest_of(std::string_view text) { return std::stoll(sha256(text).substr(0, 15), nullptr, 16); }

Result<sql::Database> open_catalog(const Path& file) {
  return sql::Database::open_disposable(file, version_in_local_zone(kVersion), kSchema);
}

Result<> set_catalog_setting(sql::Database& catalog, std::string_view name, std::string_view value) {
  return catalog.run("REPLACE INTO settings VALUES (?, ?)", {name, value});
}

}  // namespace memoor::vault
