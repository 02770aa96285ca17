#include "backup/scratch_folder.hpp"

namespace memoor::backup {
namespace {

/// Long enough for a sweep.
constexpr std::chrono::seconds kLockPatience{2};

Path lock_file(const Home& home) { return home.run_folder() / "copy.lock"; }

}  // namespace

Result<> remove_folder(const Path& folder) {
  std::error_code error;
  remove_all(folder, error);
  return error ? file_error("remove", folder, error) : Result<>();
}

Result<ScratchFolder> ScratchFolder::take(const Home& home) {
  TRY(make_folders(home.run_folder()));
  auto lock = TRY(try_lock_file(lock_file(home), kLockPatience));
  if (!lock) return fail(Code::unavailable, "Another backup or restore of this home is under way.", "Wait for it.");
  TRY(remove_folder(path_in(home)));
  TRY(make_folders(path_in(home)));
  return ScratchFolder(path_in(home), *std::move(lock));
}

Result<> ScratchFolder::sweep(const Home& home) {
  if (!is_present(path_in(home))) return {};
  const auto lock = TRY(try_lock_file(lock_file(home)));
  return lock ? remove_folder(path_in(home)) : Result<>();
}

ScratchFolder::~ScratchFolder() {
  if (lock_) std::ignore = remove_folder(path_);
}

}  // namespace memoor::backup
