#include "git/index_lock.hpp"

#include <thread>

#include "git/work_tree.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kOwnerPrefix = "memoor ";
constexpr auto kLockTimeout = 3s;

}  // namespace

IndexLock::IndexLock(const Path& git_folder)
    : lock_(git_folder / "index.lock"), marker_(scratch_in(git_folder) / "unsettled") {}

Result<std::optional<Id>> IndexLock::inherit() {
  const auto lock = read_file(lock_, 100);
  held_ = lock && *lock && (*lock)->starts_with(kOwnerPrefix);
  const auto marker = TRY(read_file(marker_));
  marked_ = marker.has_value();
  const auto& text = marked_ || !held_ ? marker : *lock;
  if (!text || !text->starts_with(kOwnerPrefix)) return std::nullopt;
  return Id(trim(std::string_view(*text).substr(kOwnerPrefix.size())));
}

Result<> IndexLock::take(const Id& settled_commit) {
  if (!marked_) TRY(write_file(marker_, fmt("{}{}\n", kOwnerPrefix, settled_commit)));
  marked_ = true;
  for (const auto deadline = std::chrono::steady_clock::now() + kLockTimeout; !held_;) {
    std::error_code error;
    create_hard_link(marker_, lock_, error);
    // Some file systems have no hard links.
    if (error && error != std::errc::file_exists) copy_file(marker_, lock_, error);
    held_ = !error;
    if (held_) break;
    if (error != std::errc::file_exists) return file_error("create", lock_, error);
    if (is_stuck() || std::chrono::steady_clock::now() > deadline) {
      return fail(Code::unavailable, "Another program holds .git/index.lock in the vault, so nothing was written.",
                  std::string(kStuckLockAdvice));
    }
    std::this_thread::sleep_for(20ms);
  }
  return {};
}

Result<> IndexLock::release() {
  if (held_) TRY(remove_own_file(lock_));
  held_ = false;
  return {};
}

Result<> IndexLock::remove_marker() {
  if (marked_) TRY(remove_own_file(marker_));
  marked_ = false;
  return {};
}

Result<> IndexLock::forget_if_failed(Result<> step) {
  if (!step && step.error().code == Code::storage_failed) held_ = marked_ = false;
  return step;
}

bool IndexLock::is_stuck() const {
  std::error_code error;
  const auto written = last_write_time(lock_, error);
  return !held_ && !error && std::filesystem::file_time_type::clock::now() - written >= kLockTimeout;
}

}  // namespace memoor::git
