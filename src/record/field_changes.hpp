#pragma once

// Checks the text of a write request, reads its record fields, and applies them to a record.

#include "record/field_table.hpp"
#include "record/transaction.hpp"
#include "support/fields.hpp"

namespace memoor {

/// Accepts valid UTF-8 of at most `limit` bytes with no control characters. The error never quotes the text.
Result<> check_line(std::string_view name, std::string_view text, size_t limit);

/// Accepts text of at most `kMaxContentBytes` with no NUL.
Result<> check_text(std::string_view name, std::string_view text);

/// Checks and normalises a record's whole text. Refuses blank text.
Result<std::string> read_content(std::string_view name, std::string_view text);

/// The fields of format 1, in the order in which they are hashed. Later fields follow by themselves. Commits store the
/// hashes, so never change this list, not even to add a field.
inline constexpr auto kOriginalRequestFields = std::to_array<std::string_view>(
    {"title",         "domain", "scope",       "user_id",       "supersedes",   "superseded_by",
     "source_client", "model",  "status",      "confidence",    "privacy",      "kind",
     "importance",    "pinned", "recorded_at", "updated_at",    "effective_at", "expire_at",
     "session_at",    "ttl",    "depends_on",  "distinct_from", "tags",         "aliases"});

/// One row for each member of `FieldChanges`: those in `kOriginalRequestFields`, and then the rest in table order.
const std::vector<RecordField>& request_fields();

/// Whether a null clears its field, or counts as a field that was left out.
enum class Nulls { clear, ignore };

/// Reads the record fields of `object` with its reader `fields`, which it finishes. Read all other keys first.
Result<FieldChanges> read_field_changes(Fields& fields, const Json& object, Nulls nulls);

/// Sets the fields that `changes` names. `ttl` counts from `time`.
void apply_fields(const FieldChanges& changes, Record& record, Instant time);

}  // namespace memoor
