#include "tidy/scheduler.hpp"

#include <numeric>

#include "support/log.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"

namespace memoor::tidy {
namespace {

constexpr std::chrono::seconds kTick = std::chrono::minutes(1);
/// A conversation has finished when it has been idle this long.
constexpr std::chrono::seconds kIdleTime = std::chrono::minutes(10);

Result<> tick(Tidy& tidy, Drafter& drafter, TidyStore& store, Instant time, std::optional<std::chrono::seconds> every,
              const std::stop_token& stop) {
  TRY(store.save_recalls());
  const std::chrono::seconds idle = std::min(kIdleTime, every.value_or(kIdleTime));
  // The first run comes one interval after the first tick.
  const auto from = every ? TRY(store.time(TidyStore::kScheduledFrom)) : std::nullopt;
  const bool is_due = from && (time - *from >= *every || *from > time);
  if (every && (!from || is_due)) TRY(store.set_time(TidyStore::kScheduledFrom, time));
  if (!is_due) {
    Drafter::Round round{stop};
    return drafter.draft_from_transcripts(idle, round);
  }
  TRY(tidy.scan(stop));
  const Drafts drafts = drafter.draft(idle, stop);
  const auto counts = TRY(store.counts());
  log(LogLevel::info, fmt("Tidy has {} findings, and made {} proposals.",
                          std::accumulate(counts.begin(), counts.end(), size_t{0}), drafts.proposals.size()));
  if (!drafts.notes.empty()) log(LogLevel::warning, "The chat model could not draft. `memoor tidy` says why.");
  return {};
}

}  // namespace

std::jthread start_scheduler(Tidy& tidy, Drafter& drafter, TidyStore& store, const VaultReader& reader,
                             std::optional<std::chrono::seconds> every) {
  return std::jthread([&, every](const std::stop_token& stop) {
    while (interruptible_sleep(std::min(kTick, every.value_or(kTick)), stop)) {
      const auto done =
          catch_exceptions("Tidying", [&] { return tick(tidy, drafter, store, reader.now(), every, stop); });
      if (!done && !stop.stop_requested()) {
        log(LogLevel::warning, fmt("Tidying was put off ({}).", name_of(done.error().code)));
      }
    }
  });
}

}  // namespace memoor::tidy
