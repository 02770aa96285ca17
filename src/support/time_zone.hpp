#pragma once

#include <memory>

#include "support/error.hpp"
#include "support/time.hpp"

namespace memoor {

/// The rules that say which day an instant falls on, daylight saving included. Any thread may use one.
class TimeZone {
 public:
  /// UTC.
  TimeZone() = default;
  /// An IANA name such as `Asia/Shanghai`, or a fixed offset such as `GMT+05:30`.
  static std::optional<TimeZone> named(std::string_view name);
  /// The zone of a `TZ` variable, or the system's if `variable` is empty.
  static Result<TimeZone> of_machine(std::string_view variable);

  /// `named` reads it back.
  const std::string& name() const { return name_; }
  Day day_of(Instant instant) const;
  /// The first instant of a day, which is not midnight where the clocks skip that.
  Instant start_of(Day day) const;
  /// `2026-09-11T16:30:00+08:00`, or with `Z` where the offset is zero.
  std::string format(Instant instant) const;

 private:
  struct Rules;
  std::chrono::seconds offset_at(Instant instant) const;

  std::string name_ = "UTC";
  /// Null for UTC.
  std::shared_ptr<const Rules> rules_;
};

/// The user's zone, which `local_day` and `start_of_day` follow. It is UTC until it is set.
const TimeZone& local_zone();
/// Call it before other threads start, and before anything is parsed or opened.
void set_local_zone(TimeZone zone);

/// The version of an index that stores local days. It differs from zone to zone, so the index is built again in a new
/// one.
int version_in_local_zone(int version);

}  // namespace memoor
