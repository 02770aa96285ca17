#pragma once

#include <stdexcept>

#include "support/time_zone.hpp"

namespace memoor {

/// Sets the user's zone while it lives.
class LocalZone {
 public:
  explicit LocalZone(std::string_view name) {
    const auto zone = TimeZone::named(name);
    if (!zone) throw std::invalid_argument("no such zone");
    set_local_zone(*zone);
  }
  LocalZone(const LocalZone&) = delete;
  LocalZone& operator=(const LocalZone&) = delete;
  ~LocalZone() { set_local_zone({}); }
};

}  // namespace memoor
