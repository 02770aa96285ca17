#pragma once

#include <thread>

#include "access/oauth_consent.hpp"
#include "access/oauth_tokens.hpp"
#include "access/sign_ins.hpp"
#include "backup/snapshots.hpp"
#include "doctor/damage_monitor.hpp"
#include "doctor/repair.hpp"
#include "history/history_scanner.hpp"
#include "importers/memory_follower.hpp"
#include "importers/transcript_json.hpp"
#include "inbox/inbox.hpp"
#include "memory/context/chat_memory.hpp"
#include "memory/context/context_packer.hpp"
#include "memory/read/graph.hpp"
#include "memory/read/readership.hpp"
#include "memory/read/searcher.hpp"
#include "memory/read/status_reporter.hpp"
#include "memory/read/timeline.hpp"
#include "memory/review/closed_notes.hpp"
#include "memory/review/conflicts.hpp"
#include "memory/review/decisions.hpp"
#include "memory/review/transaction_log.hpp"
#include "memory/write/bulk_writes.hpp"
#include "memory/write/controls.hpp"
#include "purge/purger.hpp"
#include "server/service_options.hpp"
#include "sessions/agent_memory.hpp"
#include "sessions/past_work.hpp"
#include "sync/syncer.hpp"
#include "tidy/chat_model.hpp"
#include "tidy/drafter.hpp"
#include "tidy/judge.hpp"
#include "tidy/tidy.hpp"
#include "transfer/importer.hpp"

namespace memoor {

/// The parts whose opening can fail.
struct Stores {
  ServiceOptions options;
  /// The options' home, with links resolved.
  Home home;
  Descriptor home_lock;
  std::unique_ptr<access::Registry> registry;
  std::unique_ptr<access::AuditLog> audit;
  std::unique_ptr<access::ReadLog> read_log;
  std::unique_ptr<access::SignIns> sign_ins;
  std::unique_ptr<access::OAuthStore> oauth;
  std::unique_ptr<vault::Vault> vault;
  /// Null if there is no model.
  std::shared_ptr<embedding::Embedder> embedder;
  std::unique_ptr<search::Engine> engine;
  std::unique_ptr<VaultReader> reader;
  std::unique_ptr<ConflictFinder> conflict_finder;
  std::unique_ptr<sessions::TurnStore> turns;
  std::unique_ptr<Projects> projects;
};

/// The one place that builds and owns the parts. A part is given only the parts that it uses, never the service.
///
/// A member may use the members above it. They are destroyed from the bottom up, which finishes the accepted writes.
class Service : public Stores {
 public:
  /// Takes the OS locks on the home and the vault, creates a missing vault and finishes any interrupted write. It does
  /// not wait for the model or the index. If another process holds a lock, the error is `already_exists`.
  static Result<std::unique_ptr<Service>> open(const ServiceOptions& settings);

  /// Whether the vault was adopted, and its own notes and history have not been released.
  bool is_held() const { return !may_push(*vault->policy()); }

  access::Clients clients{*registry, *audit, *oauth};
  access::OAuthConsent oauth_consent{*registry, clients, *oauth};
  access::OAuthTokens oauth_tokens{*registry, *audit, clients, *oauth};

  Writer writer{*vault, *engine, *reader};
  DamageMonitor damage{writer, vault->folder(), home.private_store()};
  Notifier notifier{options.notify, *reader};
  Pipeline pipeline{*reader, writer, *registry, *audit, [this] { notifier.wake(); }};
  Writes writes{*reader, *engine, writer, pipeline, options.repeats};
  BulkWrites bulk_writes{pipeline};
  HandEditCommitter hand_edits{*reader, writer, *registry, options.hand_edits};
  Maintenance maintenance{*reader, writer, pipeline, hand_edits, *audit};
  Controls controls{writer, *engine, *registry, *audit, !options.index_url.empty()};
  Importer importer{*reader, pipeline, *registry};
  Inbox inbox{options.home, *reader, writer, writes, hand_edits};

  TransactionLog transaction_log{*reader};
  Decisions decisions{writer, pipeline, *registry, options.repeats.merge,
                      [this](std::string_view id) { inbox.follow_decision(id); }};
  Conflicts conflicts{*reader, *conflict_finder, pipeline};
  ClosedNotes closed_notes{*reader, writer, *audit};

  tidy::TidyStore tidy_store{home.tidy_db()};
  Reads reads{*reader};
  Graph graph{*reader};
  Readership readership{*reader, *read_log, *registry, clients};
  Timeline timeline{*reader};
  Searcher searcher{*reader, *engine};
  Recaller recaller{*reader, *engine, options.min_score, std::bind_front(&tidy::TidyStore::note_recall, &tidy_store)};
  StatusReporter status{*reader, *engine, *registry, [this](bool for_owner) { return damage.problems(for_owner); },
                        [this] { return inbox_problems(); }};

  Profile profile{*reader, *engine};
  ContextPacker context_packer{*reader, reads, recaller, profile};
  ReplayStore replays{options.home.replay_db()};
  tidy::TranscriptQueue transcripts{options.chat, WallClock::system()};
  ChatMemory chat_memory{*reader, recaller, profile,
                         writes,  replays,  {options.embedding.model == "none", &transcripts}};

  sessions::TurnIndex turn_index{*turns, home.turn_index(), embedder};
  sessions::PastWork past_work{*reader, *turns, turn_index, *audit, options.retention.turns};
  sessions::TurnKeeper turn_keeper{*reader, *turns, chat_memory, *registry, options.retention.turns};
  importers::TranscriptTarget transcript_target{turn_keeper, *projects};
  importers::MemoryFollower follower{home.followed_folders(), {*registry, *projects, importer, reads, writes}};
  sessions::AgentMemory agent_memory{{*reader, chat_memory, context_packer, replays, options.retention.replay, *turns,
                                      turn_keeper, *read_log, [this] { (void)follower.catch_up(); }}};

  /// Keeps a purge, a sync, a repair and packing from running at the same time.
  RecursiveMutex history_mutex;
  HistoryScanner history_scanner{*reader, options.home};
  Purger purger{*reader, writer, *engine, *registry, *audit, history_scanner, history_mutex, purge_options()};
  Syncer syncer{{*vault, *reader, writer, *registry, hand_edits, decisions, purger, history_scanner},
                *audit,
                history_mutex,
                sync_settings()};
  Repair repair{*reader, writer, *registry, *audit, hand_edits, damage, history_mutex, options.home, remote_fetcher()};
  backup::Snapshots snapshots{writer, *audit, history_mutex, home, vault->folder()};

  tidy::Drafter drafter{*reader, recaller, writes, *registry, tidy_store, transcripts, options.chat};
  tidy::Tidy tidy{*reader, writer, *engine, writes, decisions, *audit, tidy_store, drafter, options.tidy};
  tidy::Judge judge{*reader,
                    writes,
                    *registry,
                    tidy_store,
                    options.chat,
                    tidy::linked_pairs(*engine),
                    std::bind_front(tidy::ask_model, options.chat)};

 private:
  explicit Service(Stores stores);

  std::vector<Problem> inbox_problems() const;
  SyncSettings sync_settings() const { return {options.home, options.vault, options.sync, options.forge}; }
  PurgeOptions purge_options();
  Repair::FetchRemote remote_fetcher() const;
  /// Runs the periodic jobs until it is stopped.
  void run_upkeep(const std::stop_token& stop);

  std::jthread tidy_thread_;
  std::jthread judge_thread_;
  std::jthread inbox_thread_;
  std::jthread upkeep_thread_;
};

}  // namespace memoor
