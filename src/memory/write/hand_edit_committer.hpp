#pragma once

#include "access/registry.hpp"
#include "memory/write/writer.hpp"

namespace memoor {

struct HandEditOptions {
  bool commit = true;
  /// How long a file must stay unchanged before it is committed.
  std::chrono::seconds quiet{30};
};

/// Commits what the user has changed in the vault with other programs. Any thread but the writer's may call it.
class HandEditCommitter {
 public:
  HandEditCommitter(VaultReader& reader, Writer& writer, const access::Registry& registry, HandEditOptions options)
      : reader_(reader), writer_(writer), registry_(registry), options_(options) {}

  /// False while writes are paused, Git is in the middle of something, or another program holds a lock.
  Result<bool> can_commit() const;

  /// Commits every edit that may be committed, however recent. Does nothing if the option is off or `can_commit` is
  /// false.
  Result<> commit_all() const { return commit_before(Instant::max()); }
  /// The same, once the editing has paused.
  Result<> commit_quiet() const;

 private:
  Result<> commit_before(Instant before) const;

  VaultReader& reader_;
  Writer& writer_;
  const access::Registry& registry_;
  HandEditOptions options_;
};

/// False for an adopted vault, until the user allows its earlier content out with `adopted: released` in POLICY.md.
inline bool may_push(const Policy& policy) { return policy.adopted != Adoption::held; }

}  // namespace memoor
