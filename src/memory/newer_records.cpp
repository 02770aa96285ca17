#include "memory/newer_records.hpp"

#include "memory/conflict.hpp"
#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxNewerRecords = 2;

/// The rules in agents' files were all in force when they were imported, whatever the order of their lines. Their
/// source is a file's name, where that of any other import is a format's.
bool were_imported_together(const vault::StoredRecord& one, const vault::StoredRecord& other) {
  const auto is_from_file = [](const std::string& source) {
    return source.starts_with("import:") && source.contains('.');
  };
  return is_from_file(one.record.source) && is_from_file(other.record.source) &&
         std::chrono::abs(one.time - other.time) <= std::chrono::minutes(1);
}

}  // namespace

bool may_outdate(const vault::StoredRecord& newer, const vault::StoredRecord& older, Instant time) {
  return can_conflict(newer, time) && can_conflict(older, time) && newer.record.id != older.record.id &&
         !are_both_true(newer.record, older.record) && !are_told_apart(newer.record, older.record) &&
         !were_imported_together(newer, older);
}

Result<std::vector<NewerRecord>> newer_records(vault::View& view, search::Engine& engine, const access::Client& caller,
                                               const vault::StoredRecord& older) {
  std::vector<NewerRecord> found;
  for (const search::Link& link : TRY(engine.links_from(older.key))) {
    if (found.size() == kMaxNewerRecords) break;
    auto newer = TRY(if_visible(view, caller, TRY(view.at(link.newer))));
    if (newer && may_outdate(*newer, older, view.now())) found.push_back({*std::move(newer), link.is_conflict});
  }
  return found;
}

bool needs_review(const search::Link& link, const vault::StoredRecord& older, const vault::StoredRecord& newer,
                  Instant time) {
  const bool is_more_private = newer.record.privacy > std::max(older.record.privacy, Privacy::internal);
  return link.is_likely && (link.is_conflict || is_more_private) && may_outdate(newer, older, time);
}

}  // namespace memoor
