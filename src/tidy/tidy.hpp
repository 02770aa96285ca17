#pragma once

#include "memory/listing.hpp"
#include "memory/review/decisions.hpp"
#include "tidy/drafter.hpp"

namespace memoor::tidy {

struct FindingsRequest {
  std::optional<FindingKind> kind;
  PageRequest page;
  /// For a run: whether to ask the chat model for drafts.
  bool draft = true;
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

  /// Scans the vault, and stores the findings. It changes no record.
  Result<> scan(const std::stop_token& stop = {});

 private:
  Result<Detection> find(std::string_view id);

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
};

}  // namespace memoor::tidy
