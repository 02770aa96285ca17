#pragma once

// Every weight and threshold of ranking. A search has these steps:
//
//   retrieve        (first_stage.cpp) picks the candidates among the passages that the filter admits
//   Signals         (signals.cpp) measures each candidate against the question
//   cutoff_margins  (ranking.cpp) decides which candidates are relevant at all
//   Fusion          (fusion.cpp) adds the signals up into points; one more point makes a passage about e times as
//                   likely to be wanted
//   rank            (ranking.cpp) turns points into scores, and `Reranking` in engine.cpp may then reorder the best
//   hits
//
// To add a ranking signal, put its weight in this file, and add one line to `static_score` (first_stage.cpp) if it does
// not depend on the question, or else to `Fusion::base_points`. Both see the passage's `PassageInfo`. A new member of
// that is set in `passage_info_of` and needs a column in text_store.cpp, with `kTextVersion` raised. A signal that
// needs a pass over all candidates gets an array in `Signals` first. Measure any change with `./dev bench`.

#include <array>
#include <chrono>

namespace memoor::search {

// Static score: points that do not depend on the question.

/// The difference in points between importance 0 and importance 1.
inline constexpr float kImportanceRange = 2;
/// Points lost by a proposed or unverified record, and by a record in a scope that the query lowers.
inline constexpr float kUnconfirmedPenalty = 1, kLoweredScopePenalty = 1;

// First-stage retrieval.

/// If the filter admits no more passages than this, all of them are candidates.
inline constexpr size_t kMaxRankedInFull = 1'500;
/// A part of a word that occurs in more passages than this is ignored. It says too little to be worth reading.
inline constexpr size_t kMaxPartPostings = 1'500;
/// How many documents become candidates for their first-stage points, their keywords alone, and their cosine alone.
inline constexpr size_t kKeptOverall = 250, kKeptByKeywords = 30, kKeptByCosine = 50;
/// How many passages PostgreSQL's vector search adds to the candidates.
inline constexpr size_t kKeptByRemoteCosine = 150;
/// This many passages on each side of a candidate are kept with it. It must cover the context offsets below.
inline constexpr size_t kContextRadius = 2;
/// With more vectors than this, cosines are first estimated from sign bits.
inline constexpr size_t kMaxExactCosines = 12'000;
/// Exact cosines are then computed for about this many passages: an even sample that gives their mean and deviation,
/// the best by estimated cosine, and the best by first-stage points.
inline constexpr size_t kCosineSample = 1'000, kRescoredByCosine = 1'500, kRescoredOverall = 1'500;
/// First-stage points for a standard deviation of the cosine, for the best keyword match, and for a full date match.
inline constexpr float kFirstStageCosine = 1.1F, kFirstStageKeywords = 4.5F, kFirstStageDate = 3;
/// First-stage points for being a day newer. It is so small that it only breaks ties.
inline constexpr float kFirstStageRecency = 1e-5F;

// Keyword signals.

/// The weight of a query term that is part of a word, and of one that is part of a date. A whole word has weight 1.
inline constexpr float kWordPartWeight = 0.4F, kDateTermWeight = 0.2F;
/// IDF is computed as if there were this many more passages, so that it is useful in a nearly empty vault.
inline constexpr size_t kIdfSmoothing = 20;
/// BM25's parameters. Both are low, because term frequency and length say little in short records.
inline constexpr float kBm25K1 = 0.6F, kBm25B = 0.2F;
/// A word before a colon is a speaker's name if it starts at least this many passages. Otherwise it is a heading.
inline constexpr size_t kMinSpeakerTurns = 5;

// Context: the adjacent passages of the same note or conversation.

/// Records with one source are one conversation if they are no further apart. A source is often just a client's name.
inline constexpr auto kMaxConversationGap = std::chrono::minutes(10);
struct ContextShare {
  int offset = 0;
  float share = 0;
};
/// The share of a term's BM25 score that is given to the passage at each offset from the passage with the term.
inline constexpr std::array<ContextShare, 5> kKeywordContext = {
    {{0, 1}, {1, 0.85F}, {2, 0.7F}, {-1, 0.6F}, {-2, 0.4F}}};
/// The share of the cosine that a passage takes from the passage at each offset. Earlier passages count for more.
inline constexpr std::array<ContextShare, 3> kCosineContext = {{{-1, 0.7F}, {-2, 0.3F}, {1, 0.4F}}};

// The date signal, which is 1 for a record from the period that the question names.

/// People write about a thing some days before or after it. So just outside the period the signal has this value, and
/// it falls to half of that at this distance in days.
inline constexpr float kDateJustOutside = 0.75F, kDateHalvingDays = 5;
/// The signal for a record whose text mentions a date inside the period.
inline constexpr float kDateMentioned = 0.7F;

// Fusion: the base points of every candidate.

/// Points for a standard deviation of the cosine: of the passage alone, and of the passage with its context.
inline constexpr float kCosinePoints = 0.65F, kContextCosinePoints = 0.55F;
/// For a passage with no vector, containing all the question's words counts as this many standard deviations.
inline constexpr float kCoverageAsCosine = 3;
/// A small vault gives a poor mean vector and deviation of cosines, so this many typical passages are added to both
/// estimates, with this standard deviation.
inline constexpr float kPriorPassages = 4, kPriorDeviation = 0.05F;
/// Points for the best BM25 score among the candidates: of the passage alone, and of the passage with its context.
inline constexpr float kBm25Points = 0.9F, kContextBm25Points = 2.9F;
/// BM25 counts in full only if some candidate's coverage, multiplied by this, reaches 1. Below that it counts less.
inline constexpr float kKeywordTrustGain = 2;
/// Points for containing all the question's words.
inline constexpr float kCoveragePoints = 1.3F;
/// Points if the passage's speaker is the person that the question is about.
inline constexpr float kSpeakerPoints = 2.6F;
/// Points for a full date match. The date's IDF is added to this.
inline constexpr float kDatePoints = 3.3F;
/// Points for mentioning any date, if the question asks when.
inline constexpr float kMentionsDatePoints = 0.9F;
/// Points lost by a passage that ends in a question mark, since it is unlikely to be an answer.
inline constexpr float kQuestionPenalty = 0.6F;
/// If a passage that asks something matches the query better than the reply after it, the reply gains this share of
/// the difference. In that comparison, the best BM25 score counts as this many standard deviations of the cosine.
inline constexpr float kReplyShare = 0.65F, kBm25AsCosine = 3;

// Fusion: rescoring. A centred cosine is taken after the corpus's mean vector is subtracted from both vectors.

/// How many documents are rescored, unless the query's limit is higher.
inline constexpr size_t kShortlist = 80;
/// About this many vectors are sampled to estimate the corpus's mean vector.
inline constexpr size_t kMeanVectorSample = 256;
/// The assumed standard deviation of centred cosines.
inline constexpr float kCentredDeviation = 0.09F;
/// This much of `kCosinePoints`, and of `kContextCosinePoints`, moves from the plain cosine to the centred cosine.
inline constexpr float kCentredPoints = 0.42F, kContextCentredPoints = 0.38F;
/// Extra points for a standard deviation of the centred cosine when no keywords match, as across languages.
inline constexpr float kCentredWithoutKeywords = 0.5F;
/// A hub is a passage that is similar to many others. It is close to many questions, so its cosine says less. Hubness
/// is measured against this many top candidates, and local hubness against the nearest few of those.
inline constexpr size_t kHubnessPool = 100, kHubnessNeighbours = 5;
/// Points lost for a mean centred cosine of 1 with the whole pool, and with the nearest few.
inline constexpr float kHubnessPenalty = 4, kLocalHubnessPenalty = 2.5F;
/// Pseudo-relevance feedback: this many top candidates are seeds, and raise the candidates that are close in time.
inline constexpr size_t kFeedbackSeeds = 10;
/// The seeds are weighted by a softmax of their base points, at this temperature.
inline constexpr float kSeedTemperature = 1.5F;
/// Points for being from a seed's day, and more points for each unit of centred cosine with that seed.
inline constexpr float kSeedDayPoints = 1.4F, kSeedCosinePoints = 5;
/// The cap on that cosine, and its value for the seed itself, so that copies of a seed do not outrank all else.
inline constexpr float kMaxSeedCosine = 0.6F, kSeedSelfCosine = 0.5F;
/// A candidate also gains this share of the best base points among itself and the seeds.
inline constexpr float kSeedPointsShare = 0.35F;
/// The distance in days over which a seed's effect falls by a factor of e: for the feedback, and for that share.
inline constexpr float kFeedbackDecayDays = 8, kSeedPointsDecayDays = 10;

// The default cut-off, in units of a cosine. A passage's margin is its distance above the cut-off.

/// The similarity that a passage needs, measured from the model's centre.
inline constexpr float kCutoff = 0.17F;
/// The best of many unrelated passages is closer than the best of a few. So the cut-off rises by the first number for
/// each factor of e in the corpus's size, counted from the second number of passages and up to the third times that.
inline constexpr float kCutoffPerLogSize = 0.025F, kCutoffBaseSize = 50, kCutoffMaxGrowth = 200;
/// Added to the cut-off for typical small talk or general knowledge, and for a question that has only stop words.
inline constexpr float kCutoffForGeneralTalk = 0.25F, kCutoffForNoWords = 0.2F;
/// Added to the similarity for full coverage, and for a full date match.
inline constexpr float kCoverageCredit = 0.1F, kDateCredit = 0.04F;
/// Added to the similarity for each rare word in common with the question, up to this many words.
inline constexpr float kRareWordCredit = 0.04F, kMaxRareWords = 2;
/// The coverage that passes the cut-off by itself: for a passage with a vector, and for a passage without one.
inline constexpr float kPassingCoverage = 0.9F, kPassingCoverageWithoutVector = 0.3F;
/// For a passage without a vector, this much coverage equals a margin of 1.
inline constexpr float kCoveragePerMargin = 3;
/// The date match that passes the cut-off, if the question names only a date.
inline constexpr float kPassingDateMatch = 0.65F;
/// Beside a good match, a weak one is noise. A hit needs this share of the best margin, or else this margin.
inline constexpr float kShareOfBestMargin = 0.3F, kAmpleMargin = 0.1F;
/// The first hits are checked for contradictions against this many of the nearest documents that missed the cut-off.
inline constexpr size_t kHitsCheckedForCorrections = 4, kCorrectionCandidates = 4;

// The final score and the reranker.

/// A score's log-odds rise by 1 for this much of the best margin, and fall by 1 for this many points behind the best.
inline constexpr float kMarginPerLogOdds = 0.12F, kPointsPerLogOdds = 4;
/// How many of the best hits the reranker scores.
inline constexpr size_t kRerankDepth = 20;
/// Points for each unit of the reranker's log-odds. It sees neither dates nor context, so it must not decide alone.
inline constexpr double kRerankerPoints = 0.6;

}  // namespace memoor::search
