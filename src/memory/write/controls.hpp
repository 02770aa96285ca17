#pragma once

#include "access/audit_log.hpp"
#include "access/registry.hpp"
#include "memory/write/writer.hpp"

namespace memoor {

/// The owner's controls over the writer. Any thread but the writer's may call it.
class Controls {
 public:
  /// `has_remote_index` says that the engine mirrors itself to PostgreSQL.
  Controls(Writer& writer, search::Engine& engine, access::Registry& registry, access::AuditLog& audit,
           bool has_remote_index)
      : writer_(writer), engine_(engine), registry_(registry), audit_(audit), has_remote_index_(has_remote_index) {}

  Result<> set_paused(const access::Client& caller, bool paused) const;

  /// Reads every file and commit again. Returns when keywords are searchable; vectors follow.
  Result<> reindex(const access::Client& caller) const;

 private:
  Writer& writer_;
  search::Engine& engine_;
  access::Registry& registry_;
  access::AuditLog& audit_;
  bool has_remote_index_;
};

}  // namespace memoor
