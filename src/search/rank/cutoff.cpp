#include "search/rank/cutoff.hpp"

#include <algorithm>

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

}  // namespace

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

}  // namespace memoor::search
