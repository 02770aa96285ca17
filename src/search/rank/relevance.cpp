#include "search/rank/relevance.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "search/rank/first_stage.hpp"
#include "search/rank/fusion.hpp"

namespace memoor::search {
namespace {

float as_number(bool condition) { return condition ? 1 : 0; }
float detail_of(const Roles& roles) { return roles[TextRole::health] + roles[TextRole::money]; }
float log_of(size_t count) { return std::log1p(static_cast<float>(count)); }

/// Works out the inputs of the relevance network for the passages of a shortlist. The question must have a vector.
class Judge {
 public:
  Judge(const Signals& signals, const Fusion& fusion, const AskedPart& part, std::span<const size_t> shortlist)
      : signals_(signals), candidates_(signals.candidates), fusion_(fusion), part_(part), shortlist_(shortlist) {
    find_mean_vector();
    find_seeds();
    for (const size_t index : shortlist) {
      best_cosine_ = std::max(best_cosine_, signals.centred_cosines[index]);
      best_association_ = std::max(best_association_, fusion.association(index));
      best_coverage_ = std::max(best_coverage_, signals.keywords[index].coverage);
      project_share_ += as_number(in_the_project(index)) / static_cast<float>(shortlist.size());
    }
  }

  /// A name is `signal` or `signal.variant`. The fit reports what each signal earns with all its variants.
  auto signals_of(size_t index) {
    const PassageInfo& passage = candidates_[index];
    const KeywordMatch& keywords = signals_.keywords[index];
    const Question& question = signals_.question;
    const Roles& roles = passage.reading.roles;
    const MessageKinds& kinds = question.kinds;
    const float date_match = signals_.date_matches[index];
    const float from_then = as_number(date_match == 1);
    const float mentioned =
        passage.mention_days > 0 ? mention_match(question.periods, passage.mention()) / kDateMentioned : 0;
    const float agenda = question.is_date_only ? 1 : kinds[MessageKind::agenda];
    const bool has_context = candidates_.neighbour(index, -1) || candidates_.neighbour(index, 1);
    const Feedback feedback = feedback_for(index);
    return std::to_array<Signal>({
        {"meaning", signals_.centred_cosines[index]},
        {"meaning.best", best_cosine_},
        {"centring", signals_.cosines[index] ? dot(centred(index), centred_query_) : signals_.centred_cosines[index]},
        {"centring.question", typicality_},
        {"association", fusion_.association(index)},
        {"association.best", best_association_},
        {"keywords", fusion_.bm25_scale() * keywords.bm25},
        {"keywords.coverage", keywords.coverage},
        {"keywords.rare", std::sqrt(keywords.rare_words)},
        {"keywords.best", best_coverage_},
        {"keywords.other_language", as_number(passage.has(mostly_chinese) != question.is_chinese)},
        {"dates", date_match},
        {"dates.idf", date_match * signals_.statistics.date_idf()},
        {"dates.from_then", from_then},
        {"dates.mentioned", mentioned},
        {"dates.only", agenda * std::max(from_then, mentioned)},
        {"dates.agenda", agenda},
        {"dates.when", as_number(question.asks_when && passage.mention_days > 0)},
        {"context", has_context ? fusion_.context_z_score(index) - fusion_.z_score(index) : 0},
        {"context.any", as_number(has_context)},
        {"context.keywords", fusion_.bm25_scale() * (keywords.context_bm25 - keywords.bm25)},
        {"context.reply", fusion_.reply_gain(index)},
        {"events", feedback.at_the_time},
        {"events.any_time", feedback.any_time},
        {"events.points", feedback.points_nearby},
        {"distinctness", dot(centred(index), shortlist_mean_)},
        {"message.general", log_odds_of(kinds[MessageKind::general])},
        {"message.first_general", log_odds_of(part_.message_kinds[MessageKind::general])},
        {"message.self", kinds[MessageKind::self]},
        {"message.resume", kinds[MessageKind::resume]},
        {"message.resume_recent", kinds[MessageKind::resume] * fusion_.recency(index)},
        {"message.asked_role", asked_role(kinds, roles)},
        {"message.excerpt", as_number(part_.kind == MessagePart::Kind::excerpt)},
        {"message.with_context", as_number(part_.kind == MessagePart::Kind::with_context)},
        {"role.who", roles[TextRole::who]},
        {"role.limit", roles[TextRole::limit]},
        {"role.style", roles[TextRole::style]},
        {"role.setup", roles[TextRole::setup]},
        {"role.rule", roles[TextRole::rule]},
        {"role.detail", detail_of(roles)},
        {"role.reference", roles[TextRole::reference]},
        {"scope.project", in_the_project(index) ? 1 - project_share_ : 0},
        {"scope.outside", in_the_project(index) ? 0 : project_share_},
        {"scope.lowered", as_number(part_.query.lowered_scopes.contains(scope_of(index)))},
        {"size.question", log_of(question.tokens)},
        {"size.passage", log_of(passage.length)},
        {"size.corpus", log_of(std::min(signals_.statistics.passages, kLargestFittedCorpus))},
    });
  }

