#include "sqlite/database.hpp"

#include <sqlite3.h>

#include <set>

#include "support/log.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"

namespace memoor::sql {
namespace {

/// Checking every page of a larger file would slow the start. Damage in one is noticed by the query that reads it.
constexpr int64_t kMaxCheckedPages = 1'000;
/// More than SQLite needs in order to open a file.
constexpr size_t kProbeBytes = 64 * 1024;

/// The files that `open_disposable` has opened, as SQLite names them. Any connection to one may find damage.
Mutex disposables_mutex;
std::set<std::string, std::less<>> disposables GUARDED_BY(disposables_mutex);

Path damage_marker(const std::string& file) { return file + ".damaged"; }

bool is_damage(int status) { return status == SQLITE_CORRUPT || status == SQLITE_NOTADB; }

Message cause_for(int status, std::string_view text) {
  if (status == SQLITE_FULL) return msg("system.disk_full", "{}", text);
  return status == SQLITE_READONLY ? msg("system.read_only", "{}", text) : verbatim(text);
}

/// The hint for an error. A damaged disposable file also gets a marker, so that it is rebuilt when it is next opened.
Message hint_for(int status, const std::string& file) {
  if (!is_damage(status)) {
    const bool is_disk =
        status == SQLITE_FULL || status == SQLITE_IOERR || status == SQLITE_READONLY || status == SQLITE_CANTOPEN;
    return is_disk ? msg("file.check_disk", "Check that the disk has space and that this user may write there.")
                   : Message();
  }
  const Lock lock(disposables_mutex);
  return disposables.contains(file) && write_file(damage_marker(file), "", Sync::no)
             ? msg("database.restart_to_rebuild",
                   "That file is damaged, and no memory is lost with it. Restart Memoor, and it is built again.")
             : msg("database.restore",
                   "That file is damaged. Stop Memoor, and restore it from a backup or move it away to start it "
                   "empty.");
}

bool is_intact(Database& database) {
  const auto pages = database.integer("PRAGMA page_count");
  if (!pages || !database.integer("SELECT count(*) FROM sqlite_schema")) return false;
  return *pages > kMaxCheckedPages ||
         database.integer("SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'") == 0;
}

struct Bind {
  sqlite3_stmt* statement;
  int position;

  // SQLite takes a null pointer for NULL, so empty text needs an address.
  static const char* address(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

  int operator()(std::monostate) const { return sqlite3_bind_null(statement, position); }
  int operator()(int64_t number) const { return sqlite3_bind_int64(statement, position, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, position, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, position, address(text), text.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, position, address(blob.bytes), blob.bytes.size(), SQLITE_STATIC);
  }
};

}  // namespace

bool Row::is_null(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }

int64_t Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

double Row::real(int column) const { return sqlite3_column_double(statement_, column); }

std::optional<Instant> Row::instant(int column) const {
  return is_null(column) ? std::nullopt : std::optional(Instant(std::chrono::seconds(integer(column))));
}

std::string_view Row::view(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Result<Database> Database::open(const Path& path, Durability durability) {
  TRY(make_folders(path.parent_path()));
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  Database database;
  database.connection_.reset(connection);
  if (status != SQLITE_OK) {
    return fail(
        Code::storage_failed,
        msg("database.cannot_open", "Could not open {}: {}.", path.string(), cause_for(status, sqlite3_errstr(status))),
        hint_for(status, path));
  }
  std::error_code ignored;
  std::filesystem::permissions(path, std::filesystem::perms{0600}, ignored);
  sqlite3_busy_timeout(connection, 5'000);
  // Otherwise a statement whose plan might depend on a value is compiled again each time that one is bound.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_QPSG, 1, nullptr);
  // On macOS a plain `fsync` leaves the data in the drive's cache. Other systems ignore this setting.
  TRY(database.script("PRAGMA fullfsync = ON"));
  TRY(database.script("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8000000; PRAGMA temp_store = MEMORY"));
  // The system caches the file too, and a server has a dozen connections.
  TRY(database.script("PRAGMA cache_size = -1000"));
  TRY(database.script(durability == Durability::full ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"));
  return database;
}

Result<Database> Database::open_disposable(const Path& path, int version, const char* schema) {
  std::error_code ignored;
  const std::string file = weakly_canonical(absolute(path, ignored), ignored);
  {
    const Lock lock(disposables_mutex);
    disposables.insert(file);
  }
  if (!exists(damage_marker(file), ignored)) {
    auto old = open(path, Durability::rebuildable);
    const bool is_other_version = old && old->integer("PRAGMA user_version").value_or(version) != version;
    if (old && !is_other_version && is_intact(*old)) return old;
    // If this write fails too, the disk is full or read-only. Then the file, which may hold hours of work, is kept.
    if (!is_other_version) TRY(write_file(damage_marker(file), std::string(kProbeBytes, ' '), Sync::no));
  }
  if (exists(damage_marker(file), ignored))
    log(LogLevel::warning, fmt("{} was damaged, and is being built again.", file));
  for (const char* suffix : {"", "-wal", "-shm"}) std::filesystem::remove(file + suffix, ignored);
  std::filesystem::remove(damage_marker(file), ignored);
  Database database = TRY(open(path, Durability::rebuildable));
  const std::string statements = fmt("{}; PRAGMA user_version = {}", schema, version);
  TRY(database.transact([&] { return database.script(statements.c_str()); }));
  return database;
}

Result<> Database::script(const char* statements) {
  return sqlite3_exec(handle(), statements, nullptr, nullptr, nullptr) == SQLITE_OK ? Result<>() : error();
}

Result<> Database::each(std::string_view query, const Values& values, const std::function<void(const Row&)>& visit) {
  auto cached = statements_.find(query);
  if (cached == statements_.end()) {
    sqlite3_stmt* compiled = nullptr;
    if (sqlite3_prepare_v3(handle(), query.data(), static_cast<int>(query.size()), SQLITE_PREPARE_PERSISTENT, &compiled,
                           nullptr) != SQLITE_OK) {
      return error();
    }
    cached = statements_.emplace(query, compiled).first;
  }
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(cached->second.get(), sqlite3_reset);
  for (int position = 1; const Value& value : values) {
    if (std::visit(Bind{statement.get(), position++}, value.data) != SQLITE_OK) return error();
  }
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) visit(Row(statement.get()));
  if (status != SQLITE_DONE) return error();
  return {};
}

Result<int64_t> Database::integer(std::string_view query, const Values& values) {
  return TRY(one(query, values, first_integer)).value_or(0);
}

Result<> Database::transact(const std::function<Result<>()>& work) {
  TRY(run("BEGIN IMMEDIATE"));
  auto done = work().and_then([this] { return run("COMMIT"); });
  if (!done) sqlite3_exec(handle(), "ROLLBACK", nullptr, nullptr, nullptr);
  return done;
}

int64_t Database::last_rowid() const { return sqlite3_last_insert_rowid(handle()); }

int64_t Database::changes() const { return sqlite3_changes64(handle()); }

std::unexpected<Error> Database::error() const {
  const std::string file = sqlite3_db_filename(handle(), "main");
  return fail(Code::storage_failed,
              msg("database.failed", "The database {} failed: {}.", file,
                  cause_for(sqlite3_errcode(handle()), sqlite3_errmsg(handle()))),
              hint_for(sqlite3_errcode(handle()), file));
}

}  // namespace memoor::sql
