#include "memory/review/transaction_log.hpp"

#include <ranges>

#include "memory/summaries.hpp"

namespace memoor {
namespace {

bool may_know_of(const access::Client& caller, const std::optional<vault::TransactionInfo>& transaction) {
  return transaction && (caller.is_owner() || transaction->client == caller.name);
}

}  // namespace

Result<Listing<TransactionSummary>> TransactionLog::list(const access::Client& caller,
                                                         const TransactionListRequest& request) const {
  const auto& [status, page, max_results] = request;
  const auto& [limit, cursor] = page;
  const auto view = TRY(reader_.scanned_snapshot());
  if (!cursor.empty() && !may_know_of(caller, TRY(view->history().transaction(cursor)))) return unknown_cursor();

  const auto state = status.transform([](TransactionStatus one) { return static_cast<vault::TransactionState>(one); });
  const auto transactions =
      TRY(view->history().transactions(state, caller.is_owner() ? "" : caller.name, cursor, limit + 1));
  Listing<TransactionSummary> listing;
  if (transactions.size() > limit) listing.next_cursor = transactions[limit - 1].id;
  for (const vault::TransactionInfo& transaction : transactions | std::views::take(limit)) {
    TransactionSummary summary = TRY(summary_for(*view, caller, transaction));
    if (summary.steps.size() > max_results) {
      summary.more_results = summary.steps.size() - max_results;
      summary.steps.resize(max_results);
    }
    if (!summary.steps.empty()) listing.items.push_back(std::move(summary));
  }
  return listing;
}

Result<TransactionSummary> TransactionLog::get(const access::Client& caller, std::string_view id) const {
  const auto view = TRY(reader_.scanned_snapshot());
  const auto transaction = TRY(view->history().transaction(id));
  if (!may_know_of(caller, transaction)) return no_such_transaction(id);
  TransactionSummary summary = TRY(summary_for(*view, caller, *transaction));
  if (summary.steps.empty()) return no_such_transaction(id);
  return summary;
}

}  // namespace memoor
