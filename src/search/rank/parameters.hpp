#pragma once

// The thresholds and sizes of ranking, and the points that choose the shortlist. A search has these steps:
//
//   split_message   (message_parts.cpp) makes several questions of a long message or a follow-up; for each of them:
//   retrieve        (first_stage.cpp) picks the candidates among the passages that the filter admits
//   Signals         (signals.cpp) measures each candidate against the question
//   Fusion          (fusion.cpp) adds the cheap signals up into points, which choose a shortlist
//   judge           (relevance.cpp) has a fitted network say how likely each of those is to be needed
//   Ranking         (ranking.cpp) joins the questions' lists, adds newer records on the same subjects, and cuts off
//
// To add a ranking signal, add one line to `Judge::signals_of` (relevance.cpp), and run `./dev fit`. It writes every
// fitted weight to fitted/weights.hpp, and with `--ablate` prints what each signal earns. A new member of
// `PassageInfo` needs a column in text_store.cpp, with `kTextVersion` raised.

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
/// A question names a speaker only if that word starts at least this many passages.
inline constexpr size_t kMinSpeakerTurns = 5;

// Context: the adjacent passages of the same note or conversation.

/// Records with one source are one conversation if they are no further apart. A source is often just a client's name.
inline constexpr auto kMaxConversationGap = std::chrono::minutes(10);
/// In a conversation a speaker comes back within this many turns. In a list of `Label: value`, no label does.
inline constexpr size_t kMaxTurnsBetween = 3;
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

// Fusion: the points of every candidate. Without a vector for the question, they also give the final order.

/// Points for a standard deviation of the cosine: of the passage alone, and of the passage with its context.
inline constexpr float kCosinePoints = 0.65F, kContextCosinePoints = 0.55F;
/// Points for a cosine of 1 with the question's association: the direction of the memories that such questions need.
inline constexpr float kAssociationPoints = 8;
/// Points for saying who the user is, or where the work stands, if that is what the question asks.
inline constexpr float kAskedRolePoints = 6;
/// What is this many days old counts as recent by a factor of e less.
inline constexpr float kRecentDays = 7;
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
/// If a passage that asks something matches the query better than the reply after it, the reply gains this share of
/// the difference. In that comparison, the best BM25 score counts as this many standard deviations of the cosine.
inline constexpr float kReplyShare = 0.65F, kBm25AsCosine = 3;

// Relevance. A centred cosine is taken after a mean vector is subtracted from both vectors.

/// How many documents are judged, unless the query's limit is higher.
inline constexpr size_t kShortlist = 50;
/// About this many vectors are sampled to estimate the corpus's mean vector.
inline constexpr size_t kMeanVectorSample = 256;
/// For a passage with no vector, containing all the question's words counts as this centred cosine.
inline constexpr float kCoverageAsCentredCosine = 0.5F;
/// Pseudo-relevance feedback: this many top candidates are seeds, weighted by a softmax of their points at this
/// temperature. A seed's effect falls by a factor of e over this many days.
inline constexpr size_t kFeedbackSeeds = 10;
inline constexpr float kSeedTemperature = 1.5F, kFeedbackDecayDays = 8;
/// The cap on a cosine with a seed, so that the seed and its copies do not outrank all else.
inline constexpr float kMaxSeedCosine = 0.55F;

// The default cut-off, in the log-odds that a passage is needed.

