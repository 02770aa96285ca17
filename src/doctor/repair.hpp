#pragma once

#include "server/service.hpp"

namespace memoor {

/// Of both repositories together. JSON: `{restored, lost, rewritten, notes}`.
struct RepairReport {
  /// Git objects that were put back exactly, and those that are gone for good.
  size_t restored = 0, lost = 0;
  /// Commits that got a new id.
  size_t rewritten = 0;
  /// What else the owner should know, in sentences.
  std::vector<std::string> notes;
};
Json to_json(const RepairReport& report);

/// Mending the history of the vault and of the private store. For owners.
class Repair {
 public:
  explicit Repair(Core& core) : core_(core) {}

  /// Changes no file, and nothing at all in a repository that is whole.
  Result<RepairReport> run(const access::Client& caller, const std::stop_token& stop) const;

 private:
  Core& core_;
};

}  // namespace memoor
