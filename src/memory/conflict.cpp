#include "memory/conflict.hpp"

#include <algorithm>

#include "memory/relations.hpp"
#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"
#include "text/wording.hpp"
#include "vault/merge.hpp"

namespace memoor {
namespace {

bool is_recorded_later(const vault::StoredRecord& one, const vault::StoredRecord& other) {
  return std::pair(one.time, one.key) > std::pair(other.time, other.key);
}

}  // namespace

bool are_both_true(const Record& one, const Record& other) {
  return std::ranges::contains(one.distinct_from, other.id) || std::ranges::contains(other.distinct_from, one.id);
}

bool is_in_force(const vault::StoredRecord& stored, Instant time) {
  return stored.proposal.empty() && is_live_at(stored.record, time);
}

bool can_conflict(const vault::StoredRecord& stored, Instant time) {
  return is_in_force(stored, time) && stored.record.domain != kSessionsDomain;
}

bool seem_to_conflict(const vault::StoredRecord& one, const vault::StoredRecord& other, Instant time) {
  if (is_recorded_later(one, other)) return seem_to_conflict(other, one, time);
  const Record &older = one.record, &newer = other.record;
  if (are_both_true(older, newer)) return false;
  if (vault::are_conflict_copies(older, newer)) return is_in_force(one, time) && is_in_force(other, time);
  if (!can_conflict(one, time) || !can_conflict(other, time) || older.id == newer.id || !are_comparable(older, newer) ||
      are_told_apart(older, newer)) {
    return false;
  }
  // The older record may have been edited after the newer one was recorded, so both orders are tried.
  return compare_wording(older.content, newer.content) == WordingMatch::clash ||
         (last_updated_at(one) > other.time && compare_wording(newer.content, older.content) == WordingMatch::clash);
}

}  // namespace memoor
