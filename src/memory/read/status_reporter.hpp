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
  /// Gives the problems that other parts have found, as far as the caller may know of them.
  using ProblemSource = std::function<std::vector<Problem>(const access::Client& caller)>;

  StatusReporter(VaultReader& reader, const search::Engine& engine, const access::Registry& registry,
                 ProblemSource other_problems)
      : reader_(reader), engine_(engine), registry_(registry), other_problems_(std::move(other_problems)) {}

  Result<VaultStatus> status(const access::Client& caller) const;

 private:
  VaultReader& reader_;
  const search::Engine& engine_;
  const access::Registry& registry_;
  ProblemSource other_problems_;
};

}  // namespace memoor
