#include "access/registry.hpp"

#include <charconv>
#include <ranges>

#include "support/crypto.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::access {
namespace {

// Neither a scope nor a domain can hold a comma, so lists of them are joined with one.
constexpr const char* kClientsSchema = R"(
  CREATE TABLE IF NOT EXISTS clients (name TEXT PRIMARY KEY, role TEXT, user TEXT, domains TEXT, scopes TEXT,
    default_scope TEXT, privacy TEXT, expires_at INTEGER, created_at INTEGER, last_used_at INTEGER, revoked_at INTEGER);
  CREATE TABLE IF NOT EXISTS tokens (hash TEXT PRIMARY KEY, client TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS switches (name TEXT PRIMARY KEY, value INTEGER);
  PRAGMA user_version = 1)";

/// Each brings the database from the format of its index to the next.
constexpr std::array kClientsMigrations = {
    kClientsSchema, "ALTER TABLE clients ADD COLUMN profile INTEGER NOT NULL DEFAULT 1; PRAGMA user_version = 2",
    "CREATE TABLE withheld (client TEXT, record TEXT, PRIMARY KEY (client, record)); PRAGMA user_version = 3"};

std::vector<std::string> split_list(std::string_view joined) {
  if (joined.empty()) return {};
  const auto pieces = split(joined, ',');
  return {pieces.begin(), pieces.end()};
}

Client read_client(const sql::Row& row) {
  return {.name = row.text(0),
          .role = parse_name<Role>(row.view(1)).value_or(Role::read),
          .user = row.text(2),
          .domains = split_list(row.view(3)),
          .scopes = split_list(row.view(4)),
          .default_scope = row.text(5),
          .privacy = parse_name<Privacy>(row.view(6)).value_or(Privacy::open),
          .gets_profile = row.integer(11) != 0,
          .expires_at = row.instant(7),
          .created_at = row.instant(8),
          .last_used_at = row.instant(9),
          .revoked_at = row.instant(10)};
}

std::string successor_name(const Client& revoked) {
  int64_t number = 1;
  if (const size_t mark = revoked.name.find(kNumberMark); mark != std::string::npos) {
    const std::string_view digits = std::string_view(revoked.name).substr(mark + 1);
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
  }
  return fmt("{}{}{}", revoked.listed_name(), kNumberMark, number + 1);
}

Result<std::string> replace_token(sql::Database& database, std::string_view client) {
  std::string token = std::string(kTokenPrefix) + random_name(40);
  TRY(database.run("DELETE FROM tokens WHERE client = ?", {client}));
  TRY(database.run("INSERT INTO tokens VALUES (?, ?)", {sha256(token), client}));
  return token;
}

}  // namespace

Result<std::unique_ptr<Registry>> Registry::open(const Path& file) {
  auto registry = std::make_unique<Registry>();
  sql::Database database = TRY(sql::Database::open(file, sql::Durability::full));
  const int64_t format = TRY(database.integer("PRAGMA user_version"));
  if (format > std::ssize(kClientsMigrations)) {
    return fail(Code::storage_failed, msg("home.newer_file", "{} was written by a newer Memoor.", file.string()),
                msg("home.upgrade", "Upgrade Memoor."));
  }
  for (const char* migration : kClientsMigrations | std::views::drop(std::max<int64_t>(format, 0))) {
    TRY(database.transact([&] { return database.script(migration); }));
  }
  registry->paused_ = TRY(database.integer("SELECT value FROM switches WHERE name = 'paused'")) != 0;
  const Lock lock(registry->mutex_);
  registry->database_ = std::move(database);
  return registry;
}

Result<std::optional<Client>> Registry::client_of_token_hash(std::string_view hash) {
  const Lock lock(mutex_);
  auto found = TRY(database_.one("SELECT clients.* FROM tokens JOIN clients ON name = client WHERE hash = ?", {hash},
                                 [&](const sql::Row& row) {
                                   Client client = read_client(row);
                                   client.token_hash = hash;
                                   return client;
                                 }));
  if (found) found->withheld = TRY(withheld_from(found->name));
  return found;
}

void Registry::touch(const Client& client, Instant time) {
  if (client.last_used_at && time - *client.last_used_at < std::chrono::minutes(1)) return;
  const Lock lock(mutex_);
  const auto noted = database_.run("UPDATE clients SET last_used_at = ? WHERE name = ?", {time, client.name});
  if (!noted) log(LogLevel::warning, noted.error().message);
}

