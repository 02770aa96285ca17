#pragma once

// Shows the times of a reply in the zone of the server that gave it, which may not be this machine's.

#include <string>
#include <string_view>

#include "support/json.hpp"

namespace memoor::cli {

/// Takes the zone's name from a reply. Until then, and if the name is unknown here, times are shown in UTC.
void use_server_zone(std::string_view name);

/// A member that holds a timestamp, as its day, or as a time with its offset. Any other text is only sanitized.
std::string day_of(const Json& object, std::string_view name);
std::string time_of(const Json& object, std::string_view name);

}  // namespace memoor::cli
