#pragma once

#include "gateway/block.hpp"
#include "gateway/intent.hpp"
#include "gateway/party.hpp"
#include "server/service.hpp"

namespace memoor::gateway {

struct Captured {
  /// `applied`, `pending`, or the code of the refusal.
  std::string status;
  /// What the model is told.
  Line line;
};

/// Carries a command out. Doing so again changes nothing, since the service knows a repeat of a record or a proposal.
Captured capture(const Service& service, const Party& party, const Command& command);

}  // namespace memoor::gateway
