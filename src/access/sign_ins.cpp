#include "access/sign_ins.hpp"

#include "support/log.hpp"

namespace memoor::access {
namespace {

constexpr std::string_view kManageSignIns = "manage sign-ins";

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

Result<std::unique_ptr<SignIns>> SignIns::open(const Path& file, const Lifetimes& lifetimes, Registry& registry,
                                               AuditLog& audit) {
  std::unique_ptr<SignIns> sign_ins(new SignIns(lifetimes, registry, audit));
  sql::Database database = TRY(sql::Database::open(file, sql::Durability::full));
  TRY(database.transact([&] { return database.script(kSignInSchema); }));
  TRY(database.each("SELECT value FROM mark", {}, [&](const sql::Row& row) { sign_ins->home_id_ = row.text(0); }));
  const Lock lock(sign_ins->mutex_);
  sign_ins->database_ = std::move(database);
  return sign_ins;
}

Result<bool> SignIns::has_owner_rights(const std::string& token_hash) {
  if (token_hash.empty()) return true;
  const auto client = TRY(registry_.client_of_token_hash(token_hash));
  return client && client->is_owner() && client->is_live(now());
}

Result<bool> SignIns::may_make_links(const Client& maker) {
  const bool is_signed_out = !maker.sign_in.empty() &&
                             TRY(database_.integer("SELECT count(*) FROM sign_ins WHERE id = ?", {maker.sign_in})) == 0;
  if (is_signed_out) return false;
  return has_owner_rights(maker.token_hash);
}

Result<SignInLink> SignIns::add_link(const Client& caller) {
  TRY(require_role(caller, Role::owner, kManageSignIns));
  const Lock lock(mutex_);
  const Instant expires_at = now() + lifetimes_.link;
  return SignInLink{links_.add(caller, expires_at), expires_at};
}

Result<std::optional<NewSignIn>> SignIns::redeem_link(const SignInRequest& request) {
  const Lock lock(mutex_);
  const Client* maker = links_.find(request.code);
  if (maker == nullptr || !TRY(may_make_links(*maker))) return std::nullopt;
  const Instant time = now();
  NewSignIn made{{random_name(12), request.name, time, time, maker->token_hash}, random_name(40)};
  TRY(database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    TRY(database_.run("DELETE FROM sign_ins WHERE last_used_at <= ?", {time - lifetimes_.sign_in}));
    TRY(database_.run("INSERT INTO origins VALUES (?, ?)", {made.sign_in.id, made.sign_in.token_hash}));
    return database_.run("INSERT INTO sign_ins VALUES (?, ?, ?, ?, ?)",
                         {made.sign_in.id, request.name, time, time, sha256(made.secret)});
  }));
  links_.remove(request.code);
  return made;
}

Result<NewSignIn> SignIns::sign_in(const SignInRequest& request) {
  auto made = TRY(redeem_link(request));
  if (!made) {
    audit_.add_unauthorized("", "SIGN_IN");
    return fail(Code::unauthorized,
                msg("sign_in.bad_link",
                    "This sign-in link is unknown, has been used or has expired, or whoever made it is locked out."),
                kLoginHint);
  }
  audit_.add(local_owner().name, "SIGN_IN", "");
  return *std::move(made);
}

Result<SignIn> SignIns::authenticate(std::string_view secret) {
  const Lock lock(mutex_);
  const Instant time = now();
  auto found = TRY(database_.one("SELECT * FROM traced WHERE hash = ? AND last_used_at > ?",
                                 {sha256(secret), time - lifetimes_.sign_in}, read_sign_in));
  if (!found || !TRY(has_owner_rights(found->token_hash))) {
    return fail(Code::unauthorized, msg("sign_in.required", "This browser is not signed in."), kLoginHint);
  }
  if (time - found->last_used_at >= std::chrono::minutes(1)) {
    const auto noted = database_.run("UPDATE sign_ins SET last_used_at = ? WHERE id = ?", {time, found->id});
    if (!noted) log(LogLevel::warning, noted.error().message);
  }
  return *std::move(found);
}

Result<std::vector<SignIn>> SignIns::list(const Client& caller) {
  TRY(require_role(caller, Role::owner, kManageSignIns));
  const Lock lock(mutex_);
  auto stored = TRY(database_.all("SELECT * FROM traced WHERE last_used_at > ? ORDER BY place",
                                  {now() - lifetimes_.sign_in}, read_sign_in));
  std::vector<SignIn> live;
  for (SignIn& sign_in : stored) {
    if (TRY(has_owner_rights(sign_in.token_hash))) {
      live.push_back(std::move(sign_in));
    } else {
      // The owner now sees this sign-in as ended, so it must not return if its client regains the owner's rights.
      TRY(database_.run("DELETE FROM sign_ins WHERE id = ?", {sign_in.id}));
    }
  }
  return live;
}

Result<SignIn> SignIns::revoke(const Client& caller, std::string_view id) {
  return audit_.as_owner(caller, "SIGN_OUT", kManageSignIns, [&]() -> Result<SignIn> {
    const Lock lock(mutex_);
    auto removed = TRY(database_.one("SELECT * FROM traced WHERE id = ?", {id}, read_sign_in));
    if (!removed)
      return fail(Code::not_found, msg("sign_in.not_found", "There is no such sign-in."),
                  msg("sign_in.list_them", "`GET /v1/sign-ins` lists them."));
    TRY(database_.run("DELETE FROM sign_ins WHERE id = ?", {id}));
    return *std::move(removed);
  });
}

}  // namespace memoor::access
