#include "access/access_merge.hpp"

#include "access/audit_log.hpp"
#include "access/oauth_store.hpp"
#include "access/registry.hpp"
#include "support/text.hpp"

namespace memoor::access {
namespace {

// `known` has the backup's clients whose listed name, which ends at `kNumberMark`, the later home has too.
constexpr const char* kKnownClients = R"(
  CREATE TEMP TABLE known AS SELECT name FROM main.clients WHERE substr(name, 1, instr(name || '~', '~') - 1) IN
    (SELECT substr(name, 1, instr(name || '~', '~') - 1) FROM later.clients))";

constexpr const char* kChangedClients = R"(
  SELECT name FROM (
    SELECT name, role, user, domains, scopes, privacy, expires_at, revoked_at, hash
      FROM main.clients LEFT JOIN main.tokens ON client = name WHERE name IN known
    EXCEPT SELECT name, role, user, domains, scopes, privacy, expires_at, revoked_at, hash
      FROM later.clients LEFT JOIN later.tokens ON client = name))";

// If the list of clients was lost and started anew, only the audit log still knows of a change.
constexpr const char* kDropDoubtfulTokens = R"(
  DELETE FROM main.tokens WHERE client NOT IN known AND (?1 OR EXISTS (
    SELECT 1 FROM later_audit.attempts WHERE time >= ?2 AND result = 'applied'
      AND operation IN ('CLIENT_REVOKE', 'CLIENT_ROTATE', 'CLIENT_UPDATE')
      AND target IN (client, substr(client, 1, instr(client || '~', '~') - 1))))
  RETURNING client)";

// A grant is anchored to its client's token, so the backup's grants stay only for the clients that come back.
constexpr const char* kDropKnownClients = R"(
  DELETE FROM main.tokens WHERE client IN known;
  DELETE FROM main.clients WHERE name IN known;
  DELETE FROM oauth.grants WHERE anchor NOT IN (SELECT hash FROM main.tokens);
  DELETE FROM oauth.tokens WHERE grant_id NOT IN (SELECT id FROM oauth.grants))";

/// Makes the databases that are missing, and brings older ones to the present format.
Result<> lay_out_databases(const Home& home) {
  TRY(Registry::open(home.clients_db()));
  TRY(OAuthStore::open(home.oauth_db(), {}));
  TRY(AuditLog::open(home.audit_db()));
  return {};
}

/// Copies every table of one attached database into another, in place of the rows with the same keys.
Result<> copy_rows(sql::Database& database, std::string_view from, std::string_view to) {
  const std::string tables = fmt("SELECT name FROM {}.sqlite_schema WHERE type = 'table'", from);
  for (const std::string& table : TRY(database.all(tables, {}, sql::first_text))) {
    TRY(database.run(fmt(R"(REPLACE INTO {0}."{2}" SELECT * FROM {1}."{2}")", to, from, table)));
  }
  return {};
}

Result<> take_later_sign_ins(const Home& restored, const Home& later) {
  std::error_code error;
  std::filesystem::remove(restored.sign_ins_db(), error);
  if (!error && exists(later.sign_ins_db(), error)) copy_file(later.sign_ins_db(), restored.sign_ins_db(), error);
  return error ? file_error("write", restored.sign_ins_db(), error) : Result<>();
}

}  // namespace

Result<AccessMerge> merge_access(const Home& restored, const Home& later, Instant since) {
  std::error_code ignored;
  const bool has_lost_clients = !exists(later.clients_db(), ignored);
  TRY(lay_out_databases(restored));
  TRY(lay_out_databases(later));
  sql::Database database = TRY(sql::Database::open(restored.clients_db(), sql::Durability::full));
  for (const auto& [name, file] : {std::pair("oauth", restored.oauth_db()),
                                   {"later", later.clients_db()},
                                   {"later_oauth", later.oauth_db()},
                                   {"later_audit", later.audit_db()}}) {
    TRY(database.run("ATTACH ? AS ?", {file.native(), name}));
  }
  TRY(database.script(kKnownClients));
  AccessMerge merge;
  merge.changed = TRY(database.all(kChangedClients, {}, sql::first_text));
  merge.without_token = TRY(database.all(kDropDoubtfulTokens, {has_lost_clients, since}, sql::first_text));
  TRY(database.script(kDropKnownClients));
  TRY(copy_rows(database, "later", "main"));
  TRY(copy_rows(database, "later_oauth", "oauth"));
  TRY(take_later_sign_ins(restored, later));
  return merge;
}

Result<Instant> last_attempt_time(const Home& home) {
  TRY(AuditLog::open(home.audit_db()));
  sql::Database database = TRY(sql::Database::open(home.audit_db(), sql::Durability::full));
  return Instant(std::chrono::seconds(TRY(database.integer("SELECT max(time) FROM attempts"))));
}

Result<> merge_audit(const Home& restored, const Home& later, Instant since) {
  TRY(AuditLog::open(later.audit_db()));
  sql::Database database = TRY(sql::Database::open(restored.audit_db(), sql::Durability::full));
  TRY(database.run("ATTACH ? AS later", {later.audit_db().native()}));
  return database.run(R"(
    INSERT INTO main.attempts SELECT NULL, time, caller, operation, target, result, transaction_id, revision
      FROM later.attempts AS theirs WHERE time >= ? AND NOT EXISTS (
        SELECT 1 FROM main.attempts AS ours
          WHERE (ours.number, ours.time, ours.operation) = (theirs.number, theirs.time, theirs.operation))
      ORDER BY number)",
                      {since});
}

}  // namespace memoor::access
