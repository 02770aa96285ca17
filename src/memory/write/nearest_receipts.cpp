#include "memory/write/nearest_receipts.hpp"

#include <algorithm>

#include "memory/nearest.hpp"
#include "memory/relations.hpp"
#include "memory/visibility.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kNearestShown = 5;
/// A longer request gets only the notes, since its caller would wait for a search for every item.
constexpr size_t kMaxItemsWithNearest = 20;

/// The receipt's `related` records come first, since their words already match.
Result<std::vector<Nearby>> nearby_of(VaultReader& reader, search::Engine& engine, const access::Client& caller,
                                      const Receipt& receipt) {
  std::vector<Nearby> nearby;
  const auto saved = TRY(find_visible(*TRY(reader.snapshot()), caller, receipt.id));
  if (!saved || saved->record.domain == kSessionsDomain || !is_live_at(saved->record, reader.now())) return nearby;
  const vault::StoredRecord& newer = *saved;
  const auto nearest = TRY(nearest_records(reader, engine, caller, newer, kNearestShown));

  const auto view = TRY(reader.snapshot());
  const auto add = [&](const vault::StoredRecord& other, bool conflict) -> Result<> {
    const auto is_same = [&](const Nearby& one) { return one.memory.record.id == other.record.id; };
    if (nearby.size() == kNearestShown || std::ranges::any_of(nearby, is_same)) return {};
    Memory memory = TRY(to_memory(*view, caller, other));
    nearby.push_back({std::move(memory), conflict, may_name_successor(other, newer)});
    return {};
  };
  for (const Related& related : receipt.related) {
    const auto other = TRY(if_visible(*view, caller, TRY(view->find(related.id))));
    if (other && is_live_at(other->record, reader.now())) TRY(add(*other, related.conflict));
  }
  for (const vault::StoredRecord& other : nearest) TRY(add(other, false));
  return nearby;
}

}  // namespace

void add_nearest(VaultReader& reader, search::Engine& engine, const access::Client& caller,
                 const Submission& submission, Receipts& receipts) {
  // A retry's receipts leave out the records that the caller may no longer see, and then do not match the items.
  if (receipts.results.size() != submission.transactions.size()) return;
  for (size_t at = 0; Receipt& receipt : receipts.results) {
    const bool was_to_replace = submission.transactions[at++].on_similar == OnSimilar::supersede;
    const bool replaced_nothing = was_to_replace && receipt.outcome != Outcome::superseded;
    if (replaced_nothing) {
      receipt.notes.push_back(
          fmt("{} replaces nothing, because no record is surely its earlier version. Any old fact is still current.",
              receipts.is_list ? fmt("Item {}", at) : "It"));
    }
    const bool is_new = receipt.outcome == Outcome::added || !receipt.related.empty();
    const bool is_wanted = replaced_nothing || (submission.lists_nearest && is_new);
    if (!is_wanted || submission.dry_run || receipts.results.size() > kMaxItemsWithNearest) continue;
    // The write is saved, and must not seem to fail because the index does.
    if (auto nearby = nearby_of(reader, engine, caller, receipt)) receipt.nearest = *std::move(nearby);
  }
}

}  // namespace memoor
