#pragma once

#include <set>

#include "access/client.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"
#include "tidy/finding.hpp"

namespace memoor::tidy {

/// Stores findings, dismissals, judged pairs and which records were recalled together. It holds only digests: no text
/// and no record's id. The file is created on first use. Any thread may call it.
class TidyStore {
 public:
  static constexpr std::string_view kCheckedAt = "checked_at", kScheduledFrom = "scheduled_from";

  explicit TidyStore(Path file) : file_(std::move(file)) {}
  ~TidyStore() { (void)save_recalls(); }

  Result<std::optional<Instant>> time(std::string_view name);
  Result<> set_time(std::string_view name, Instant time);

  /// `findings` lists them in this order.
  Result<> replace_findings(const std::vector<StoredFinding>& findings, Instant checked_at);
  Result<std::vector<StoredFinding>> findings(std::optional<FindingKind> kind, int64_t after, size_t limit);
  Result<std::optional<StoredFinding>> finding(std::string_view id);
  Result<FindingCounts> counts();
  Result<> drop(const std::vector<std::string>& ids);

  /// Drops a finding, and stores its keys.
  Result<> dismiss(const std::string& id, const Digests& dismissal_keys);
  /// Forgets the keys that this dismissal added. Gives false if there was none.
  Result<bool> undo_dismissal(std::string_view id);
  Result<std::set<Digest>> dismissed();

  /// The pairs of records on which the chat model has given a verdict.
  Result<bool> is_judged(Digest pair);
  Result<> mark_judged(Digest pair);

  /// For `Recaller::Observer`. A read must not start a write, so the hits stay in memory until `save_recalls`.
  void note_recall(const access::Client& caller, const Recall& recall);
  Result<> save_recalls();
  /// The best hits of the latest saved recalls.
  Result<std::vector<Digests>> recalls();

 private:
  template <class Work>
  std::invoke_result_t<Work, sql::Database&> use(Work work);
  Result<> transact(const std::function<Result<>(sql::Database&)>& work);

  Path file_;
  Mutex mutex_, recalls_mutex_;
  std::optional<sql::Database> database_ GUARDED_BY(mutex_);
  std::vector<Digests> unsaved_recalls_ GUARDED_BY(recalls_mutex_);
};

}  // namespace memoor::tidy
