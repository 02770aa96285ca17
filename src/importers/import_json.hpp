#pragma once

// The JSON of `POST /v1/import` and `GET /v1/export`. A line of an export is an item of an import.

#include "support/json.hpp"
#include "transfer/importer.hpp"

namespace memoor::importers {

/// In an item, holds `ImportItem::other_readings`.
inline constexpr const char* kOtherReadings = "other_readings";

/// Parses the body and each of its `memories`. The body's `scope`, `domain` and `user_id` replace those of the items.
Result<ImportRequest> read_import_request(const access::Client& caller, const Json& body);
Json receipt_json(const ImportReceipt& receipt);

/// A memory's JSON, with all that an import needs to make the same record again.
Json export_json(const Memory& memory, std::span<const ExportedVersion> history = {});

/// The members that say why an item was skipped.
Json skip_json(const Error& error);

}  // namespace memoor::importers
