#pragma once

#include "memory/write/hand_edit_committer.hpp"
#include "memory/write/pipeline.hpp"

namespace memoor {

/// How long things are kept. Unset means for ever.
struct Retention {
  std::optional<std::chrono::seconds> sessions;
  std::optional<std::chrono::seconds> audit;
  std::optional<std::chrono::seconds> rejected = std::chrono::days(30);
  std::optional<std::chrono::seconds> replay = std::chrono::days(30);
  std::optional<std::chrono::seconds> turns = std::chrono::days(90);
  std::optional<std::chrono::seconds> reads = std::chrono::days(30);

  /// How often to enforce these, so that nothing is kept for much longer than its time.
  std::chrono::seconds period() const;
};

/// The writes that Memoor makes by itself as time passes. For any thread but the writer's.
class Maintenance {
 public:
  Maintenance(VaultReader& reader, Writer& writer, const Pipeline& pipeline, const HandEditCommitter& hand_edits,
              access::AuditLog& audit)
      : reader_(reader), writer_(writer), pipeline_(pipeline), hand_edits_(hand_edits), audit_(audit) {}

  Result<> archive_expired() const;
  /// Removes from the vault the records that an interrupted write had already moved to the private store.
  Result<> finish_withdrawals() const;
  Result<> enforce(const Retention& retention) const;

 private:
  using Finder = std::function<Result<std::vector<vault::StoredRecord>>(vault::View&)>;
  using Action = std::function<Result<>(Draft&, const vault::StoredRecord&)>;

  /// Acts on the found records of one repository, as one transaction that can be undone. The next call takes the other
  /// repository's records.
  Result<> sweep(const char* operation, const Finder& find, const Action& act) const;
  Result<> remove_sessions(Instant before) const;

  VaultReader& reader_;
  Writer& writer_;
  const Pipeline& pipeline_;
  const HandEditCommitter& hand_edits_;
  access::AuditLog& audit_;
};

}  // namespace memoor
