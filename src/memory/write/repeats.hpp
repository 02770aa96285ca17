#pragma once

// What a new record repeats, resembles or contradicts.

#include "memory/vault_reader.hpp"
#include "memory/write/draft.hpp"
#include "search/engine.hpp"
#include "text/wording.hpp"

namespace memoor {

/// What `on_similar: auto` merges: the same words, only the very same text, or also whatever is close in meaning.
enum class MergeMode { same, off, similar };
inline constexpr std::array<std::string_view, 3> kMergeModeNames = {"same", "off", "similar"};
constexpr const auto& names_of(MergeMode) { return kMergeModeNames; }

struct RepeatOptions {
  MergeMode merge = MergeMode::same;
  /// The cosine from which two texts count as close in meaning.
  double threshold = 0.86;
};

/// A record that is close to a new one.
struct Candidate {
  /// One in the vault, or an earlier item of the same request.
  std::string id;
  std::optional<size_t> item;
  /// Of the text that was compared.
  std::string text_key;
  WordingMatch likeness = WordingMatch::unrelated;
  double similarity = 0;
  /// Whether their vectors are as close as the `threshold` setting asks.
  bool is_near = false;
};

/// The candidates of each transaction, the closest first. It embeds text, so it runs before the writer's turn.
Result<std::vector<std::vector<Candidate>>> find_candidates(VaultReader& reader, search::Engine& engine,
                                                            double threshold, const access::Client& caller,
                                                            const Submission& submission);

/// The records and proposals, in the scopes that are compared, that may have the same words as this one.
Result<std::vector<vault::StoredRecord>> with_words_of(vault::View& view, const Record& record);

/// What a request chose for its record. Each can set it apart from another with the same words.
struct Choices {
  std::string id, page;
  /// Whether it gave `recorded_at`.
  bool is_dated = false;
  /// Whether only the very same text is a repeat.
  bool keeps_variants = false;
};

/// The record that has the same words about the same subject and time; if there are several, one in the same
/// repository. It may be one of the caller's own proposals, if those are asked for.
Result<std::optional<vault::StoredRecord>> find_duplicate(Draft& draft, const Record& record, const Choices& choices,
                                                          std::span<const Candidate> candidates, bool with_proposals);

/// Gives the old record what is new in its repeat, or else notes the duplicate. Either way it notes one line.
Result<> draft_repeat(Draft& draft, const vault::StoredRecord& old, const Record& record,
                      const Transaction& transaction);

struct Neighbours {
  /// The one that the new record is to replace or extend.
  std::optional<vault::StoredRecord> partner;
  std::vector<std::pair<vault::StoredRecord, Candidate>> related;
};
/// Sorts the candidates that are still as they were compared.
Result<Neighbours> sort_candidates(Draft& draft, const Transaction& transaction, const Record& record,
                                   std::span<const Candidate> candidates, MergeMode mode);

}  // namespace memoor
