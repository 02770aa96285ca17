#include "tidy/tidier.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "memory/write/pipeline.hpp"
#include "support/error_text.hpp"
#include "support/exceptions.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/sleep.hpp"
#include "tidy/survey.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kTick = 1min;
/// A conversation has finished when it has been quiet this long.
constexpr std::chrono::seconds kQuiet = 10min;
/// After this long, a run asks the chat model nothing more.
constexpr std::chrono::seconds kDraftingTime = 25s;
constexpr size_t kMaxNotes = 10;

constexpr size_t kMaxTalks = 100;
constexpr size_t kMaxTalkBytes = 16'000;
constexpr int kTidyTries = 3;

/// Of a recall, the hits that count as recalled together: so many, with at least this share of the best score.
constexpr size_t kCountedHits = 8;
constexpr double kLeastShare = 0.5;

}  // namespace

void tidy::Talks::hold(Talk talk) {
  const std::scoped_lock lock(mutex_);
  auto& turns = talk.turns;
  std::erase_if(held_, [&](const Held& held) {
    return std::ranges::contains(turns, held.talk.turns.back().key, &Talk::Turn::key);
  });
  auto first = turns.end();
  for (size_t bytes = 0; first != turns.begin(); --first) {
    bytes += first[-1].text.size();
    if (bytes > kMaxTalkBytes || std::ranges::contains(taken_, first[-1].key)) break;
  }
  turns.erase(turns.begin(), first);
  if (turns.empty()) return;
  if (held_.size() >= kMaxTalks) held_.pop_front();
  held_.push_back({std::move(talk), now()});
}

std::optional<tidy::Talks::Held> tidy::Talks::take(Instant quiet_since) {
  const std::scoped_lock lock(mutex_);
  if (held_.empty() || held_.front().heard > quiet_since) return std::nullopt;
  Held held = std::move(held_.front());
  held_.pop_front();
  taken_.push_back(held.talk.turns.back().key);
  if (taken_.size() > 10 * kMaxTalks) taken_.pop_front();
  return held;
}

void tidy::Talks::put_back(Held held) {
  const std::scoped_lock lock(mutex_);
  held.heard = now();
  if (++held.failures < kTidyTries) held_.push_back(std::move(held));
}

Tidier::Tidier(Core& core, const Path& file)
    : core_(core), ledger_(file), thread_([this](const std::stop_token& stop) { work(stop); }) {}

Tidier::~Tidier() {
  thread_.request_stop();
  thread_.join();
  (void)save_recalls();
}

void Tidier::note_recall(tidy::Digests hits) {
  const std::scoped_lock lock(counting_);
  if (recalls_.size() < tidy::Ledger::kMaxRecalls) recalls_.push_back(std::move(hits));
}

Result<> Tidier::save_recalls() {
  std::unique_lock lock(counting_);
  const auto recalls = std::exchange(recalls_, {});
  lock.unlock();
  return ledger_.add_recalls(recalls);
}

Result<> Tidier::await_vault() {
  return core_.writer->run([](vault::Vault&) { return Result<>(); });
}

Result<> Tidier::look(const std::stop_token& stop) {
  const std::scoped_lock lock(looking_);
  TRY(await_vault());
  TRY(save_recalls());
  return ledger_.replace_findings(TRY(tidy::survey(*core_.vault, *core_.engine, core_.options.tidy, ledger_, stop)));
}

Result<> Tidier::sort_talks(std::chrono::seconds quiet, Deadline deadline, Findings::Drafts& drafts,
                            const std::stop_token& stop) {
  while (Clock::now() < deadline && !core_.registry->paused()) {
    auto held = talks_.take(now() - quiet);
    if (!held) break;
    const auto proposals = tidy::sort_talk(core_, held->talk, stop);
    if (!proposals) talks_.put_back(*std::move(held));
    drafts.proposals.append_range(TRY(proposals));
  }
  return {};
}

