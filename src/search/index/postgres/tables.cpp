#include "search/index/postgres/tables.hpp"

#include <libpq-fe.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <thread>

#include "platform/this_process.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::search::postgres {
namespace {

using namespace std::chrono_literals;

constexpr auto kPollInterval = 100ms;
constexpr auto kReadTimeout = 5s;
/// Long enough to build an HNSW index of millions of vectors. TCP keepalive detects a dead server sooner.
constexpr auto kWriteTimeout = 6h;
constexpr size_t kMaxLexemeBytes = 200;
/// pgvector's limit. Longer vectors are always scanned.
constexpr size_t kMaxHnswDimensions = 4'000;

// `mark` is `checksum_of` the passage, and `shelf` is `key_of` its partition. `lead` is the passage's first term, and
// `repeats` has the count of each term that occurs more than once.
constexpr const char* kSchema = R"(
  DROP TABLE IF EXISTS @.about, @.passages, @.vectors;
  CREATE TABLE @.about(generation text NOT NULL, model int8 NOT NULL);
  CREATE TABLE @.passages(id int8 PRIMARY KEY, mark int8, shelf int8, starts int8, ends int8, retired bool,
                          lead text, repeats jsonb, terms tsvector);
  CREATE INDEX passages_by_term ON @.passages USING gin(terms);
  CREATE TABLE @.vectors(id int8 PRIMARY KEY, shelf int8, starts int8, ends int8, retired bool, embedding halfvec);
  CREATE INDEX vectors_by_shelf ON @.vectors(shelf))";

// Commits need not be synchronous, because the mirror sends again whatever a crash loses. The last two settings make
// PostgreSQL cancel the statement and release the lock of a Memoor server that has died.
constexpr const char* kWritingSettings = R"(
  SET synchronous_commit = off; SET statement_timeout = 0; SET enable_seqscan = off; SET jit = off;
  SET maintenance_work_mem = '1GB'; SET max_parallel_maintenance_workers = 0;
  SET client_connection_check_interval = 500; SET tcp_keepalives_idle = 20)";

// The planner cannot tell how common a term is, and a table that was just filled has no statistics.
constexpr const char* kReadingSettings = R"(
  SET jit = off; SET enable_seqscan = off; SET max_parallel_workers_per_gather = 0; SET work_mem = '32MB';
  SET statement_timeout = '5s'; SET hnsw.ef_search = 200; SET hnsw.iterative_scan = relaxed_order)";

/// `filter_values` gives the values `$1` to `$4`.
constexpr std::string_view kFilterCondition =
    "= ANY($1::int8[]) AND starts <= $2 AND ends > $3 AND ($4 OR NOT retired)";

std::unexpected<Error> failure(std::string_view cause) {
  cause = trim(cause.substr(0, cause.find('\n')));
  if (cause.ends_with('.')) cause.remove_suffix(1);
  return fail(Code::unavailable, msg("postgres.failed", "PostgreSQL failed: {}.", cause));
}

/// Reads a number of up to eight bytes.
int64_t big_endian(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = (number << 8) | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(number);
}

std::string array_of(std::span<const int64_t> numbers) {
  std::string array = dump(Json(numbers));
  array.front() = '{';
  array.back() = '}';
  return array;
}

std::vector<std::string> filter_values(const SqlFilter& sql_filter, std::string fifth) {
  const Filter& filter = sql_filter.filter;
  const auto seconds = [](Instant time) { return std::to_string(time.time_since_epoch().count()); };
  return {array_of(sql_filter.partitions), seconds(filter.as_of.value_or(Instant::max())),
          seconds(filter.history ? Instant::min() : filter.as_of.value_or(filter.now)),
          filter.history || filter.as_of ? "true" : "false", std::move(fifth)};
}

/// A term that PostgreSQL would refuse, or read as syntax, is replaced by its hash.
std::string lexeme_of(const std::string& term) {
  const auto is_special = [](unsigned char letter) { return letter <= ' ' || letter == '\'' || letter == '\\'; };
  const bool is_plain = term.size() <= kMaxLexemeBytes && is_utf8(term) && std::ranges::none_of(term, is_special);
  return is_plain ? term : fmt("\"{}", hash_of(term));
}

