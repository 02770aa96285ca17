#include "memory/relative_dates.hpp"

#include "memory/text_change.hpp"
#include "text/dates.hpp"

namespace memoor {

Result<std::optional<Day>> day_said(vault::View& view, const vault::StoredRecord& stored) {
  const Record& record = stored.record;
  const auto said = record.said_at().transform(local_day);
  const auto is_later = [&](Instant time) { return local_day(time) > local_day(stored.time); };
  // The history is read only for the few records where it matters.
  if (!said || !record.updated_at || !is_later(record.updated_at->instant) ||
      label_relative_dates(record.content, *said).empty()) {
    return said;
  }
  const TextChange change = TRY(last_text_change(view, stored));
  return is_later(change.time) ? std::nullopt : said;
}

std::string relative_dates(const Memory& memory) {
  return memory.said_on ? label_relative_dates(memory.record.content, *memory.said_on) : "";
}

}  // namespace memoor
