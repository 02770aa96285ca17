#pragma once

#include "memory/listing.hpp"
#include "memory/review/conflict_finder.hpp"
#include "memory/write/pipeline.hpp"

namespace memoor {

struct ResolveRequest : WriteOptions {
  /// The two records.
  std::vector<std::string> ids;
  /// One of `ids`, which archives the other, or `both`. A newer record is kept as the successor of the older.
  std::string keep;
  /// One for each of `ids`. If empty, each record must be as `Conflicts::list` last showed it to the caller.
  std::vector<std::string> expected_revisions;
};

/// Lists and resolves pairs of records that seem to contradict each other. Any thread but the writer's may call it.
class Conflicts {
 public:
  Conflicts(VaultReader& reader, ConflictFinder& finder, const Pipeline& pipeline)
      : reader_(reader), finder_(finder), pipeline_(pipeline) {}

  Result<Listing<Conflict>> list(const access::Client& caller, const PageRequest& page) const;
  /// How many `list` would give, up to 100. It is quick enough to poll, and marks nothing as shown.
  Result<size_t> count(const access::Client& caller) const;
  Result<Receipts> resolve(const access::Client& caller, const Result<ResolveRequest>& request) const;

 private:
  VaultReader& reader_;
  ConflictFinder& finder_;
  const Pipeline& pipeline_;
};

}  // namespace memoor
