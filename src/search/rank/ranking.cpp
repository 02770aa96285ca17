#include "search/rank/ranking.hpp"

#include <algorithm>
#include <ranges>

#include "search/links/linking.hpp"

namespace memoor::search {
namespace {

/// From 0 for a corpus of nothing, to 1 for one of full size.
float size_of(const FilteredPassages& admitted) {
  return std::min(1.0F, std::log1p(static_cast<float>(admitted.size())) / std::log(kFullSizeCorpus));
}

/// Keeps the documents that are worth showing to a person although they are below the cut-off.
void keep_nearest(std::vector<Judged*>& below) {
  size_t others = 0;
  std::erase_if(below, [&](const Judged* one) {
    return one->coverage == 0 && ((!one->cosine && !one->shares_a_term) || ++others > kNearestByMeaning);
  });
}

}  // namespace

void Ranking::add(std::span<const Judged> shortlist) {
  for (const Judged& one : shortlist) {
    Judged& best = judged_.try_emplace(one.passage.identity.key, one).first->second;
    const float margin = std::max(best.words_margin, one.words_margin);
    const bool passes = best.passes_by_words || one.passes_by_words;
    if (one.points > best.points) best = one;
    best.words_margin = margin;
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
  if (!texts_.may_have_links(older.passage.text_hash)) return links;
  for (const PassageLink& stored : TRY(texts_.links(older.passage.identity.key, min_probability))) {
    const uint32_t ordinal = admitted.ordinal_of(stored.newer);
    if (stored.older != older.passage.id || ordinal == FilteredPassages::kExcluded) continue;
    const std::optional<Link> link = resolve(corpus.passages, stored);
    if (!link) continue;
    const Judged unjudged{
        .passage = corpus.passages[admitted.positions[ordinal]], .points = kUnjudgedLogOdds, .prior = older.prior};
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
    float best_older = kUnjudgedLogOdds;
  };
  std::map<Key, Support> supports;
  float best = kUnjudgedLogOdds;
  for (const Judged* older : in_order() | std::views::take(kFollowedDocuments)) {
    best = std::max(best, older->points);
    for (const Link& link : TRY(follow(*older, corpus, admitted, kWeakLink))) {
      Support& support = supports[link.newer];
      support.total += sigmoid(older->points) * link.probability;
      support.best_link = std::max(support.best_link, link.probability);
      support.best_older = std::max(support.best_older, older->points);
    }
  }
  for (const auto& [key, support] : supports) {
    Judged& newer = judged_.at(key);
    const auto signals = std::to_array<Signal>({
        {"own", std::max(newer.points, kUnjudgedLogOdds)},
        {"support", std::log(support.total + 1e-6F)},
        {"link", std::log(support.best_link)},
        {"change", log_odds_of(newer.passage.reading.announces_change())},
        {"older", support.best_older},
        {"best", best},
    });
    newer.points = std::max(newer.points, models_.log_odds(Network::follower, signals, key));
  }
  return {};
}

Result<Ranking::Hits> Ranking::finish(const Corpus& corpus, const FilteredPassages& admitted, bool has_log_odds,
                                      size_t limit) {
  const auto best_of = [this](float Judged::* member) {
    float best = -INFINITY;
    for (const Judged& one : judged_ | std::views::values) best = std::max(best, one.*member);
    return best;
  };
  const float best_unraised = best_of(&Judged::points);
  if (has_log_odds) TRY(raise_followers(corpus, admitted));
  const float best_points = best_of(&Judged::points);

  // How far the question is above the cut-off, and what each hit needs then.
  float best_margin = best_of(&Judged::words_margin);
  float needed = INFINITY;
  if (has_log_odds && query_.is_unasked) {
    // A newer record counts by itself here, since the chat may hold the older one already.
    best_margin = std::max(best_margin, best_points - kUnaskedCutoff);
    needed = kUnaskedCutoff;
  } else if (has_log_odds) {
    const float size = size_of(admitted);
    best_margin = std::max(best_margin, best_unraised - std::lerp(kSmallCutoff, kCutoff, size));
    needed = std::min(size * kCutoffBesideAHit, best_points - size * kMaxBehindBest);
  }
  const auto is_sure = [&](const Judged* one) {
    return query_.min_score || (best_margin >= 0 && (one->passes_by_words || one->points >= needed));
  };
  std::vector<Judged*> order, below;
  for (Judged* one : in_order()) (is_sure(one) ? order : below).push_back(one);
  if (query_.is_for_person) {
    keep_nearest(below);
    order.append_range(below);
  }

  Hits found;
  const auto add_hit = [&](const Judged& one, double score) -> Result<> {
    const auto passage = one.passage.has(whole_document) ? Passage() : TRY(texts_.passage(one.passage.id));
    if (!passage) return {};
    found.hits.push_back(
        {one.passage.identity.key, score, one.cosine, passage->begin, passage->end, one.coverage, one.date_match});
    if (query_.is_for_person) found.hits.back().is_sure = is_sure(&one);
    found.passages.push_back(one.passage.id);
    return {};
  };
  for (const Judged* one : order | std::views::take(limit)) {
    const float score = sigmoid(best_margin + (one->points + one->prior - best_points) / kPointsPerLogOdds);
    if (score >= query_.min_score.value_or(0)) TRY(add_hit(*one, score));
  }
  if (query_.is_for_person) return found;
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
  hits.resize(std::min(hits.size(), limit));
}

double points_of(double score) {
  const double bounded = std::clamp(score, 1e-12, 1 - 1e-7);
  return kPointsPerLogOdds * std::log(bounded / (1 - bounded));
}

}  // namespace memoor::search
