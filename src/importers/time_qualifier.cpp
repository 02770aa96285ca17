#include "importers/time_qualifier.hpp"

#include <re2/re2.h>

#include "importers/import_json.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

/// Both ends are included. An end that is not set is open.
struct TimeRange {
  std::optional<Timestamp> first, last;
};

Timestamp whole_day(Day day) { return {start_of_day(day), true}; }

/// A day later or earlier, or a second if it has a time.
Timestamp stepped(Timestamp time, int steps) {
  return time.date_only ? whole_day(local_day(time.instant) + std::chrono::days(steps))
                        : Timestamp{time.instant + std::chrono::seconds(steps)};
}

/// As in PostgreSQL, a square bracket includes its bound and a round one excludes it.
std::optional<TimeRange> read_range_literal(std::string_view literal) {
  const auto bounds = split(literal.substr(1, literal.size() - 2), ',');
  if (bounds.size() != 2) return std::nullopt;
  const std::string_view lower = trim(bounds[0]), upper = trim(bounds[1]);
  TimeRange range{parse_timestamp(lower), parse_timestamp(upper)};
  if ((!lower.empty() && !range.first) || (!upper.empty() && !range.last)) return std::nullopt;
  if (range.first && range.last && range.first->instant > range.last->end()) return std::nullopt;
  if (range.first && literal.starts_with('(')) range.first = stepped(*range.first, 1);
  if (range.last && literal.ends_with(')')) range.last = stepped(*range.last, -1);
  return range;
}

/// A day or a moment means "from then on". A month or a year means that span.
std::optional<TimeRange> read_time_point(std::string_view point) {
  static const RE2 year_first(R"(((?:19|20)\d\d)(?:[-/](\d\d?))?)"),
      month_first(fmt(R"((?i)({})\.?,? (\d{{4}}))", kMonthPattern));
  int year = 0;
  std::string month;
  if (!RE2::FullMatch(point, year_first, &year, &month) && !RE2::FullMatch(point, month_first, &month, &year)) {
    return parse_timestamp(point).transform([](Timestamp time) { return TimeRange{time}; });
  }
  const auto first = calendar_day(year, month.empty() ? 1 : read_month(ascii_lower(month)), 1);
  if (!first) return std::nullopt;
  const Day next = std::chrono::year_month_day(*first) + std::chrono::months(month.empty() ? 12 : 1);
  return TimeRange{whole_day(*first), whole_day(next - std::chrono::days(1))};
}

std::optional<TimeRange> read_qualified_time(std::string_view value) {
  if (value.starts_with('[') || value.starts_with('(')) return read_range_literal(value);
  if (value.starts_with(':')) value.remove_prefix(1);
  if (value.size() > 1 && value.starts_with('"') && value.ends_with('"')) value = value.substr(1, value.size() - 2);
  return read_time_point(value);
}

}  // namespace

Result<> add_dated_observation(ImportJob& job, const std::string& where, const std::string& subject, Json memory) {
  static const RE2 qualified(
      R"((@(effective|valid|occurred|due|mentioned)?([\[(][^\[\]()]*[\])]|:?"[^"]*"|:\S+|\d\S*))\s+(\S.*))");
  const std::string content = text_of(memory, "content"), prefix = subject.empty() ? "" : subject + ": ";
  std::string qualifier, kind, value, statement;
  static const RE2 trailing(R"((\S.*?)\s+(@(effective|valid)([\[(][^\[\]()]*[\])])))");
  const std::string_view text = std::string_view(content).substr(prefix.size());
  if (!RE2::FullMatch(text, qualified, &qualifier, &kind, &value, &statement) &&
      !RE2::FullMatch(text, trailing, &statement, &qualifier, &kind, &value)) {
    return job.add(where, std::move(memory));
  }
  const auto range = read_qualified_time(value);
  if (!range) {
    // With no kind and no range, it may be a price or a handle.
    if (!kind.empty() || value.contains(',')) {
      TRY(job.warn(where, msg("import.unread_qualifier",
                              "{} names no date or range that can be read, so it is kept only as text. Write it as "
                              "@effective[2026-06-10,2026-07-27).",
                              quote(qualifier))));
    }
    return job.add(where, std::move(memory));
  }
  const auto set = [&](const char* field, std::optional<Timestamp> time) {
    if (time) memory[field] = format_timestamp(*time);
  };
  // An event stays true after its end, and a task stays due.
  if (kind == "occurred") set("effective_at", range->first);
  if (kind == "mentioned") set("recorded_at", range->first);
  if (kind.empty() || kind == "effective" || kind == "valid") {
    set("effective_at", range->first);
    set("expire_at", range->last);
    // Recall does not wait for `effective_at`, so only the qualifier tells a reader that this is yet to come.
    const bool is_to_come = range->first && range->first->instant > now();
    memory["content"] = is_to_come ? content : prefix + statement;
    memory[kOtherReadings] = Json::array({{{"title", ""}, {"content", is_to_come ? prefix + statement : content}}});
  }
  return job.add(where, std::move(memory));
}

}  // namespace memoor::importers
