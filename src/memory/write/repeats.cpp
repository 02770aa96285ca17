#include "memory/write/repeats.hpp"

#include <algorithm>
#include <ranges>

#include "memory/nearest.hpp"
#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"
#include "memory/write/operations.hpp"
#include "record/record.hpp"
#include "search/index/analyzer.hpp"
#include "support/parallel.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr size_t kRepeatCandidates = 5;
constexpr size_t kMaxRelated = 5;
/// A longer request is compared by words alone, since its caller would wait for every vector.
constexpr size_t kMaxItemsByMeaning = 20;
/// A longer request with `on_similar: keep` is a bulk load. It is not compared, and its conflicts are found later.
constexpr size_t kMaxKeptItems = 50;
/// How many earlier items of its own request an item is compared with.
constexpr size_t kMaxEarlierItems = 50;

Result<std::vector<Candidate>> candidates_in_vault(VaultReader& reader, search::Engine& engine, double threshold,
                                                   const access::Client& caller, const Record& record,
                                                   search::Engine::By by) {
  const search::Filter filter = comparison_filter(caller, record, reader.now());
  // A write must not fail because the index does.
  const auto neighbours = engine.neighbours(record, filter, kRepeatCandidates, by);
  std::vector<Candidate> found;
  if (!neighbours) return found;
  const auto view = TRY(reader.snapshot());
  std::vector<std::string> texts;
  for (const search::Neighbour& neighbour : *neighbours) {
    auto stored = TRY(view->at(neighbour.key));
    if (!stored || !are_comparable(stored->record, record)) continue;
    found.push_back({.id = stored->record.id,
                     .text_key = text_key(stored->record.content),
                     .similarity = neighbour.similarity.value_or(neighbour.overlap),
                     .is_near = neighbour.similarity >= threshold});
    texts.push_back(std::move(stored->record.content));
  }
  parallel_for(found.size(), [&](size_t at) { found[at].wording = compare_wording(texts[at], record.content); });
  return found;
}

/// Whether nothing but its wording would be lost if the new record took the old one's place.
bool is_plain_repeat(Draft& draft, const Transaction& transaction, const Record& record, const StoredRecord& old) {
  const auto differs = [](const auto& requested, const auto& existing) { return requested && *requested != existing; };
  const FieldChanges& requested = transaction.fields;
  return draft.caller().role != access::Role::add && transaction.record_id.empty() &&
         (transaction.target.empty() || transaction.target == old.version.path) && old.record.status == record.status &&
         !differs(requested.domain, old.record.domain) && !differs(requested.kind, old.record.kind) &&
         !differs(requested.effective_at, old.record.effective_at) && record.recorded_at->end() >= old.time &&
         same_subject(old.record, record) && may_share_time(old, record, draft.time()) &&
         // Memoor does not reword a plain note that the user wrote.
         !old.version.plain;
}

bool can_merge(Draft& draft, const Transaction& transaction, const Record& record, const StoredRecord& old,
               const Candidate& candidate, MergeMode mode) {
  if (old.record.pinned || old.repo != draft.repo_for(record) || !draft.check_changeable(old)) return false;
  if (differ_in_title(old.record, record)) return false;
  switch (transaction.on_similar) {
    case OnSimilar::keep: return false;
    case OnSimilar::supersede: return candidate.is_near || candidate.wording >= WordingMatch::clash;
    case OnSimilar::append: return true;
    case OnSimilar::automatic:
      // A record with the same words reaches this point only if its subject, time or id differs.
      return mode == MergeMode::similar && candidate.is_near && candidate.wording != WordingMatch::same &&
             is_plain_repeat(draft, transaction, record, old);
  }
  return false;
}

/// A page that is named for more than a domain, such as `people/ann.md`, can say whom a text is about.
bool is_other_page(const std::string& page, const StoredRecord& old) {
  return !page.empty() && git::folder_of(page) != "domains" && page != old.version.path;
}

bool is_repeat_of(const StoredRecord& old, const Record& record, const RepeatCriteria& criteria, Draft& draft) {
  const Record& known = old.record;
  const bool is_active = is_live_at(known, draft.time()) && !is_retired(record.status) &&
                         (known.status == Status::current || known.status == record.status);
  if (!is_active || !may_see(draft.caller(), old) || !are_comparable(known, record)) return false;
  if ((!criteria.id.empty() && criteria.id != known.id) || is_other_page(criteria.page, old) ||
      std::ranges::contains(record.distinct_from, known.id)) {
    return false;
  }
  return (criteria.keeps_variants ? text_key(known.content) == text_key(record.content)
                                  : same_words(known.content, record.content)) &&
         same_subject(known, record) && same_time(old, record, criteria.is_dated, draft.time());
}

const std::string& id_of(Draft& draft, const Candidate& candidate) {
  return candidate.item ? draft.steps()[*candidate.item].receipt.id : candidate.id;
}

Result<> add_duplicate_step(Draft& draft, const StoredRecord& old, const Record& record,
                            const Transaction& transaction) {
  TRY(draft.add_step(Operation::add, Outcome::duplicate, &old, &old, record.source, transaction.reason));
  Draft::Step& step = draft.steps().back();
  if (old.key != 0) step.receipt.revision = TRY(to_memory(draft.view(), draft.caller(), old)).revision;
  if (!old.proposal.empty()) {
    step.receipt.status = TransactionStatus::pending;
    step.receipt.transaction_id = old.proposal;
    step.receipt.notes.emplace_back("The same text is already waiting for the owner's approval.");
  }
  // The commit of the list's other items must not name a private record.
  if (draft.is_private(old) || !old.proposal.empty()) {
    step.metadata = {step.metadata.operation, "", step.metadata.outcome};
  }
  return {};
}

}  // namespace

