#include "search/cutoff.hpp"

#include <algorithm>
#include <cmath>

namespace memoor::search {
namespace {

/// The shares of a question's words that are enough alone: for a passage with a vector, and for one without.
constexpr float kEnoughWords = 0.9F;
constexpr float kEnoughWordsAlone = 0.3F;
/// For a question that names only a time: the passage is from then, or names it.
constexpr float kEnoughTimeliness = 0.65F;

// The likeness that a passage needs, and what raises it.
constexpr float kBar = 0.17F;
constexpr float kForCrowding = 0.025F;
constexpr float kForGeneralTalk = 0.25F;
constexpr float kForNoWords = 0.2F;

// What counts beside likeness.
constexpr float kCoverageCredit = 0.1F;
constexpr float kRareWordCredit = 0.04F;
constexpr float kTimelinessCredit = 0.04F;

/// What a passage's likeness must reach for this question.
float bar_for(const Evidence& evidence) {
  // The best of many unrelated passages is closer than the best of a few.
  const float crowding = std::log(std::clamp(static_cast<float>(evidence.census.passages) / 50, 1.0F, 200.0F));
  const float personal = std::clamp(evidence.corpus.model.personal(evidence.meaning), -1.0F, 0.0F);
  const bool has_words = std::ranges::any_of(evidence.question.terms, &QueryTerm::is_word);
  return kBar + kForCrowding * crowding - kForGeneralTalk * personal + (has_words ? 0 : kForNoWords);
}

}  // namespace

std::vector<float> margins_of(const Evidence& evidence) {
  const View& view = evidence.view;
  const Model& model = evidence.corpus.model;
  const bool embedded = !evidence.meaning.empty();
  const float bar = embedded ? bar_for(evidence) : 0;
  const float centre = dot(model.centre, model.centre);
  const float asked = embedded ? dot(evidence.meaning, model.centre) : 0;
  // The cosine as seen from the model's centre, given the plain one and the passage's product with the centre.
  const auto likeness = [&](float cosine, float own) {
    const float centred =
        (cosine - own - asked + centre) / std::sqrt(std::max((1 - 2 * own + centre) * (1 - 2 * asked + centre), 1e-4F));
    return std::min(centred, cosine);
  };

  std::vector<float> margins(view.size());
  for (size_t place = 0; place < view.size(); ++place) {
    const KeywordMatch& words = evidence.keywords[place];
    float margin = (words.coverage - kEnoughWordsAlone) / 3;
    if (const std::optional<float> cosine = evidence.cosines[place]) {
      margin = likeness(*cosine, evidence.corpus.vectors.centrality(view[place].vector)) +
               kCoverageCredit * words.coverage + kRareWordCredit * std::min(words.rare_words, 2.0F) +
               kTimelinessCredit * evidence.timeliness[place] - bar;
      margin = std::max(margin, words.coverage - kEnoughWords);
    }
    if (evidence.question.only_time) {
      margin = std::max(words.coverage - kEnoughWords, evidence.timeliness[place] - kEnoughTimeliness);
    }
    margins[place] = margin;
  }
  // An answer often repeats nothing of what was asked just before it.
  for (size_t place = view.size(); place-- > 1;) {
    if (view.is_reply(place)) margins[place] = std::max(margins[place], margins[place - 1]);
  }
  return margins;
}

}  // namespace memoor::search
