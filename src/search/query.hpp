#pragma once

// What goes into the index, and what is asked of it.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "record/record.hpp"

namespace memoor::search {

/// Names one version of one record. The owner of the documents chooses keys, rising, and never changes a document
/// under its key; `stamp` shows whether a key still means the same document after a restart.
using Key = int64_t;
struct Identity {
  Key key = 0;
  int64_t stamp = 0;

  auto operator<=>(const Identity&) const = default;
};

struct Document {
  Identity identity;
  Record record;
  /// When it began to hold, and when it was replaced or archived.
  Instant starts;
  std::optional<Instant> ends;
  /// For a proposal that awaits approval, the one client that may find it.
  std::string audience;
};

/// Decides what may be returned. Documents outside it affect nothing, not even the scores of those inside.
struct Filter {
  std::string user_id{kDefaultUser};
  /// Unset means all.
  std::optional<std::set<std::string>> scopes;
  std::optional<std::set<std::string>> domains;
  /// Whether the `sessions` domain is searched.
  bool sessions = false;
  Privacy ceiling = Privacy::internal;
  /// The client whose own proposals are included.
  std::string viewer;
  Instant now;
  /// What held then, in place of what holds now: started by then, and neither ended nor expired.
  std::optional<Instant> as_of;
  /// Also what is retired or expired; with `as_of`, all that had started by then.
  bool history = false;

  bool admits(const Document& document) const;
};

struct Query {
  std::string text;
  Filter filter;
  /// Scopes whose records rank lower.
  std::set<std::string> lowered_scopes;
  size_t limit = 10;
  /// Unset means the default cut-off. 0 fills `limit` regardless.
  std::optional<double> min_score;
};

struct Hit {
  Key key = 0;
  /// From 0 to 1, never rising down the list: relevance weighted by importance, status and scope.
  double score = 0;
  /// The cosine, if both sides have a vector.
  std::optional<double> similarity;
  /// For a long record, the bytes of its content that matched best. Both 0 if it is the whole.
  size_t passage_begin = 0;
  size_t passage_end = 0;
  /// From 0 to 1: the weighted share of the question's words that it holds, and how near it is to a time named there.
  float coverage = 0;
  float timeliness = 0;
};

enum class IndexState { fresh, stale, degraded };
inline constexpr std::array<std::string_view, 3> kIndexStateNames = {"fresh", "stale", "degraded"};
constexpr const auto& names_of(IndexState) { return kIndexStateNames; }

struct Health {
  IndexState state = IndexState::stale;
  /// Documents that are not yet fully searchable. Those above the embedder's ceiling do not count.
  size_t pending = 0;
  /// Unless fresh, why not, in a sentence for the user.
  std::string detail;
};

struct Found {
  std::vector<Hit> hits;
  /// As it was for this query, with `pending` counted inside its filter.
  Health health;
};

/// A document that may say the same as a text, or the opposite.
struct Neighbour {
  Key key = 0;
  /// The cosine, if both sides have a vector.
  std::optional<double> similarity;
  /// The share of words that they have in common, from 0 to 1.
  double overlap = 0;
};

/// Two documents that are close in meaning.
struct ClosePair {
  Key newer = 0, older = 0;
  /// The cosine, once what the model gives to any text is taken from both vectors. With any model, it is about 0 for
  /// texts that have nothing to do with each other.
  float similarity = 0;
};

}  // namespace memoor::search
