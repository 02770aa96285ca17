#include "access/sign_in_store.hpp"

#include "support/json.hpp"
#include "support/log.hpp"

namespace memoor::access {
namespace {

constexpr const char* kSignInSchema = R"(
  PRAGMA cache_size = -64;
  CREATE TABLE IF NOT EXISTS sign_ins (id TEXT PRIMARY KEY, name TEXT, created_at INTEGER, last_used_at INTEGER,
    hash TEXT UNIQUE);
  CREATE TABLE IF NOT EXISTS mark AS SELECT lower(hex(randomblob(4))) AS value)";

SignIn read_sign_in(const sql::Row& row) { return {row.text(0), row.text(1), *row.instant(2), *row.instant(3)}; }

}  // namespace

Json to_json(const SignIn& sign_in) {
  Json json;
  json["id"] = sign_in.id;
  json["name"] = sign_in.name;
  json["created_at"] = format_instant(sign_in.created_at);
  json["last_used_at"] = format_instant(sign_in.last_used_at);
  return json;
}

Result<std::unique_ptr<SignInStore>> SignInStore::open(const Path& file, const Lifetimes& lifetimes) {
  auto store = std::make_unique<SignInStore>();
  store->lifetimes_ = lifetimes;
  sql::Database& database = store->database_;
  database = TRY(sql::Database::open(file, sql::Durability::full));
  TRY(database.transact([&] { return database.script(kSignInSchema); }));
  TRY(database.each("SELECT value FROM mark", {}, [&](const sql::Row& row) { store->mark_ = row.text(0); }));
  return store;
}

SignInLink SignInStore::add_link() {
  const std::scoped_lock lock(mutex_);
  const Instant expires_at = now() + lifetimes_.link;
  return {links_.add({}, expires_at), expires_at};
}

Result<std::optional<NewSignIn>> SignInStore::redeem(std::string_view code, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  if (links_.find(code) == nullptr) return std::nullopt;
  const Instant time = now();
  NewSignIn made{{random_name(12), std::string(name), time, time}, random_name(40)};
  TRY(database_.run("DELETE FROM sign_ins WHERE last_used_at <= ?", {time - lifetimes_.sign_in}));
  TRY(database_.run("INSERT INTO sign_ins VALUES (?, ?, ?, ?, ?)",
                    {made.sign_in.id, name, time, time, sha256(made.secret)}));
  links_.remove(code);
  return made;
}

Result<std::optional<SignIn>> SignInStore::holder(std::string_view secret) {
  const std::scoped_lock lock(mutex_);
  const Instant time = now();
  auto found = TRY(database_.one("SELECT * FROM sign_ins WHERE hash = ? AND last_used_at > ?",
                                 {sha256(secret), time - lifetimes_.sign_in}, read_sign_in));
  if (found && time - found->last_used_at >= std::chrono::minutes(1)) {
    const auto noted = database_.run("UPDATE sign_ins SET last_used_at = ? WHERE id = ?", {time, found->id});
    if (!noted) log(LogLevel::warning, noted.error().message);
  }
  return found;
}

Result<std::vector<SignIn>> SignInStore::all() {
  const std::scoped_lock lock(mutex_);
  return database_.all("SELECT * FROM sign_ins WHERE last_used_at > ? ORDER BY rowid", {now() - lifetimes_.sign_in},
                       read_sign_in);
}

Result<SignIn> SignInStore::remove(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  auto removed = TRY(database_.one("DELETE FROM sign_ins WHERE id = ? RETURNING *", {id}, read_sign_in));
  if (!removed) return fail(Code::not_found, "There is no such sign-in.", "`GET /v1/sign-ins` lists them.");
  return *std::move(removed);
}

}  // namespace memoor::access
