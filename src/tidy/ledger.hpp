#pragma once

#include <mutex>
#include <set>

#include "tidy/tidy.hpp"
#include "vault/view.hpp"

namespace memoor::tidy {

using vault::Digest;
using Digests = std::vector<Digest>;

/// A finding as it is kept between runs.
struct Entry {
  std::string id;
  FindingKind kind = FindingKind::duplicate;
  /// Of the ids of its records, or of its transaction's.
  Digests subjects;
  int64_t position = 0;
};

/// What tidying keeps on the disk: findings, dismissals and what was recalled together. It holds no text and no
/// record's id, only digests. Any thread may call it.
class Ledger {
 public:
  /// Only so many of the latest recalls count.
  static constexpr size_t kMaxRecalls = 5'000;
  static constexpr std::string_view kCheckedAt = "checked_at", kScheduledFrom = "scheduled_from";

  explicit Ledger(Path file) : file_(std::move(file)) {}

  Result<std::optional<Instant>> time(std::string_view name);
  Result<> set_time(std::string_view name, Instant time);

  /// Lists them in this order from now on.
  Result<> replace_findings(const std::vector<Entry>& entries);
  Result<std::vector<Entry>> findings(std::optional<FindingKind> kind, int64_t after, size_t limit);
  Result<std::optional<Entry>> finding(std::string_view id);
  Result<std::array<size_t, kFindingKindNames.size()>> counts();
  Result<> drop(const std::vector<std::string>& ids);

  /// Drops a finding, and keeps its marks for good.
  Result<> dismiss(const std::string& id, const Digests& marks);
  Result<std::set<Digest>> dismissed();

  Result<> add_recalls(const std::vector<Digests>& recalls);
  Result<std::vector<Digests>> recalls();

 private:
  template <class Work>
  auto use(Work work);
  Result<> change(const std::function<Result<>(sql::Database&)>& work);

  Path file_;
  std::mutex mutex_;
  std::optional<sql::Database> database_;
};

}  // namespace memoor::tidy
