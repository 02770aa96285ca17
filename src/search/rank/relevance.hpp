#pragma once

#include "search/rank/message_parts.hpp"
#include "search/rank/signals.hpp"

namespace memoor::search {

/// A document's best passage for a question.
struct Judged {
  PassageInfo passage;
  /// Orders the documents. Where the question has a vector, these are the log-odds that the passage is needed.
  float points = 0;
  /// For its importance, status and scope. They affect the order, but not whether it passes the cut-off.
  float prior = 0;
  /// How far its words or its date alone put it above the default cut-off, in log-odds.
  float words_margin = -INFINITY;
  /// Whether they make it a hit, if the question gets any.
  bool passes_by_words = false;
  std::optional<float> cosine;
  float coverage = 0;
  float date_match = 0;
  /// Whether it has any term of the question, even a part of a word.
  bool shares_a_term = false;
};

/// One part of a message, as it is judged.
struct AskedPart {
  const Query& query;
  MessagePart::Kind kind = MessagePart::Kind::whole;
  /// Of the message's first part.
  MessageKinds message_kinds;
};

/// The shortlist for one question: at least `limit` documents if there are so many, in no order.
std::vector<Judged> judge(const Signals& signals, const Models& models, const AskedPart& part, size_t limit);

/// The indexes of the best passage of each of the best documents, best first. In a tie, the newer passage wins.
std::vector<size_t> best_documents(const CandidateList& candidates, std::vector<std::pair<float, size_t>> scored,
                                   size_t limit);

/// Up to `limit` documents with the best cosines, and as many with the best BM25 scores.
std::vector<size_t> nearest(const Signals& signals, size_t limit);

}  // namespace memoor::search
