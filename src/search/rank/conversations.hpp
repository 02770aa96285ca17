#pragma once

// Which passages belong together. `admitted` is in reading order, and an ordinal is an index into it.

#include "search/index/passage_table.hpp"

namespace memoor::search {

/// Whether the passage is a turn of a conversation: it starts with a speaker's name, and so do the records around it,
/// from the same source and time. Facts that one client saved one after another are not turns.
bool is_turn(const PassageTable& table, std::span<const Position> admitted, size_t ordinal);

/// Whether the passage continues the one before it, in one note or one conversation.
bool continues(const PassageTable& table, std::span<const Position> admitted, size_t ordinal);

}  // namespace memoor::search
