#pragma once

// Results as JSON, in the shapes that rest/schemas.cpp describes.

#include "memory/results.hpp"
#include "support/json.hpp"
#include "support/parallel.hpp"

namespace memoor {

Json to_json(const Memory& memory);
Json to_json(const Receipt& receipt);
/// The only receipt, unless the request was a list.
Json to_json(const Receipts& receipts);
Json to_json(const TransactionSummary& transaction);
Json to_json(const Recall& recall);
Json to_json(const Conflict& conflict);
Json to_json(const Domain& domain);
Json to_json(const ScopeCount& scope);
Json to_json(const VaultStatus& status);

/// The transaction, without a `domain`, that retires a nearby record in favour of the receipt's. Null unless that one
/// is saved.
Json replacement_of(const Nearby& nearby, const Receipt& receipt);

/// The error with its attachment, the record that it conflicts with, as `current` among its details.
Error with_details(Error error);

/// Null for an empty text.
Json or_null(const std::string& text);

template <class T>
Json list_of(const std::vector<T>& items) {
  Json::array_t list(items.size());
  parallel_for(items.size(), [&](size_t at) { list[at] = to_json(items[at]); });
  return list;
}

}  // namespace memoor
