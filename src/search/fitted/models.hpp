#pragma once

// The small models that `./dev fit` trains. All their weights are in weights.hpp, and docs/design/ranking.md has the
// method.

#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <unordered_map>

#include "search/query.hpp"

namespace memoor::search {

inline float sigmoid(float log_odds) { return 1 / (1 + std::exp(-log_odds)); }
/// Bounded, so that certainty gives a finite number.
float log_odds_of(float probability);

/// What a message asks for. The order is that of `MESSAGE_KINDS` in tools/fit/examples.py.
enum class MessageKind : uint8_t {
  /// Small talk or general knowledge.
  general,
  /// Something that depends on the user's own life or work.
  personal,
  /// What is known about the user.
  self,
  /// Where the work stopped.
  resume,
  /// What happened or is planned at some time, with no subject.
  agenda,
};
using MessageKinds = Probabilities<MessageKind, 5>;

/// One input of a network. The weights are found by its name, so a signal that has not been fitted counts for nothing.
struct Signal {
  std::string_view name;
  float value = 0;
};

enum class Network : uint8_t {
  /// Whether a passage is needed for a question: with the embedding model of the fit, and with any other.
  relevance,
  portable_relevance,
  /// Whether a record outdates an older one.
  link,
  /// Whether a record is needed, given how relevant the records that it may outdate are.
  follower,
};
inline constexpr std::array<std::string_view, 4> kNetworkNames = {"relevance", "portable_relevance", "link",
                                                                  "follower"};
constexpr const auto& names_of(Network) { return kNetworkNames; }

/// Any thread may call it. Where a function takes a `vector`, that must be empty unless it is from `embedding_model`.
/// The classifiers then go by the terms alone.
class Models {
 public:
  /// Parsed at first use.
  static const Models& built_in();
  /// The text has the form of weights.hpp, and must outlive the models.
  explicit Models(std::string_view text);

  std::string_view embedding_model() const { return embedding_model_; }
  size_t dimensions() const { return table("association.hidden").rows(); }
  /// Differs for every fit.
  int version() const { return version_; }

  // `terms` are the text's `index_terms`.
  Roles roles(std::span<const std::string> terms, std::span<const float> vector) const;
  MessageKinds message_kinds(std::span<const std::string> terms, std::span<const float> vector) const;
  /// The probability that a statement's words announce a change, as in `we switched to bun`.
  float announces_change(std::span<const std::string> terms, std::span<const float> vector) const;
  /// The probability that a message states a fact and asks to have it remembered, or asks that of an earlier one.
  KeepRequest keep_request(std::span<const std::string> terms, std::span<const float> vector) const;

  /// Moves a question's centred vector towards the memories that such questions need: from a dinner to an allergy.
  std::vector<float> associate(std::span<const float> centred) const;

  /// `subject` is the document that is judged, and `other` the older document of a link. Only `observer` uses them.
  float log_odds(Network network, std::span<const Signal> signals, Key subject, Key other = 0) const;

  /// Is shown every input of `log_odds`. This is how the fitting tool collects its examples.
  std::function<void(Network, std::span<const Signal>, Key subject, Key other)> observer;

 private:
  /// A matrix whose rows have names.
  struct Table {
    size_t columns = 0;
    std::vector<float> values;
    std::unordered_map<std::string_view, uint32_t> row_numbers;

    size_t rows() const { return columns == 0 ? 0 : values.size() / columns; }
    std::span<const float> row(size_t number) const { return std::span(values).subspan(number * columns, columns); }
    /// Adds a multiple of the row to `sums`, if there is such a row.
    void add(std::string_view name, float scale, std::span<float> sums) const;
    /// The sum of the rows, each multiplied by its element of `scales`.
    std::vector<float> combine(std::span<const float> scales) const;
  };

  const Table& table(std::string_view name) const;
  /// Softmax regression. Gives one probability for each of the `classes`.
  std::vector<float> classify(std::string_view name, size_t classes, std::span<const std::string> terms,
                              std::span<const float> vector) const;

  std::string_view embedding_model_;
  int version_ = 0;
  std::unordered_map<std::string_view, Table> tables_;
};

}  // namespace memoor::search
