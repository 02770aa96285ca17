#pragma once

// What the vault has to tell a conversation.

#include "gateway/block.hpp"
#include "gateway/party.hpp"
#include "server/service.hpp"

namespace memoor::gateway {

/// A memory that could be given.
struct Offer {
  Memory memory;
  Mark mark = Mark::none;
  /// Of the whole record, of which `memory` may hold a passage.
  std::string stamp;
};

struct Changes {
  std::vector<Offer> corrections;
  /// The records that the model learnt and should no longer rely on.
  std::vector<std::string> withdrawn;
};

/// Compares all that was given with the vault, and takes out what is removed, expired or no longer the reader's to see.
Result<Changes> check_given(Reads reads, const Party& party, Given& given);

/// The pinned preferences of the chat's scope, `user` and `global`, the most important first.
Result<std::vector<Offer>> pinned_preferences(Reads reads, const Party& party);

struct Recalled {
  /// Best first.
  std::vector<Offer> offers;
  std::string revision;
  search::IndexState index = search::IndexState::fresh;
};
/// What a memory rests on follows it.
Result<Recalled> recall_for(const Service& service, const Party& party, const std::string& query);

}  // namespace memoor::gateway
