#pragma once

#include <map>

#include "memory/write/pipeline.hpp"
#include "memory/write/repeats.hpp"

namespace memoor {

/// A saved record that an approval archives in favour of a proposed one.
struct Replacement {
  std::string old_id;
  /// If empty, the only proposed record, or the first that lists the old one as related.
  std::string new_id;
  /// Of the old record. May be empty.
  std::string expected_revision;
};

/// Only an undo has `key`, and a rejection has no `dry_run`.
struct DecisionRequest : WriteOptions {
  /// For an approval: the owner's new text for proposed records, by their ids.
  std::map<std::string, std::string> edits;
  /// For an approval: the ids of the records whose changes are left out.
  std::vector<std::string> skip;
  std::vector<Replacement> replacements;
  /// For an approval: the revision of the proposal, or of a dry run. A dry run shows a stale proposal applied to its
  /// records as they are now, and only its revision approves that.
  std::string expected_revision;
  /// For an undo: leaves the records that have changed since, where otherwise it would fail.
  bool partial = false;
};

/// The owner's decisions on a transaction. Each takes its edits from the transaction's commit, so what was shown is
/// what is applied. Repeating a decision is harmless. Any thread but the writer's may call it.
class Decisions {
 public:
  Decisions(Writer& writer, const Pipeline& pipeline, access::Registry& registry, MergeMode merge,
            std::function<void(std::string_view id)> on_decision = {})
      : writer_(writer),
        pipeline_(pipeline),
        registry_(registry),
        merge_(merge),
        on_decision_(std::move(on_decision)) {}

  Result<Receipts> approve(const access::Client& caller, std::string_view id,
                           const Result<DecisionRequest>& request = {}) const;
  Result<Receipts> reject(const access::Client& caller, std::string_view id,
                          const Result<DecisionRequest>& request = {}) const;
  /// Undoing a rejection makes the proposal wait again.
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
  std::function<void(std::string_view id)> on_decision_;
};

}  // namespace memoor