Json row_of(const Upload& upload) {
  std::map<std::string, int> counts;
  for (const std::string& term : upload.terms) ++counts[lexeme_of(term)];
  Json terms = Json::array();
  Json repeats = Json::object();
  for (const auto& [term, count] : counts) {
    terms.push_back(term);
    if (count > 1) repeats[term] = std::min(count, INT16_MAX);
  }
  const PassageInfo& passage = upload.passage;
  return {{"id", passage.id},
          {"mark", checksum_of(passage)},
          {"shelf", upload.partition},
          {"starts", passage.starts.time_since_epoch().count()},
          {"ends", passage.ends.time_since_epoch().count()},
          {"retired", is_retired(passage.status)},
          {"lead", upload.terms.empty() ? "" : lexeme_of(upload.terms.front())},
          {"repeats", std::move(repeats)},
          {"terms", std::move(terms)}};
}

/// Reads a `halfvec` of whole numbers: four bytes of size, then two for each.
QuantizedVector codes_in(std::string_view bytes) {
  static const QuantizedVector kByBits = [] {
    QuantizedVector codes(UINT16_MAX + 1);
    for (int code = INT8_MIN; code <= INT8_MAX; ++code) {
      codes[std::bit_cast<uint16_t>(static_cast<_Float16>(code))] = static_cast<int8_t>(code);
    }
    return codes;
  }();
  QuantizedVector codes(std::max(bytes.size() / 2, 2UZ) - 2);
  const auto* halves = reinterpret_cast<const uint8_t*>(bytes.data()) + 4;
  for (size_t at = 0; at < codes.size(); ++at) codes[at] = kByBits[(halves[2 * at] << 8) | halves[2 * at + 1]];
  return codes;
}

}  // namespace

/// The reply to a statement, in PostgreSQL's binary form.
class Rows {
 public:
  explicit Rows(pg_result* result) : result_(result, PQclear) {}

  int size() const { return PQntuples(result_.get()); }

  std::string_view bytes(int row, int column) const {
    return {PQgetvalue(result_.get(), row, column), static_cast<size_t>(PQgetlength(result_.get(), row, column))};
  }

  /// For an `int8` or a `bool`.
  int64_t integer(int row, int column) const { return big_endian(bytes(row, column)); }

 private:
  std::shared_ptr<pg_result> result_;
};

