#pragma once

// The words of a context pack: notes in a fence that their own text cannot close or imitate.

#include <span>

#include "memory/results.hpp"

namespace memoor {

/// What stands around the notes.
struct PackFrame {
  std::string opening;
  std::string closing;
  /// Follows `closing` if notes were left out.
  std::string overflow;
  /// How to write a transaction back.
  std::string instructions;
};

PackFrame pack_frame(std::string_view revision, std::string_view scope, std::span<const Domain> domains);

/// A line about the memory, then its text with every line quoted. `rivals` are ids of notes that it seems to
/// contradict.
std::string pack_note(const Memory& memory, std::span<const std::string> rivals);

}  // namespace memoor
