#include "sync/syncer.hpp"

#include <re2/re2.h>

#include <ranges>

#include "git/program.hpp"
#include "support/crypto.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "sync/remote.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// New work is pushed this long after the last sync at the soonest, so that a burst of writes makes few pushes.
constexpr std::chrono::seconds kMinGap = 5s;
/// A failed sync is tried again sooner than a long interval would have it, with a wait that doubles.
constexpr std::chrono::seconds kFirstRetry = 30s, kLastRetry = 1h;
constexpr auto kShutdownWait = 5s;
/// A process that was started for a single command ends before this, and so never packs.
constexpr auto kFirstPackingDelay = 3s;
constexpr auto kPackingInterval = 10min;
/// About 150 transactions.
constexpr int kMaxLoose = 1'000;
constexpr int kMaxPacks = 30;

bool is_automatic(const SyncOptions& options) { return !options.remote.empty() && options.interval > 0s; }

/// Packs a repository's objects, if there are many loose ones or many packs. It drops no object and locks no branch, so
/// writes go on meanwhile.
Result<> pack_if_due(const Path& folder, const std::stop_token& stop) {
  const std::string counts = TRY(git::run_program(folder, {.arguments = {"count-objects", "-v"}, .stop = stop}));
  static const RE2 pattern(R"((?ms)^count: (\d+)$.*^packs: (\d+)$)");
  int loose = 0, packs = 0;
  if (!RE2::PartialMatch(counts, pattern, &loose, &packs) || (loose <= kMaxLoose && packs <= kMaxPacks)) return {};
  // Only the small packs are joined, so the work is in proportion to what is new.
  return git::run_gc(folder, TRY(git::Repository::open(folder)).own_folder(),
                     {.arguments = {"repack", "-d", "-l", "-n", "-q", "--threads=1", "--geometric=2"},
                      .limit = std::chrono::hours(1),
                      .stop = stop});
}

/// The commits of the proposals that may have a pull request.
Result<std::vector<git::Id>> open_proposals(VaultReader& reader) {
  std::vector<git::Id> commits;
  const auto view = TRY(reader.snapshot());
  for (const auto& info : TRY(view->history().transactions(vault::TransactionState::pending, "", "", INT32_MAX))) {
    if (info.repo == vault::RepoId::vault) commits.push_back(info.commit);
  }
  return commits;
}

}  // namespace

std::vector<git::Id> pull_request_commits(const SyncSettings& settings) {
  const sync::SyncState state = sync::SyncState::load(settings);
  return std::ranges::to<std::vector>(state.pulls | std::views::values);
}

