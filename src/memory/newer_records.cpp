#include "memory/newer_records.hpp"

#include "memory/conflict.hpp"
#include "memory/visibility.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxNewerRecords = 2;

}  // namespace

bool may_outdate(const vault::StoredRecord& newer, const vault::StoredRecord& older, Instant time) {
  return can_conflict(newer, time) && can_conflict(older, time) && newer.record.id != older.record.id &&
         !are_both_true(newer.record, older.record);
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
