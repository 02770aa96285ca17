#include "memory/review/conflicts.hpp"

#include <algorithm>

#include "memory/conflict.hpp"
#include "memory/relations.hpp"
#include "memory/text_change.hpp"
#include "memory/visibility.hpp"
#include "memory/write/operations.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// How long a request for conflicts waits for records to be examined. The rest follow in the background.
constexpr std::chrono::seconds kExamineBudget{3};
constexpr size_t kMaxCounted = 100;

/// Nothing if the pair no longer conflicts, or the caller may not see both records.
Result<std::optional<std::array<StoredRecord, 2>>> stored_conflict(VaultReader& reader, ConflictFinder& finder,
                                                                   const access::Client& caller,
                                                                   ConflictFinder::Pair pair) {
  auto view = TRY(reader.snapshot());
  auto one = TRY(view->at(pair.first)), other = TRY(view->at(pair.second));
  if (!one || !other) {
    view.reset();
    TRY(finder.forget(pair));
    return std::nullopt;
  }
  one = TRY(if_visible(*view, caller, std::move(one)));
  other = TRY(if_visible(*view, caller, std::move(other)));
  if (!one || !other || !TRY(finder.is_conflict(*one, *other))) return std::nullopt;
  return std::array{*std::move(one), *std::move(other)};
}

/// The newer record comes first.
Result<Conflict> conflict_of(vault::View& view, const access::Client& caller, std::array<StoredRecord, 2> records) {
  auto& [newer, older] = records;
  if (TRY(has_newer_text(view, older, newer))) std::swap(newer, older);
  Conflict conflict;
  for (StoredRecord& stored : records) conflict.memories.push_back(TRY(to_memory(view, caller, std::move(stored))));
  return conflict;
}

Result<> keep_both(Draft& draft, const StoredRecord& one, const StoredRecord& other, const std::string& reason) {
  // The more private record names the other, never the other way round.
  if (std::pair(one.repo, one.record.privacy) < std::pair(other.repo, other.record.privacy)) {
    return keep_both(draft, other, one, reason);
  }
  Record after = one.record;
  if (!std::ranges::contains(after.distinct_from, other.record.id)) after.distinct_from.push_back(other.record.id);
  TRY(draft.check_changeable(one));
  return update(draft, one, std::move(after), {.operation = Operation::update, .reason = reason}, Outcome::updated);
}

/// Which version of a record the caller has seen.
struct SeenVersion {
  /// Empty if the request gave no revision.
  std::string revision;
  /// The digest of the text that `list` last gave the caller.
  std::optional<int64_t> shown;
};

/// Fails if the caller has not seen the record as it is now. If nothing shows what the caller saw, a conflict may be
/// resolved by archiving only if the record's text has never changed.
Result<> check_seen(Draft& draft, const StoredRecord& existing, const SeenVersion& seen, bool archives) {
  bool is_seen = !archives;
  if (!seen.revision.empty()) {
    is_seen = TRY(draft.view().history().is_fresh(existing, seen.revision));
  } else if (seen.shown) {
    is_seen = seen.shown == ConflictFinder::digest_of_text(existing.record);
  } else if (archives) {
    is_seen = TRY(last_text_change(draft.view(), existing)).is_original;
  }
  if (is_seen) return {};
  return revision_conflict_error(
      draft.view(), draft.caller(), existing,
      msg("conflict.changed", "The record {} has changed, or has not been shown to you as it is now.",
          quote(existing.record.id)),
      msg("conflict.list_again",
          "List the conflicts again (`memoor review`), or read both records and send their revisions "
          "(`--revisions`)."));
}

/// A newer record replaces the loser, and so does another copy of the same record. An older one only shows that the
/// loser was wrong.
Result<Successor> successor_of(vault::View& view, const StoredRecord& loser, const StoredRecord& winner) {
  if (!may_name_successor(loser, winner)) return Successor();
  if (vault::are_conflict_copies(winner.record, loser.record)) return Successor{winner.record.id};
  const TextChange stated = TRY(last_text_change(view, winner));
  if (!stated.is_later_than(TRY(last_text_change(view, loser)))) return Successor();
  return Successor{winner.record.id, winner.record.effective_at.value_or(Timestamp{stated.time})};
}

