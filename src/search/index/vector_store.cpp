#include "search/index/vector_store.hpp"

#include <algorithm>

#include "sqlite/erasure.hpp"
#include "support/log.hpp"

namespace memoor::search {
namespace {

constexpr int kVersion = 1;
constexpr const char* kSchema = "CREATE TABLE vectors(text, model, codes, UNIQUE(text, model))";

std::span<const int8_t> codes_in(std::string_view blob) {
  return {reinterpret_cast<const int8_t*>(blob.data()), blob.size()};
}

}  // namespace

std::optional<QuantizedVector> VectorStore::find(Hash model, Hash text) {
  std::optional<QuantizedVector> found;
  std::ignore = use([&](sql::Database& database) {
    return database.each("SELECT codes FROM vectors WHERE text = ? AND model = ?", {text, model},
                         [&](const sql::Row& row) { found.emplace(std::from_range, codes_in(row.view(0))); });
  });
  return found;
}

void VectorStore::each(Hash model, const std::function<void(Hash, std::span<const int8_t>)>& visit) {
  std::ignore = use([&](sql::Database& database) {
    return database.each("SELECT text, codes FROM vectors NOT INDEXED WHERE model = ?", {model},
                         [&](const sql::Row& row) { visit(row.integer(0), codes_in(row.view(1))); });
  });
}

void VectorStore::save(Hash model, std::span<const Hash> texts, std::span<const QuantizedVector> vectors) {
  std::ignore = use([&](sql::Database& database) {
    return database.transact([&]() -> Result<> {
      for (size_t at = 0; at < texts.size(); ++at) {
        const sql::Blob codes{{reinterpret_cast<const char*>(vectors[at].data()), vectors[at].size()}};
        TRY(database.run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", {texts[at], model, codes}));
      }
      return {};
    });
  });
}

Result<> VectorStore::keep_only(std::span<const Hash> texts) {
  return use([&](sql::Database& database) -> Result<> {
    std::vector<Hash> unused;
    TRY(database.each("SELECT text FROM vectors", {}, [&](const sql::Row& row) {
      if (!std::ranges::binary_search(texts, row.integer(0))) unused.push_back(row.integer(0));
    }));
    TRY(database.transact([&]() -> Result<> {
      for (const Hash text : unused) TRY(database.run("DELETE FROM vectors WHERE text = ?", {text}));
      return {};
    }));
    return sql::truncate_wal(database);
  });
}

Result<> VectorStore::use(const std::function<Result<>(sql::Database&)>& work) {
  const Lock lock(mutex_);
  if (!database_) {
    database_ = TRY(sql::Database::open_disposable(path_, kVersion, kSchema));
    TRY(database_->script("PRAGMA secure_delete = ON; PRAGMA cache_size = -500"));
  }
  const Result<> done = work(*database_);
  if (done) return done;
  log(LogLevel::warning, done.error().message);
  // Delete the file only if it is damaged. A full disk leaves it intact, and it may hold hours of embedding work.
  if (database_->integer("SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'") != 0) {
    database_.reset();
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }
  return done;
}

}  // namespace memoor::search
