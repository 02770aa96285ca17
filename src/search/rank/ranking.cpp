#include "search/rank/ranking.hpp"

#include <algorithm>
#include <ranges>

#include "search/links/linking.hpp"

namespace memoor::search {
namespace {

/// What a hit needs, once the question is known to get hits.
float log_odds_needed(const Query& query, float best, size_t passages) {
  if (query.is_unasked) return kUnaskedCutoff;
  const float size = std::min(1.0F, std::log1p(static_cast<float>(passages)) / std::log(kFullSizeCorpus));
  return std::min(size * kCutoffBesideAHit, best - size * kMaxBehindBest);
}

}  // namespace

void Ranking::add(std::span<const Judged> shortlist) {
  for (const Judged& one : shortlist) {
    Judged& best = judged_.try_emplace(one.passage.identity.key, one).first->second;
    const float margin = std::max(best.margin, one.margin);
    const bool passes = best.passes_by_words || one.passes_by_words;
    if (one.points > best.points) best = one;
    best.margin = margin;
    best.passes_by_words = passes;
  }
}

std::vector<Judged*> Ranking::in_order() {
  std::vector<Judged*> order;
  for (Judged& one : judged_ | std::views::values) order.push_back(&one);
  std::ranges::sort(order, [](const Judged* first, const Judged* second) {
    const float ahead = (first->points + first->prior) - (second->points + second->prior);
    return ahead != 0 ? ahead > 0 : second->passage.is_older_than(first->passage);
  });
  return order;
}

Result<std::vector<Link>> Ranking::follow(const Judged& older, const Corpus& corpus, const FilteredPassages& admitted,
                                          float min_probability) {
  std::vector<Link> links;
  for (const PassageLink& stored : TRY(texts_.links(older.passage.identity.key, min_probability))) {
    const uint32_t ordinal = admitted.ordinal_of(stored.newer);
    if (stored.older != older.passage.id || ordinal == FilteredPassages::kExcluded) continue;
    const std::optional<Link> link = resolve(corpus.passages, stored);
    if (!link) continue;
    const Judged unjudged{.passage = corpus.passages[admitted.positions[ordinal]],
                          .points = kUnjudgedLogOdds,
                          .prior = older.prior,
                          .margin = -INFINITY};
    judged_.try_emplace(link->newer, unjudged);
    links.push_back(*link);
  }
  return links;
}

Result<> Ranking::raise_followers(const Corpus& corpus, const FilteredPassages& admitted) {
  struct Support {
    /// The probability that it outdates a document that is needed.
    float total = 0;
    float best_link = 0;
  };
  std::map<Key, Support> supports;
  for (const Judged* older : in_order() | std::views::take(kFollowedDocuments)) {
    for (const Link& link : TRY(follow(*older, corpus, admitted, kWeakLink))) {
      Support& support = supports[link.newer];
      support.total += sigmoid(older->points) * link.probability;
      support.best_link = std::max(support.best_link, link.probability);
    }
  }
  for (const auto& [key, support] : supports) {
    Judged& newer = judged_.at(key);
    const auto signals = std::to_array<Signal>({
        {"own", std::max(newer.points, kUnjudgedLogOdds)},
        {"support", std::log(support.total + 1e-6F)},
        {"link", std::log(support.best_link)},
        {"change", log_odds_of(newer.passage.reading.announces_change())},
    });
    const float log_odds = models_.log_odds(Network::follower, signals, key) + kFollowerBonus;
    if (log_odds <= newer.points) continue;
    const float margin = newer.margin;
    newer.set_log_odds(log_odds, query_);
    // A question that gets no other hit gets none from links, unless the chat holds the older record already.
    newer.margin = query_.is_unasked ? std::max(newer.margin, margin) : margin;
  }
  return {};
}

Result<Ranking::Hits> Ranking::finish(const Corpus& corpus, const FilteredPassages& admitted, bool has_log_odds,
                                      size_t limit) {
  if (has_log_odds) TRY(raise_followers(corpus, admitted));
  float best_margin = -INFINITY;
  for (const Judged& one : judged_ | std::views::values) best_margin = std::max(best_margin, one.margin);
  if (!query_.min_score && best_margin < 0) return {};
  std::vector<Judged*> order = in_order();
  float best_points = -INFINITY;
  for (const Judged* one : order) best_points = std::max(best_points, one->points);
  if (!query_.min_score) {
    const float needed = has_log_odds ? log_odds_needed(query_, best_points, admitted.size()) : INFINITY;
    std::erase_if(order, [&](const Judged* one) { return !one->passes_by_words && one->points < needed; });
  }

  Hits found;
  const auto add_hit = [&](const Judged& one, double score) -> Result<> {
    auto passage = TRY(texts_.passage(one.passage.id));
    if (!passage) return {};
    found.hits.push_back(
        {one.passage.identity.key, score, one.cosine, passage->begin, passage->end, one.coverage, one.date_match});
    found.texts.push_back(std::move(passage->text));
    return {};
  };
  for (const Judged* one : order | std::views::take(limit)) {
    const float score = sigmoid(best_margin + (one->points + one->prior - best_points) / kPointsPerLogOdds);
    if (score >= query_.min_score.value_or(0)) TRY(add_hit(*one, score));
  }
  // The list grows meanwhile, since a newer record can be outdated in its turn.
  for (size_t at = 0; at < std::min(found.hits.size(), 2 * limit); ++at) {
    const auto links = TRY(follow(judged_.at(found.hits[at].key), corpus, admitted, kLikelyLink));
    for (const Link& link : links | std::views::take(kMaxFollowers)) {
      found.links.push_back(link);
      if (std::ranges::contains(found.hits, link.newer, &Hit::key)) continue;
      TRY(add_hit(judged_.at(link.newer), found.hits.back().score));
    }
  }
  return found;
}

void keep_together(Results& results, size_t limit) {
  std::vector<Hit>& hits = results.hits;
  const auto place_of = [&](Key key) { return std::ranges::find(hits, key, &Hit::key); };
  for (auto older = hits.begin(); older != hits.end(); ++older) {
    for (const Link& link : results.links | std::views::reverse) {
      const auto newer = link.older == older->key ? place_of(link.newer) : hits.end();
      if (newer == hits.end() || newer < older) continue;
      newer->score = older->score;
      std::rotate(older + 1, newer, newer + 1);
    }
  }
  if (limit == 0 || hits.size() <= limit) return;
  const auto splits = [&](const Link& link) {
    return link.is_conflict && link.older == hits[limit - 1].key && link.newer == hits[limit].key;
  };
  if (std::ranges::any_of(results.links, splits)) std::swap(hits[limit - 1], hits[limit]);
  hits.resize(limit);
}

double points_of(double score) {
  const double bounded = std::clamp(score, 1e-12, 1 - 1e-7);
  return kPointsPerLogOdds * std::log(bounded / (1 - bounded));
}

}  // namespace memoor::search
