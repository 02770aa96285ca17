#pragma once

// Finds the pairs worth giving to `compare_wording` among many texts, without comparing each with each.

#include <cstdint>
#include <string_view>
#include <vector>

namespace memoor {

struct WordingKey {
  enum class Use : uint8_t {
    /// Shared by texts with the same words, or the same terms in any order.
    sameness,
    /// Shared by texts that may clash.
    clash,
    /// The same, but only if the newer text has this key as `clash`.
    clash_if_older,
  };

  uint64_t hash = 0;
  Use use = Use::sameness;
};

/// A few keys, whatever the text's length. Sharing one proves nothing. Texts with different seeds share none.
std::vector<WordingKey> wording_keys(std::string_view text, uint64_t seed);

}  // namespace memoor
