#pragma once

#include "memory/listing.hpp"
#include "memory/results.hpp"
#include "memory/vault_reader.hpp"

namespace memoor {

struct TransactionListRequest {
  /// Any but `preview`.
  std::optional<TransactionStatus> status;
  PageRequest page;
  /// How many steps of each transaction to give.
  size_t max_results = SIZE_MAX;
};

/// Reads transactions: a client's own, or all for an owner. Any thread may call it.
class TransactionLog {
 public:
  explicit TransactionLog(VaultReader& reader) : reader_(reader) {}

  /// Newest first.
  Result<Listing<TransactionSummary>> list(const access::Client& caller, const TransactionListRequest& request) const;
  Result<TransactionSummary> get(const access::Client& caller, std::string_view id) const;

 private:
  VaultReader& reader_;
};

}  // namespace memoor
