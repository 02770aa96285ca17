#include "memory/read/id_prefixes.hpp"

#include <algorithm>

#include "memory/summaries.hpp"
#include "memory/visibility.hpp"
#include "record/handle.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kShortestPrefix = 4;
constexpr size_t kMaxCandidates = 10;
constexpr std::string_view kTransactionIdPrefix = "tx-";

/// `marker` is how generated ids start.
bool is_prefix_of(std::string_view prefix, std::string_view id, std::string_view marker) {
  if (prefix.empty()) return false;
  if (id.starts_with(marker)) return id.starts_with(prefix) || id.substr(marker.size()).starts_with(prefix);
  if (!id.starts_with(prefix)) return false;
  // In an id that someone chose, `note-1` is not short for `note-12`.
  const size_t last = prefix.find_last_not_of("0123456789");
  const bool ends_in_number = last < prefix.size() - 1 && std::string_view("-_./ ").contains(prefix[last]);
  return !ends_in_number || id.size() == prefix.size() || !is_digit(id[prefix.size()]);
}

/// `candidates` is not empty.
Result<std::string> only_candidate(std::string_view prefix, std::string_view marker,
                                   std::vector<std::string> candidates) {
  const bool is_short = prefix.size() < kShortestPrefix + (prefix.starts_with(marker) ? marker.size() : 0);
  if (candidates.size() == 1 && !is_short) return candidates.front();
  if (candidates.size() > kMaxCandidates) {
    candidates.resize(kMaxCandidates);
    candidates.emplace_back("…");
  }
  const std::string ids = join(candidates, ", ");
  return fail(Code::invalid_request,
              candidates.size() == 1
                  ? msg("read.short_prefix", "The prefix {} is too short to stand for {}.", quote(prefix), ids)
                  : msg("read.ambiguous_prefix", "The prefix {} fits several ids: {}.", quote(prefix), ids),
              msg("read.give_longer_prefix", "Give more of the id."));
}

}  // namespace

Result<std::string> complete_record_id(VaultReader& reader, const access::Client& caller, std::string_view prefix) {
  // During the first scan, the exact id or a second candidate may not be known yet.
  if (!reader.await_first_scan()) return no_such_record(prefix);
  const auto view = TRY(reader.snapshot());
  std::string exact = TRY(resolve_handle(*view, caller, prefix));
  // An owner can still name a record that has been removed.
  if (TRY(find_visible(*view, caller, exact)) || (caller.is_owner() && TRY(view->history().is_in_any_history(exact))))
    return exact;

  std::vector<std::string> candidates;
  for (const std::string& id : TRY(view->ids_starting_with(prefix))) {
    if (candidates.size() > kMaxCandidates) break;
    const auto stored =
        is_prefix_of(prefix, id, kGeneratedIdPrefix) ? TRY(find_visible(*view, caller, id)) : std::nullopt;
    if (!stored) continue;
    // The id of a superseded version is its record's id and a date.
    const auto is_its_record = [&](const std::string& other) { return id.starts_with(other + "-"); };
    if (stored->record.status != Status::superseded || std::ranges::none_of(candidates, is_its_record))
      candidates.push_back(id);
  }
  if (candidates.empty()) return no_such_record(prefix);
  return only_candidate(prefix, kGeneratedIdPrefix, std::move(candidates));
}

Result<std::string> complete_transaction_id(VaultReader& reader, const access::Client& caller,
                                            std::string_view prefix) {
  if (!reader.await_first_scan()) return no_such_transaction(prefix);
  const auto view = TRY(reader.snapshot());
  const auto is_visible = [&](const vault::TransactionInfo& transaction) -> Result<bool> {
    return (caller.is_owner() || transaction.client == caller.name) &&
           !TRY(summary_for(*view, caller, transaction)).steps.empty();
  };
  const auto exact = TRY(view->history().transaction(prefix));
  if (exact && (caller.is_owner() || TRY(is_visible(*exact)))) return exact->id;
  std::vector<std::string> candidates;
  for (const vault::TransactionInfo& transaction : TRY(view->history().transactions({}, "", "", INT32_MAX))) {
    if (candidates.size() > kMaxCandidates) break;
    if (is_prefix_of(prefix, transaction.id, kTransactionIdPrefix) && TRY(is_visible(transaction)))
      candidates.push_back(transaction.id);
  }
  if (candidates.empty()) return no_such_transaction(prefix);
  return only_candidate(prefix, kTransactionIdPrefix, std::move(candidates));
}

}  // namespace memoor