Result<std::string> Registry::add(Client client) {
  const Lock lock(mutex_);
  const auto known = named(client.name);
  if (!known && known.error().code != Code::not_found) return std::unexpected(known.error());
  if (known && !known->revoked_at) {
    return fail(Code::already_exists,
                msg("client.name_taken", "There is already a client named {}.", quote(client.name)),
                msg("client.rotate_or_rename", "Rotate it to get a new token, or choose another name."));
  }
  std::string token;
  TRY(database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    if (known) {
      client.name = successor_name(*known);
      TRY(database_.run("DELETE FROM tokens WHERE client = ?", {known->name}));
      TRY(database_.run("DELETE FROM clients WHERE name = ?", {known->name}));
      // It is most likely the same app, connected again.
      TRY(database_.run("UPDATE withheld SET client = ? WHERE client = ?", {client.name, known->name}));
    }
    token = TRY(replace_token(database_, client.name));
    return save(client);
  }));
  return token;
}

Result<std::string> Registry::rotate(std::string_view name) {
  const Lock lock(mutex_);
  const Client client = TRY(named(name));
  if (!client.is_live(now())) {
    return fail(Code::invalid_request,
                client.revoked_at ? msg("client.revoked", "The client {} is revoked.", quote(name))
                                  : msg("client.expired", "The client {} has expired.", quote(name)),
                client.revoked_at ? msg("client.add_again", "Add it again to give it a new token.")
                                  : msg("client.extend_expiry", "Give it a later expiry first."));
  }
  std::string token;
  TRY(database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    token = TRY(replace_token(database_, client.name));
    return {};
  }));
  return token;
}

Result<Client> Registry::change(std::string_view name, const std::function<Result<Client>(Client)>& changed) {
  const Lock lock(mutex_);
  Client client = TRY(named(name).and_then(changed));
  TRY(save(client));
  return client;
}

Result<Client> Registry::revoke(std::string_view name) {
  return change(name, [](Client client) -> Result<Client> {
    client.revoked_at = client.revoked_at.value_or(now());
    return client;
  });
}

Result<Client> Registry::named(std::string_view name) {
  const Lock lock(mutex_);
  const std::string wanted = compose(name);
  auto client = TRY(database_.one("SELECT * FROM clients WHERE name = ? OR instr(name, ?) = 1",
                                  {wanted, wanted + kNumberMark}, read_client));
  if (client) {
    client->withheld = TRY(withheld_from(client->name));
    return *std::move(client);
  }
  return fail(Code::not_found, msg("client.not_found", "There is no client named {}.", quote(name)),
              msg("client.list_them", "`memoor client list` shows them."));
}

Result<Client> Registry::named_or_local(std::string_view name) {
  Client local = local_client();
  if (name != local.name) return named(name);
  local.withheld = TRY(withheld_from(name));
  return local;
}

Result<std::vector<std::string>> Registry::withheld_from(std::string_view client) {
  const Lock lock(mutex_);
  return database_.all("SELECT record FROM withheld WHERE client = ?", {client}, sql::first_text);
}

Result<std::vector<std::pair<std::string, std::string>>> Registry::all_withheld() {
  const Lock lock(mutex_);
  return database_.all("SELECT client, record FROM withheld", {},
                       [](const sql::Row& row) { return std::pair(row.text(0), row.text(1)); });
}

Result<> Registry::set_withheld(std::string_view client, std::string_view record, bool is_withheld) {
  const Lock lock(mutex_);
  return database_.run(
      is_withheld ? "REPLACE INTO withheld VALUES (?, ?)" : "DELETE FROM withheld WHERE client = ? AND record = ?",
      {client, record});
}

Result<> Registry::erase_withheld(const std::set<std::string>& records) {
  const Lock lock(mutex_);
  for (const std::string& record : records) TRY(database_.run("DELETE FROM withheld WHERE record = ?", {record}));
  return sql::erase_deleted(database_);
}

bool Registry::is_revoked(const Client& client) {
  const auto listed = named(client.listed_name());
  return listed && (listed->revoked_at || listed->name != client.name);
}

Result<std::vector<Client>> Registry::all() {
  const Lock lock(mutex_);
  return database_.all("SELECT * FROM clients ORDER BY name", {}, read_client);
}

Result<> Registry::refuse_if_paused() const {
  if (!paused_) return {};
  return fail(Code::writes_paused, msg("write.paused", "The owner has paused all writes."),
              msg("write.resume", "They resume with `memoor resume`."));
}

Result<> Registry::set_paused(bool paused) {
  const Lock lock(mutex_);
  TRY(database_.run("REPLACE INTO switches VALUES ('paused', ?)", {paused}));
  paused_ = paused;
  return {};
}

Result<> Registry::save(const Client& client) {
  return database_.run("REPLACE INTO clients VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       {client.name, name_of(client.role), client.user, join(client.domains, ","),
                        join(client.scopes, ","), client.default_scope, name_of(client.privacy), client.expires_at,
                        client.created_at, client.last_used_at, client.revoked_at, client.gets_profile});
}

}  // namespace memoor::access
