#pragma once

// Calls to the model under [chat].

#include <stop_token>

#include "access/client.hpp"
#include "tidy/options.hpp"

namespace memoor::tidy {

/// Sends `data` as JSON in a message of its own, with its secrets masked. Gives the reply's text, without any reasoning
/// before it or fence around it. The caller keeps to the model's privacy ceiling.
Result<std::string> ask_model(const ChatOptions& options, std::string_view prompt, const Json& data,
                              const std::stop_token& stop);

/// `what` completes the sentence "The chat model".
[[nodiscard]] std::unexpected<Error> bad_reply(const Message& what);

/// Keeps the client's limits, but uses upkeep's name and may only propose.
access::Client as_proposer(access::Client client);

}  // namespace memoor::tidy
