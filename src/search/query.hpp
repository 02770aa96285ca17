#pragma once

// The types of the engine's interface: settings, documents, queries and results.

#include <cmath>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "platform/files.hpp"
#include "record/record.hpp"
#include "support/message.hpp"

namespace memoor::search {

namespace postgres {
/// The `[index]` settings.
struct Options {
  /// Empty means the embedded index.
  std::string url;
  /// The most private records that the database may be sent. `no-upload` counts as `sensitive`.
  Privacy privacy = Privacy::internal;
  /// The file that keeps the name of the vault's schema. It must survive deleting the index.
  Path schema_file;
};
}  // namespace postgres

/// Identifies one version of one record. The caller assigns keys in rising order, and never changes the document under
/// a key. `stamp` shows whether a key still means the same document after a restart.
using Key = int64_t;
struct Identity {
  Key key = 0;
  int64_t stamp = 0;

  auto operator<=>(const Identity&) const = default;
};

struct Document {
  Identity identity;
  Record record;
  /// When the record became valid, and when it was replaced or archived.
  Instant starts;
  std::optional<Instant> ends;
  /// For a proposal that awaits approval, the one client that may find it.
  std::string audience;
};

/// Decides what may be returned. A document outside the filter does not even affect the scores of other documents.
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
  /// Selects the documents that were valid at this time instead of now: started, and neither ended nor expired.
  std::optional<Instant> as_of;
  /// Includes retired and expired documents. With `as_of`, it includes every document that had started by then.
  bool history = false;
  /// Ignores `user_id`.
  bool all_users = false;
  /// If set, only these documents, in rising order.
  std::optional<std::vector<Key>> keys;

  bool admits(const Document& document) const;
};

struct Query {
  std::string text;
  Filter filter;
  /// In a chat, the turns just before `text`, which a follow-up such as `and his birthday?` depends on.
  std::string context;
  /// Whether the hits go to a model that did not ask for them. The default cut-off is then stricter.
  bool is_unasked = false;
  /// Whether to search fewer excerpts of a long text, for a hook that holds up a prompt.
  bool is_hurried = false;
  /// Scopes whose records rank lower.
  std::set<std::string> lowered_scopes;
  size_t limit = 10;
  /// Unset means the default cut-off. 0 fills `limit` regardless.
  std::optional<double> min_score;
  /// Whether a person reads the hits. The nearest then follow those that pass the cut-off, and none is added for a
  /// link.
  bool is_for_person = false;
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
  /// From 0 to 1: the IDF-weighted share of the question's words in the passage, and how well its date matches.
  float coverage = 0;
  float timeliness = 0;
  /// False if it is below the cut-off, which only a hit for a person can be.
  bool is_sure = true;
};

enum class IndexState { fresh, stale, degraded };
inline constexpr std::array<std::string_view, 3> kIndexStateNames = {"fresh", "stale", "degraded"};
constexpr const auto& names_of(IndexState) { return kIndexStateNames; }

struct Health {
  IndexState state = IndexState::stale;
  /// How many documents still wait for a vector. Documents above the embedder's privacy ceiling do not count.
  size_t pending = 0;
  /// If the state is not fresh, the reason, in a sentence for the user.
  Message detail;
  /// Those of the pending documents whose text the embedder refuses.
  std::vector<Key> refused;
};

/// A newer document on the subject of an older one, which it may outdate.
struct Link {
  Key older = 0, newer = 0;
  /// That it does outdate it.
  float probability = 0;
  /// Whether that is likely enough for the newer one to go wherever the older one does.
  bool is_likely = false;
  /// Whether it is likelier still, and announced by the newer one's words, so that the owner is asked which holds.
  bool is_conflict = false;
};

/// How likely a message is to ask that something be remembered: a fact that it states, or one in an earlier turn.
struct KeepRequest {
  float with_fact = 0, of_earlier_turn = 0;
};

struct Results {
  /// The newer document of a likely link comes no later than straight after the older one.
  std::vector<Hit> hits;
  /// The likely links between the hits.
  std::vector<Link> links;
  /// Set for a short message that `is_unasked`.
  KeepRequest keep_request;
  /// The state at the time of the query. `pending` counts only documents inside the query's filter.
  Health health;
};

/// One probability for each value of an enum, in a byte each.
template <class Enum, size_t Count>
struct Probabilities {
  static constexpr size_t kCount = Count;

  static Probabilities of(std::span<const float> values) {
    Probabilities rounded;
    for (size_t at = 0; at < Count; ++at) rounded.bytes[at] = static_cast<uint8_t>(std::lround(UINT8_MAX * values[at]));
    return rounded;
  }
  float operator[](Enum value) const { return static_cast<float>(bytes[std::to_underlying(value)]) / UINT8_MAX; }

  std::array<uint8_t, Count> bytes{};
};

/// What a text says about its owner. The order is that of `ROLES` in tools/fit/examples.py, which defines each.
enum class TextRole : uint8_t { who, limit, style, setup, rule, state, health, money, other, reference };
using Roles = Probabilities<TextRole, 10>;

struct Classified {
  Key key = 0;
  Roles roles;
};

/// A document that may say the same as a text, or the opposite.
struct Neighbour {
  Key key = 0;
  /// The cosine, if both sides have a vector.
  std::optional<double> similarity;
  /// The same after the model's mean vector is subtracted from both. It is about 0 for unrelated texts with any model.
  float centred_similarity = 0;
  /// The share of words that they have in common, from 0 to 1.
  double overlap = 0;
};

/// Two documents that are close in meaning.
struct ClosePair {
  Key newer = 0, older = 0;
  /// The cosine after subtracting the model's mean vector from both. With any model, it is about 0 for unrelated texts.
  float similarity = 0;
};

}  // namespace memoor::search
