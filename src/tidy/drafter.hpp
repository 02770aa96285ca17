#pragma once

// The chat model's part. All that it writes is submitted as a proposal, marked `inferred`.

#include <stop_token>

#include "memory/core.hpp"
#include "tidy/case.hpp"

namespace memoor::tidy {

Result<> check_options(const ChatOptions& options);

/// How private a conversation is: as all that its model could have been told, and at least `internal`.
inline Privacy privacy_of(const access::Client& reader) { return std::max(reader.privacy, Privacy::internal); }

/// Proposes the model's note for some fragments, which stay. Gives the transaction's id, if there is one.
Result<std::string> draft_note(Core& core, const Case& fragments, const std::stop_token& stop);

/// Proposes what the model would keep of a conversation. Gives the transactions' ids.
Result<std::vector<std::string>> sort_talk(Core& core, const Talk& talk, const std::stop_token& stop);

}  // namespace memoor::tidy
