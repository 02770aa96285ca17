#include "memory/repeats.hpp"

#include <algorithm>

#include "memory/operations.hpp"
#include "memory/present.hpp"
#include "search/analyzer.hpp"

namespace memoor {
namespace {

using vault::Stored;

constexpr size_t kRepeatCandidates = 5;
constexpr size_t kMaxRelated = 5;
/// A longer request is compared by words alone, since its caller would wait for every vector.
constexpr size_t kMaxItemsByMeaning = 20;
/// A longer one that asks to keep everything is a bulk load, and its clashes are found later.
constexpr size_t kMaxKeptItems = 50;
/// How many earlier items of its own request an item is compared with.
constexpr size_t kLookBack = 50;

bool is_session(const Record& record) { return record.domain == kSessionsDomain; }

bool are_comparable(const Record& one, const Record& other) {
  return one.user_id == other.user_id && one.scope == other.scope && is_session(one) == is_session(other);
}

Result<std::vector<Candidate>> candidates_in_vault(Core& core, const access::Client& caller, const Record& record,
                                                   search::Engine::By by) {
  search::Filter filter{.user_id = record.user_id,
                        .scopes = {{record.scope}},
                        .sessions = is_session(record),
                        .ceiling = caller.privacy,
                        .now = now()};
  if (!caller.domains.empty()) filter.domains.emplace(caller.domains.begin(), caller.domains.end());
  // A write must not fail for want of an index.
  const auto neighbours = core.engine->neighbours(record, filter, kRepeatCandidates, by);
  std::vector<Candidate> found;
  if (!neighbours) return found;
  const auto view = TRY(core.vault->read());
  for (const search::Neighbour& neighbour : *neighbours) {
    const auto stored = TRY(view->at(neighbour.key));
    if (!stored || !are_comparable(stored->record, record)) continue;
    found.push_back({.id = stored->record.id,
                     .repeat_key = repeat_key(stored->record.content),
                     .likeness = compare_wording(stored->record.content, record.content),
                     .similarity = neighbour.similarity.value_or(neighbour.overlap),
                     .is_near = neighbour.similarity >= core.options.repeat_threshold});
  }
  return found;
}

/// Whether nothing but its wording would be lost if the new record took the old one's place.
bool is_plain_repeat(Draft& draft, const Transaction& transaction, const Record& record, const Stored& old) {
  const auto named_other = [](const auto& named, const auto& held) { return named && *named != held; };
  const FieldChanges& named = transaction.fields;
  return draft.caller().role != access::Role::add && transaction.record_id.empty() &&
         (transaction.target.empty() || transaction.target == old.version.path) && old.record.status == record.status &&
         !named_other(named.domain, old.record.domain) && !named_other(named.kind, old.record.kind) &&
         !named_other(named.effective_at, old.record.effective_at) && record.recorded_at->end() >= old.time &&
         // A note that someone wrote in a file of their own is theirs to reword.
         !old.version.plain;
}

bool can_merge(Draft& draft, const Transaction& transaction, const Record& record, const Stored& old,
               const Candidate& candidate, MergeMode mode) {
  if (old.record.pinned || old.side != draft.side_for(record) || !draft.check_changeable(old)) return false;
  switch (transaction.on_similar) {
    case OnSimilar::keep: return false;
    case OnSimilar::supersede: return candidate.is_near || candidate.likeness >= Likeness::clash;
    case OnSimilar::append: return true;
    case OnSimilar::automatic:
      return mode != MergeMode::off && is_plain_repeat(draft, transaction, record, old) &&
             (candidate.likeness == Likeness::rewording || (mode == MergeMode::similar && candidate.is_near));
  }
  return false;
}

}  // namespace

Result<std::vector<std::vector<Candidate>>> find_candidates(Core& core, const access::Client& caller,
                                                            const Submission& submission) {
  const auto& transactions = submission.transactions;
  const auto by =
      transactions.size() > kMaxItemsByMeaning ? search::Engine::By::words : search::Engine::By::words_and_meaning;
  const auto policy = core.vault->policy();
  core.writer->await_first_scan();
  std::vector<std::vector<Candidate>> all(transactions.size());
  std::vector<std::optional<Record>> records(transactions.size());
  for (size_t at = 0; at < transactions.size(); ++at) {
    const Transaction& transaction = transactions[at];
    if (transaction.operation != Operation::add || transaction.disposition == Disposition::discard) continue;
    const Record& record = records[at].emplace(new_record(caller, transaction, *policy, now()));
    if (transaction.on_similar == OnSimilar::keep && transactions.size() > kMaxKeptItems) continue;
    if (is_retired(record.status) || !caller.sees(record.user_id, record.scope, record.domain, Privacy::open)) continue;

    auto& found = all[at] = TRY(candidates_in_vault(core, caller, record, by));
    for (size_t item = at - std::min(at, kLookBack); item < at; ++item) {
      const auto& earlier = records[item];
      if (!earlier || !are_comparable(*earlier, record)) continue;
      const Likeness likeness = compare_wording(earlier->content, record.content);
      if (likeness == Likeness::unrelated) continue;
      found.push_back(
          {.item = item,
           .repeat_key = repeat_key(earlier->content),
           .likeness = likeness,
           .similarity = search::overlap(search::query_terms(earlier->content), search::query_terms(record.content))});
    }
    std::erase_if(found, [](const Candidate& one) { return one.likeness == Likeness::unrelated && !one.is_near; });
    std::ranges::stable_sort(found, std::greater(),
                             [](const auto& one) { return std::pair(one.likeness, one.similarity); });
  }
  return all;
}

Result<std::optional<Stored>> find_duplicate(Draft& draft, const Record& record) {
  const std::string key = repeat_key(record.content);
  const auto is_repeat = [&](const std::optional<Stored>& old) {
    if (!old || !may_see(draft.caller(), *old) || !are_comparable(old->record, record)) return false;
    const bool stands = holds_at(old->record, draft.time()) && !is_retired(record.status) &&
                        (old->record.status == Status::current || old->record.status == record.status);
    return stands && repeat_key(old->record.content) == key;
  };
  for (const vault::Edit& edit : draft.edits()) {
    if (!edit.after || edit.after->record.content != record.content) continue;
    if (auto earlier = TRY(draft.find(edit.id)); is_repeat(earlier)) return earlier;
  }
  std::optional<Stored> found;
  for (Stored& known : TRY(draft.view().repeats_of(record))) {
    if (!known.proposal.empty() && known.audience != draft.caller().name) continue;
    auto old = known.proposal.empty() ? TRY(draft.find(known.record.id)) : std::move(known);
    if (!is_repeat(old)) continue;
    if (old->side == draft.side_for(record)) return old;
    if (!found) found = std::move(old);
  }
  return found;
}

Result<Neighbours> sort_candidates(Draft& draft, const Transaction& transaction, const Record& record,
                                   std::span<const Candidate> candidates, MergeMode mode) {
  Neighbours sorted;
  std::set<std::string> seen;
  for (const Candidate& candidate : candidates) {
    if (sorted.related.size() == kMaxRelated) break;
    auto old = TRY(draft.find(candidate.item ? draft.lines()[*candidate.item].receipt.id : candidate.id));
    if (!old || !may_see(draft.caller(), *old) || !holds_at(old->record, draft.time())) continue;
    if (repeat_key(old->record.content) != candidate.repeat_key || !seen.insert(old->record.id).second) continue;
    if (!sorted.partner && can_merge(draft, transaction, record, *old, candidate, mode)) {
      sorted.partner = std::move(old);
    } else {
      sorted.related.emplace_back(*std::move(old), candidate);
    }
  }
  return sorted;
}

}  // namespace memoor
