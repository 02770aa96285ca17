#include "memory/read/timeline.hpp"

#include <algorithm>

#include "memory/visibility.hpp"
#include "vault/origin.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

ChangeKind kind_of(const TimelineEntry& entry, std::optional<Outcome> outcome) {
  if (outcome == Outcome::undone) return ChangeKind::undone;
  if (!entry.after) return ChangeKind::removed;
  if (outcome == Outcome::superseded) return ChangeKind::replaced;
  if (!entry.before) return entry.after->status == Status::superseded ? ChangeKind::replaced : ChangeKind::added;
  if (is_retired(entry.before->status) == is_retired(entry.after->status)) return ChangeKind::edited;
  if (!is_retired(entry.after->status)) return ChangeKind::restored;
  const bool has_expired =
      entry.client == access::kUpkeepName && entry.after->expires() && entry.after->expires() <= entry.time;
  return has_expired ? ChangeKind::expired : ChangeKind::archived;
}

/// A record's states, newest first. One with no commit is the present file.
class States {
 public:
  States(vault::View& view, vault::StoredRecord stored, std::vector<vault::VersionPlace> committed)
      : view_(view), stored_(std::move(stored)), places_(std::move(committed)) {
    if (stored_.proposal.empty() && (places_.empty() || places_.front().hash != stored_.version.hash())) {
      places_.insert(places_.begin(), vault::VersionPlace{});
    }
  }

  size_t size() const { return places_.size(); }

  Result<TimelineEntry> change_to(size_t at) {
    const vault::VersionPlace& place = places_[at];
    vault::Origin origin;
    if (!place.commit.empty()) origin = TRY(origin_of(view_.history(), place.repo, place.commit, stored_.record.id));
    TimelineEntry entry{.time = origin.time, .client = origin.client, .approved_by = origin.approved_by};
    entry.before = TRY(record_at(at + 1));
    entry.after = TRY(record_at(at));
    entry.kind = kind_of(entry, parse_name<Outcome>(origin.outcome));
    return entry;
  }

 private:
  Result<std::optional<Record>> record_at(size_t at) {
    if (at == places_.size()) return std::nullopt;
    const auto& [repo, commit, path, hash] = places_[at];
    const auto version =
        commit.empty() ? stored_.version : TRY(view_.history().version_at(repo, commit, path, stored_.record.id));
    if (!version) return std::nullopt;
    return TRY(with_kept_level(view_, *version, Privacy::open));
  }

  vault::View& view_;
  vault::StoredRecord stored_;
  std::vector<vault::VersionPlace> places_;
};

}  // namespace

Result<Listing<TimelineEntry>> Timeline::of(const access::Client& caller, std::string_view id,
                                            const Result<PageRequest>& page) const {
  TRY(require_role(caller, access::Role::owner, "see a record's timeline"));
  const PageRequest wanted = TRY(page);
  const size_t first = TRY(parse_offset(wanted.cursor));
  const auto view = TRY(reader_.scanned_snapshot());
  const auto stored = TRY(find_visible(*view, caller, TRY(resolve_handle(*view, caller, id))));
  if (!stored) return no_such_record(id);
  States states(*view, *stored, TRY(view->history().places_of(stored->record.id, stored->repo)));
  Listing<TimelineEntry> listing;
  const size_t end = std::min(states.size(), first + wanted.limit);
  for (size_t at = first; at < end; ++at) listing.items.push_back(TRY(states.change_to(at)));
  if (end < states.size()) listing.next_cursor = format_offset(end);
  return listing;
}

}  // namespace memoor
