#include "access/oauth_store.hpp"

#include "support/log.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace memoor::access {
namespace {

constexpr int kMaxUnapproved = 1'000;
constexpr int kMaxTokensInGrant = 200;
constexpr size_t kFamilyLength = 26;

// A redirect cannot hold a space, so a list of them is joined with spaces. `anchor` is `client_token_hash`.
constexpr const char* kOAuthSchema = R"(
  PRAGMA cache_size = -256;
  CREATE TABLE IF NOT EXISTS registrations (id TEXT PRIMARY KEY, name TEXT, redirect_uris TEXT, secret_hash TEXT,
    approved INTEGER, step TEXT, at INTEGER, error TEXT);
  CREATE TABLE IF NOT EXISTS grants (id TEXT PRIMARY KEY, registration TEXT, anchor TEXT, resource TEXT);
  CREATE TABLE IF NOT EXISTS tokens (hash TEXT PRIMARY KEY, grant_id TEXT, expires_at INTEGER))";

OAuthGrant read_grant(const sql::Row& row) { return {row.text(0), row.text(1), row.text(2), row.text(3)}; }

}  // namespace

Result<std::unique_ptr<OAuthStore>> OAuthStore::open(const Path& file, const Lifetimes& lifetimes) {
  auto store = std::make_unique<OAuthStore>();
  store->lifetimes_ = lifetimes;
  sql::Database database = TRY(sql::Database::open(file, sql::Durability::full));
  TRY(database.transact([&] { return database.script(kOAuthSchema); }));
  const Lock lock(store->mutex);
  store->database_ = std::move(database);
  return store;
}

Result<> OAuthStore::add(const Registration& registration) {
  return database_.transact([&]() REQUIRES(mutex) -> Result<> {
    TRY(database_.run("INSERT INTO registrations VALUES (?, ?, ?, ?, 0, ?, ?, '')",
                      {registration.id, registration.name, join(registration.redirect_uris, " "),
                       registration.secret_hash, name_of(ConnectionStep::registered), now()}));
    return database_.run(
        "DELETE FROM registrations WHERE id IN "
        "(SELECT id FROM registrations WHERE NOT approved ORDER BY at DESC, rowid DESC LIMIT -1 OFFSET ?)",
        {kMaxUnapproved});
  });
}

Result<std::optional<Registration>> OAuthStore::registration(std::string_view id) {
  return database_.one("SELECT * FROM registrations WHERE id = ?", {id}, [](const sql::Row& row) {
    const auto uris = split(row.view(2), ' ');
    return Registration{row.text(0), row.text(1), {uris.begin(), uris.end()}, Message::deserialize(row.text(3))};
  });
}

// These two write to the disk only if something changes, so they can be called on every request.
Result<> OAuthStore::note_step(std::string_view registration, ConnectionStep step) {
  return database_.run(
      "UPDATE registrations SET step = ?1, at = ?2, error = '' WHERE id = ?3 AND (step != ?1 OR error != '')",
      {name_of(step), now(), registration});
}

void OAuthStore::note_error(std::string_view registration, const Message& error) {
  const auto noted = database_.run("UPDATE registrations SET error = ?, at = ? WHERE id = ? AND error = ''",
                                   {error.serialize(), now(), registration});
  if (!noted) log(LogLevel::warning, noted.error().message);
}

Result<std::vector<ConnectionProgress>> OAuthStore::progress() {
  return database_.all("SELECT name, step, at, error FROM registrations ORDER BY at DESC, rowid DESC LIMIT 100", {},
                       [](const sql::Row& row) {
                         return ConnectionProgress{
                             row.text(0), parse_name<ConnectionStep>(row.view(1)).value_or(ConnectionStep::registered),
                             *row.instant(2), Message::deserialize(row.text(3))};
                       });
}

Result<std::string> OAuthStore::add_grant(std::string_view registration, std::string_view client_token_hash,
                                          std::string_view resource) {
  std::string family = random_name(kFamilyLength);
  TRY(database_.transact([&]() REQUIRES(mutex) -> Result<> {
    TRY(database_.run("UPDATE registrations SET approved = 1 WHERE id = ?", {registration}));
    TRY(note_step(registration, ConnectionStep::approved));
    return database_.run("INSERT INTO grants VALUES (?, ?, ?, ?)",
                         {sha256(family), registration, client_token_hash, resource});
  }));
  return family;
}

Result<std::optional<OAuthGrant>> OAuthStore::grant_of_family(std::string_view family) {
  return database_.one("SELECT * FROM grants WHERE id = ?", {sha256(family)}, read_grant);
}

Result<std::vector<OAuthGrant>> OAuthStore::grants() { return database_.all("SELECT * FROM grants", {}, read_grant); }

Result<> OAuthStore::remove_grant(const OAuthGrant& grant) {
  return database_.transact([&]() REQUIRES(mutex) -> Result<> {
    TRY(database_.run("DELETE FROM tokens WHERE grant_id = ?", {grant.id}));
    return database_.run("DELETE FROM grants WHERE id = ?", {grant.id});
  });
}

Result<TokenPair> OAuthStore::add_tokens(std::string_view family) {
  TokenPair pair{fmt("{}{}", kAccessPrefix, random_name(40)), fmt("{}{}{}", kRefreshPrefix, family, random_name(32)),
                 lifetimes_.access_token};
  const std::string grant = sha256(family);
  const Instant time = now();
  TRY(database_.run("INSERT INTO tokens VALUES (?1, ?2, ?3), (?4, ?2, ?5)",
                    {sha256(pair.access_token), grant, time + lifetimes_.access_token, sha256(pair.refresh_token),
                     time + lifetimes_.refresh_token}));
  TRY(
      database_.run("DELETE FROM tokens WHERE expires_at < ? OR rowid IN "
                    "(SELECT rowid FROM tokens WHERE grant_id = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                    {time, grant, kMaxTokensInGrant}));
  return pair;
}

Result<TokenPair> OAuthStore::issue(std::string_view family) {
  TokenPair pair{};
  TRY(database_.transact([&]() REQUIRES(mutex) -> Result<> {
    pair = TRY(add_tokens(family));
    return {};
  }));
  return pair;
}

Result<std::optional<OAuthGrant>> OAuthStore::grant_of_access_token(std::string_view token) {
  return database_.one("SELECT grants.* FROM tokens JOIN grants ON id = grant_id WHERE hash = ? AND expires_at >= ?",
                       {sha256(token), now()}, read_grant);
}

Result<> OAuthStore::remove_token(std::string_view token) {
  return database_.run("DELETE FROM tokens WHERE hash = ?", {sha256(token)});
}

std::string_view OAuthStore::family_of(std::string_view refresh_token) {
  return refresh_token.starts_with(kRefreshPrefix) ? refresh_token.substr(kRefreshPrefix.size(), kFamilyLength) : "";
}

Result<std::optional<TokenPair>> OAuthStore::rotate(std::string_view refresh_token) {
  std::optional<TokenPair> pair;
  TRY(database_.transact([&]() REQUIRES(mutex) -> Result<> {
    const Instant time = now();
    TRY(database_.run("UPDATE tokens SET expires_at = min(expires_at, ?) WHERE hash = ? AND expires_at >= ?",
                      {time + lifetimes_.refresh_grace, sha256(refresh_token), time}));
    if (database_.changes() > 0) pair = TRY(add_tokens(family_of(refresh_token)));
    return {};
  }));
  return pair;
}

}  // namespace memoor::access