/// For one thread at a time. It cannot be used again after a failure. Errors are `unavailable`.
class Connection {
 public:
  /// A statement fails after `timeout`, or when a stop is requested.
  static Result<Connection> open(const std::string& url, std::chrono::seconds timeout, std::stop_token stop) {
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

  /// Without values, it may be several statements, which then share a transaction and give no rows.
  Result<Rows> run(const std::string& statement, const std::vector<std::string>& values = {}) {
    PGconn* connection = connection_.get();
    const auto texts =
        std::ranges::to<std::vector>(values | std::views::transform([](auto& value) { return value.c_str(); }));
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

 private:
  Connection() = default;

  Result<> await_reply() {
    PGconn* connection = connection_.get();
    for (const auto deadline = std::chrono::steady_clock::now() + timeout_;;) {
      const int unsent = PQflush(connection);
      if (unsent < 0) return error();
      if (unsent == 0 && PQisBusy(connection) == 0) return {};
      if (stop_.stop_requested() || std::chrono::steady_clock::now() > deadline) {
        return fail(Code::unavailable, msg("postgres.timed_out", "PostgreSQL failed: it did not answer in time."));
      }
      wait_until(unsent == 0 ? Ready::to_read : Ready::to_read_or_write, PQsocket(connection), kPollInterval);
      if (PQconsumeInput(connection) == 0) return error();
    }
  }

  std::unexpected<Error> error() const { return failure(PQerrorMessage(connection_.get())); }

  std::shared_ptr<pg_conn> connection_;
  std::chrono::seconds timeout_{};
  std::stop_token stop_;
};

Result<> check_url(const std::string& url) {
  const bool has_scheme = url.starts_with("postgresql://") || url.starts_with("postgres://");
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parts(PQconninfoParse(url.c_str(), nullptr),
                                                                             PQconninfoFree);
  if (has_scheme && parts) return {};
  return fail(Code::invalid_request, msg("postgres.bad_url", "`url` under [index] is not a PostgreSQL URL."),
              msg("postgres.url_form",
                  "Write it like postgresql://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded."));
}

int32_t checksum_of(const PassageInfo& passage) {
  return static_cast<int32_t>(passage.identity.key ^ passage.identity.stamp ^ passage.text_hash ^
                              passage.starts.time_since_epoch().count() ^ passage.ends.time_since_epoch().count() / 2);
}

Hash key_of(const Partition& partition) {
  return hash_of(fmt("{} {} {} {} {}", hash_of(partition.user_id), hash_of(partition.scope), hash_of(partition.domain),
                     hash_of(partition.audience), std::to_underlying(partition.privacy)));
}

Tables::Tables(Connection connection, std::string schema)
    : connection_(std::make_shared<Connection>(std::move(connection))), schema_(std::move(schema)) {}

Result<Tables> Tables::for_reading(const Location& location) {
  Tables tables(TRY(Connection::open(location.url, kReadTimeout, {})), location.schema);
  TRY(tables.run(kReadingSettings));
  return tables;
}

Result<Tables> Tables::for_writing(const Location& location, const std::string& generation,
                                   const std::stop_token& stop) {
  Tables tables(TRY(Connection::open(location.url, kWriteTimeout, stop)), location.schema);
  TRY(tables.run(kWritingSettings));
  TRY(tables.lock_schema());
  TRY(tables.prepare(generation));
  return tables;
}

Result<> Tables::lock_schema() {
  // This server's previous connection may take a moment to close and release the lock.
  for (int tries = 0; tries < 20; ++tries) {
    if (TRY(query("SELECT pg_try_advisory_lock($1)", {std::to_string(hash_of(schema_))})).integer(0, 0) != 0) return {};
    std::this_thread::sleep_for(100ms);
  }
  return fail(Code::unavailable,
              msg("postgres.schema_in_use", "Another Memoor server is using the schema {} in PostgreSQL.", schema_),
              msg("postgres.delete_schema_file",
                  "If this home is a copy of that server's, delete state/postgres-schema and restart."));
}

Result<> Tables::prepare(const std::string& generation) {
  // Servers that start together take turns to make the extension.
  TRY(run("SELECT pg_advisory_xact_lock(hashtext('memoor')); CREATE EXTENSION IF NOT EXISTS vector")
          .transform_error([](Error error) {
            error.hint = msg("postgres.install_pgvector",
                             "Install pgvector 0.8 or later, and run `CREATE EXTENSION vector` as an administrator.");
            return error;
          }));
  const Rows found =
      TRY(query("SELECT to_regnamespace($1) IS NOT NULL, (SELECT count(*) = 3 FROM pg_tables WHERE schemaname = $1 "
                "AND tablename IN ('about', 'passages', 'vectors'))",
                {schema_}));
  if (found.integer(0, 0) == 0) TRY(run("CREATE SCHEMA " + schema_));
  if (found.integer(0, 1) != 0 && TRY(query("SELECT FROM @.about WHERE generation = $1", {generation})).size() == 1) {
    return {};
  }
  TRY(run(kSchema));
  TRY(run("SET synchronous_commit = on"));
  TRY(run("INSERT INTO @.about VALUES ($1, 0)", {generation}));
  return run("SET synchronous_commit = off");
}

Result<Hash> Tables::model() {
  const Rows rows = TRY(query("SELECT model FROM @.about LIMIT $1", {"1"}));
  if (rows.size() == 0)
    return fail(Code::unavailable, msg("postgres.emptied", "The tables in PostgreSQL were emptied."));
  return rows.integer(0, 0);
}

Result<std::vector<StoredPassage>> Tables::contents() {
  std::vector<StoredPassage> stored;
  for (bool more = true; more;) {
    const Rows rows =
        TRY(query("SELECT id, mark, EXISTS(SELECT FROM @.vectors v WHERE v.id = p.id) FROM @.passages p "
                  "WHERE id > $1 ORDER BY id LIMIT 20000",
                  {std::to_string(stored.empty() ? 0 : stored.back().id)}));
    for (int row = 0; row < rows.size(); ++row) {
      stored.push_back({rows.integer(row, 0), static_cast<int32_t>(rows.integer(row, 1)), rows.integer(row, 2) != 0});
    }
    more = rows.size() > 0;
  }
  return stored;
}

Result<> Tables::remove(std::span<const PassageId> ids) {
  return run("WITH gone AS (DELETE FROM @.vectors WHERE id = ANY($1)) DELETE FROM @.passages WHERE id = ANY($1)",
             {array_of(ids)});
}

Result<> Tables::add(std::span<const Upload> passages) {
  Json rows = Json::array();
  for (const Upload& upload : passages) rows.push_back(row_of(upload));
  TRY(run(R"(INSERT INTO @.passages
             SELECT id, mark, shelf, starts, ends, retired, lead, repeats, array_to_tsvector(terms)
             FROM json_to_recordset($1) AS given(id int8, mark int8, shelf int8, starts int8, ends int8, retired bool,
                                                 lead text, repeats jsonb, terms text[]))",
          {dump(rows)}));
  // Otherwise every search would scan the GIN index's whole list of pending entries.
  return run("SELECT gin_clean_pending_list('@.passages_by_term')");
}

Result<> Tables::change_model(Hash model, size_t dimensions) {
  return run(
      fmt("TRUNCATE @.vectors; DROP INDEX IF EXISTS @.vectors_by_meaning; "
          "ALTER TABLE @.vectors ALTER embedding TYPE halfvec({}); UPDATE @.about SET model = {}",
          dimensions, model));
}

Result<> Tables::add(const VectorsById& vectors) {
  Json rows = Json::array();
  for (const auto& [id, codes] : vectors) rows.push_back({{"id", id}, {"embedding", codes}});
  return run(R"(INSERT INTO @.vectors SELECT p.*, given.embedding
                FROM json_to_recordset($1) AS given(id int8, embedding halfvec),
                     LATERAL (SELECT id, shelf, starts, ends, retired FROM @.passages WHERE id = given.id LIMIT 1) p
                ON CONFLICT (id) DO UPDATE SET embedding = excluded.embedding)",
             {dump(rows)});
}

