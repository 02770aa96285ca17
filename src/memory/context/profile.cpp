#include "memory/context/profile.hpp"

#include <algorithm>
#include <ranges>

#include "memory/context/profile_choice.hpp"
#include "memory/newer_records.hpp"
#include "memory/readable_memory.hpp"
#include "memory/visibility.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// How many records of each of the owner's choices are read, and how many of those are considered.
constexpr size_t kListedChoices = 2'000;
constexpr size_t kConsideredChoices = 200;
/// One long page must not use up the whole profile.
constexpr size_t kMaxEntryTokens = 450;

/// A newer record can be outdated in its turn. This many of a chain are followed.
constexpr size_t kMaxChain = 3;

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

struct ProfileCandidate {
  StoredRecord stored;
  search::Roles roles;
  float worth = 0;
};

/// Those that are worth a place, best first. The rules of another package of a monorepo are not.
Result<std::vector<ProfileCandidate>> by_worth(vault::View& view, std::span<const search::Classified> classified,
                                               const access::Workplace& workplace) {
  std::vector<ProfileCandidate> candidates;
  for (const auto& [key, roles] : classified) {
    auto stored = TRY(view.at(key));
    const auto worth = stored ? profile_worth(stored->record, roles) : std::nullopt;
    if (!stored || !worth) continue;
    const access::PackageFit fit = workplace.fit_of(stored->record);
    if (fit != access::PackageFit::other) candidates.push_back({*std::move(stored), roles, *worth * weight_of(fit)});
  }
  std::ranges::stable_sort(candidates, std::greater(), &ProfileCandidate::worth);
  return candidates;
}

/// Takes records while they fit, and then puts them in the profile's order.
class ProfileBuilder {
 public:
  ProfileBuilder(vault::View& view, search::Engine& engine, const ContextFilter& filter)
      : view_(view), engine_(engine), filter_(filter) {}

  /// Adds a record with the newer ones that may outdate it. One that the owner did not choose is `automatic`: it is
  /// added whole or not at all, only within the budget of its part, and never if the owner took it out.
  Result<> add(const StoredRecord& indexed, const search::Roles& roles = {}) {
    const auto stored = find(indexed) == nullptr ? TRY(filter_.confirm(view_, indexed)) : std::nullopt;
    if (!stored) return {};
    const bool is_chosen = owners_reason(stored->record).has_value();
    if (!is_chosen && !may_join(stored->record, roles)) return {};

    std::vector<Placed> group = {TRY(placed(*stored))};
    if (group.front().entry.memory.record.content.empty()) return {};
    for (size_t at = 0; at < std::min(group.size(), kMaxChain); ++at) {
      const StoredRecord older = group[at].stored;
      for (const auto& [newer, is_conflict] : TRY(newer_records(view_, engine_, filter_.reader, older))) {
        if (!owners_reason(newer.record) && !may_join(newer.record, TRY(engine_.roles_of(newer.key)))) {
          // What is probably outdated is better left out than given alone, but a limit is safer kept.
          if (is_conflict && at == 0 && !is_chosen && !is_limit(roles)) return {};
          continue;
        }
        Placed follower = TRY(placed(newer));
        follower.entry.marks.push_back(newer_mark(older.record.id, is_conflict));
        follower.entry.memory.newer_than.push_back(older.record.id);
        group.push_back(std::move(follower));
      }
    }
    add_group(std::move(group), is_chosen);
    return {};
  }

  ChosenProfile finish() {
    std::ranges::sort(placed_, {}, [this](const Placed& one) {
      const bool is_of_package = filter_.reader.workplace.fit_of(one.stored.record) == access::PackageFit::same;
      return std::tuple(one.is_project(), !is_of_package, one.stored.time, !one.entry.memory.newer_than.empty(),
                        one.stored.record.id);
    });
    ChosenProfile profile{.scope = filter_.scope, .omitted = std::move(omitted_)};
    for (Placed& one : placed_) profile.entries.push_back(std::move(one.entry));
    return profile;
  }

