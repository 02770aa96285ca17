#pragma once

#include <functional>
#include <map>
#include <variant>
#include <vector>

#include "platform/files.hpp"
#include "support/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace memoor::sql {

struct Blob {
  std::string_view bytes;
};

/// A value for a `?`. It borrows text, so it lives only as long as the call that it is passed to.
struct Value {
  Value() = default;
  Value(std::integral auto number) : data(static_cast<int64_t>(number)) {}
  Value(double number) : data(number) {}
  Value(Instant instant) : data(int64_t{instant.time_since_epoch().count()}) {}
  Value(std::string_view text) : data(text) {}
  Value(const std::string& text) : data(std::string_view(text)) {}
  Value(const char* text) : data(std::string_view(text)) {}
  Value(Blob blob) : data(blob) {}
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  std::variant<std::monostate, int64_t, double, std::string_view, Blob> data;
};
using Values = std::vector<Value>;

/// The current row of a query. Columns count from 0.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  bool is_null(int column) const;
  int64_t integer(int column) const;
  double real(int column) const;
  std::optional<Instant> instant(int column) const;
  /// Text or a blob, valid until the next row.
  std::string_view view(int column) const;
  std::string text(int column) const { return std::string(view(column)); }

 private:
  sqlite3_stmt* statement_;
};

/// For reading the rows of a query that has one column.
inline std::string first_text(const Row& row) { return row.text(0); }
inline int64_t first_integer(const Row& row) { return row.integer(0); }

/// Whether the last commits must survive a power cut, or can be rebuilt from elsewhere.
enum class Durability { rebuildable, full };

/// One connection in WAL mode, for one thread at a time. Statements are compiled once and kept.
class Database {
 public:
  static Result<Database> open(const Path& path, Durability durability);

  /// Opens a database whose contents can be rebuilt. If it is damaged or its `version` differs, it is created again
  /// from `schema`.
  static Result<Database> open_disposable(const Path& path, int version, const char* schema);

  /// Runs statements that take no values.
  Result<> script(const char* statements);
  Result<> run(std::string_view sql, const Values& values = {}) {
    return each(sql, values, [](const Row&) {});
  }
  Result<> each(std::string_view query, const Values& values, const std::function<void(const Row&)>& visit);

  template <class Read>
  auto all(std::string_view query, const Values& values, Read read) {
    std::vector<std::invoke_result_t<Read, const Row&>> rows;
    const auto add = [&](const Row& row) { rows.push_back(read(row)); };
    return each(query, values, add).transform([&] { return std::move(rows); });
  }

  /// The first row of a query that gives one at most.
  template <class Read>
  auto one(std::string_view query, const Values& values, Read read) {
    std::optional<std::invoke_result_t<Read, const Row&>> found;
    return each(query, values, [&](const Row& row) { found = read(row); }).transform([&] { return std::move(found); });
  }

  /// The single number that a query gives; 0 if it gives no row.
  Result<int64_t> integer(std::string_view query, const Values& values = {});

  /// Runs `work` in a transaction, which is rolled back if `work` fails.
  Result<> transact(const std::function<Result<>()>& work);

  int64_t last_rowid() const;
  int64_t changes() const;
  sqlite3* handle() const { return connection_.get(); }

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  std::unexpected<Error> error() const;

  std::unique_ptr<sqlite3, Close> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>, std::less<>> statements_;
};

/// Checkpoints and empties the write-ahead log, which may hold old pages. Do not call it inside a transaction.
inline Result<> truncate_wal(Database& database) {
  if (TRY(database.integer("PRAGMA wal_checkpoint(TRUNCATE)")) == 0) return {};
  return fail(Code::unavailable, msg("database.busy", "A database was being read for too long to be cleaned."),
              msg("common.try_again", "Try again."));
}

/// Removes every trace of deleted rows from the file and its write-ahead log. Do not call it inside a transaction.
inline Result<> erase_deleted(Database& database) {
  TRY(database.script("VACUUM"));
  return truncate_wal(database);
}

}  // namespace memoor::sql
