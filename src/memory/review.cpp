// Listing transactions and conflicts.

#include <ranges>

#include "memory/inbox.hpp"
#include "memory/present.hpp"
#include "memory/requests.hpp"
#include "memory/statement.hpp"
#include "memory/summaries.hpp"
#include "support/json.hpp"

namespace memoor {
namespace {

/// How long a request for conflicts waits for records to be examined. The rest follow in the background.
constexpr std::chrono::seconds kClashBudget{3};

bool may_know_of(const access::Client& caller, const std::optional<vault::TransactionInfo>& entry) {
  return entry && (caller.is_owner() || entry->client == caller.name);
}

/// A conflict, and its records as they are stored.
struct Listed {
  Conflict conflict;
  std::array<vault::StoredRecord, 2> records;
};

/// Nothing if the pair no longer clashes, or the caller may not see both.
Result<std::optional<Listed>> conflict_for(Core& core, const access::Client& caller, ClashFinder::Pair pair) {
  auto view = TRY(core.vault->read());
  auto newer = TRY(view->at(pair.first)), older = TRY(view->at(pair.second));
  if (!newer || !older) {
    view.reset();
    return core.clashes->forget(pair).transform([] { return std::optional<Listed>(); });
  }
  newer = TRY(seen_by(*view, caller, std::move(newer)));
  older = TRY(seen_by(*view, caller, std::move(older)));
  if (!newer || !older || !seem_to_clash(*newer, *older, now())) return std::nullopt;
  if (TRY(is_stated_later(*view, *older, *newer))) std::swap(newer, older);
  Memory first = TRY(present(*view, caller, *newer)), second = TRY(present(*view, caller, *older));
  return Listed{{{std::move(first), std::move(second)}}, {*std::move(newer), *std::move(older)}};
}

}  // namespace

Result<Listing<TransactionSummary>> Review::transactions(const access::Client& caller, const Json& request) const {
  if (caller.is_owner()) core_.inbox->look();
  Fields fields(or_empty(request));
  const auto status = fields.choice<TransactionStatus>("status");
  if (status == TransactionStatus::preview) fields.reject("status", "`applied`, `pending` or `rejected`");
  const size_t limit = read_page_size(fields);
  const size_t max_results = fields.integer("max_results", 1, INT32_MAX).value_or(INT32_MAX);
  const std::string cursor = read_text(fields, "cursor").value_or("");
  const auto view = TRY(core_.read());
  if (!cursor.empty() && !may_know_of(caller, TRY(view->history().transaction(cursor)))) {
    fields.reject("cursor", "the `next_cursor` of an earlier reply");
  }
  TRY(fields.finish());

  const auto stage = status.transform([](TransactionStatus one) { return static_cast<vault::TransactionState>(one); });
  const auto entries =
      TRY(view->history().transactions(stage, caller.is_owner() ? "" : caller.name, cursor, limit + 1));
  Listing<TransactionSummary> listing;
  if (entries.size() > limit) listing.next_cursor = entries[limit - 1].id;
  for (const vault::TransactionInfo& entry : entries | std::views::take(limit)) {
    TransactionSummary summary = TRY(summary_for(*view, caller, entry));
    if (summary.steps.size() > max_results) {
      summary.more_results = summary.steps.size() - max_results;
      summary.steps.resize(max_results);
    }
    if (!summary.steps.empty()) listing.items.push_back(std::move(summary));
  }
  return listing;
}

Result<TransactionSummary> Review::transaction(const access::Client& caller, std::string_view id) const {
  const auto view = TRY(core_.read());
  const auto entry = TRY(view->history().transaction(id));
  if (!may_know_of(caller, entry)) return no_such_transaction(id);
  TransactionSummary summary = TRY(summary_for(*view, caller, *entry));
  if (summary.steps.empty()) return no_such_transaction(id);
  return summary;
}

Result<Listing<Conflict>> Review::conflicts(const access::Client& caller, const Json& request) const {
  Fields fields(or_empty(request));
  const size_t limit = read_page_size(fields);
  Cursor at = read_cursor(fields).value_or(Cursor(INT64_MAX, 0));
  TRY(fields.finish());
  if (core_.writer->await_first_scan()) TRY(core_.clashes->advance(kClashBudget));

  Listing<Conflict> listing;
  for (Cursor last_shown;;) {
    const auto pairs = TRY(core_.clashes->pairs(at, limit + 1));
    if (pairs.empty()) return listing;
    for (const ClashFinder::Pair& pair : pairs) {
      auto listed = TRY(conflict_for(core_, caller, at = pair));
      if (!listed) continue;
      if (listing.items.size() == limit) return Listing<Conflict>{std::move(listing.items), write_cursor(last_shown)};
      TRY(core_.clashes->note_shown(caller, listed->records));
      listing.items.push_back(std::move(listed->conflict));
      last_shown = pair;
    }
  }
}

}  // namespace memoor
