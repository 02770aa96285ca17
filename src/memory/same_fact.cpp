#include "memory/same_fact.hpp"

#include <algorithm>

#include "record/field_table.hpp"
#include "record/note_names.hpp"
#include "record/readable_text.hpp"
#include "text/wording.hpp"

namespace memoor {
namespace {

/// `Took my pills` is one occasion if it is said twice within this time.
constexpr std::chrono::seconds kOneOccasion = std::chrono::hours(1);

bool coincide(Timestamp one, Timestamp other, std::chrono::seconds slack = {}) {
  if (one.date_only || other.date_only) slack = {};
  return one.instant <= other.end() + slack && other.instant <= one.end() + slack;
}

Timestamp moment_of(const Record& record, Instant fallback) {
  return record.effective_at.value_or(record.session_at.value_or(record.recorded_at.value_or(Timestamp{fallback})));
}

bool title_adds_nothing(const Record& record) {
  return record.title.empty() || (' ' + folded_words(record.content)).contains(' ' + folded_words(record.title));
}

}  // namespace

std::vector<std::string> scopes_compared_with(const std::string& scope) {
  if (scope == kGlobalScope) return {scope, std::string(kUserScope)};
  if (scope == kUserScope) return {scope, std::string(kGlobalScope)};
  return {scope};
}

bool are_comparable(const Record& one, const Record& other) {
  return one.user_id == other.user_id && std::ranges::contains(scopes_compared_with(one.scope), other.scope) &&
         (one.domain == kSessionsDomain) == (other.domain == kSessionsDomain);
}

bool differ_in_title(const Record& one, const Record& other) {
  return !one.title.empty() && !other.title.empty() && !same_words(one.title, other.title);
}

bool are_told_apart(const Record& one, const Record& other) {
  const auto names_subject = [](const Record& record) {
    // Every file has a name of its own, so a title that only comes from that proves nothing. But properties
    // describe the thing that their file is named after, such as a film.
    const bool is_file_name = record.id.ends_with(".md") && title_of_path(record.id) == record.title;
    return (!is_file_name || !properties_text(record).empty()) && !title_adds_nothing(record);
  };
  return differ_in_title(one, other) && names_subject(one) && names_subject(other);
}

bool same_subject(const Record& one, const Record& other) {
  if (!one.title.empty() && !other.title.empty()) return same_words(one.title, other.title);
  return title_adds_nothing(one) && title_adds_nothing(other);
}

bool may_share_time(const vault::StoredRecord& old, const Record& incoming, Instant time) {
  const Record& known = old.record;
  if (known.effective_at && incoming.effective_at) return coincide(*known.effective_at, *incoming.effective_at);
  if ((known.effective_at && known.starts() > time) || (incoming.effective_at && incoming.starts() > time))
    return false;
  return coincide(moment_of(known, old.time), moment_of(incoming, time), kOneOccasion) ||
         (!is_time_dependent(known.content) && !is_time_dependent(incoming.content));
}

bool same_time(const vault::StoredRecord& old, const Record& incoming, bool is_dated, Instant time) {
  if (incoming.effective_at)
    return old.record.effective_at && coincide(*old.record.effective_at, *incoming.effective_at);
  const Timestamp recorded = old.record.recorded_at.value_or(Timestamp{old.time});
  return (!is_dated || !incoming.recorded_at || coincide(recorded, *incoming.recorded_at)) &&
         may_share_time(old, incoming, time);
}

void add_list_items(Record& record, const Record& incoming) {
  static const auto link_lists = record_members<ListMember>(field_flag::kLink);
  for (const auto list : record_members<ListMember>()) {
    const bool holds_ids = std::ranges::contains(link_lists, list);
    for (const std::string& item : incoming.*list) {
      if (!std::ranges::contains(record.*list, item) && (!holds_ids || item != record.id))
        (record.*list).push_back(item);
    }
  }
}

Record with_repeat(Record old, const Record& incoming, const FieldChanges& requested) {
  const Record defaults;
  for (const auto text : record_members<TextMember>(0, field_flag::kProvenance | field_flag::kUnmasked)) {
    if ((old.*text).empty()) old.*text = incoming.*text;
  }
  if (incoming.kind != defaults.kind) old.kind = incoming.kind;
  if (requested.privacy || incoming.privacy != defaults.privacy) old.privacy = std::max(old.privacy, incoming.privacy);
  if (requested.importance || incoming.importance != defaults.importance) {
    old.importance = std::max(old.importance, incoming.importance);
  }
  if (incoming.confidence > old.confidence) {
    old.confidence = incoming.confidence;
    old.source = incoming.source;
    old.client = incoming.client;
  }
  if (incoming.status == Status::executed) old.status = incoming.status;
  if (incoming.in_profile != defaults.in_profile) old.in_profile = incoming.in_profile;
  old.pinned = incoming.pinned || (old.pinned && incoming.in_profile != InProfile::never);
  if (incoming.pinned && old.in_profile == InProfile::never) old.in_profile = defaults.in_profile;
  if (old.expires() && incoming.expires().value_or(Instant::max()) > *old.expires()) old.expire_at = incoming.expire_at;
  add_list_items(old, incoming);
  return old;
}

}  // namespace memoor
