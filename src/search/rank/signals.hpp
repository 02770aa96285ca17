#pragma once

// A question, its candidates, and how well each candidate matches it.

#include <cmath>

#include "search/fitted/models.hpp"
#include "search/index/analyzer.hpp"
#include "search/index/calibration.hpp"
#include "search/rank/conversations.hpp"
#include "search/rank/parameters.hpp"

namespace memoor::search {

/// What ranking reads from the text of a query.
struct Question {
  /// Whole words first, in the order of the text. The words of a date count only as parts.
  std::vector<QueryTerm> terms;
  std::vector<Period> periods;
  /// It names a date and no subject, as in `What did I do last week?`.
  bool is_date_only = false;
  bool asks_when = false;
  bool is_chinese = false;
  size_t tokens = 0;
  /// Set by the engine, which has the question's vector.
  MessageKinds kinds;
  Day today;
};

Question parse_question(std::string_view text, Day today);

/// Keeps the first `limit` terms, and drops parts of words before whole words.
std::vector<QueryTerm> limit_terms(std::vector<QueryTerm> terms, size_t limit);

/// Copies of the passages that are ranked, in reading order. Every array of signals uses the same indexes.
class CandidateList {
 public:
  /// Takes the passages of `admitted` at the rising ordinals in `chosen`.
  CandidateList(const PassageTable& table, std::span<const Position> admitted, std::span<const uint32_t> chosen)
      : runs_(chosen.size()) {
    passages_.reserve(chosen.size());
    for (const uint32_t ordinal : chosen) passages_.push_back(table[admitted[ordinal]]);
    for (size_t at = 1; at < size(); ++at) {
      const bool is_joined = chosen[at - 1] + 1 == chosen[at] && continues(table, admitted, chosen[at]);
      runs_[at] = runs_[at - 1] + (is_joined ? 0 : 1);
    }
  }

  size_t size() const { return passages_.size(); }
  const PassageInfo& operator[](size_t index) const { return passages_[index]; }
  void set_slot(size_t index, uint32_t slot) { passages_[index].slot = slot; }

  /// The index of the passage `offset` steps later, or earlier if negative, in the same note or conversation.
  std::optional<size_t> neighbour(size_t index, int offset) const {
    const size_t other = index + static_cast<size_t>(offset);
    return other < size() && runs_[other] == runs_[index] ? std::optional(other) : std::nullopt;
  }

  /// Whether the passage is a turn of a conversation.
  bool is_turn(size_t index) const {
    return passages_[index].has(whole_document) && (neighbour(index, -1) || neighbour(index, 1));
  }

  /// Whether the passage comes straight after a passage that asks something.
  bool is_reply(size_t index) const { return neighbour(index, -1) && passages_[index - 1].has(contains_question); }

 private:
  std::vector<PassageInfo> passages_;
  /// Consecutive passages of one conversation have the same number here.
  std::vector<uint32_t> runs_;
};

/// Statistics of all the passages that the filter admits, not only the candidates. Other passages never count.
struct CorpusStatistics {
  size_t passages = 0;
  /// In terms.
  float mean_length = 0;
  /// How many passages have a cosine with the question, and the sums of those cosines and of their squares.
  double cosine_count = 0;
  double cosine_sum = 0;
  double cosine_squares = 0;
  float date_match_sum = 0;
  /// The sum and number of the vectors of an even sample.
  std::vector<float> sample_sum;
  size_t sample_vectors = 0;

  /// The IDF of the question's date: a date says more when fewer passages match it.
  float date_idf() const { return std::log(static_cast<float>(passages + 1) / (date_match_sum + 1)); }
};

/// A query term in one passage.
struct Occurrence {
  uint32_t index = 0;
  uint16_t count = 0;
  /// The term is the passage's speaker, as in `Ana: …`.
  bool is_speaker = false;
};

struct TermHits {
  /// Among all admitted passages: how many contain the term, and how many have it as their speaker.
  size_t document_frequency = 0;
  size_t speaker_turns = 0;
  /// Only in the candidates.
  std::vector<Occurrence> occurrences;
};

/// The result of first-stage retrieval.
struct Retrieved {
  CandidateList candidates;
  CorpusStatistics statistics;
  /// One for each of the question's terms.
  std::vector<TermHits> terms;
  /// Empty if the question has no vector.
  std::vector<float> query_vector;
  /// One for each candidate. Unset if either side has no vector.
  std::vector<std::optional<float>> cosines;
};

/// How a question's terms match one passage.
struct KeywordMatch {
  float bm25 = 0;
  /// BM25, where a term that the passage lacks counts in part if an adjacent passage has it.
  float context_bm25 = 0;
  /// The share of the question's words that the passage contains, weighted by IDF.
  float coverage = 0;
  /// The summed IDF of those words, where a word that only one passage contains counts as 1.
  float rare_words = 0;
  /// The passage's speaker is the first speaker that the question names.
  bool matches_speaker = false;
};

/// Everything that the cut-off and fusion may use. Valid while the corpus is locked.
struct Signals : Retrieved {
  const Question& question;
  std::span<const Partition> partitions;
  const Calibration& calibration;
  /// The table that the candidates' slots refer to.
  const VectorTable& vectors;

  float centre_squared = dot(calibration.centre, calibration.centre);

  // One for each candidate.
  std::vector<KeywordMatch> keywords = match_keywords();
  /// From 0 to 1: the greater of `day_match` and `mention_match`.
  std::vector<float> date_matches = match_dates();
  /// The cosine after the model's centre is subtracted from both vectors. It is about 0 for unrelated texts with any
  /// model. Where either side has no vector, it is estimated from the coverage.
  std::vector<float> centred_cosines = centre_cosines();

  /// The distance of a candidate's vector from the model's centre.
  float radius(size_t index) const;

 private:
  std::vector<KeywordMatch> match_keywords() const;
  std::vector<float> match_dates() const;
  std::vector<float> centre_cosines() const;
};

/// How well a record's day matches the periods that a question names: 1 inside a period, and falling slowly outside.
float day_match(std::span<const Period> periods, Day day);
/// The same for a period that a passage's text mentions. A mention that is wider than the question's period gets less.
float mention_match(std::span<const Period> periods, const Period& mention);

}  // namespace memoor::search
