#pragma once

#include "search/index/passage_table.hpp"
#include "search/rank/weights.hpp"

namespace memoor::search {

/// Whether two passages that are adjacent in reading order belong to one note or conversation.
inline bool same_conversation(const PassageInfo& earlier, const PassageInfo& later) {
  return earlier.identity.key == later.identity.key ||
         (earlier.source == later.source && earlier.source != kNoSource && earlier.partition == later.partition &&
          later.starts - earlier.starts <= kMaxConversationGap);
}

/// Copies of the passages that are ranked, in reading order. Every array of signals uses the same indexes.
class CandidateList {
 public:
  /// Takes the passages of `admitted` at the rising ordinals in `chosen`.
  CandidateList(const PassageTable& table, std::span<const Position> admitted, std::span<const uint32_t> chosen)
      : runs_(chosen.size()) {
    passages_.reserve(chosen.size());
    for (const uint32_t ordinal : chosen) passages_.push_back(table[admitted[ordinal]]);
    for (size_t at = 1; at < size(); ++at) {
      const bool continues = chosen[at - 1] + 1 == chosen[at] && same_conversation(passages_[at - 1], passages_[at]);
      runs_[at] = runs_[at - 1] + (continues ? 0 : 1);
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

  /// Whether the passage comes straight after a passage that asks something.
  bool is_reply(size_t index) const {
    return neighbour(index, -1) && (passages_[index - 1].traits & contains_question) != 0;
  }

 private:
  std::vector<PassageInfo> passages_;
  /// Consecutive passages of one conversation have the same number here.
  std::vector<uint32_t> runs_;
};

}  // namespace memoor::search
