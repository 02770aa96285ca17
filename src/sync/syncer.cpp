#include "sync/syncer.hpp"

#include "support/crypto.hpp"
#include "support/error_text.hpp"
#include "support/exceptions.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "sync/exposure.hpp"
#include "sync/packing.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// New work is pushed this long after the last sync at the soonest, so that a burst of writes makes few pushes.
constexpr std::chrono::seconds kLeastGap = 5s;
constexpr auto kGrace = 5s;
/// A process that one command started is gone before the first time.
constexpr auto kFirstPacking = 3s;
constexpr auto kBetweenPackings = 10min;

bool is_automatic(const SyncOptions& options) { return !options.remote.empty() && options.interval > 0s; }

}  // namespace

Syncer::Syncer(Core& core) : core_(core), last_{sync::Logbook::load(core.options)} {
  if (!core.options.forge.url.empty()) forge_.emplace(core.options.forge);
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

Syncer::~Syncer() {
  thread_.request_stop();
  const bool is_worth_waiting = has_new_work();
  std::unique_lock lock(mutex_);
  if (is_worth_waiting) changed_.wait_for(lock, kGrace, [&] { return has_ended_; });
  abort_.request_stop();
}

Syncer::Last Syncer::last() const {
  const std::scoped_lock lock(mutex_);
  return last_;
}

Result<std::string> Syncer::proposals_digest() {
  if (core_.options.forge.url.empty()) return "";
  std::string commits;
  for (const auto& entry :
       TRY(TRY(core_.vault->read())->history().transactions(vault::TransactionState::pending, "", "", INT32_MAX))) {
    if (entry.repo == vault::RepoId::vault) commits += entry.commit;
  }
  return sha256(commits);
}

bool Syncer::has_new_work() {
  const sync::Logbook logbook = last().logbook;
  if (!is_automatic(core_.options.sync) || logbook.failed || sync::standing_need(core_)) return false;
  const auto head = core_.vault->read().and_then([](auto view) { return view->history().head(vault::RepoId::vault); });
  return head != logbook.remote_tip || proposals_digest() != logbook.proposals;
}

Result<SyncReport> Syncer::run(const sync::Wishes& wishes, const std::stop_token& stop) {
  const auto turn = hold();
  const Last before = last();
  Last after{before.logbook};
  sync::Logbook& logbook = after.logbook;
  logbook.needs.reset();
  // Taken first, so that a proposal made in the middle of the sync counts as new.
  const std::string proposals = TRY(proposals_digest());
  auto done = catch_exceptions(
      "Sync", [&] { return sync::run_round(core_, logbook, scanner_, forge_ ? &*forge_ : nullptr, wishes, stop); });
  if (done || !stop.stop_requested()) {
    logbook.proposals = proposals;
    logbook.tried_at = now();
    logbook.failed = !done;
  }
  if (done) logbook.synced_at = now();
  if (!done && logbook.failed) after.problem = message_with_hint(done.error());
  if (done && !done->forge) after.forge_problem = message_with_hint(done->forge.error());
  // The causes stay out of the log, since they can name a record's file.
  if (logbook.failed && after.problem != before.problem)
    log(LogLevel::warning, "Sync stopped. `memoor status` says why.");
  if (!after.forge_problem.empty() && after.forge_problem != before.forge_problem) {
    log(LogLevel::warning, "Pull requests are behind. `memoor status` says why.");
  }
  const Result<> saved = logbook.save(core_.options);
  {
    const std::scoped_lock lock(mutex_);
    last_ = std::move(after);
  }
  SyncReport report = TRY(std::move(done)).report;
  TRY(saved);
  report.status = TRY(status());
  return report;
}

Result<SyncStatus> Syncer::status() {
  const ServiceOptions& options = core_.options;
  if (options.sync.remote.empty()) {
    return SyncStatus{.forge_detail = options.forge.url.empty() ? "" : "Pull requests need `remote` under [sync]."};
  }
  const auto [logbook, problem, forge_problem] = last();
  SyncStatus status{.state = SyncState::pending,
                    .remote = sync::without_passwords(options.sync.remote),
                    .synced_at = logbook.synced_at,
                    .needs = sync::standing_need(core_),
                    .forge_detail = forge_problem,
                    .pull_requests = logbook.pulls.size()};
  // These two can only be learned from the remote, and the others are known without it.
  if (logbook.needs == SyncNeed::accept_purge || (logbook.needs == SyncNeed::allow_public && !status.needs)) {
    status.needs = logbook.needs;
  }
  if (logbook.needs == SyncNeed::purge_history && status.needs != SyncNeed::release) {
    status.flagged = scanner_.unsent().value_or(FlaggedFiles());
    if (!status.flagged.files.empty()) status.needs = logbook.needs;
  }
  if (status.needs) {
    status.state = SyncState::halted;
    status.detail = message_with_hint(sync::error_for(*status.needs, status.flagged));
  } else if (logbook.failed && !logbook.needs) {
    status.state = SyncState::failed;
    status.detail = problem.empty() ? "The last sync failed. `memoor sync` tries again, and says why." : problem;
  } else if (logbook.synced_at && TRY(TRY(core_.read())->history().head(vault::RepoId::vault)) == logbook.remote_tip) {
    status.state = SyncState::synced;
  }
  return status;
}

void Syncer::try_again_soon() {
  const std::scoped_lock lock(mutex_);
  if (last_.logbook.needs != SyncNeed::purge_history) return;
  last_.logbook.needs.reset();
  last_.logbook.failed = false;
}

void Syncer::tick() {
  const sync::Logbook logbook = last().logbook;
  const auto interval = core_.options.sync.interval;
  const auto waited = logbook.tried_at ? std::chrono::abs(now() - *logbook.tried_at) : interval;
  if (sync::standing_need(core_) || core_.registry->paused()) return;
  if (waited >= interval || (waited >= kLeastGap && has_new_work())) (void)run({}, abort_.get_token());
}

void Syncer::pack() {
  const auto turn = hold();
  for (const Path& folder : {core_.vault->folder(), core_.options.home / "state" / "private"}) {
    if (!sync::pack_if_due(folder, abort_.get_token())) log(LogLevel::debug, "A repository could not be packed.");
  }
}

void Syncer::work(const std::stop_token& stop) {
  const bool syncs = is_automatic(core_.options.sync);
  for (auto next_packing = Clock::now() + kFirstPacking; !stop.stop_requested();) {
    if (syncs && core_.writer->await_first_scan()) tick();
    if (Clock::now() >= next_packing && !stop.stop_requested()) {
      pack();
      next_packing = Clock::now() + kBetweenPackings;
    }
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, stop, syncs ? Clock::now() + 1s : next_packing, [] { return false; });
  }
  if (has_new_work()) (void)run({}, abort_.get_token());
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  changed_.notify_all();
}

}  // namespace memoor
