#include "memory/context/profile.hpp"

#include <algorithm>
#include <ranges>

#include "memory/visibility.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// How many records of each of the owner's choices are read, and how many of those are considered.
constexpr size_t kListedChoices = 2'000;
constexpr size_t kConsideredChoices = 200;
/// One long page must not use up the whole profile.
constexpr size_t kMaxEntryTokens = 450;

/// A client that is limited to one scope needs no default to get that scope's profile.
ContextFilter profile_filter(const access::Client& caller, const ContextSubject& subject, Instant time) {
  ContextFilter filter(caller, subject, time);
  if (filter.scope.empty() && caller.scopes.size() == 1) filter.scope = caller.scopes.front();
  return filter;
}

/// Why the owner's choice puts the record in the profile, if it does.
std::optional<ProfileReason> owners_reason(const Record& record) {
  if (record.pinned) return ProfileReason::pinned;
  if (record.in_profile == InProfile::always) return ProfileReason::taken_in;
  return std::nullopt;
}

/// The records that are pinned or taken in, those that matter most first.
Result<std::vector<StoredRecord>> owners_choices(vault::View& view, const ContextFilter& filter) {
  auto selection = filter.selection(with_shared_scopes(filter.scope));
  if (!selection) return {};
  selection->limit = kListedChoices;
  selection->pinned = true;
  auto found = TRY(view.select(*selection));
  selection->pinned = false;
  selection->in_profile = InProfile::always;
  found.append_range(TRY(view.select(*selection)) | std::views::as_rvalue);
  filter.rank(found);
  if (found.size() > kConsideredChoices) found.resize(kConsideredChoices);
  return found;
}

/// Takes records while they fit, and then puts them in the profile's order.
class ProfileBuilder {
 public:
  ProfileBuilder(vault::View& view, const ContextFilter& filter) : view_(view), filter_(filter) {}

  /// Gives whether the record was added. One that the owner did not choose is `automatic`: it is added whole or not at
  /// all, only within the budget of its part, and never if the owner took it out.
  Result<bool> add(const StoredRecord& indexed, std::vector<NoteMark> marks = {}) {
    const auto is_same = [&](const Placed& one) { return one.entry.memory.record.id == indexed.record.id; };
    if (std::ranges::any_of(placed_, is_same)) return false;
    const auto stored = TRY(filter_.confirm(view_, indexed));
    if (!stored) return false;
    const auto chosen = owners_reason(stored->record);
    if (!chosen && stored->record.in_profile == InProfile::never) return false;

    ProfileEntry entry{.memory = TRY(to_memory(view_, filter_.reader, *stored)),
                       .reason = chosen.value_or(ProfileReason::automatic),
                       .marks = std::move(marks)};
    entry.hash = content_hash(entry.memory);
    if (chosen) entry.memory.truncated = cut_to_fit(entry.memory.record.content, kMaxEntryTokens);

    const bool is_project = stored->record.scope.starts_with(kProjectPrefix);
    size_t& room = is_project ? project_room_ : personal_room_;
    const NoteLine line = note_line(entry.memory, {NoteSection::profile, filter_.scope}, entry.marks);
    const size_t cost = budget_.cost_of(line);
    if ((!chosen && cost > room) || !budget_.spend(line)) {
      if (chosen) omitted_.push_back(std::move(entry.memory));
      return false;
    }
    room -= std::min(room, cost);
    placed_.push_back({is_project, stored->time, std::move(entry)});
    return true;
  }

  ChosenProfile finish() {
    std::ranges::sort(placed_, {},
                      [](const Placed& one) { return std::tie(one.is_project, one.time, one.entry.memory.record.id); });
    ChosenProfile profile{.scope = filter_.scope, .omitted = std::move(omitted_)};
    for (Placed& one : placed_) profile.entries.push_back(std::move(one.entry));
    return profile;
  }

 private:
  struct Placed {
    bool is_project = false;
    Instant time;
    ProfileEntry entry;
  };

  vault::View& view_;
  const ContextFilter& filter_;
  NoteBudget budget_{kMaxProfileTokens};
  size_t personal_room_ = kPersonalProfileTokens;
  size_t project_room_ = kProjectProfileTokens;
  std::vector<Placed> placed_;
  std::vector<Memory> omitted_;
};

}  // namespace

std::string ChosenProfile::text() const {
  std::vector<NoteLine> lines;
  lines.reserve(entries.size());
  for (const ProfileEntry& entry : entries) {
    lines.push_back(note_line(entry.memory, {NoteSection::profile, scope, Escaping::fence}, entry.marks));
  }
  return lines.empty() ? "" : notes_block(kNotesPreamble, lines);
}

Result<ChosenProfile> Profile::choose(const access::Client& caller, const ContextSubject& subject) const {
  const ContextFilter filter = profile_filter(caller, subject, reader_.now());
  if (!caller.gets_profile) return ChosenProfile{.scope = filter.scope, .is_on = false};
  if (!reader_.await_first_scan()) {
    return fail(Code::unavailable, "The vault is still being read.", "Try again in a moment.");
  }
  const auto view = TRY(reader_.snapshot());
  ProfileBuilder builder(*view, filter);
  for (const StoredRecord& stored : TRY(owners_choices(*view, filter))) TRY(builder.add(stored));
  // Records that Memoor chooses by itself are added here, best first, in the room that the owner's choices leave.
  return builder.finish();
}

Result<std::vector<Memory>> Profile::taken_out(const access::Client& caller, const ContextSubject& subject) const {
  const ContextFilter filter = profile_filter(caller, subject, reader_.now());
  auto selection = filter.selection(with_shared_scopes(filter.scope));
  if (!caller.is_owner() || !selection) return {};
  selection->limit = kConsideredChoices;
  selection->pinned = false;
  selection->in_profile = InProfile::never;
  const auto view = TRY(reader_.scanned_snapshot());
  std::vector<Memory> memories;
  for (const StoredRecord& indexed : TRY(view->select(*selection))) {
    if (auto stored = TRY(filter.confirm(*view, indexed))) {
      memories.push_back(TRY(to_memory(*view, filter.reader, *std::move(stored))));
    }
  }
  return memories;
}

}  // namespace memoor
