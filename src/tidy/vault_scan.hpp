#pragma once

#include "memory/vault_reader.hpp"
#include "search/engine.hpp"
#include "tidy/detector.hpp"
#include "tidy/tidy_store.hpp"

namespace memoor::tidy {

/// A later scan lists the rest, once these are fixed or dismissed.
inline constexpr size_t kMaxFindingsPerKind = 1'000;

/// Gives every finding that is not dismissed, sorted by kind. It reads each record once, and compares only records that
/// share a wording key or are close in meaning.
Result<std::vector<StoredFinding>> scan_vault(VaultReader& reader, search::Engine& engine, const TidyOptions& options,
                                              TidyStore& store, const std::stop_token& stop);

}  // namespace memoor::tidy
