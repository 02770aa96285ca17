#include "memory/review/conflicts.hpp"

#include <algorithm>

#include "memory/conflict.hpp"
#include "memory/statement_time.hpp"
#include "memory/visibility.hpp"
#include "memory/write/operations.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// How long a request for conflicts waits for records to be examined. The rest follow in the background.
constexpr std::chrono::seconds kClashBudget{3};

/// A conflict, and its records as they are stored.
struct Listed {
  Conflict conflict;
  std::array<vault::StoredRecord, 2> records;
};

/// Nothing if the pair no longer clashes, or the caller may not see both.
Result<std::optional<Listed>> conflict_for(VaultReader& reader, ConflictFinder& finder, const access::Client& caller,
                                           ConflictFinder::Pair pair) {
  auto view = TRY(reader.snapshot());
  auto newer = TRY(view->at(pair.first)), older = TRY(view->at(pair.second));
  if (!newer || !older) {
    view.reset();
    return finder.forget(pair).transform([] { return std::optional<Listed>(); });
  }
  newer = TRY(seen_by(*view, caller, std::move(newer)));
  older = TRY(seen_by(*view, caller, std::move(older)));
  if (!newer || !older || !seem_to_conflict(*newer, *older, reader.now())) return std::nullopt;
  if (TRY(is_stated_later(*view, *older, *newer))) std::swap(newer, older);
  Memory first = TRY(present(*view, caller, *newer)), second = TRY(present(*view, caller, *older));
  return Listed{{{std::move(first), std::move(second)}}, {*std::move(newer), *std::move(older)}};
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

/// What a caller has seen of one side of a conflict.
struct Sight {
  /// Empty if it named none.
  std::string revision;
  /// Of the text that the list of conflicts last gave it.
  std::optional<int64_t> shown;
};

/// With no word of what the caller saw, a record may be archived only if it has never said anything else.
Result<> check_seen(Draft& draft, const StoredRecord& held, const Sight& sight, bool archives) {
  bool is_seen = !archives;
  if (!sight.revision.empty()) {
    is_seen = TRY(draft.view().history().is_fresh(held, sight.revision));
  } else if (sight.shown) {
    is_seen = sight.shown == ConflictFinder::digest_of_text(held.record);
  } else if (archives) {
    is_seen = TRY(statement_of(draft.view(), held)).is_original;
  }
  if (is_seen) return {};
  return conflict_with(
      draft.view(), draft.caller(), held,
      fmt("The record {} has changed, or has not been shown to you as it is now.", quote(held.record.id)),
      "List the conflicts again (`memoor review`), or read both records and send their revisions (`--revisions`).");
}

Result<> draft_resolution(Draft& draft, const ResolveRequest& request, std::span<const Sight> sights) {
  const access::Client& caller = draft.caller();
  const std::vector<std::string>& ids = request.ids;
  const std::string &keep = request.keep, &reason = request.reason;
  std::vector<StoredRecord> pair;
  for (const std::string& id : ids) {
    auto held = TRY(draft.find(id));
    if (!held || !may_see(caller, *held)) return no_such_record(id);
    pair.push_back(*std::move(held));
  }
  const bool archives = std::ranges::contains(ids, keep);
  for (size_t at = 0; at < pair.size(); ++at) TRY(check_seen(draft, pair[at], sights[at], archives));
  if (!archives) return keep_both(draft, pair[0], pair[1], reason);
  const size_t kept = ids[0] == keep ? 0 : 1;
  if (is_retired(pair[kept].record.status)) {
    return conflict_with(draft.view(), caller, pair[kept], fmt("The record to keep, {}, is retired.", quote(keep)),
                         "The conflict has been resolved the other way. Undo that first.");
  }
  // Two versions of one record: whoever holds the id that lost is led to the one that stays.
  const Record &stays = pair[kept].record, &goes = pair[1 - kept].record;
  const bool is_successor = vault::are_conflict_copies(stays, goes) && stays.privacy <= goes.privacy;
  return archive(draft, TRY(draft.open(goes.id, "")), caller.name, reason, is_successor ? stays.id : "");
}

}  // namespace

Result<Listing<Conflict>> Conflicts::list(const access::Client& caller, const PageRequest& page) const {
  const size_t limit = page.limit;
  Cursor at = TRY(parse_cursor(page.cursor)).value_or(Cursor(INT64_MAX, 0));
  if (reader_.await_first_scan()) TRY(finder_.advance(kClashBudget));

  Listing<Conflict> listing;
  for (Cursor last_shown;;) {
    const auto pairs = TRY(finder_.pairs(at, limit + 1));
    if (pairs.empty()) return listing;
    for (const ConflictFinder::Pair& pair : pairs) {
      auto listed = TRY(conflict_for(reader_, finder_, caller, at = pair));
      if (!listed) continue;
      if (listing.items.size() == limit) return Listing<Conflict>{std::move(listing.items), format_cursor(last_shown)};
      TRY(finder_.note_shown(caller, listed->records));
      listing.items.push_back(std::move(listed->conflict));
      last_shown = pair;
    }
  }
}

Result<Receipts> Conflicts::resolve(const access::Client& caller, const Result<ResolveRequest>& request) const {
  const auto apply = [&](const ResolveRequest& checked) -> Result<Receipts> {
    const std::vector<std::string>& ids = checked.ids;
    if (ids.size() != 2 || ids[0] == ids[1])
      return fail(Code::invalid_request, "`ids` must name two different records.");
    if (checked.keep != "both" && !std::ranges::contains(ids, checked.keep)) {
      return fail(Code::invalid_request, "`keep` must be one of the two ids, or `both`.");
    }
    std::array<Sight, 2> sights;
    for (size_t at = 0; at < sights.size(); ++at) {
      if (at < checked.expected_revisions.size()) sights[at].revision = checked.expected_revisions[at];
      sights[at].shown = TRY(finder_.shown(caller, ids[at]));
    }
    const auto plan = [&](Draft& draft) { return draft_resolution(draft, checked, sights); };
    return pipeline_.apply(caller, {checked.key, checked.fingerprint, checked.dry_run, false, plan});
  };
  return pipeline_.handle(caller, access::Role::propose, "resolve a conflict", {"RESOLVE"}, request, apply);
}

}  // namespace memoor
