#pragma once

#include <map>

#include "memory/write/pipeline.hpp"
#include "memory/write/repeats.hpp"

namespace memoor {

/// Only an undo has `dry_run` and `key`.
struct DecisionRequest : WriteOptions {
  /// For an approval: the owner's new text for proposed records, by their ids.
  std::map<std::string, std::string> edits;
};

/// The owner's decisions on a transaction. Each takes its edits from the transaction's commit, so what was shown is
/// what is applied. Repeating a decision is harmless. Any thread but the writer's may call it.
class Decisions {
 public:
  Decisions(Writer& writer, const Pipeline& pipeline, access::Registry& registry, MergeMode merge,
            std::function<void()> on_decision = {})
      : writer_(writer),
        pipeline_(pipeline),
        registry_(registry),
        merge_(merge),
        on_decision_(std::move(on_decision)) {}

  Result<Receipts> approve(const access::Client& caller, std::string_view id,
                           const Result<DecisionRequest>& request = {}) const;
  Result<Receipts> reject(const access::Client& caller, std::string_view id,
                          const Result<DecisionRequest>& request = {}) const;
  Result<Receipts> undo(const access::Client& caller, std::string_view id,
                        const Result<DecisionRequest>& request = {}) const;

 private:
  template <class Act>
  Result<Receipts> decide(const char* operation, const access::Client& caller, std::string_view id,
                          const Result<DecisionRequest>& request, Act act) const;

  Writer& writer_;
  const Pipeline& pipeline_;
  access::Registry& registry_;
  MergeMode merge_;
  std::function<void()> on_decision_;
};

}  // namespace memoor
