#include "cli/server_time.hpp"

#include "cli/terminal.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"
#include "support/time_zone.hpp"

namespace memoor::cli {
namespace {

Mutex server_zone_mutex;
std::optional<TimeZone> server_zone GUARDED_BY(server_zone_mutex);

}  // namespace

void use_server_zone(std::string_view name) {
  const Lock lock(server_zone_mutex);
  if (!server_zone || server_zone->name() != name) server_zone = TimeZone::named(name);
}

std::string day_of(const Json& object, std::string_view name) {
  return std::string(truncate(time_of(object, name), 10));
}

std::string time_of(const Json& object, std::string_view name) {
  const std::string text = text_of(object, name);
  const auto time = parse_timestamp(text);
  const Lock lock(server_zone_mutex);
  return time && !time->date_only && server_zone ? server_zone->format(time->instant) : sanitize_line(text);
}

}  // namespace memoor::cli
