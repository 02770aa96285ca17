#pragma once

// What the files behind `Decisions` share.

#include "memory/review/decisions.hpp"

namespace memoor {

/// One decision, on the writer's thread.
struct Decision {
  access::Registry& registry;
  MergeMode merge;
  vault::Vault& vault;
  const access::Client& caller;
  vault::TransactionInfo transaction;
  const DecisionRequest& request;
  /// The id for a new transaction that the decision makes, if the caller gave no key.
  std::string fresh_id;

  vault::View& view() const { return vault.view(); }
  Result<Receipts> receipts(const std::string& id) const;
  [[nodiscard]] std::unexpected<Error> wrong_state(Message hint) const;

  /// Whether POLICY.md now keeps the edit's result out of this repository.
  bool is_kept_out(vault::RepoId repo, const vault::Edit& edit) const;
  /// Fails unless every record is as the edits expect, and may be committed in this repository.
  Result<> check(vault::RepoId repo, std::span<const vault::Edit> edits, const Message& since,
                 const Message& hint) const;
};

Result<Receipts> approve_now(const Decision& decision);
Result<Receipts> undo_now(const Decision& decision);

}  // namespace memoor