 private:
  /// The network has seen no larger corpus, so it must not extrapolate.
  static constexpr size_t kLargestFittedCorpus = 2'000;

  struct Seed {
    size_t index = 0;
    /// The weights of all seeds add up to 1.
    float weight = 0;
  };
  /// The records of one event are close in time and similar to each other, though only some use the question's words.
  struct Feedback {
    /// The mean cosine with the seeds: whenever they are from, and fading with the days in between.
    float any_time = 0, at_the_time = 0;
    /// The weight of the seeds that are from about the same time.
    float points_nearby = 0;
  };

  const std::string& scope_of(size_t index) const { return signals_.partitions[candidates_[index].partition].scope; }
  /// Whether it is in a project that is being talked about.
  bool in_the_project(size_t index) const {
    return scope_of(index).starts_with(kProjectPrefix) && !part_.query.lowered_scopes.contains(scope_of(index));
  }

  /// The corpus's mean vector holds what all its passages have in common, such as a language or a writer.
  void find_mean_vector() {
    const std::vector<float>& centre = signals_.calibration.centre;
    mean_vector_.resize(signals_.query_vector.size());
    add_scaled(mean_vector_, centre, kPriorPassages);
    add_scaled(mean_vector_, signals_.statistics.sample_sum, 1);
    const float count = kPriorPassages + static_cast<float>(signals_.statistics.sample_vectors);
    for (float& value : mean_vector_) value /= count;
    centred_query_ = direction(mean_vector_, signals_.query_vector);
    const std::vector<float> from_centre = direction(centre, signals_.query_vector);
    typicality_ = dot(from_centre, mean_vector_) - dot(from_centre, centre);
    shortlist_mean_.resize(mean_vector_.size());
    for (const size_t index : shortlist_.first(std::min(shortlist_.size(), kShortlist))) {
      add_scaled(shortlist_mean_, centred(index), 1.0F / kShortlist);
    }
  }

  void find_seeds() {
    float total = 0;
    for (const size_t index : shortlist_ | std::views::take(kFeedbackSeeds)) {
      const float behind = fusion_.points(index) - fusion_.points(shortlist_.front());
      total += seeds_.emplace_back(index, std::exp(behind / kSeedTemperature)).weight;
    }
    for (Seed& seed : seeds_) seed.weight /= total;
    // If all are from one day, as after an import, closeness in time says nothing.
    const auto pool = shortlist_.first(std::min(shortlist_.size(), kShortlist));
    const auto day = [this](size_t index) { return candidates_[index].day(); };
    const auto same_day = std::ranges::count(pool, day(pool.front()), day);
    day_diversity_ = 1 - static_cast<float>(same_day) / static_cast<float>(pool.size());
  }

