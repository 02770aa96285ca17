#include "doctor/damage_monitor.hpp"

#include "git/damage.hpp"
#include "support/log.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// A check reads the whole history, so it is followed by a pause this many times as long.
constexpr int kPauseFactor = 100;

}  // namespace

DamageMonitor::DamageMonitor(Writer& writer, const Path& vault, const Path& private_folder)
    : writer_(writer),
      folders_{{vault, private_folder}},
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

std::vector<Problem> DamageMonitor::problems(bool waits) const {
  Lock lock(mutex_);
  if (waits)
    checked_.wait_until(lock, started_ + std::chrono::seconds(1), [&]() REQUIRES(mutex_) { return has_checked_; });
  std::vector<Problem> found;
  for (const vault::RepoId repo_id : vault::kRepos) {
    if (!is_damaged_[repo_id]) continue;
    found.push_back(
        {repo_id == vault::RepoId::vault ? ".git/objects" : "state/private/.git/objects", 0,
         msg("problem.damaged_history", "The history is damaged. The files are still served. {}", git::kRepairAdvice)});
  }
  return found;
}

void DamageMonitor::mark_repaired() {
  const Lock lock(mutex_);
  is_damaged_.fill(false);
  ++repairs_;
}

Result<> DamageMonitor::check(vault::RepoId repo_id, const std::stop_token& stop) {
  const Path& folder = folders_[repo_id];
  std::error_code ignored;
  const auto git_folder = exists(folder / ".git", ignored) ? git::find_repository(folder) : std::nullopt;
  if (!git_folder) return {};
  const std::string signature = git::objects_signature(*git_folder);
  Lock lock(mutex_);
  const bool was_damaged = is_damaged_[repo_id];
  const size_t repairs = repairs_;
  lock.unlock();
  if (signature == signatures_[repo_id] && !was_damaged) return {};
  // This file saves the next process from checking the same objects again.
  const Path signature_file = git::scratch_in(*git_folder) / "checked";
  const bool is_known = !was_damaged && read_file(signature_file).value_or(std::nullopt) == signature;
  signatures_[repo_id] = signature;
  if (is_known) return {};

  const bool is_damaged = TRY(git::is_damaged(folder, git::ObjectCheck::existence, stop));
  if (!is_damaged) (void)write_file(signature_file, signature, Sync::no);
  lock.lock();
  if (repairs != repairs_) return {};
  is_damaged_[repo_id] = is_damaged;
  lock.unlock();
  if (is_damaged && !was_damaged) log(LogLevel::error, fmt("A repository has lost objects. {}", git::kRepairAdvice));
  if (is_damaged || !was_damaged) return {};
  // The user has brought the objects back, and the catalog lacks what they hold.
  return writer_.refresh(vault::Vault::Depth::contents);
}

void DamageMonitor::work(const std::stop_token& stop) {
  for (std::chrono::milliseconds pause(0); interruptible_sleep(pause, stop);) {
    const auto began = Clock::now();
    for (const vault::RepoId repo_id : vault::kRepos) {
      const auto done = catch_exceptions("Checking the history", [&] { return check(repo_id, stop); });
      if (!done) log(LogLevel::debug, fmt("The history could not be checked ({}).", name_of(done.error().code)));
    }
    const auto took = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - began);
    pause = std::clamp<std::chrono::milliseconds>(kPauseFactor * took, std::chrono::seconds(1), std::chrono::hours(1));
    const Lock lock(mutex_);
    has_checked_ = true;
    checked_.notify_all();
  }
}

}  // namespace memoor
