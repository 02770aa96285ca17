#include "access/sign_in_store.hpp"

#include "support/json.hpp"
#include "support/log.hpp"

namespace memoor::access {
namespace {

constexpr const char* kSignInSchema = R"(
  PRAGMA cache_size = -64;
  CREATE TABLE IF NOT EXISTS sign_ins (id TEXT PRIMARY KEY, name TEXT, created_at INTEGER, last_used_at INTEGER,
    hash TEXT UNIQUE);
  CREATE TABLE IF NOT EXISTS origins (id TEXT PRIMARY KEY, token_hash TEXT);
  CREATE TRIGGER IF NOT EXISTS drop_origin AFTER DELETE ON sign_ins BEGIN DELETE FROM origins WHERE id = old.id; END;
  CREATE TEMP VIEW traced AS SELECT id, name, created_at, last_used_at, coalesce(token_hash, '') AS token_hash, hash,
    sign_ins.rowid AS place FROM sign_ins LEFT JOIN origins USING (id);
  CREATE TABLE IF NOT EXISTS mark AS SELECT lower(hex(randomblob(4))) AS value)";

SignIn read_sign_in(const sql::Row& row) {
  return {row.text(0), row.text(1), *row.instant(2), *row.instant(3), row.text(4)};
}

}  // namespace

Json to_json(const SignIn& sign_in) {
  Json json;
  json["id"] = sign_in.id;
  json["name"] = sign_in.name;
  json["created_at"] = format_instant(sign_in.created_at);
  json["last_used_at"] = format_instant(sign_in.last_used_at);
  return json;
}

Result<std::unique_ptr<SignInStore>> SignInStore::open(const Path& file, const Lifetimes& lifetimes,
                                                       Registry& registry) {
  auto store = std::make_unique<SignInStore>();
  store->registry_ = &registry;
  store->lifetimes_ = lifetimes;
  sql::Database& database = store->database_;
  database = TRY(sql::Database::open(file, sql::Durability::full));
  TRY(database.transact([&] { return database.script(kSignInSchema); }));
  TRY(database.each("SELECT value FROM mark", {}, [&](const sql::Row& row) { store->mark_ = row.text(0); }));
  return store;
}

Result<bool> SignInStore::is_owners(const std::string& token_hash) {
  if (token_hash.empty()) return true;
  const auto client = TRY(registry_->holder_of_hash(token_hash));
  return client && client->is_owner() && client->is_live(now());
}

Result<bool> SignInStore::could_link(const Client& maker) {
  const bool is_signed_out = !maker.sign_in.empty() &&
                             TRY(database_.integer("SELECT count(*) FROM sign_ins WHERE id = ?", {maker.sign_in})) == 0;
  if (is_signed_out) return false;
  return is_owners(maker.token_hash);
}

SignInLink SignInStore::add_link(const Client& maker) {
  const std::scoped_lock lock(mutex_);
  const Instant expires_at = now() + lifetimes_.link;
  return {links_.add(maker, expires_at), expires_at};
}

Result<std::optional<NewSignIn>> SignInStore::redeem(std::string_view code, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const Client* maker = links_.find(code);
  if (maker == nullptr || !TRY(could_link(*maker))) return std::nullopt;
  const Instant time = now();
  NewSignIn made{{random_name(12), std::string(name), time, time, maker->token_hash}, random_name(40)};
  TRY(database_.transact([&]() -> Result<> {
    TRY(database_.run("DELETE FROM sign_ins WHERE last_used_at <= ?", {time - lifetimes_.sign_in}));
    TRY(database_.run("INSERT INTO origins VALUES (?, ?)", {made.sign_in.id, made.sign_in.token_hash}));
    return database_.run("INSERT INTO sign_ins VALUES (?, ?, ?, ?, ?)",
                         {made.sign_in.id, name, time, time, sha256(made.secret)});
  }));
  links_.remove(code);
  return made;
}

Result<std::optional<SignIn>> SignInStore::holder(std::string_view secret) {
  const std::scoped_lock lock(mutex_);
  const Instant time = now();
  auto found = TRY(database_.one("SELECT * FROM traced WHERE hash = ? AND last_used_at > ?",
                                 {sha256(secret), time - lifetimes_.sign_in}, read_sign_in));
  if (found && !TRY(is_owners(found->token_hash))) return std::nullopt;
  if (found && time - found->last_used_at >= std::chrono::minutes(1)) {
    const auto noted = database_.run("UPDATE sign_ins SET last_used_at = ? WHERE id = ?", {time, found->id});
    if (!noted) log(LogLevel::warning, noted.error().message);
  }
  return found;
}

Result<std::vector<SignIn>> SignInStore::all() {
  const std::scoped_lock lock(mutex_);
  auto stored = TRY(database_.all("SELECT * FROM traced WHERE last_used_at > ? ORDER BY place",
                                  {now() - lifetimes_.sign_in}, read_sign_in));
  std::vector<SignIn> live;
  for (SignIn& sign_in : stored) {
    if (TRY(is_owners(sign_in.token_hash))) {
      live.push_back(std::move(sign_in));
    } else {
      // Once the owner has seen it gone, it must not come back with its client's role or a later expiry.
      TRY(database_.run("DELETE FROM sign_ins WHERE id = ?", {sign_in.id}));
    }
  }
  return live;
}

Result<SignIn> SignInStore::remove(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  auto removed = TRY(database_.one("SELECT * FROM traced WHERE id = ?", {id}, read_sign_in));
  if (!removed) return fail(Code::not_found, "There is no such sign-in.", "`GET /v1/sign-ins` lists them.");
  TRY(database_.run("DELETE FROM sign_ins WHERE id = ?", {id}));
  return *std::move(removed);
}

}  // namespace memoor::access
