#pragma once

// Finding a whole id from its start, as Git finds a commit. The start may leave out the `m-` or `tx-`.
//
// An exact id always wins. Only what the caller may see counts, so a prefix reveals nothing else. A prefix that is too
// short, or that fits several ids, is `invalid_request`, and the error names them.

#include "access/client.hpp"
#include "memory/vault_reader.hpp"

namespace memoor {

Result<std::string> complete_record_id(VaultReader& reader, const access::Client& caller, std::string_view prefix);
Result<std::string> complete_transaction_id(VaultReader& reader, const access::Client& caller, std::string_view prefix);

}  // namespace memoor
