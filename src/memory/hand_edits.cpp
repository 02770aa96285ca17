#include "memory/hand_edits.hpp"

#include <algorithm>

#include "vault/hand_edit_tracker.hpp"

namespace memoor {
namespace {

/// Editing that never pauses holds back the files that have rested for at most this many times `quiet`.
constexpr int kLongestWait = 10;

Result<> save_edits_before(Core& core, Instant before) {
  if (!core.options.sync.commit_edits || !TRY(can_commit(core))) return {};
  for (std::optional<std::string> after = ""; after;) {
    const std::string start = *after;
    TRY(core.writer->run([&](vault::Vault& vault) -> Result<> {
      after = TRY(vault.group().commit_hand_edits(before, start));
      return {};
    }));
  }
  return {};
}

}  // namespace

Result<bool> can_commit(Core& core) {
  const auto is_lock = [](const Problem& problem) { return problem.path.ends_with(".lock"); };
  if (core.registry->paused() || std::ranges::any_of(core.vault->blocking_problems(), is_lock)) return false;
  const auto view = TRY(core.vault->read());
  const git::Repository* git = TRY(view->repository(vault::RepoId::vault));
  return !git->is_busy() && !TRY(git->head()).branch.empty();
}

Result<> save_edits(Core& core) { return save_edits_before(core, Instant::max()); }

Result<> save_rested_edits(Core& core) {
  if (!core.options.sync.commit_edits) return {};
  const auto waiting = TRY(TRY(core.vault->read())->waiting_edits());
  const auto quiet = core.options.sync.quiet;
  const Instant rested = now() - quiet;
  if (!waiting || (waiting->second >= rested && waiting->first >= now() - kLongestWait * quiet)) return {};
  const auto saved = save_edits_before(core, rested);
  // Another program got in the way, and the next round tries again.
  const bool is_passing =
      !saved && std::ranges::contains(std::array{Code::unavailable, Code::revision_conflict}, saved.error().code);
  return is_passing ? Result<>() : saved;
}

}  // namespace memoor
