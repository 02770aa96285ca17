#include "search/rank/ranking.hpp"

#include <algorithm>
#include <unordered_set>

#include "search/rank/cutoff.hpp"
#include "search/rank/first_stage.hpp"
#include "search/rank/fusion.hpp"
#include "text/wording.hpp"

namespace memoor::search {
namespace {

bool is_older(const PassageInfo& first, const PassageInfo& second) {
  return std::pair(first.starts, first.identity.key) < std::pair(second.starts, second.identity.key);
}

/// Compares by score. In a tie, the older passage ranks lower.
auto ranks_lower(const CandidateList& candidates) {
  return [&candidates](const Ranked& first, const Ranked& second) {
    if (first.score != second.score) return first.score < second.score;
    return is_older(candidates[first.index], candidates[second.index]);
  };
}

/// The best passage of each of the best documents, best first.
std::vector<Ranked> best_documents(const CandidateList& candidates, std::vector<Ranked> heap, size_t limit) {
  std::ranges::make_heap(heap, ranks_lower(candidates));
  std::vector<Ranked> best;
  std::unordered_set<Key> seen;
  for (; !heap.empty() && best.size() < limit; heap.pop_back()) {
    std::ranges::pop_heap(heap, ranks_lower(candidates));
    if (seen.insert(candidates[heap.back().index].identity.key).second) best.push_back(heap.back());
  }
  return best;
}

}  // namespace

std::vector<Ranked> rank(const Signals& signals, const Query& query, size_t limit) {
  const CandidateList& candidates = signals.candidates;
  if (candidates.size() == 0) return {};
  const std::vector<float> margins = cutoff_margins(signals);
  const float best_margin = std::ranges::max(margins);
  if (!query.min_score && best_margin < 0) return {};
  const float min_margin = query.min_score ? -INFINITY : std::min(kShareOfBestMargin * best_margin, kAmpleMargin);

  const std::vector<float> penalties = scope_penalties(signals.partitions, query.lowered_scopes);
  const auto prior = [&](size_t index) {
    return static_score(candidates[index]) - penalties[candidates[index].partition];
  };

  const Fusion fusion(signals);
  std::vector<Ranked> passing;
  for (size_t index = 0; index < candidates.size(); ++index) {
    if (margins[index] >= min_margin) passing.push_back({index, fusion.base(index) + prior(index)});
  }
  std::vector<Ranked> shortlist = best_documents(candidates, std::move(passing), std::max(kShortlist, limit));
  float best_points = -INFINITY;
  for (Ranked& ranked : shortlist) {
    ranked.score = fusion.rescored(ranked.index);
    best_points = std::max(best_points, ranked.score);
  }
  for (Ranked& ranked : shortlist) {
    const float log_odds =
        best_margin / kMarginPerLogOdds + (ranked.score + prior(ranked.index) - best_points) / kPointsPerLogOdds;
    ranked.score = 1 / (1 + std::exp(-log_odds));
  }
  std::erase_if(shortlist, [&](const Ranked& ranked) { return ranked.score < query.min_score.value_or(0); });
  return best_documents(candidates, std::move(shortlist), limit);
}

double points_of(double score) {
  const double bounded = std::clamp(score, 1e-12, 1 - 1e-7);
  return kPointsPerLogOdds * std::log(bounded / (1 - bounded));
}

std::vector<Ranked> nearest(const Signals& signals, size_t limit) {
  const CandidateList& candidates = signals.candidates;
  std::vector<Ranked> by_cosine;
  std::vector<Ranked> by_keywords;
  for (size_t index = 0; index < candidates.size(); ++index) {
    if (signals.cosines[index]) by_cosine.push_back({index, *signals.cosines[index]});
    if (signals.keywords[index].bm25 > 0) by_keywords.push_back({index, signals.keywords[index].bm25});
  }
  std::vector<Ranked> found = best_documents(candidates, std::move(by_cosine), limit);
  const auto key_of = [&](const Ranked& ranked) { return candidates[ranked.index].identity.key; };
  for (const Ranked& ranked : best_documents(candidates, std::move(by_keywords), limit)) {
    if (!std::ranges::contains(found, key_of(ranked), key_of)) found.push_back(ranked);
  }
  return found;
}

Result<std::vector<Ranked>> corrections(const Signals& signals, std::span<const Ranked> passed, TextStore& texts) {
  std::vector<Ranked> found;
  if (passed.empty()) return found;
  const CandidateList& candidates = signals.candidates;
  const auto key_of = [&](const Ranked& ranked) { return candidates[ranked.index].identity.key; };
  const auto could_correct = [&](const Ranked& one, const Ranked& hit) {
    const PassageInfo &newer = candidates[one.index], &older = candidates[hit.index];
    return is_older(older, newer) &&
           signals.partitions[newer.partition].scope == signals.partitions[older.partition].scope;
  };

  const auto hits = passed.first(std::min(passed.size(), kHitsCheckedForCorrections));
  std::vector<Ranked> compared(hits.begin(), hits.end());
  for (const Ranked& near : nearest(signals, kCorrectionCandidates)) {
    if (std::ranges::contains(passed, key_of(near), key_of)) continue;
    const bool is_newer = std::ranges::any_of(hits, [&](const Ranked& hit) { return could_correct(near, hit); });
    if (is_newer) compared.push_back(near);
  }
  if (compared.size() == hits.size()) return found;

  std::vector<std::string> wordings;
  for (const Ranked& ranked : compared) {
    const auto passage = TRY(texts.passage(candidates[ranked.index].id));
    wordings.push_back(passage ? passage->text : "");
  }
  for (const auto& [hit, other] : possible_clashes(std::vector<std::string_view>(wordings.begin(), wordings.end()))) {
    const bool corrects = hit < hits.size() && other >= hits.size() && could_correct(compared[other], compared[hit]);
    if (corrects && !std::ranges::contains(found, compared[other].index, &Ranked::index)) {
      found.push_back({compared[other].index, passed.back().score});
    }
  }
  return found;
}

}  // namespace memoor::search
