#pragma once

// A record as it is searched and given to a model. record/readable_text.hpp has the rules.

#include "memory/results.hpp"

namespace memoor {

/// With its readable text as `content`, and `truncated` if that leaves something out. Apply it only once.
Memory as_readable(Memory memory);

/// The properties that `as_readable` would add, for a reply that gives the content as it is stored.
std::string shown_properties(const Memory& memory);

/// With its readable text as `content`, and all secrets masked. The offsets of passages refer to this text.
Record as_indexed(Record record);

}  // namespace memoor
