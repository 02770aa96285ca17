#include "server/service.hpp"

#include "backup/scratch_folder.hpp"
#include "home/home_checks.hpp"
#include "support/log.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"
#include "sync/remote.hpp"
#include "tidy/scheduler.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;

/// A folder that was restored from a backup can have any permissions. Some file systems have none to set.
Result<> make_private(const Path& folder) {
  TRY(make_folders(folder));
  std::error_code ignored;
  permissions(folder, std::filesystem::perms{0077}, std::filesystem::perm_options::remove, ignored);
  return {};
}

Result<Stores> open_stores(const ServiceOptions& options) {
  const vault::Vault::Paths paths = TRY(resolve_paths(options.vault, options.home));
  const Home& home = paths.home;
  TRY(check_vault_is_there(paths.vault, home));
  TRY(check_formats(paths.vault, home));
  TRY(make_private(home.state()));
  TRY(make_private(home.index()));
  auto lock = TRY(try_lock_file(home.service_lock()));
  if (!lock) {
    return fail(Code::already_exists, msg("home.in_use", "Another Memoor process is using {}.", home.top().string()),
                msg("home.stop_other", "Stop it, or choose another `--home`."));
  }
  Stores stores{options, home, *std::move(lock)};
  TRY(mark_format(home));
  std::ignore = backup::ScratchFolder::sweep(home);
  stores.embedder = TRY(embedding::make_embedder(options.embedding));
  stores.registry = TRY(access::Registry::open(home.clients_db()));
  stores.audit = TRY(access::AuditLog::open(home.audit_db()));
  stores.read_log = TRY(access::ReadLog::open(home.reads_db(), options.retention.reads));
  stores.sign_ins = TRY(access::SignIns::open(home.sign_ins_db(), options.lifetimes, *stores.registry, *stores.audit));
  stores.oauth = TRY(access::OAuthStore::open(home.oauth_db(), options.lifetimes));
  stores.vault = TRY(vault::Vault::open(paths));
  stores.engine =
      TRY(search::Engine::open(home.index(), {options.index_url, options.index_privacy, home.postgres_schema()},
                               stores.embedder, embedding::make_reranker(options.rerank, options.embedding.progress)));
  stores.reader = std::make_unique<VaultReader>(*stores.vault);
  stores.conflict_finder = TRY(ConflictFinder::open(home.conflicts_db(), *stores.reader, *stores.engine));
  stores.turns = TRY(sessions::TurnStore::open(home.turns_db()));
  stores.projects = TRY(Projects::open(home.projects_db(), *stores.reader, *stores.registry, *stores.audit,
                                       std::bind_front(&sessions::TurnStore::move, stores.turns.get())));
  return stores;
}

}  // namespace

Result<std::unique_ptr<Service>> Service::open(const ServiceOptions& settings) {
  Stores stores = TRY(open_stores(settings));
  TRY(tidy::check_options(settings.chat));
  std::unique_ptr<Service> service(new Service(std::move(stores)));
  TRY(service->clients.cap_oauth_rights());
  return service;
}

Service::Service(Stores stores)
    : Stores(std::move(stores)),
      tidy_thread_(tidy::start_scheduler(tidy, drafter, tidy_store, *reader, options.tidy.every)),
      judge_thread_(judge.start()),
      inbox_thread_(std::bind_front(&Inbox::keep_polling, &inbox)),
      upkeep_thread_([this](const std::stop_token& stop) { run_upkeep(stop); }) {}

std::vector<Problem> Service::inbox_problems() const {
  inbox.await_next_poll();
  return inbox.problems();
}

PurgeOptions Service::purge_options() {
  return {.home = options.home,
          .has_remote = !options.sync.remote.empty(),
          .erase_chats = [this]() -> Result<> {
            TRY(replays.erase_all());
            TRY(readership.erase_unknown());
            return past_work.erase_traces();
          },
          .purge_turns = [this](const PurgeReport& report,
                                bool dry_run) { return past_work.purge(report.versions, dry_run); },
          .pull_request_commits = [this] { return pull_request_commits(sync_settings()); },
          .on_finished = [this] { syncer.retry_soon(); }};
}

Repair::FetchRemote Service::remote_fetcher() const {
  if (options.sync.remote.empty()) return {};
  return std::bind_front(sync::fetch_remote_copy, vault->folder(), options.sync.remote);
}

void Service::run_upkeep(const std::stop_token& stop) {
  struct Job {
    std::function<Result<>()> run;
    std::chrono::seconds period;
    std::chrono::steady_clock::time_point due;
  };
  std::array jobs = {Job{[this] { return purger.resume(); }, 60s},
                     Job{[this] { return backup::ScratchFolder::sweep(home); }, 5s},
                     Job{[this] { return maintenance.archive_expired(); }, 3s},
                     Job{[this] { return maintenance.finish_withdrawals(); }, 3s},
                     Job{[this] { return hand_edits.commit_quiet(); }, 0s},
                     Job{[this] { return past_work.keep_up(); }, 5s},
                     Job{[this] { return follower.catch_up().transform([](const auto&) {}); }, 5s},
                     Job{[this] { return read_log->forget_old(); }, options.retention.period()},
                     Job{[this] { return maintenance.enforce(options.retention); }, options.retention.period()}};
  while (interruptible_sleep(1s, stop)) {
    if (conflict_finder->is_unfinished()) (void)conflict_finder->advance(500ms);
    for (Job& job : jobs) {
      const auto time = std::chrono::steady_clock::now();
      if (time < job.due || registry->paused() || !reader->await_first_scan()) continue;
      const auto done = catch_exceptions("Upkeep", job.run);
      job.due = time + (done ? job.period : 60s);
      if (!done) log(LogLevel::warning, fmt("Upkeep was put off for a minute ({}).", name_of(done.error().code)));
    }
  }
}

}  // namespace memoor
