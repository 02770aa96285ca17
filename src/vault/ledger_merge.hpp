#pragma once

#include "platform/files.hpp"

namespace memoor::vault {

/// Makes the privacy ledger in `file` remember all that the one in `later` does. No level is lowered. Both files have
/// been opened as a `PrivacyLedger` before, and are not in use.
Result<> merge_ledger(const Path& file, const Path& later);

}  // namespace memoor::vault
