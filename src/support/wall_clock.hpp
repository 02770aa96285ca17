#pragma once

#include "support/time.hpp"

namespace memoor {

/// The time of day, for code whose rules depend on it. This one is the system's; tests pass one that they can set.
class WallClock {
 public:
  static const WallClock& system() {
    static const WallClock clock;
    return clock;
  }

  virtual ~WallClock() = default;
  virtual Instant now() const { return memoor::now(); }
};

}  // namespace memoor
