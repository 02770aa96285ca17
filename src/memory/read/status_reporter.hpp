#pragma once

#include <functional>

#include "access/registry.hpp"
#include "memory/results.hpp"
#include "memory/vault_reader.hpp"
#include "search/engine.hpp"

namespace memoor {

/// Reports on the vault and its index. Any thread may call it.
class StatusReporter {
 public:
  /// These give the problems that other parts have found. Only an owner is told of the inbox's.
  using DamageProblems = std::function<std::vector<Problem>(bool for_owner)>;
  using InboxProblems = std::function<std::vector<Problem>()>;

  StatusReporter(VaultReader& reader, const search::Engine& engine, const access::Registry& registry,
                 DamageProblems damage, InboxProblems inbox)
      : reader_(reader),
        engine_(engine),
        registry_(registry),
        damage_problems_(std::move(damage)),
        inbox_problems_(std::move(inbox)) {}

  Result<VaultStatus> status(const access::Client& caller) const;

 private:
  VaultReader& reader_;
  const search::Engine& engine_;
  const access::Registry& registry_;
  DamageProblems damage_problems_;
  InboxProblems inbox_problems_;
};

}  // namespace memoor
