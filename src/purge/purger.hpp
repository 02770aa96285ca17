#pragma once

#include "access/audit_log.hpp"
#include "access/registry.hpp"
#include "history/history_scanner.hpp"
#include "history/purge_runner.hpp"
#include "memory/write/writer.hpp"

namespace memoor {

struct PurgeRequest {
  /// For a record: also cuts its text out of other records.
  bool quotes = false;
  /// For a record: cleans only the vault's Git, and keeps what is private.
  bool history = false;
  bool dry_run = false;
  /// The error of a request that could not be parsed. The audit log needs `dry_run` even then.
  Result<> parsed;
};

struct PurgeOptions {
  Home home;
  bool has_remote = false;
  /// Leaves nothing of purged records in what is kept of chats: the replay store, the read log and the index of turns.
  std::function<Result<>()> erase_chats;
  /// Erases the kept turns that may repeat the report's `versions`, or only counts them.
  std::function<Result<size_t>(const PurgeReport& report, bool dry_run)> purge_turns;
  /// The commits that this device has offered as pull requests. Called on the writer's thread.
  std::function<std::vector<git::Id>()> pull_request_commits;
  /// Called at the end of each purge that succeeds.
  std::function<void()> on_finished;
};

/// Deletes text for good, which only an owner may do and nobody can undo. Any thread but the writer's may call it.
class Purger final : public PurgeRunner {
 public:
  /// `history_mutex` keeps a purge, a sync, a repair and packing from running at the same time.
  Purger(VaultReader& reader, Writer& writer, search::Engine& engine, const access::Registry& registry,
         access::AuditLog& audit, HistoryScanner& scanner, RecursiveMutex& history_mutex, PurgeOptions options)
      : reader_(reader),
        writer_(writer),
        engine_(engine),
        registry_(registry),
        audit_(audit),
        scanner_(scanner),
        history_mutex_(history_mutex),
        options_(std::move(options)) {}

  Result<PurgeReport> purge_record(const access::Client& caller, std::string_view id,
                                   const PurgeRequest& request) const;
  /// Takes the files that are private or hold a secret out of Git's history, and leaves them on the disk.
  Result<PurgeReport> purge_files(const access::Client& caller, const PurgeRequest& request) const;

  Result<std::optional<PurgeReport>> execute(const PurgeOrder& order) const override;
  Result<> resume() const override;
  Result<> erase_traces() const override;

  /// For an owner's status: a purge that has not finished, or else the text that Git's history must not hold.
  std::vector<Problem> problems(const access::Client& caller) const;

 private:
  Result<PurgeReport> handle(const access::Client& caller, const PurgeOrder& order, const PurgeRequest& request) const;
  Result<std::optional<PurgeReport>> preview(const PurgeOrder& order) const;
  Result<std::optional<PurgeReport>> run(const PurgeOrder& order) const REQUIRES(history_mutex_);
  Result<std::optional<PurgeReport>> rewrite_and_erase(const PurgeOrder& order) const;

  VaultReader& reader_;
  Writer& writer_;
  search::Engine& engine_;
  const access::Registry& registry_;
  access::AuditLog& audit_;
  HistoryScanner& scanner_;
  RecursiveMutex& history_mutex_;
  PurgeOptions options_;
};

}  // namespace memoor
