#pragma once

// The one check on stored text that goes to anyone but the owner: its secrets are masked, and the ids of records that
// the reader may not see are taken out.

#include "access/client.hpp"
#include "record/transaction.hpp"
#include "vault/view.hpp"

namespace memoor {

/// The caller as the reader of something that is meant for a model. Not even an owner is shown secrets then.
access::Client reading_for_model(access::Client caller);

/// With the secrets masked in its text and in every field.
Record masked(Record record);

/// Each as the caller may be shown it. An owner gets it unchanged.
std::string disclose(const access::Client& caller, std::string text);
Result<Record> disclose(vault::View& view, const access::Client& caller, Record record);
Result<std::vector<vault::Edit>> disclose(vault::View& view, const access::Client& caller,
                                          std::vector<vault::Edit> edits);

/// The record with a transaction's text and fields. They were written against what the caller was shown, so what was
/// hidden from it is put back.
Result<Record> apply_to_disclosed(vault::View& view, const access::Client& caller, const Record& held,
                                  const Transaction& transaction, Instant time);

}  // namespace memoor