 private:
  struct Placed {
    StoredRecord stored;
    ProfileEntry entry;

    bool is_project() const { return stored.record.scope.starts_with(kProjectPrefix); }
  };

  static bool may_join(const Record& record, const search::Roles& roles) {
    // A note of nothing but properties is an entry in a collection, and no statement about the user.
    return record.in_profile != InProfile::never && !record.content.empty() && !is_bare_detail(record, roles);
  }

  Placed* find(const StoredRecord& stored) {
    const auto is_same = [&](const Placed& one) { return one.stored.record.id == stored.record.id; };
    const auto found = std::ranges::find_if(placed_, is_same);
    return found == placed_.end() ? nullptr : &*found;
  }

  Result<Placed> placed(const StoredRecord& stored) {
    const auto reason = owners_reason(stored.record);
    ProfileEntry entry{.memory = as_readable(TRY(to_memory(view_, filter_.reader, stored))),
                       .reason = reason.value_or(ProfileReason::automatic)};
    entry.hash = content_hash(entry.memory);
    if (reason) entry.memory.truncated |= cut_to_fit(entry.memory.record.content, kMaxEntryTokens);
    return Placed{stored, std::move(entry)};
  }

  /// The first of the group is the record itself. Either all fit, or none is added.
  void add_group(std::vector<Placed> group, bool is_chosen) {
    const auto line_of = [&](const Placed& one) {
      return note_line(one.entry.memory, {NoteSection::profile, filter_.scope}, one.entry.marks);
    };
    size_t& room = group.front().is_project() ? project_room_ : personal_room_;
    size_t total = 0;
    for (const Placed& one : group) total += find(one.stored) == nullptr ? budget_.cost_of(line_of(one)) : 0;
    if (total > (is_chosen ? budget_.left() : std::min(room, budget_.left()))) {
      if (is_chosen) omitted_.push_back(std::move(group.front().entry.memory));
      return;
    }

    for (Placed& one : group) {
      if (Placed* known = find(one.stored)) {
        auto& older = known->entry.memory.newer_than;
        if (std::ranges::find_first_of(older, one.entry.memory.newer_than) != older.end()) continue;
        known->entry.marks.append_range(one.entry.marks);
        older.append_range(one.entry.memory.newer_than);
        continue;
      }
      const NoteLine line = line_of(one);
      const size_t cost = budget_.cost_of(line);
      budget_.spend(line);
      room -= std::min(room, cost);
      one.entry.priority = placed_.size();
      placed_.push_back(std::move(one));
    }
  }

  vault::View& view_;
  search::Engine& engine_;
  const ContextFilter& filter_;
  NoteBudget budget_{kMaxProfileTokens};
  size_t personal_room_ = kPersonalProfileTokens;
  size_t project_room_ = kProjectProfileTokens;
  std::vector<Placed> placed_;
  std::vector<Memory> omitted_;
};

}  // namespace

std::vector<size_t> ChosenProfile::by_priority() const {
  auto order = std::ranges::to<std::vector>(std::views::iota(0UZ, entries.size()));
  std::ranges::sort(order, {}, [this](size_t at) { return entries[at].priority; });
  return order;
}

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
    return fail(Code::unavailable, msg("vault.still_reading", "The vault is still being read."),
                msg("common.try_in_a_moment", "Try again in a moment."));
  }
  reader_.await_engine();
  const std::vector<search::Classified> candidates = profile_candidates(engine_, filter);
  const auto view = TRY(reader_.snapshot());
  ProfileBuilder builder(*view, engine_, filter);
  for (const StoredRecord& stored : TRY(owners_choices(*view, filter))) TRY(builder.add(stored));
  for (const ProfileCandidate& one : TRY(by_worth(*view, candidates, caller.workplace)))
    TRY(builder.add(one.stored, one.roles));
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
