#include "support/time_zone.hpp"

#include <re2/re2.h>
#include <unicode/basictz.h>

#include <algorithm>

#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

std::string utf8_of(const icu::UnicodeString& text) {
  std::string bytes;
  text.toUTF8String(bytes);
  return bytes;
}

UDate icu_date(Instant instant) { return static_cast<UDate>(instant.time_since_epoch().count()) * 1000; }

std::string offset_text(std::chrono::seconds offset) {
  const auto minutes = std::abs(offset.count()) / 60;
  return fmt("{}{:02}:{:02}", offset.count() < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

/// ICU reads abbreviations in ways that few expect: its `CST` is Chicago, and its `BST` is Dhaka.
bool is_ambiguous_abbreviation(std::string_view name) {
  static const RE2 in_iana("UTC|UCT|GMT|[CEMW]ET|[EHM]ST|PRC|RO[CK]");
  return name.size() == 3 && !RE2::FullMatch(name, in_iana);
}

TimeZone& local_zone_slot() {
  // Never freed, since other threads may still use it while the program exits.
  static auto* const kZone = new TimeZone;
  return *kZone;
}

}  // namespace

struct TimeZone::Rules {
  std::unique_ptr<const icu::BasicTimeZone> zone;
};

std::optional<TimeZone> TimeZone::named(std::string_view name) {
  if (is_ambiguous_abbreviation(name)) return std::nullopt;
  const auto given = icu::UnicodeString::fromUTF8(name);
  icu::UnicodeString id;
  UErrorCode status = U_ZERO_ERROR;
  UBool is_place = 0;
  icu::TimeZone::getCanonicalID(given, id, is_place, status);
  if (is_place != 0) icu::TimeZone::getIanaID(given, id, status);
  if (U_FAILURE(status) != 0 || name == "Etc/Unknown") return std::nullopt;
  TimeZone found;
  if (const std::string text = utf8_of(id); text != "Etc/UTC" && text != "Etc/GMT" && text != "GMT") {
    found.name_ = text;
    // Every zone that ICU makes is a `BasicTimeZone`.
    std::unique_ptr<const icu::BasicTimeZone> zone(static_cast<icu::BasicTimeZone*>(icu::TimeZone::createTimeZone(id)));
    found.rules_ = std::make_shared<const Rules>(Rules{std::move(zone)});
  }
  return found;
}

Result<TimeZone> TimeZone::of_machine(std::string_view variable) {
  static const RE2 zone_file(R"(:?(?:.*/zoneinfo/)?(?:posix/)?(.*))");
  // In POSIX's notation, such as `CST-8`, the offset counts westward.
  static const RE2 posix(R"((?:[A-Za-z]{3,}|<[^>]+>)([+-]?)(\d\d?)(:\d\d)?)");
  std::string name, sign, hours, minutes;
  RE2::FullMatch(variable, zone_file, &name);
  if (variable.empty() || name == "/etc/localtime") {
    const std::unique_ptr<icu::TimeZone> host(icu::TimeZone::detectHostTimeZone());
    icu::UnicodeString id;
    if (auto zone = named(utf8_of(host->getID(id)))) return *std::move(zone);
    // The system gave only an abbreviation and an offset.
    name = "GMT" + offset_text(std::chrono::seconds(host->getRawOffset() / 1000));
  } else if (RE2::FullMatch(name, posix, &sign, &hours, &minutes)) {
    name = fmt("GMT{}{}{}", sign == "-" ? '+' : '-', hours, minutes);
  }
  if (auto zone = named(name)) return *std::move(zone);
  return fail(Code::invalid_request,
              msg("server.unknown_zone", "TZ is {}, which is not a time zone that Memoor knows.", quote(variable)),
              msg("server.set_zone",
                  "Set TZ, or `timezone` in config.toml, to a name such as `Asia/Shanghai` or `America/New_York`."));
}

std::chrono::seconds TimeZone::offset_at(Instant instant) const {
  int32_t standard = 0, daylight = 0;
  UErrorCode status = U_ZERO_ERROR;
  if (rules_) rules_->zone->getOffset(icu_date(instant), 0, standard, daylight, status);
  return std::chrono::seconds((standard + daylight) / 1000);
}

Day TimeZone::day_of(Instant instant) const {
  return std::chrono::floor<std::chrono::days>(instant + offset_at(instant));
}

Instant TimeZone::start_of(Day day) const {
  int32_t standard = 0, daylight = 0;
  UErrorCode status = U_ZERO_ERROR;
  if (rules_) {
    rules_->zone->getOffsetFromLocal(icu_date(day), UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER, standard, daylight,
                                     status);
  }
  return day - std::chrono::seconds((standard + daylight) / 1000);
}

std::string TimeZone::format(Instant instant) const {
  // The notation has no seconds in an offset, and some zones had them a century ago.
  const std::chrono::seconds offset = std::chrono::floor<std::chrono::minutes>(offset_at(instant));
  return offset.count() == 0 ? format_instant(instant) : fmt("{:%FT%T}{}", instant + offset, offset_text(offset));
}

const TimeZone& local_zone() { return local_zone_slot(); }

void set_local_zone(TimeZone zone) { local_zone_slot() = std::move(zone); }

int version_in_local_zone(int version) {
  constexpr int kVersions = 100;
  return version + kVersions * std::stoi(sha256(local_zone().name()).substr(0, 6), nullptr, 16);
}

}  // namespace memoor
