#pragma once

// Basic Memory's temporal qualifiers, such as `@effective[2026-06-10,2026-07-27)` or `@occurred:2026-06-10`.

#include "importers/import_job.hpp"

namespace memoor::importers {

/// Adds an observation with the dates of its qualifier, if it has one. Its content is `SUBJECT: TEXT`, or only the text
/// if `subject` is empty.
Result<> add_dated_observation(ImportJob& job, const std::string& where, const std::string& subject, Json memory);

}  // namespace memoor::importers