/// The best of a few passages is more often the right one, and less often a near miss, than the best of many. So the
/// next two settings move with the logarithm of the corpus's size, up to this many passages.
inline constexpr float kFullSizeCorpus = 400;
/// A question gets hits if one reaches this: in an empty corpus, and in one of full size.
inline constexpr float kSmallCutoff = -0.8F, kCutoff = -2.4F;
/// In a corpus of full size, the others then need the first number, or to be within the second of the best. Both shrink
/// towards 0 in a smaller one.
inline constexpr float kCutoffBesideAHit = -2.5F, kMaxBehindBest = 4.5F;
/// A plain match has all the question's words, or this centred cosine. It gets about these log-odds or more.
inline constexpr float kSameMeaning = 0.8F, kPlainMatchLogOdds = 0;
/// Below this centred cosine, and with no word or date in common, a passage gets about `kUnjudgedLogOdds` or less.
inline constexpr float kNoCommonMeaning = 0.02F;
/// Both keep this share of their distance beyond that bound, which keeps their order.
inline constexpr float kShareBeyondBound = 0.05F;
/// A turn that answers a question is at most this far behind that question.
inline constexpr float kReplyBehindQuestion = 2;
/// What every hit needs if the model did not ask for it.
inline constexpr float kUnaskedCutoff = -1.15F;
/// A diagnosis, a sum of money or an intimate matter needs this much more then.
inline constexpr float kUnaskedDetailPenalty = 0.7F;
/// The coverage that passes the cut-off by itself: for a passage with a vector, and for a passage without one.
inline constexpr float kPassingCoverage = 0.9F, kPassingCoverageWithoutVector = 0.3F;
/// The date match that passes it without a vector, if the question names only a date.
inline constexpr float kPassingDateMatch = 0.65F;
/// Without a vector, this much coverage equals 1 in log-odds.
inline constexpr float kCoveragePerLogOdds = 0.36F;
/// Beside a good match, a weak one is noise. Without a vector, a hit needs this share of the best one's distance above
/// the cut-off, or else this distance.
inline constexpr float kShareOfBestMargin = 0.3F, kAmpleMargin = 0.83F;
/// Below the cut-off, a person is shown every document with a word of the question, and this many others.
inline constexpr size_t kNearestByMeaning = 10;

// Links from a record to newer ones that may outdate it. Their probabilities come from a fitted network.

/// A new record is compared with this many of the nearest older ones, by at most this many of its words.
inline constexpr size_t kLinkCandidates = 12, kMaxLinkTerms = 24;
/// Nearness is the mean of the centred cosine and the association, plus this much for each rare word in common. A
/// softmax at this temperature gives each candidate's share.
inline constexpr float kLinkWordCredit = 0.08F, kLinkTemperature = 0.07F;
/// The wording is compared for this many of them. A record also has this many newer ones linked again.
inline constexpr size_t kLinkWordings = 2;
/// A link is kept from the first probability, and helps its newer record in searches. From the second it is *likely*:
/// the newer record then goes wherever the older one does.
inline constexpr float kWeakLink = 0.002F, kLikelyLink = 0.15F;
/// From this probability, a link is worth asking a chat model about.
inline constexpr float kNotableLink = 0.03F;
/// A link is a conflict from this probability, if the words announce a change with the second.
inline constexpr float kConflictLink = 0.2F, kAnnouncedChange = 0.5F;
/// Without vectors, only a record whose words announce a change with this probability is linked by the network.
inline constexpr float kAnnouncedByWords = 0.7F;
/// With a backlog this long, as after a large import, a record is compared by its words alone unless it announces a
/// change with that probability. A search by meaning for each would take longer than embedding them did.
inline constexpr size_t kBulkBacklog = 5'000;
inline constexpr float kAnnouncedInBulk = 0.3F;
/// A search follows the weak links of this many of its best documents, and this many likely links of each hit.
inline constexpr size_t kFollowedDocuments = 8, kMaxFollowers = 3;
/// The log-odds of a newer record that is not on the shortlist.
inline constexpr float kUnjudgedLogOdds = -7;

// Roles.

/// A passage's score for its role falls by this much if its source is all reference material, like a folder of notes.
inline constexpr float kReferenceSourcePenalty = 1.2F;

// The final score and the reranker.

/// A score's log-odds fall by 1 for this many points behind the best hit.
inline constexpr float kPointsPerLogOdds = 4;
/// How many of the best hits the reranker scores.
inline constexpr size_t kRerankDepth = 20;
/// Points for each unit of the reranker's log-odds. It sees neither dates nor context, so it must not decide alone.
inline constexpr double kRerankerPoints = 0.6;

}  // namespace memoor::search
