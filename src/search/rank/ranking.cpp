#include "search/rank/ranking.hpp"

#include <algorithm>
#include <unordered_set>

#include "search/rank/first_stage.hpp"
#include "search/rank/fusion.hpp"
#include "text/wording.hpp"

namespace memoor::search {
namespace {

/// The similarity that a passage must reach for this question.
float cutoff_for(const Signals& signals) {
  const float log_size =
      std::log(std::clamp(static_cast<float>(signals.statistics.passages) / kCutoffBaseSize, 1.0F, kCutoffMaxGrowth));
  const float personal = std::clamp(signals.calibration.personal_score(signals.query_vector), -1.0F, 0.0F);
  const bool has_words = std::ranges::any_of(signals.question.terms, &QueryTerm::is_word);
  return kCutoff + kCutoffPerLogSize * log_size - kCutoffForGeneralTalk * personal +
         (has_words ? 0 : kCutoffForNoWords);
}

/// For each candidate, how far it is above the default cut-off, or below it if negative, in units of a cosine. Fusion
/// only compares candidates with each other; the margins say whether a candidate is relevant at all.
std::vector<float> cutoff_margins(const Signals& signals) {
  const CandidateList& candidates = signals.candidates;
  const Calibration& model = signals.calibration;
  const bool embedded = !signals.query_vector.empty();
  const float cutoff = embedded ? cutoff_for(signals) : 0;
  const float centre = dot(model.centre, model.centre);
  const float query_dot = embedded ? dot(signals.query_vector, model.centre) : 0;
  // The cosine after subtracting the model's centre from both vectors, worked out from their dot products with it.
  const auto similarity = [&](float cosine, float passage_dot) {
    const float centred = (cosine - passage_dot - query_dot + centre) /
                          std::sqrt(std::max((1 - 2 * passage_dot + centre) * (1 - 2 * query_dot + centre), 1e-4F));
    return std::min(centred, cosine);
  };

  std::vector<float> margins(candidates.size());
  for (size_t index = 0; index < candidates.size(); ++index) {
    const KeywordMatch& keywords = signals.keywords[index];
    float margin = (keywords.coverage - kPassingCoverageWithoutVector) / kCoveragePerMargin;
    if (const std::optional<float> cosine = signals.cosines[index]) {
      margin = similarity(*cosine, signals.vectors.centre_dot(candidates[index].slot)) +
               kCoverageCredit * keywords.coverage + kRareWordCredit * std::min(keywords.rare_words, kMaxRareWords) +
               kDateCredit * signals.date_matches[index] - cutoff;
      margin = std::max(margin, keywords.coverage - kPassingCoverage);
    }
    if (signals.question.is_date_only) {
      margin = std::max(keywords.coverage - kPassingCoverage, signals.date_matches[index] - kPassingDateMatch);
    }
    margins[index] = margin;
  }
  // A reply often shares no words with the question before it, so the reply passes if that question does.
  for (size_t index = candidates.size(); index-- > 1;) {
    if (candidates.is_reply(index)) margins[index] = std::max(margins[index], margins[index - 1]);
  }
  return margins;
}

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
