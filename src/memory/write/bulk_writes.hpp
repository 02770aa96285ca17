#pragma once

#include "memory/listing.hpp"
#include "memory/write/pipeline.hpp"

namespace memoor {

/// At least one member besides `include_pinned` must narrow the records.
struct ArchiveRequest : WriteOptions {
  MemoryFilter filter;
  std::optional<Status> status;
  std::string tag, source;
  /// Only records from before this time.
  std::optional<Instant> before;
  bool include_pinned = false;
};

struct ScopeMergeRequest : WriteOptions {
  std::string from, into;
};

/// Changes all the records that match, as one transaction. Any thread but the writer's may call it.
class BulkWrites {
 public:
  explicit BulkWrites(const Pipeline& pipeline) : pipeline_(pipeline) {}

  Result<Receipts> archive_matching(const access::Client& caller, const Result<ArchiveRequest>& request) const;
  Result<Receipts> merge_scopes(const access::Client& caller, const Result<ScopeMergeRequest>& request) const;

 private:
  const Pipeline& pipeline_;
};

}  // namespace memoor
