#include "search/index/postgres/connection.hpp"

#include <libpq-fe.h>

#include <array>
#include <optional>

#include "platform/this_process.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::search::postgres {
namespace {

constexpr std::chrono::milliseconds kPollInterval(100);

std::unexpected<Error> failure(std::string_view cause) {
  cause = trim(cause.substr(0, cause.find('\n')));
  if (cause.ends_with('.')) cause.remove_suffix(1);
  return fail(Code::unavailable, fmt("PostgreSQL failed: {}.", cause));
}

}  // namespace

Rows::Rows(pg_result* result) : result_(result, PQclear) {}

int Rows::size() const { return PQntuples(result_.get()); }

std::string_view Rows::bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column), static_cast<size_t>(PQgetlength(result_.get(), row, column))};
}

int64_t Rows::integer(int row, int column) const { return big_endian(bytes(row, column)); }

int64_t big_endian(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = (number << 8) | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(number);
}

Result<> check_url(const std::string& url) {
  const bool has_scheme = url.starts_with("postgresql://") || url.starts_with("postgres://");
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parts(PQconninfoParse(url.c_str(), nullptr),
                                                                             PQconninfoFree);
  if (has_scheme && parts) return {};
  return fail(Code::invalid_request, "`url` under [index] is not a PostgreSQL URL.",
              "Write it like postgresql://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded.");
}

Result<Connection> Connection::open(const std::string& url, std::chrono::seconds timeout, std::stop_token stop) {
  // The URL, in `dbname`, overrides the settings listed before it.
  const auto keys = std::to_array<const char*>(
      {"connect_timeout", "keepalives_idle", "application_name", "dbname", "client_encoding", nullptr});
  const auto values = std::to_array<const char*>({"5", "20", "memoor", url.c_str(), "UTF8", nullptr});
  Connection opened;
  opened.connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1), PQfinish);
  opened.timeout_ = timeout;
  opened.stop_ = std::move(stop);
  PGconn* connection = opened.connection_.get();
  if (PQstatus(connection) != CONNECTION_OK || PQsetnonblocking(connection, 1) != 0) return opened.error();
  // A notice can quote a term, and libpq would print it.
  PQsetNoticeProcessor(connection, [](void*, const char*) {}, nullptr);
  return opened;
}

Result<Rows> Connection::run(const std::string& statement, const std::vector<std::string>& values) {
  PGconn* connection = connection_.get();
  std::vector<const char*> texts;
  texts.reserve(values.size());
  for (const std::string& value : values) texts.push_back(value.c_str());
  const int sent = values.empty() ? PQsendQuery(connection, statement.c_str())
                                  : PQsendQueryParams(connection, statement.c_str(), static_cast<int>(texts.size()),
                                                      nullptr, texts.data(), nullptr, nullptr, 1);
  if (sent == 0) return error();
  for (Rows last(nullptr);;) {
    TRY(await_reply());
    PGresult* result = PQgetResult(connection);
    if (result == nullptr) return last;
    last = Rows(result);
    if (PQresultStatus(result) != PGRES_FATAL_ERROR) continue;
    const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    return message != nullptr ? failure(message) : error();
  }
}

Result<> Connection::await_reply() {
  PGconn* connection = connection_.get();
  for (const auto deadline = std::chrono::steady_clock::now() + timeout_;;) {
    const int unsent = PQflush(connection);
    if (unsent < 0) return error();
    if (unsent == 0 && PQisBusy(connection) == 0) return {};
    if (stop_.stop_requested() || std::chrono::steady_clock::now() > deadline) {
      return failure("it did not answer in time");
    }
    wait_until(unsent == 0 ? Ready::to_read : Ready::to_read_or_write, PQsocket(connection), kPollInterval);
    if (PQconsumeInput(connection) == 0) return error();
  }
}

std::unexpected<Error> Connection::error() const { return failure(PQerrorMessage(connection_.get())); }

}  // namespace memoor::search::postgres
