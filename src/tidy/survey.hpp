#pragma once

#include <stop_token>

#include "search/engine.hpp"
#include "tidy/inspector.hpp"
#include "vault/vault.hpp"

namespace memoor::tidy {

/// A run lists no more of one kind than this. The rest follow once those are settled.
inline constexpr size_t kMaxOfKind = 1'000;

/// Every finding that is not dismissed, by kind. It reads each record once, and compares only those that share a key or
/// are close in meaning.
Result<std::vector<Entry>> survey(vault::Vault& vault, search::Engine& engine, const TidyOptions& options,
                                  Ledger& ledger, const std::stop_token& stop);

}  // namespace memoor::tidy
