#pragma once

// Bringing the later state of clients, sign-ins and the audit log into a home that is restored from a backup. Neither
// home is in use. A database that `later` lacks has been lost.

#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/home.hpp"
#include "support/time.hpp"

namespace memoor::access {

struct AccessMerge {
  /// The clients whose token or rights have changed since the backup.
  std::vector<std::string> changed;
  /// The clients that come back without a token, since it may have been revoked.
  std::vector<std::string> without_token;
};

/// Each client that `later` knows is as it is there, with its token and its OAuth grants. Other clients come back.
/// Only the sign-ins of `later` stay. `since` is the time of the backup's last attempt.
Result<AccessMerge> merge_access(const Home& restored, const Home& later, Instant since);

/// The time of the last attempt in a home's audit log.
Result<Instant> last_attempt_time(const Home& home);

/// Adds the attempts that `later` has logged since that time.
Result<> merge_audit(const Home& restored, const Home& later, Instant since);

}  // namespace memoor::access
