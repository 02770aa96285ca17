#include "search/links/linking.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "search/rank/fusion.hpp"
#include "search/rank/relevance.hpp"
#include "text/wording.hpp"

namespace memoor::search {

std::set<std::string> linked_scopes(const std::string& scope) {
  if (scope.starts_with(kProjectPrefix)) return {scope};
  return {std::string(kUserScope), std::string(kGlobalScope)};
}

Result<FoundLinks> find_links(const Signals& signals, const Models& models, TextStore& texts,
                              const PassageInfo& passage, std::string_view text, Privacy min_privacy) {
  const CandidateList& candidates = signals.candidates;
  const bool has_associations = signals.calibration.is_fitted && !signals.query_vector.empty();
  const std::vector<float> associations = has_associations ? associations_of(signals, models) : signals.centred_cosines;
  const auto nearness = [&](size_t index) {
    return std::midpoint(signals.centred_cosines[index], associations[index]) +
           kLinkWordCredit * signals.keywords[index].rare_words;
  };
  std::vector<std::pair<float, size_t>> older;
  std::vector<std::pair<float, size_t>> newer;
  for (size_t index = 0; index < candidates.size(); ++index) {
    const PassageInfo& other = candidates[index];
    if (other.text_hash == passage.text_hash || candidates.is_turn(index)) continue;
    if (!signals.cosines[index] && signals.keywords[index].coverage == 0) continue;
    (other.is_older_than(passage) ? older : newer).emplace_back(nearness(index), index);
  }
  FoundLinks found;
  for (const size_t index : best_documents(candidates, std::move(newer), kLinkWordings)) {
    found.newer.push_back(candidates[index].id);
  }

  const std::vector<size_t> nearest_older = best_documents(candidates, std::move(older), kLinkCandidates);
  const auto log_weight = [&](size_t index) {
    return (nearness(index) - nearness(nearest_older.front())) / kLinkTemperature;
  };
  const float fullness = static_cast<float>(nearest_older.size()) / kLinkCandidates;
  float total_weight = 0;
  for (const size_t index : nearest_older) total_weight += std::exp(log_weight(index));
  for (size_t rank = 0; rank < nearest_older.size(); ++rank) {
    const size_t index = nearest_older[rank];
    const PassageInfo& other = candidates[index];
    if (signals.partitions[other.partition].privacy < min_privacy) continue;
    const auto other_text = rank < kLinkWordings ? TRY(texts.passage(other.id)) : std::nullopt;
    const WordingMatch wording = other_text ? compare_wording(other_text->text, text) : WordingMatch::unrelated;
    const bool clashes = wording == WordingMatch::clash;
    const auto inputs = std::to_array<Signal>({
        {"meaning", signals.centred_cosines[index]},
        {"association", associations[index]},
        {"share", std::max(log_weight(index) - std::log(total_weight), -8.0F)},
        {"coverage", signals.keywords[index].coverage},
        {"rare_words", std::sqrt(signals.keywords[index].rare_words)},
        {"change", log_odds_of(passage.reading.announces_change())},
        {"other_language", passage.has(mostly_chinese) != other.has(mostly_chinese) ? 1.0F : 0.0F},
        {"length", std::log1p(static_cast<float>(other.length))},
        {"own_length", std::log1p(static_cast<float>(passage.length))},
        {"size", std::log1p(static_cast<float>(nearest_older.size()))},
        // In a diary or a log, many records are alike and all stay true.
        {"crowding", signals.centred_cosines[nearest_older.back()] * fullness},
        {"wording", wording >= WordingMatch::related ? 1.0F : 0.0F},
        {"clash", clashes ? 1.0F : 0.0F},
    });
    // Without vectors, a word in common says too little, unless a change is announced.
    const bool can_tell = signals.cosines[index] || passage.reading.announces_change() >= kAnnouncedByWords;
    const float probability =
        can_tell ? sigmoid(models.log_odds(Network::link, inputs, passage.identity.key, other.identity.key)) : 0;
    // The same statement with another value needs no model to be recognised.
    if (clashes || probability >= kWeakLink) {
      found.links.push_back({other.id, other.text_hash, std::max(probability, clashes ? 2 * kLikelyLink : 0)});
    }
  }
  return found;
}

std::optional<Link> resolve(const PassageTable& table, const PassageLink& stored) {
  const std::optional<Position> older_at = table.find(stored.older), newer_at = table.find(stored.newer);
  if (!older_at || !newer_at) return std::nullopt;
  const PassageInfo &older = table[*older_at], &newer = table[*newer_at];
  const Partition &from = table.partitions()[older.partition], &to = table.partitions()[newer.partition];
  // Keys do not break a tie here, since an edit gives the older record a new one.
  if (older.starts > newer.starts || older.id == newer.id || from.user_id != to.user_id ||
      from.domain == kSessionsDomain || !linked_scopes(to.scope).contains(from.scope)) {
    return std::nullopt;
  }
  const bool is_conflict = stored.probability >= kConflictLink && older.has(whole_document) &&
                           newer.reading.announces_change() >= kAnnouncedChange;
  return Link{older.identity.key, newer.identity.key, stored.probability, stored.probability >= kLikelyLink,
              is_conflict};
}

}  // namespace memoor::search
