#pragma once

#include "access/audit_log.hpp"
#include "memory/closed_places.hpp"
#include "memory/write/writer.hpp"

namespace memoor {

struct OpenRequest {
  /// Folders and pages. `/` is the whole vault.
  std::vector<std::string> paths;
  bool dry_run = false;
  /// The error of a request that could not be parsed. The audit log needs `dry_run` even then.
  Result<> parsed;
};

/// Lets the owner open notes that stay closed only because they once were private. Any thread but the writer's may call
/// it.
class ClosedNotes {
 public:
  ClosedNotes(VaultReader& reader, Writer& writer, access::AuditLog& audit)
      : reader_(reader), writer_(writer), audit_(audit) {}

  Result<std::vector<ClosedPlace>> list(const access::Client& caller) const;
  /// Gives every note at and under `paths` the level that its header and POLICY.md say, and tells what that opened.
  /// Opening twice is harmless.
  Result<std::vector<ClosedPlace>> open(const access::Client& caller, const OpenRequest& request) const;

 private:
  VaultReader& reader_;
  Writer& writer_;
  access::AuditLog& audit_;
};

}  // namespace memoor
