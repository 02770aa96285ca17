#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

struct pg_conn;
struct pg_result;

namespace memoor::search::postgres {

/// The reply to a statement, in PostgreSQL's binary form.
class Rows {
 public:
  explicit Rows(pg_result* result);

  int size() const;
  std::string_view bytes(int row, int column) const;
  /// For an `int8` or a `bool`.
  int64_t integer(int row, int column) const;

 private:
  std::shared_ptr<pg_result> result_;
};

/// Reads a number of up to eight bytes.
int64_t big_endian(std::string_view bytes);

/// Refuses a URL that libpq cannot parse. The error does not quote the URL, since it may hold a password.
Result<> check_url(const std::string& url);

/// For one thread at a time. It cannot be used again after a failure. Errors are `unavailable`.
class Connection {
 public:
  /// A statement fails after `timeout`, or when a stop is requested.
  static Result<Connection> open(const std::string& url, std::chrono::seconds timeout, std::stop_token stop);

  /// Without values, it may be several statements, which then share a transaction and give no rows.
  Result<Rows> run(const std::string& statement, const std::vector<std::string>& values = {});

 private:
  Connection() = default;

  Result<> await_reply();
  std::unexpected<Error> error() const;

  std::shared_ptr<pg_conn> connection_;
  std::chrono::seconds timeout_{};
  std::stop_token stop_;
};

}  // namespace memoor::search::postgres
