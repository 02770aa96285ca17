#pragma once

#include <stop_token>
#include <unordered_map>

#include "search/index/analyzer.hpp"
#include "search/index/text_store.hpp"
#include "search/index/vector_table.hpp"

namespace memoor::search::postgres {

class Connection;
class Rows;

/// Refuses a URL that libpq cannot parse. The error does not quote the URL, since it may hold a password.
Result<> check_url(const std::string& url);

/// Where a vault's tables are.
struct Location {
  std::string url;
  /// Lower-case letters, digits and `_`.
  std::string schema;
};

/// A passage that the tables hold.
struct StoredPassage {
  PassageId id = 0;
  int32_t checksum = 0;
  bool has_vector = false;
};

/// Distinguishes a passage from another that had the same id in an earlier local index.
int32_t checksum_of(const PassageInfo& passage);

/// A partition's hash. The tables hold only this, so that no user, scope or domain is named in the database.
Hash key_of(const Partition& partition);

struct Upload {
  PassageInfo passage;
  Hash partition = 0;
  std::vector<std::string> terms;
};

/// The passages that a query may look at.
struct SqlFilter {
  std::vector<Hash> partitions;
  const Filter& filter;
};

using VectorsById = std::unordered_map<PassageId, QuantizedVector>;

/// One vault's schema, over one connection: all the SQL. It cannot be used again after a failure.
class Tables {
 public:
  static Result<Tables> for_reading(const Location& location);
  /// Locks other servers out of the tables, and creates the tables again unless they are of this generation.
  static Result<Tables> for_writing(const Location& location, const std::string& generation,
                                    const std::stop_token& stop);

  /// The model that the vectors are from, or 0.
  Result<Hash> model();
  /// By rising id.
  Result<std::vector<StoredPassage>> contents();

  Result<> remove(std::span<const PassageId> ids);
  Result<> add(std::span<const Upload> passages);
  /// Drops all vectors.
  Result<> change_model(Hash model, size_t dimensions);
  Result<> add(const VectorsById& vectors);
  /// Builds the HNSW index if there is none. Building it after the vectors are loaded is several times faster.
  Result<> build_hnsw(size_t dimensions);

  /// For each term, the passages that contain it, in any order. For a part of a word, no more than `max_part_postings`.
  Result<std::vector<std::vector<Posting>>> postings(std::span<const QueryTerm> terms, size_t max_part_postings,
                                                     const SqlFilter& sql_filter);

  enum class Search { hnsw, exact };
  Result<std::vector<PassageId>> nearest(const QuantizedVector& vector, size_t limit, const SqlFilter& sql_filter,
                                         Search search);
  Result<VectorsById> vectors(std::span<const PassageId> ids);

 private:
  Tables(Connection connection, std::string schema);

  Result<> lock_schema();
  Result<> prepare(const std::string& generation);
  /// `@.` in the statement stands for the schema.
  Result<Rows> query(std::string statement, const std::vector<std::string>& values);
  Result<> run(std::string statement, const std::vector<std::string>& values = {});

  std::shared_ptr<Connection> connection_;
  std::string schema_;
};

}  // namespace memoor::search::postgres
