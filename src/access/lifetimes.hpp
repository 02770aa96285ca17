#pragma once

#include <chrono>

namespace memoor::access {

/// How long the credentials of browsers and OAuth clients last.
struct Lifetimes {
  std::chrono::seconds link = std::chrono::minutes(10);
  /// From its last use.
  std::chrono::seconds sign_in = std::chrono::days(90);
  /// Of an OAuth request that waits for the owner, and again of its authorization code.
  std::chrono::seconds consent = std::chrono::minutes(10);
  std::chrono::seconds access_token = std::chrono::hours(1);
  std::chrono::seconds refresh_token = std::chrono::days(90);
  /// How long a refresh token still works after its first use.
  std::chrono::seconds refresh_grace{30};
};

}  // namespace memoor::access
