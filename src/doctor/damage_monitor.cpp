#include "doctor/damage_monitor.hpp"

#include "git/damage.hpp"
#include "support/exceptions.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/sleep.hpp"

namespace memoor {
namespace {

/// A check reads the whole history, so it is followed by a rest this many times as long.
constexpr int kRestsToACheck = 100;

}  // namespace

DamageMonitor::DamageMonitor(Writer& writer, const Path& vault, const Path& private_folder)
    : writer_(writer),
      watched_{{Watched{vault}, Watched{private_folder}}},
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

std::vector<Problem> DamageMonitor::problems(bool waits) const {
  std::unique_lock lock(mutex_);
  if (waits) checked_.wait_until(lock, started_ + std::chrono::seconds(1), [&] { return has_checked_; });
  std::vector<Problem> found;
  for (const vault::RepoId side : vault::kRepos) {
    if (!watched_[side].is_damaged) continue;
    found.push_back({side == vault::RepoId::vault ? ".git/objects" : "state/private/.git/objects", 0,
                     fmt("The history is damaged. The files are still served. {}", git::kRepairAdvice)});
  }
  return found;
}

void DamageMonitor::note_whole() {
  const std::scoped_lock lock(mutex_);
  for (Watched& watched : watched_) watched.is_damaged = false;
  ++repairs_;
}

Result<> DamageMonitor::look_at(Watched& watched, const std::stop_token& stop) {
  std::error_code ignored;
  const auto git_folder =
      exists(watched.folder / ".git", ignored) ? git::find_repository(watched.folder) : std::nullopt;
  if (!git_folder) return {};
  const std::string signature = git::objects_signature(*git_folder);
  std::unique_lock lock(mutex_);
  const bool was_damaged = watched.is_damaged;
  const size_t repairs = repairs_;
  lock.unlock();
  if (signature == watched.signature && !was_damaged) return {};
  // Spares the next process a check of the same objects.
  const Path note = git::scratch_in(*git_folder) / "checked";
  const bool is_known = !was_damaged && read_file(note).value_or(std::nullopt) == signature;
  watched.signature = signature;
  if (is_known) return {};

  const bool is_damaged = TRY(git::is_damaged(watched.folder, git::ObjectCheck::existence, stop));
  if (!is_damaged) (void)write_file(note, signature, Sync::no);
  lock.lock();
  if (repairs != repairs_) return {};
  watched.is_damaged = is_damaged;
  lock.unlock();
  if (is_damaged && !was_damaged) log(LogLevel::error, fmt("A repository has lost objects. {}", git::kRepairAdvice));
  if (is_damaged || !was_damaged) return {};
  // The user has brought the objects back, and the catalog lacks what they hold.
  return writer_.run([](vault::Vault&) { return Result<>(); }, vault::Vault::Depth::contents);
}

void DamageMonitor::work(const std::stop_token& stop) {
  for (std::chrono::milliseconds rest(0); interruptible_sleep(rest, stop);) {
    const auto began = Clock::now();
    for (Watched& watched : watched_) {
      const auto done = catch_exceptions("Checking the history", [&] { return look_at(watched, stop); });
      if (!done) log(LogLevel::debug, fmt("The history could not be checked ({}).", name_of(done.error().code)));
    }
    const auto took = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - began);
    rest = std::clamp<std::chrono::milliseconds>(kRestsToACheck * took, std::chrono::seconds(1), std::chrono::hours(1));
    const std::scoped_lock lock(mutex_);
    has_checked_ = true;
    checked_.notify_all();
  }
}

}  // namespace memoor
