#pragma once

// Parsers from JSON to typed requests, which the front ends share.

#include "memory/read/reads.hpp"
#include "memory/read/recaller.hpp"
#include "memory/write/writes.hpp"
#include "sessions/past_work.hpp"
#include "support/fields.hpp"

namespace memoor::api {

/// No body counts as an empty object.
const Json& or_empty(const Json& request);

/// Gives what `read(Fields&)` returns, or the error for a member that is wrong or that `read` did not ask for.
template <class Read>
auto parse_request(const Json& request, Read read) -> Result<std::invoke_result_t<Read, Fields&>> {
  Fields fields(or_empty(request));
  auto parsed = read(fields);
  TRY(fields.finish());
  return parsed;
}

/// Each gives an empty value for a member that is missing or blank, and notes a wrong one in `fields`.
std::string read_text(Fields& fields, std::string_view name);
std::string read_scope(Fields& fields, std::string_view name);
std::vector<std::string> read_domains(Fields& fields, std::string_view name);

/// `limit` and `cursor`.
PageRequest read_page(Fields& fields);
/// `scope`, `user_id`, `domain` and `client`.
MemoryFilter read_filter(Fields& fields);
/// All of a `ListRequest` but its page.
ListRequest read_list_filter(Fields& fields);
RecallRequest read_recall(Fields& fields);
sessions::PastWorkRequest read_past_work(Fields& fields);

/// Reads `reason` and, if the request takes it, `dry_run`. Scans the whole request for secrets, and takes its
/// fingerprint. `operation` keeps the fingerprints of different routes apart.
void read_write_options(Fields& fields, const Json& request, std::string_view operation, const std::string& key,
                        WriteOptions& options, bool takes_dry_run = true);

/// Parses a write request of any `Form`, and submits it.
Result<Receipts> submit(const Writes& writes, const access::Client& caller, const Envelope& envelope, const Json& body);

}  // namespace memoor::api
