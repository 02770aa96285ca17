#pragma once

// The one check on stored text that goes to anyone but the owner: its secrets are masked, and the ids of records that
// the reader may not see are taken out.

#include "access/client.hpp"
#include "record/transaction.hpp"
#include "vault/view.hpp"

namespace memoor {

/// The caller, for text that goes to a model. Secrets are then masked even for an owner.
access::Client reading_for_model(access::Client caller);

/// With the secrets masked in its text and in every field.
Record masked(Record record);

/// Each gives its argument as the caller may see it. An owner gets it unchanged.
std::string disclose(const access::Client& caller, std::string text);
Result<Record> disclose(vault::View& view, const access::Client& caller, Record record);
Result<std::vector<vault::Edit>> disclose(vault::View& view, const access::Client& caller,
                                          std::vector<vault::Edit> edits);

/// Applies a transaction's text and fields to a record. The caller wrote them against the disclosed record, so the
/// secrets and links that were hidden from the caller are put back.
Result<Record> apply_to_disclosed(vault::View& view, const access::Client& caller, const Record& existing,
                                  const Transaction& transaction, Instant time);

}  // namespace memoor
