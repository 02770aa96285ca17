#pragma once

#include "search/engine.hpp"
#include "vault/vault.hpp"

namespace memoor {

/// Keeps the search engine's documents the same as the catalog's records. For the writer's thread.
class Indexer {
 public:
  Indexer(vault::Vault& vault, search::Engine& engine);

  /// Compares the two in full, if the engine may have missed something: at the start, and after a failure.
  Result<> catch_up();

 private:
  Result<> apply(const vault::Delta& delta);

  vault::View& view_;
  search::Engine& engine_;
  bool behind_ = true;
};

}  // namespace memoor
