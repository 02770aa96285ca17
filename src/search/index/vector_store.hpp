#pragma once

#include "search/index/vector_table.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"

namespace memoor::search {

/// Vectors on disk, by model and text hash. Any thread may call it. It is only a cache, so a failure counts as a miss,
/// and a damaged file is replaced.
class VectorStore {
 public:
  explicit VectorStore(Path path) : path_(std::move(path)) {}

  std::optional<QuantizedVector> find(Hash model, Hash text);
  void each(Hash model, const std::function<void(Hash text, std::span<const int8_t>)>& visit);
  void save(Hash model, std::span<const Hash> texts, std::span<const QuantizedVector> vectors);
  /// Erases the vectors of all other texts, for every model. `texts` is sorted.
  Result<> keep_only(std::span<const Hash> texts);

 private:
  Result<> use(const std::function<Result<>(sql::Database&)>& work);

  const Path path_;
  Mutex mutex_;
  std::optional<sql::Database> database_ GUARDED_BY(mutex_);
};

}  // namespace memoor::search
