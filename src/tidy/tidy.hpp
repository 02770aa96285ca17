#pragma once

#include <atomic>

#include "memory/listing.hpp"
#include "memory/review/decisions.hpp"
#include "tidy/drafter.hpp"
#include "tidy/rescanner.hpp"

namespace memoor::tidy {

struct FindingsRequest {
  std::optional<FindingKind> kind;
  PageRequest page;
  /// For a run: whether to ask the chat model for drafts.
  bool draft = true;
  /// For a list: whether to scan again if the vault has changed since the last scan.
  bool refresh = false;
};

struct ApplyRequest {
  bool dry_run = false;
};

struct Findings {
  std::optional<Instant> checked_at;
  FindingCounts counts{};
  Listing<Finding> page;
  /// Set after a run.
  std::optional<Drafts> drafts;
  /// After a run: whether every record had its vector, so that all were compared by meaning.
  bool compared_by_meaning = false;
  /// After a refresh: whether its scan has yet to end.
  bool outdated = false;
};

/// Finds problems in the vault, and lets an owner fix or dismiss each. Any thread but the writer's may call it.
class Tidy {
 public:
  Tidy(VaultReader& reader, Writer& writer, search::Engine& engine, const Writes& writes, const Decisions& decisions,
       access::AuditLog& audit, TidyStore& store, Drafter& drafter, const TidyOptions& options)
      : reader_(reader),
        writer_(writer),
        engine_(engine),
        writes_(writes),
        decisions_(decisions),
        audit_(audit),
        store_(store),
        drafter_(drafter),
        options_(options) {}

  /// Lists the findings of the last scan that still apply.
  Result<Findings> list(const access::Client& caller, const Result<FindingsRequest>& request);
  /// Scans, drafts and lists.
  Result<Findings> run(const access::Client& caller, const Result<FindingsRequest>& request);
  /// Both give `not_found` if the texts of the finding's records have changed.
  Result<Receipts> apply(const access::Client& caller, std::string_view id, const Result<ApplyRequest>& request);
  Result<> dismiss(const access::Client& caller, std::string_view id);
  /// Lets a dismissed finding be found again.
  Result<> undo_dismissal(const access::Client& caller, std::string_view id);

  /// Scans the vault, and stores the findings. It changes no record.
  Result<> scan(const std::stop_token& stop = {});

 private:
  Result<Detection> find(std::string_view id);
  /// A hash of what the findings depend on.
  Result<size_t> hash_inputs();
  /// Asks for a scan if the findings are outdated, and gives whether they still are.
  Result<bool> refresh();

  VaultReader& reader_;
  Writer& writer_;
  search::Engine& engine_;
  const Writes& writes_;
  const Decisions& decisions_;
  access::AuditLog& audit_;
  TidyStore& store_;
  Drafter& drafter_;
  TidyOptions options_;
  /// Lets only one scan run at a time.
  Mutex scan_mutex_;
  /// `hash_inputs` at the start of the last scan, and how often the dismissals have changed.
  std::atomic<size_t> scanned_inputs_ = 0, dismissal_changes_ = 0;
  Rescanner rescanner_{std::bind_front(&Tidy::scan, this)};
};

}  // namespace memoor::tidy
