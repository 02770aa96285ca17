#pragma once

#include <string>
#include <string_view>

namespace memoor::gateway {

/// Cuts a stream of server-sent events between events, changing no byte.
class EventCutter {
 public:
  /// The events that this piece completes. A comment counts as an event, because it keeps the connection alive.
  std::string take(std::string_view piece);

  /// The start of an event that is not complete yet.
  const std::string& rest() const { return held_; }

 private:
  std::string held_;
};

/// The data of the first event that has any, if it is on one line.
std::string_view first_data(std::string_view events);

}  // namespace memoor::gateway
