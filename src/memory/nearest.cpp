#include "memory/nearest.hpp"

#include <algorithm>
#include <ranges>

#include "memory/conflict.hpp"
#include "memory/disclosure.hpp"
#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"

namespace memoor {
namespace {

/// How many records are scored, by meaning and again by words.
constexpr size_t kNearestPool = 12;
/// A record's score is its centred cosine plus the share of words in common. On model-labelled changes of fact, this
/// floor costs the five nearest 2% of the old facts, and spares most writes to a nearly empty vault any suggestion.
constexpr double kMinNearestScore = 0.3;

/// The neighbours that are not far-fetched, the best first. Without vectors, one word in common is enough.
std::vector<vault::Key> plausible_keys(const std::vector<search::Neighbour>& neighbours) {
  std::vector<std::pair<double, vault::Key>> scored;
  for (const search::Neighbour& neighbour : neighbours) {
    const bool has_vectors = neighbour.similarity.has_value();
    const double score = (has_vectors ? neighbour.centred_similarity : 0) + neighbour.overlap;
    if (has_vectors ? score >= kMinNearestScore : score > 0) scored.emplace_back(score, neighbour.key);
  }
  std::ranges::sort(scored, std::greater());
  return std::ranges::to<std::vector>(scored | std::views::values);
}

}  // namespace

search::Filter comparison_filter(const access::Client& caller, const Record& record, Instant time) {
  std::set<std::string> scopes;
  for (const std::string& scope : scopes_compared_with(record.scope)) {
    if (caller.allows_scope(scope)) scopes.insert(scope);
  }
  search::Filter filter{.user_id = record.user_id,
                        .scopes = std::move(scopes),
                        .sessions = record.domain == kSessionsDomain,
                        .ceiling = caller.privacy,
                        .now = time};
  if (!caller.domains.empty()) filter.domains.emplace(caller.domains.begin(), caller.domains.end());
  return filter;
}

Result<std::vector<vault::StoredRecord>> nearest_records(VaultReader& reader, search::Engine& engine,
                                                         const access::Client& caller,
                                                         const vault::StoredRecord& stored, size_t limit) {
  const Record& record = stored.record;
  const Instant time = reader.now();
  reader.await_engine();
  auto neighbours = TRY(engine.neighbours(masked(record), comparison_filter(caller, record, time), kNearestPool,
                                          search::Engine::By::words_and_meaning));
  std::erase_if(neighbours, [&](const search::Neighbour& one) { return one.key == stored.key; });
  const std::vector<vault::Key> keys = plausible_keys(neighbours);

  const auto view = TRY(reader.snapshot());
  std::vector<vault::StoredRecord> found;
  for (const vault::Key key : keys) {
    if (found.size() == limit) break;
    auto other = TRY(if_visible(*view, caller, TRY(view->at(key))));
    if (!other || other->record.id == record.id || !is_live_at(other->record, time)) continue;
    if (!are_both_true(record, other->record) && are_comparable(other->record, record))
      found.push_back(*std::move(other));
  }
  return found;
}

}  // namespace memoor
