#include "doctor/diagnostics.hpp"

#include <thread>

#include "doctor/vault_check.hpp"
#include "git/damage.hpp"
#include "git/index_lock.hpp"
#include "git/program.hpp"
#include "sqlite/database.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr uint64_t kMegabyte = 1'000'000;
constexpr uint64_t kMinFreeSpace = 50 * kMegabyte;

bool is_there(const Path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

/// A lock that disappears belongs to a write in progress. A lock that Memoor left in a crash is not stuck either,
/// since the next start removes it.
bool has_stuck_lock(const Path& git_folder) {
  for (int tries = 0; tries < 300; ++tries, std::this_thread::sleep_for(10ms)) {
    if (!is_there(git_folder / "index.lock") || is_there(git::scratch_in(git_folder) / "unsettled")) return false;
  }
  return true;
}

}  // namespace

Result<std::string> check_room(const Path& folder) {
  Path nearest = folder;
  while (!is_there(nearest) && nearest.has_relative_path()) nearest = nearest.parent_path();
  std::error_code error = access_error(nearest, Access::write_and_execute);
  if (error) return file_error("write to", nearest, error);
  const uint64_t room = fs::space(nearest, error).available;
  if (error) return file_error("measure", nearest, error);
  Message found = msg("doctor.low_space", "{} has {} MB free.", folder.string(), room / kMegabyte);
  if (room >= kMinFreeSpace) return found;
  return fail(Code::storage_failed, found, msg("doctor.free_space", "Free some space on that disk."));
}

Result<std::string> check_privacy(const Home& home) {
  const auto grants = [](const Path& path, fs::perms rights) {
    std::error_code ignored;
    return is_there(path) && (fs::status(path, ignored).permissions() & rights) != fs::perms::none;
  };
  for (const Path& path : {home.config(), home.state(), home.index(), home.default_vault()}) {
    if (grants(home.top(), fs::perms{0011}) && grants(path, fs::perms{0044})) {
      return fail(Code::forbidden, msg("doctor.readable_by_others", "Other users can read {}.", path.string()),
                  msg("doctor.chmod", "Run `chmod 700` on {}.", home.top().string()));
    }
  }
  return "Other users cannot read the home.";
}

Result<> check_database(const Path& file) {
  sql::Database database = TRY(sql::Database::open(file, sql::Durability::full));
  if (TRY(database.integer("SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'")) == 0) return {};
  return fail(Code::storage_failed, msg("common.damaged_file", "{} is damaged.", file.string()),
              msg("doctor.restore_file",
                  "Stop Memoor, and restore that file from a backup or move it away to start it empty."));
}

Result<std::string> check_state(const Home& home) {
  std::error_code error;
  for (fs::directory_iterator at(home.state(), error), end; !error && at != end; at.increment(error)) {
    if (at->path().extension() == ".db") TRY(check_database(at->path()));
  }
  return "Its databases are whole.";
}

Result<std::string> check_repository(const Path& vault) {
  if (!is_there(vault / ".git/HEAD") && (!is_there(vault / ".git") || is_directory(vault / ".git"))) {
    return "There is none yet. The first command makes it.";
  }
  const auto repository = TRY(git::Repository::open(vault));
  const git::Head head = TRY(repository.head());
  if (repository.is_busy()) {
    return fail(Code::unavailable,
                msg("doctor.merge_under_way", "A merge or rebase is under way, which keeps all writes out."),
                msg("doctor.finish_merge", "Finish or abort it with Git in the vault."));
  }
  if (head.branch.empty()) {
    return fail(Code::unavailable, msg("doctor.no_branch", "No branch is checked out, which keeps all writes out."),
                msg("doctor.switch_to_main", "Run `git switch main` in the vault."));
  }
  if (has_stuck_lock(repository.own_folder())) {
    return fail(Code::unavailable,
                msg("doctor.locked", "{} keeps all writes out.", (repository.own_folder() / "index.lock").string()),
                git::kStuckLockAdvice);
  }
  return fmt("On {}.", head.branch.substr(head.branch.find("heads/") + 6));
}

Result<std::string> check_history(const Path& vault, const Home& home) {
  for (const Path& folder : {vault, home.private_store()}) {
    if (!is_there(folder / ".git") || !TRY(git::is_damaged(folder, git::ObjectCheck::content))) continue;
    return fail(Code::storage_failed,
                msg("doctor.lost_objects", "The history in {} is damaged: Git has lost objects.", folder.string()),
                git::kRepairAdvice);
  }
  return "No commit or version is lost.";
}

Result<std::string> check_files(const Path& vault) {
  if (!is_there(vault / ".git")) return "There are none yet.";
  const CheckReport report = TRY(check_vault(vault));
  if (report.problems.empty()) return fmt("Pages: {}. Records: {}. None has a fault.", report.pages, report.records);
  const Problem& first = report.problems.front();
  return fail(
      Code::unreadable_file, msg("doctor.first_problem", "{}, line {}: {}", first.path, first.line, first.message),
      msg("doctor.mend_file", "Mend that file. `memoor check` lists every fault, {} in all.", report.problems.size()));
}

Result<std::string> check_git_program() {
  if (const auto version = git::run_program("/", {.arguments = {"--version"}, .limit = 30s})) {
    return fmt("{}.", trim(*version));
  }
  return fail(Code::unavailable, msg("doctor.no_git", "The `git` program does not run. Sync and purge need it."),
              msg("doctor.install_git", "Install Git."));
}

}  // namespace memoor