Result<> Tidier::draft_notes(Deadline deadline, Findings::Drafts& drafts, const std::stop_token& stop) {
  size_t drafted = 0;
  for (const tidy::Entry& entry : TRY(ledger_.findings(FindingKind::fragments, 0, tidy::kMaxOfKind))) {
    if (drafted == kMaxNotes || Clock::now() > deadline) break;
    auto view = TRY(core_.vault->read());
    const auto found = TRY(tidy::Inspector(core_.options.tidy).recheck(*view, entry));
    view.reset();
    if (!found) continue;
    TRY(refuse_if_paused(core_));
    const std::string proposal = TRY(tidy::draft_note(core_, *found, stop));
    if (proposal.empty()) continue;
    // The proposal now asks the question, and it is not asked again whichever way the owner decides.
    TRY(ledger_.dismiss(entry.id, found->marks));
    drafts.proposals.push_back(proposal);
    ++drafted;
  }
  return {};
}

Findings::Drafts Tidier::draft(std::chrono::seconds quiet, const std::stop_token& stop) {
  Findings::Drafts drafts;
  if (core_.options.chat.url.empty()) return drafts;
  const std::scoped_lock lock(drafting_);
  const Deadline deadline = Clock::now() + kDraftingTime;
  for (const auto& done : {sort_talks(quiet, deadline, drafts, stop), draft_notes(deadline, drafts, stop)}) {
    if (!done) drafts.notes.push_back("A draft was not made. " + message_with_hint(done.error()));
  }
  return drafts;
}

Result<> Tidier::tick(const std::stop_token& stop) {
  TRY(save_recalls());
  const auto& every = core_.options.tidy.every;
  const std::chrono::seconds quiet = std::min(kQuiet, every.value_or(kQuiet));
  // The first run comes one period after the first tick.
  const auto from = every ? TRY(ledger_.time(tidy::Ledger::kScheduledFrom)) : std::nullopt;
  const bool is_due = from && (now() - *from >= *every || *from > now());
  if (every && (!from || is_due)) TRY(ledger_.set_time(tidy::Ledger::kScheduledFrom, now()));
  if (!is_due) {
    Findings::Drafts drafts;
    return sort_talks(quiet, Clock::now() + kDraftingTime, drafts, stop);
  }
  TRY(look(stop));
  const Findings::Drafts drafts = draft(quiet, stop);
  const auto counts = TRY(ledger_.counts());
  log(LogLevel::info, fmt("Tidy has {} findings, and made {} proposals.",
                          std::accumulate(counts.begin(), counts.end(), size_t{0}), drafts.proposals.size()));
  if (!drafts.notes.empty()) log(LogLevel::warning, "The chat model could not draft. `memoor tidy` says why.");
  return {};
}

void Tidier::work(const std::stop_token& stop) {
  const std::chrono::seconds period = std::min(kTick, core_.options.tidy.every.value_or(kTick));
  while (interruptible_sleep(period, stop)) {
    const auto done = catch_exceptions("Tidying", [&] { return tick(stop); });
    if (!done && !stop.stop_requested()) {
      log(LogLevel::warning, fmt("Tidying was put off ({}).", name_of(done.error().code)));
    }
  }
}

Result<std::shared_ptr<Tidier>> start_tidier(Core& core, const Path& file) {
  TRY(tidy::check_options(core.options.chat));
  return std::make_shared<Tidier>(core, file);
}

void note_recall(Core& core, const access::Client& caller, const Recall& recall) {
  if (recall.memories.size() < 2 || caller.name == access::kUpkeepName) return;
  const double least = recall.memories.front().score.value_or(0) * kLeastShare;
  tidy::Digests hits;
  for (const Memory& memory : recall.memories | std::views::take(kCountedHits)) {
    if (memory.score >= least && memory.proposal.empty()) hits.push_back(vault::digest_of(memory.record.id));
  }
  if (hits.size() > 1) core.tidier->note_recall(std::move(hits));
}

}  // namespace memoor
