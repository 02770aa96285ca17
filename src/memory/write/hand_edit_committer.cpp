#include "memory/write/hand_edit_committer.hpp"

#include <algorithm>

namespace memoor {
namespace {

/// If the editing never pauses, files that are quiet themselves are committed after this many times `quiet`.
constexpr int kLongestWait = 10;

}  // namespace

Result<> HandEditCommitter::commit_before(Instant before) const {
  if (!options_.commit || !TRY(can_commit())) return {};
  for (std::optional<std::string> after = ""; after;) {
    const std::string start = *after;
    TRY(writer_.run([&](vault::Vault& vault) -> Result<> {
      after = TRY(vault.group().commit_hand_edits(before, start));
      return {};
    }));
  }
  return {};
}

Result<bool> HandEditCommitter::can_commit() const {
  const auto is_lock = [](const Problem& problem) { return problem.path.ends_with(".lock"); };
  if (registry_.paused() || std::ranges::any_of(reader_.vault().blocking_problems(), is_lock)) return false;
  const auto view = TRY(reader_.snapshot());
  const git::Repository* git = TRY(view->repository(vault::RepoId::vault));
  return !git->is_busy() && !TRY(git->head()).branch.empty();
}

Result<> HandEditCommitter::commit_quiet() const {
  if (!options_.commit) return {};
  const auto waiting = TRY(TRY(reader_.snapshot())->waiting_edits());
  const auto quiet = options_.quiet;
  const Instant quiet_since = reader_.now() - quiet;
  if (!waiting || (waiting->second >= quiet_since && waiting->first >= reader_.now() - kLongestWait * quiet)) return {};
  const auto committed = commit_before(quiet_since);
  // Another program got in the way, and the next round tries again.
  const bool is_temporary = !committed && std::ranges::contains(std::array{Code::unavailable, Code::revision_conflict},
                                                                committed.error().code);
  return is_temporary ? Result<>() : committed;
}

}  // namespace memoor