Syncer::Syncer(const SyncParts& parts, access::AuditLog& audit, RecursiveMutex& history_mutex, SyncSettings settings)
    : parts_(parts),
      audit_(audit),
      history_mutex_(history_mutex),
      settings_(std::move(settings)),
      last_run_{sync::SyncState::load(settings_)} {
  if (!settings_.forge.url.empty()) forge_.emplace(settings_.forge);
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

Syncer::~Syncer() {
  thread_.request_stop();
  const bool is_worth_waiting = has_new_work();
  Lock lock(mutex_);
  if (is_worth_waiting) changed_.wait_for(lock, kShutdownWait, [&]() REQUIRES(mutex_) { return has_ended_; });
  abort_.request_stop();
}

Syncer::LastRun Syncer::last_run() const {
  const Lock lock(mutex_);
  return last_run_;
}

Result<std::string> Syncer::proposals_digest() {
  return settings_.forge.url.empty() ? "" : sha256(join(TRY(open_proposals(parts_.reader)), ""));
}

bool Syncer::has_new_work() {
  const sync::SyncState state = last_run().state;
  if (!is_automatic(settings_.sync) || state.failed || sync::local_halt_reason(parts_.vault, settings_.home, state))
    return false;
  const auto head =
      parts_.reader.snapshot().and_then([](auto view) { return view->history().head(vault::RepoId::vault); });
  return head != state.remote_tip || proposals_digest() != state.proposals;
}

Result<SyncReport> Syncer::sync(const access::Client& caller, const Result<SyncRequest>& request,
                                const std::stop_token& stop) {
  return audit_.as_owner(caller, "SYNC", "sync the vault", [&]() -> Result<SyncReport> {
    if (!request) return std::unexpected(request.error());
    if (request->allow_secret) {
      const Lock lock(history_mutex_);
      TRY(allow_secrets(parts_.reader, settings_.home, *request->allow_secret));
      if (settings_.sync.remote.empty()) return SyncReport{TRY(current_status())};
    }
    if (settings_.sync.remote.empty()) {
      return fail(
          Code::invalid_request, msg("sync.no_remote", "No remote is set, so there is nothing to sync with."),
          msg("sync.set_remote",
              "Set `remote` under [sync] in config.toml, to the address of a private Git repository, and restart a "
              "running server."));
    }
    TRY(parts_.purger.resume());
    return run(*request, stop);
  });
}

Result<SyncReport> Syncer::run(const SyncRequest& request, const std::stop_token& stop) {
  const Lock history_lock(history_mutex_);
  const LastRun before = last_run();
  LastRun after{before.state};
  sync::SyncState& state = after.state;
  state.needs.reset();
  // Taken first, so that a proposal made in the middle of the sync counts as new.
  const bool has_forge = !settings_.forge.url.empty();
  std::vector<git::Id> proposals = has_forge ? TRY(open_proposals(parts_.reader)) : std::vector<git::Id>();
  sync::Forge* forge = forge_ ? &*forge_ : nullptr;
  auto done = catch_exceptions("Sync", [&] { return sync::run_once(parts_, settings_, state, forge, request, stop); });
  // A stop or a pause says nothing about the remote, so it is not remembered as a failure.
  const bool is_cut_short = !done && (stop.stop_requested() || done.error().code == Code::writes_paused);
  if (is_cut_short) {
    state.needs = before.state.needs;
  } else {
    if (has_forge) {
      // Those that the sync itself has decided are no new work.
      const auto left = open_proposals(parts_.reader).value_or(proposals);
      std::erase_if(proposals, [&](const git::Id& commit) { return !std::ranges::contains(left, commit); });
    }
    state.proposals = has_forge ? sha256(join(proposals, "")) : "";
    state.tried_at = parts_.reader.now();
    state.failed = !done;
    state.filter_failed = done && !done->filter_problem.empty();
    state.forge_problem = done && !done->forge ? message_with_hint(done->forge.error()) : Message();
  }
  if (done) state.synced_at = parts_.reader.now();
  if (!done && state.failed) after.problem = is_cut_short ? before.problem : message_with_hint(done.error());
  if (done) after.problem = done->filter_problem;
  const bool may_pass = (state.failed && !state.needs) || !state.forge_problem.empty() || state.filter_failed;
  if (may_pass) after.retry_after = std::clamp(2 * before.retry_after, kFirstRetry, kLastRetry);
  // The causes stay out of the log, since they can name a record's file.
  if (state.failed && after.problem != before.problem)
    log(LogLevel::warning, "Sync stopped. `memoor status` says why.");
  if (!state.forge_problem.empty() && state.forge_problem != before.state.forge_problem) {
    log(LogLevel::warning, "Pull requests are behind. `memoor status` says why.");
  }
  const Result<> saved = state.save(settings_);
  {
    const Lock lock(mutex_);
    last_run_ = std::move(after);
  }
  SyncReport report = TRY(std::move(done)).report;
  TRY(saved);
  report.status = TRY(current_status());
  return report;
}

Result<SyncStatus> Syncer::status(const access::Client& caller) {
  TRY(require_role(caller, access::Role::owner, "see the state of sync"));
  return current_status();
}

Result<bool> Syncer::has_sent_all(const sync::SyncState& state) {
  if (!state.synced_at || TRY(proposals_digest()) != state.proposals) return false;
  const auto view = TRY(parts_.reader.scanned_snapshot());
  return TRY(view->history().head(vault::RepoId::vault)) == state.remote_tip && !TRY(view->waiting_edits());
}

Result<SyncStatus> Syncer::current_status() {
  if (settings_.sync.remote.empty()) {
    return SyncStatus{.forge_detail = settings_.forge.url.empty()
                                          ? Message()
                                          : msg("forge.needs_remote", "Pull requests need `remote` under [sync].")};
  }
  const auto [state, problem, retry_after] = last_run();
  SyncStatus status{.state = SyncPhase::pending,
                    .remote = sync::without_passwords(settings_.sync.remote),
                    .synced_at = state.synced_at,
                    .needs = sync::local_halt_reason(parts_.vault, settings_.home, state),
                    .forge_detail = state.forge_problem,
                    .pull_requests = state.pulls.size()};
  // Only the remote can reveal these two needs, so they are taken from the last sync.
  if (state.needs == SyncNeed::accept_purge || (state.needs == SyncNeed::allow_public && !status.needs)) {
    status.needs = state.needs;
  }
  if (state.needs == SyncNeed::purge_history && status.needs != SyncNeed::release) {
    status.flagged = parts_.scanner.unsent().value_or(FlaggedFiles());
    if (!status.flagged.files.empty()) status.needs = state.needs;
  }
  if (status.needs) {
    status.state = SyncPhase::halted;
    status.detail = message_with_hint(sync::halt_error(*status.needs, status.flagged));
  } else if (parts_.registry.paused()) {
    status.state = SyncPhase::paused;
    status.detail = msg("sync.paused", "Nothing is sent or received while writes are paused.");
  } else if ((state.failed && !state.needs) || state.filter_failed) {
    status.state = SyncPhase::failed;
    status.detail = problem.empty()
                        ? msg("sync.last_failed", "The last sync failed. `memoor sync` tries again, and says why.")
                        : problem;
  } else if (state.forge_problem.empty() && TRY(has_sent_all(state))) {
    status.state = SyncPhase::synced;
  }
  return status;
}

void Syncer::retry_soon() {
  const Lock lock(mutex_);
  if (last_run_.state.needs != SyncNeed::purge_history) return;
  last_run_.state.needs.reset();
  last_run_.state.failed = false;
}

void Syncer::sync_if_due() {
  const LastRun last = last_run();
  const sync::SyncState& state = last.state;
  const auto interval =
      last.retry_after > 0s ? std::min(last.retry_after, settings_.sync.interval) : settings_.sync.interval;
  const auto waited = state.tried_at ? std::chrono::abs(parts_.reader.now() - *state.tried_at) : interval;
  if (sync::local_halt_reason(parts_.vault, settings_.home, state) || parts_.registry.paused()) return;
  // The owner has ended such a halt here, or this function would have returned.
  const bool is_freed = state.needs == SyncNeed::release || state.needs == SyncNeed::replace_remote;
  if (waited >= interval || (waited >= kMinGap && (is_freed || has_new_work())))
    (void)run({.is_automatic = true}, abort_.get_token());
}

void Syncer::pack() {
  const Lock history_lock(history_mutex_);
  for (const Path& folder : {parts_.vault.folder(), settings_.home.private_store()}) {
    if (!pack_if_due(folder, abort_.get_token())) log(LogLevel::debug, "A repository could not be packed.");
  }
}

void Syncer::work(const std::stop_token& stop) {
  const bool syncs = is_automatic(settings_.sync);
  for (auto next_packing = Clock::now() + kFirstPackingDelay; !stop.stop_requested();) {
    if (syncs && parts_.reader.await_first_scan()) sync_if_due();
    if (Clock::now() >= next_packing && !stop.stop_requested()) {
      pack();
      next_packing = Clock::now() + kPackingInterval;
    }
    Lock lock(mutex_);
    changed_.wait_until(lock, stop, syncs ? Clock::now() + 1s : next_packing, [] { return false; });
  }
  if (has_new_work()) (void)run({.is_automatic = true}, abort_.get_token());
  const Lock lock(mutex_);
  has_ended_ = true;
  changed_.notify_all();
}

}  // namespace memoor
