#pragma once

// What may be done on the word of a model, or of a guess at what someone meant in a chat.

#include "server/service.hpp"

namespace memoor {

inline constexpr const char* kStatedInChat = "user-stated-in-chat";

/// Whoever's token it holds, a model gets neither the owner's sight nor the owner's say.
access::Client as_model(access::Client caller);

/// If a new record seems to correct one that `reader` sees, proposes its text as that one's next version. Rejection
/// leaves both. False if there is nothing to offer.
Result<bool> offer_supersession(const Service& service, const access::Client& caller, const access::Client& reader,
                                const Receipt& receipt);

/// The best match of a recall, if it is a whole record that could be archived.
Result<Memory> memory_to_forget(const Service& service, const access::Client& reader, Json question);

/// Proposes to archive it.
Result<Receipts> offer_removal(const Service& service, const access::Client& caller, const Memory& memory);

}  // namespace memoor