Result<> draft_resolution(Draft& draft, const ResolveRequest& request, std::span<const SeenVersion> seen_versions) {
  const access::Client& caller = draft.caller();
  const std::vector<std::string>& ids = request.ids;
  const std::string &keep = request.keep, &reason = request.reason;
  std::vector<StoredRecord> pair;
  for (const std::string& id : ids) {
    auto existing = TRY(draft.find(id));
    if (!existing || !may_see(caller, *existing)) return no_such_record(id);
    pair.push_back(*std::move(existing));
  }
  const bool archives = std::ranges::contains(ids, keep);
  for (size_t at = 0; at < pair.size(); ++at) TRY(check_seen(draft, pair[at], seen_versions[at], archives));
  if (!archives) return keep_both(draft, pair[0], pair[1], reason);
  const size_t kept = ids[0] == keep ? 0 : 1;
  if (is_retired(pair[kept].record.status)) {
    return revision_conflict_error(
        draft.view(), caller, pair[kept],
        msg("conflict.kept_is_retired", "The record to keep, {}, is retired.", quote(keep)),
        msg("conflict.undo_resolution", "The conflict has been resolved the other way. Undo that first."));
  }
  const StoredRecord& loser = pair[1 - kept];
  const Successor successor = TRY(successor_of(draft.view(), loser, pair[kept]));
  return archive(draft, TRY(draft.open(loser.record.id, "")), caller.name, reason, successor);
}

}  // namespace

Result<Listing<Conflict>> Conflicts::list(const access::Client& caller, const PageRequest& page) const {
  const size_t limit = page.limit;
  Cursor at = TRY(parse_cursor(page.cursor)).value_or(Cursor(INT64_MAX, 0));
  if (reader_.await_first_scan()) TRY(finder_.advance(kExamineBudget));

  Listing<Conflict> listing;
  for (Cursor last_shown;;) {
    const auto pairs = TRY(finder_.pairs(at, limit + 1));
    if (pairs.empty()) return listing;
    for (const ConflictFinder::Pair& pair : pairs) {
      const auto listed = TRY(stored_conflict(reader_, finder_, caller, at = pair));
      if (!listed) continue;
      if (listing.items.size() == limit) return Listing<Conflict>{std::move(listing.items), format_cursor(last_shown)};
      TRY(finder_.remember_shown(caller, *listed));
      listing.items.push_back(TRY(conflict_of(*TRY(reader_.snapshot()), caller, *listed)));
      last_shown = pair;
    }
  }
}

Result<size_t> Conflicts::count(const access::Client& caller) const {
  TRY(access::require_role(caller, access::Role::owner, "count the conflicts"));
  if (reader_.await_first_scan()) TRY(finder_.advance({}));
  size_t found = 0;
  for (Cursor at(INT64_MAX, 0);;) {
    const auto pairs = TRY(finder_.pairs(at, kMaxCounted));
    if (pairs.empty()) return found;
    for (const ConflictFinder::Pair& pair : pairs) {
      at = pair;
      if (TRY(stored_conflict(reader_, finder_, caller, pair)) && ++found == kMaxCounted) return found;
    }
  }
}

Result<Receipts> Conflicts::resolve(const access::Client& caller, const Result<ResolveRequest>& request) const {
  const auto apply = [&](const ResolveRequest& checked) -> Result<Receipts> {
    const std::vector<std::string>& ids = checked.ids;
    if (ids.size() != 2 || ids[0] == ids[1])
      return fail(Code::invalid_request, msg("conflict.needs_two_ids", "`ids` must name two different records."));
    if (checked.keep != "both" && !std::ranges::contains(ids, checked.keep)) {
      return fail(Code::invalid_request, msg("conflict.bad_keep", "`keep` must be one of the two ids, or `both`."));
    }
    std::array<SeenVersion, 2> seen_versions;
    for (size_t at = 0; at < seen_versions.size(); ++at) {
      if (at < checked.expected_revisions.size()) seen_versions[at].revision = checked.expected_revisions[at];
      seen_versions[at].shown = TRY(finder_.shown(caller, ids[at]));
    }
    const auto plan = [&](Draft& draft) { return draft_resolution(draft, checked, seen_versions); };
    return pipeline_.apply(caller, {checked.key, checked.fingerprint, checked.dry_run, false, plan});
  };
  return pipeline_.handle(caller, access::Role::propose, "resolve a conflict", {"RESOLVE"}, request, apply);
}

}  // namespace memoor