  Feedback feedback_for(size_t index) {
    Feedback feedback;
    for (const Seed& seed : seeds_) {
      const auto days = std::abs((candidates_[index].day() - candidates_[seed.index].day()).count());
      const float nearness = day_diversity_ * std::exp(-static_cast<float>(days) / kFeedbackDecayDays);
      const float cosine = std::clamp(dot(centred(index), centred(seed.index)), 0.0F, kMaxSeedCosine);
      feedback.any_time += seed.weight * cosine;
      feedback.at_the_time += seed.weight * cosine * nearness;
      feedback.points_nearby += seed.weight * nearness;
    }
    return feedback;
  }

  /// A candidate's vector minus the mean vector, at length 1. All zeros if the candidate has no vector.
  std::span<const float> centred(size_t index) {
    const auto [cached, is_new] = centred_.try_emplace(index);
    if (is_new) {
      cached->second = signals_.cosines[index]
                           ? direction(mean_vector_, dequantize(signals_.vectors.at(candidates_[index].slot)))
                           : std::vector<float>(mean_vector_.size());
    }
    return cached->second;
  }

  const Signals& signals_;
  const CandidateList& candidates_;
  const Fusion& fusion_;
  const AskedPart& part_;
  std::span<const size_t> shortlist_;
  std::vector<float> mean_vector_, centred_query_, shortlist_mean_;
  /// How much the question resembles the corpus as a whole.
  float typicality_ = 0;
  float best_cosine_ = 0, best_association_ = 0, best_coverage_ = 0;
  /// The share of the shortlist that is `in_the_project`. Being there says nothing if all are.
  float project_share_ = 0;
  std::vector<Seed> seeds_;
  float day_diversity_ = 0;
  std::unordered_map<size_t, std::vector<float>> centred_;
};

/// The margin that a passage has from its words and its date alone.
float margin_by_words(const Signals& signals, size_t index) {
  const Question& question = signals.question;
  const bool needs_all = signals.cosines[index] || question.is_date_only;
  float margin = signals.keywords[index].coverage - (needs_all ? kPassingCoverage : kPassingCoverageWithoutVector);
  if (!signals.cosines[index]) {
    if (question.is_date_only) margin = std::max(margin, signals.date_matches[index] - kPassingDateMatch);
    margin = std::max(margin, asked_role(question.kinds, signals.candidates[index].reading.roles) - 0.5F);
  }
  // A reply often shares no words with the question before it, so the reply passes if that question does.
  const float own = margin / kCoveragePerLogOdds;
  if (!signals.candidates.is_reply(index) || signals.cosines[index]) return own;
  return std::max(own, (signals.keywords[index - 1].coverage - kPassingCoverageWithoutVector) / kCoveragePerLogOdds);
}

bool has_nothing_in_common(const Signals& signals, const Fusion& fusion, size_t index) {
  return std::max(signals.centred_cosines[index], fusion.association(index)) < kNoCommonMeaning &&
         signals.keywords[index].context_bm25 == 0 && signals.date_matches[index] == 0 &&
         !signals.candidates.is_reply(index) &&
         asked_role(signals.question.kinds, signals.candidates[index].reading.roles) < 0.1F;
}

}  // namespace

std::vector<Judged> judge(const Signals& signals, const Models& models, const AskedPart& part, size_t limit) {
  const CandidateList& candidates = signals.candidates;
  if (candidates.size() == 0) return {};
  const Fusion fusion(signals, models);
  const std::vector<float> penalties = scope_penalties(signals.partitions, part.query.lowered_scopes);
  const auto prior = [&](size_t index) {
    return static_score(candidates[index]) - penalties[candidates[index].partition];
  };
  std::vector<std::pair<float, size_t>> scored;
  scored.reserve(candidates.size());
  for (size_t index = 0; index < candidates.size(); ++index) {
    scored.emplace_back(fusion.points(index) + prior(index), index);
  }
  std::vector<size_t> shortlist = best_documents(candidates, std::move(scored), std::max(kShortlist, limit));
  std::ranges::stable_sort(shortlist, std::greater(), [&](size_t index) { return fusion.points(index); });

  std::optional<Judge> network;
  if (!signals.query_vector.empty()) network.emplace(signals, fusion, part, shortlist);
  const Network name = signals.calibration.is_fitted ? Network::relevance : Network::portable_relevance;
  float best_margin = 0;
  for (const size_t index : shortlist) best_margin = std::max(best_margin, margin_by_words(signals, index));

  std::vector<Judged> judged;
  for (const size_t index : shortlist) {
    Judged& one = judged.emplace_back(Judged{.passage = candidates[index],
                                             .points = fusion.points(index),
                                             .prior = prior(index),
                                             .cosine = signals.cosines[index],
                                             .coverage = signals.keywords[index].coverage,
                                             .date_match = signals.date_matches[index],
                                             .shares_a_term = signals.keywords[index].bm25 > 0});
    if (network) one.points = models.log_odds(name, network->signals_of(index), one.passage.identity.key);
    const bool goes_by_words = !one.cosine || (!part.query.is_unasked && part.kind == MessagePart::Kind::whole);
    if (goes_by_words) {
      one.words_margin = margin_by_words(signals, index);
      const float needed = one.cosine ? 0 : std::min(kShareOfBestMargin * best_margin, kAmpleMargin);
      one.passes_by_words = one.words_margin >= needed;
    }
    if (!network) continue;
    if (part.query.is_unasked) one.points -= kUnaskedDetailPenalty * detail_of(one.passage.reading.roles);
    // The network has seen only ordinary vaults. In any other, these two cases must still come out right.
    if ((goes_by_words && one.coverage >= kPassingCoverage) || signals.centred_cosines[index] >= kSameMeaning) {
      one.points = std::max(one.points, std::lerp(kPlainMatchLogOdds, one.points, kShareBeyondBound));
    } else if (has_nothing_in_common(signals, fusion, index)) {
      one.points = std::min(one.points, std::lerp(kUnjudgedLogOdds, one.points, kShareBeyondBound));
    }
  }
  // A question that matches is of no use without its answer, which often shares no word with it.
  for (size_t at = 0; at < shortlist.size() && network; ++at) {
    const size_t index = shortlist[at];
    const auto asked = std::ranges::find(shortlist, index - 1);
    if (!candidates.is_reply(index) || !candidates[index - 1].has(ends_in_question) || asked == shortlist.end())
      continue;
    judged[at].points = std::max(judged[at].points, judged[asked - shortlist.begin()].points - kReplyBehindQuestion);
  }
  return judged;
}

std::vector<size_t> best_documents(const CandidateList& candidates, std::vector<std::pair<float, size_t>> scored,
                                   size_t limit) {
  const auto ranks_lower = [&](const auto& first, const auto& second) {
    if (first.first != second.first) return first.first < second.first;
    return candidates[first.second].is_older_than(candidates[second.second]);
  };
  std::ranges::make_heap(scored, ranks_lower);
  std::vector<size_t> best;
  std::unordered_set<Key> seen;
  for (; !scored.empty() && best.size() < limit; scored.pop_back()) {
    std::ranges::pop_heap(scored, ranks_lower);
    const size_t index = scored.back().second;
    if (seen.insert(candidates[index].identity.key).second) best.push_back(index);
  }
  return best;
}

std::vector<size_t> nearest(const Signals& signals, size_t limit) {
  const CandidateList& candidates = signals.candidates;
  std::vector<std::pair<float, size_t>> by_cosine;
  std::vector<std::pair<float, size_t>> by_keywords;
  for (size_t index = 0; index < candidates.size(); ++index) {
    if (const std::optional<float> cosine = signals.cosines[index]) by_cosine.emplace_back(*cosine, index);
    if (signals.keywords[index].bm25 > 0) by_keywords.emplace_back(signals.keywords[index].bm25, index);
  }
  std::vector<size_t> found = best_documents(candidates, std::move(by_cosine), limit);
  const auto key_of = [&](size_t index) { return candidates[index].identity.key; };
  for (const size_t index : best_documents(candidates, std::move(by_keywords), limit)) {
    if (!std::ranges::contains(found, key_of(index), key_of)) found.push_back(index);
  }
  return found;
}

}  // namespace memoor::search
