#pragma once

// Which ordinary records bear on so many chats that the profile should have them. The search engine's classifier says
// what role each record has.

#include "memory/context/context_filter.hpp"
#include "search/engine.hpp"

namespace memoor {

/// The likeliest records: the personal ones, and those of the filter's project. It waits
/// briefly for the index, so call it with no snapshot held.
std::vector<search::Classified> profile_candidates(search::Engine& engine, const ContextFilter& filter);

/// How much the profile needs the record. Nothing if that is too little.
std::optional<float> profile_worth(const Record& record, const search::Roles& roles);

/// Whether it is a diagnosis, a prescription or a sum of money, and is not stated as a limit. Only the owner may put
/// such a record in the profile.
bool is_bare_detail(const Record& record, const search::Roles& roles);

inline bool is_limit(const search::Roles& roles) { return roles[search::TextRole::limit] >= 0.5F; }

}  // namespace memoor
