#include "git/stale_locks.hpp"

#include <vector>

#include "git/repository.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

namespace fs = std::filesystem;

Path moves_file(const Path& git_folder) { return scratch_in(git_folder) / "moving"; }

std::string text_or_empty(const Path& file) {
  return std::string(trim(read_file(file).value_or(std::nullopt).value_or("")));
}

/// A reference's lock file holds the new target, or is empty if it has only just been created.
void remove_locks_of_moves(const Path& git_folder, bool even_if_empty) {
  const std::string moves = text_or_empty(moves_file(git_folder));
  for (const std::string_view line : split(moves, '\n')) {
    const auto words = split(line, ':');
    if (words.size() != 2) continue;
    const Path lock = git_folder / fmt("{}.lock", words[0]);
    std::error_code ignored;
    if (!exists(lock, ignored)) continue;
    const std::string held = text_or_empty(lock);
    if (held == words[1] || (held.empty() && even_if_empty)) fs::remove(lock, ignored);
  }
}

}  // namespace

void remove_files_if(const Path& folder, bool (*matches)(const std::string&)) {
  std::error_code error, ignored;
  std::vector<Path> found;
  for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    if (matches(at->path().filename())) found.push_back(at->path());
  }
  for (const Path& file : found) fs::remove(file, ignored);
}

void remove_stale_locks(const Path& git_folder) {
  for (const char* folder : {"refs/heads/memoor", "refs/memoor"}) remove_files_if(git_folder / folder, is_lock_name);
  std::error_code error, ignored;
  std::vector<Path> heads = {git_folder / "HEAD"};
  for (fs::directory_iterator at(git_folder / "worktrees", error), end; !error && at != end; at.increment(error)) {
    heads.push_back(at->path() / "HEAD");
  }
  for (const Path& head : heads) {
    constexpr std::string_view kSymbolic = "ref: ";
    const std::string text = text_or_empty(head);
    if (text.starts_with(kSymbolic)) fs::remove(git_folder / (text.substr(kSymbolic.size()) + ".lock"), ignored);
  }
  fs::remove(git_folder / "packed-refs.lock", ignored);
  remove_locks_of_moves(git_folder, true);
  end_moves(git_folder, false);
}

Result<> record_moves(const Path& git_folder, const std::map<std::string, std::string>& targets) {
  std::string lines;
  for (const auto& [name, commit] : targets) lines += fmt("{}:{}\n", name, commit);
  return write_file(moves_file(git_folder), lines);
}

void end_moves(const Path& git_folder, bool made) {
  if (made) remove_locks_of_moves(git_folder, false);
  std::error_code ignored;
  fs::remove(moves_file(git_folder), ignored);
}

}  // namespace memoor::git