Result<std::vector<std::vector<Candidate>>> find_candidates(VaultReader& reader, search::Engine& engine,
                                                            double threshold, const access::Client& caller,
                                                            const Submission& submission) {
  const auto& transactions = submission.transactions;
  const auto by =
      transactions.size() > kMaxItemsByMeaning ? search::Engine::By::words : search::Engine::By::words_and_meaning;
  const auto policy = reader.vault().policy();
  reader.await_first_scan();
  std::vector<std::vector<Candidate>> all(transactions.size());
  std::vector<std::optional<Record>> records(transactions.size());
  std::map<std::string, std::vector<size_t>> items_by_words;
  for (size_t at = 0; at < transactions.size(); ++at) {
    const Transaction& transaction = transactions[at];
    if (transaction.operation != Operation::add || transaction.disposition == Disposition::discard) continue;
    const Record& record = records[at].emplace(new_record(caller, transaction, *policy, reader.now()));
    std::vector<size_t>& same_word_items = items_by_words[folded_words(record.content)];
    std::set<size_t> items(std::from_range, same_word_items | std::views::reverse | std::views::take(kMaxEarlierItems));
    same_word_items.push_back(at);
    if (is_retired(record.status) || !caller.sees(record.user_id, record.scope, record.domain, Privacy::open)) continue;

    auto& found = all[at];
    if (transaction.on_similar != OnSimilar::keep || transactions.size() <= kMaxKeptItems) {
      found = TRY(candidates_in_vault(reader, engine, threshold, caller, record, by));
      items.insert_range(std::views::iota(at - std::min(at, kMaxEarlierItems), at));
    }
    for (const size_t item : items) {
      const auto& earlier = records[item];
      if (!earlier || !are_comparable(*earlier, record)) continue;
      const WordingMatch wording = compare_wording(earlier->content, record.content);
      if (wording == WordingMatch::unrelated) continue;
      found.push_back(
          {.item = item,
           .text_key = text_key(earlier->content),
           .wording = wording,
           .similarity = search::overlap(search::query_terms(earlier->content), search::query_terms(record.content))});
    }
    std::erase_if(found, [](const Candidate& one) { return one.wording == WordingMatch::unrelated && !one.is_near; });
    std::ranges::stable_sort(found, std::greater(),
                             [](const auto& one) { return std::pair(one.wording, one.similarity); });
  }
  return all;
}

Result<std::vector<StoredRecord>> find_by_words(vault::View& view, const Record& record) {
  std::vector<StoredRecord> found;
  for (const std::string& scope : scopes_compared_with(record.scope)) {
    const Record probe{.content = record.content, .scope = scope, .user_id = record.user_id};
    found.append_range(TRY(view.repeats_of(probe)));
  }
  return found;
}

Result<std::optional<StoredRecord>> find_duplicate(Draft& draft, const Record& record, const RepeatCriteria& criteria,
                                                   std::span<const Candidate> candidates, bool with_proposals) {
  std::vector<std::string> ids;
  std::vector<StoredRecord> proposals;
  for (StoredRecord& known : TRY(find_by_words(draft.view(), record))) {
    if (known.proposal.empty()) {
      ids.push_back(known.record.id);
    } else if (with_proposals && known.audience == draft.caller().name) {
      proposals.push_back(std::move(known));
    }
  }
  for (const Candidate& candidate : candidates) {
    if (candidate.wording == WordingMatch::same) ids.push_back(id_of(draft, candidate));
  }
  for (const vault::Edit& edit : draft.edits()) {
    if (edit.after && edit.after->record.content == record.content) ids.push_back(edit.id);
  }

  std::optional<StoredRecord> found;
  for (const std::string& id : ids) {
    auto old = TRY(draft.find(id));
    if (!old || !is_repeat_of(*old, record, criteria, draft)) continue;
    if (old->repo == draft.repo_for(record)) return old;
    if (!found) found = std::move(old);
  }
  for (const StoredRecord& proposal : proposals) {
    if (!is_repeat_of(proposal, record, criteria, draft)) continue;
    if (!found || proposal.repo == draft.repo_for(record)) return proposal;
  }
  return found;
}

Result<> draft_repeat(Draft& draft, const StoredRecord& old, const Record& record, const Transaction& transaction) {
  Record after = with_repeat(old.record, record, transaction.fields);
  if (after == old.record) return add_duplicate_step(draft, old, record, transaction);
  TRY(draft.check_changeable(old));
  return update(draft, old, std::move(after), transaction, Outcome::updated);
}

Result<SimilarRecords> classify_candidates(Draft& draft, const Transaction& transaction, const Record& record,
                                           std::span<const Candidate> candidates, MergeMode mode) {
  SimilarRecords sorted;
  std::set<std::string> seen;
  for (const Candidate& candidate : candidates) {
    if (sorted.related.size() == kMaxRelated) break;
    auto old = TRY(draft.find(id_of(draft, candidate)));
    if (!old || !may_see(draft.caller(), *old) || !is_live_at(old->record, draft.time())) continue;
    if (text_key(old->record.content) != candidate.text_key || !seen.insert(old->record.id).second) continue;
    if (!sorted.merge_target && can_merge(draft, transaction, record, *old, candidate, mode)) {
      sorted.merge_target = std::move(old);
    } else {
      sorted.related.emplace_back(*std::move(old), candidate);
    }
  }
  return sorted;
}

}  // namespace memoor