Result<> Tables::build_hnsw(size_t dimensions) {
  if (dimensions > kMaxHnswDimensions) return {};
  return run("CREATE INDEX IF NOT EXISTS vectors_by_meaning ON @.vectors USING hnsw(embedding halfvec_cosine_ops)");
}

Result<std::vector<std::vector<Posting>>> Tables::postings(std::span<const QueryTerm> terms, size_t max_part_postings,
                                                           const SqlFilter& sql_filter) {
  Json requested = Json::array();
  for (const QueryTerm& term : terms) {
    requested.push_back({{"term", lexeme_of(term.text)}, {"most", term.is_word ? Json() : Json(max_part_postings)}});
  }
  // Each term's postings come as one value, at eight bytes each.
  const Rows rows = TRY(query(fmt(R"(
      SELECT (SELECT string_agg(int8send(posting), '') FROM (
                SELECT id * 65536 + coalesce((repeats -> term)::int, 1) * 2 + (lead = term)::int AS posting
                FROM @.passages WHERE terms @@ quote_literal(term)::tsquery AND shelf {} LIMIT most) found)
      FROM ROWS FROM (json_to_recordset($5) AS (term text, most int8)) WITH ORDINALITY ORDER BY ordinality)",
                                  kFilterCondition),
                              filter_values(sql_filter, dump(requested))));
  std::vector<std::vector<Posting>> lists(terms.size());
  for (int row = 0; row < rows.size(); ++row) {
    for (std::string_view rest = rows.bytes(row, 0); rest.size() >= 8; rest.remove_prefix(8)) {
      const int64_t packed = big_endian(rest.substr(0, 8));
      lists[row].push_back({packed >> 16, static_cast<uint16_t>((packed & UINT16_MAX) >> 1), (packed & 1) != 0});
    }
  }
  return lists;
}

Result<std::vector<PassageId>> Tables::nearest(const QuantizedVector& vector, size_t limit, const SqlFilter& sql_filter,
                                               Search search) {
  // Adding 0 to a value stops the planner from using the index on it.
  const bool is_exact = search == Search::exact;
  const Rows rows = TRY(query(fmt("SELECT id FROM @.vectors WHERE shelf {} {} ORDER BY (embedding <=> $5) {} LIMIT {}",
                                  is_exact ? "" : "+ 0", kFilterCondition, is_exact ? "+ 0" : "", limit),
                              filter_values(sql_filter, dump(Json(vector)))));
  std::vector<PassageId> ids(rows.size());
  for (int row = 0; row < rows.size(); ++row) ids[row] = rows.integer(row, 0);
  return ids;
}

Result<VectorsById> Tables::vectors(std::span<const PassageId> ids) {
  const Rows rows = TRY(query("SELECT id, embedding FROM @.vectors WHERE id = ANY($1)", {array_of(ids)}));
  VectorsById vectors;
  for (int row = 0; row < rows.size(); ++row) vectors.emplace(rows.integer(row, 0), codes_in(rows.bytes(row, 1)));
  return vectors;
}

Result<Rows> Tables::query(std::string statement, const std::vector<std::string>& values) {
  for (size_t at = 0; (at = statement.find("@.", at)) != std::string::npos;) statement.replace(at, 1, schema_);
  return connection_->run(statement, values);
}

Result<> Tables::run(std::string statement, const std::vector<std::string>& values) {
  return query(std::move(statement), values).transform([](const Rows&) {});
}

}  // namespace memoor::search::postgres
