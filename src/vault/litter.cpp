#include "vault/litter.hpp"

#include <vector>

namespace memoor::vault {

namespace fs = std::filesystem;

void sweep(const Path& folder, bool (*is_litter)(const std::string&)) {
  std::error_code error, ignored;
  std::vector<Path> litter;
  for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    if (is_litter(at->path().filename())) litter.push_back(at->path());
  }
  for (const Path& file : litter) fs::remove(file, ignored);
}

void remove_other_locks(const Path& git_folder) {
  for (const char* folder : {"refs", "logs", "objects/info"}) {
    sweep(git_folder / folder, [](const std::string& name) { return name.ends_with(".lock"); });
  }
  std::error_code ignored;
  for (const char* name : {"HEAD.lock", "packed-refs.lock", "packed-refs.new", "gc.pid.lock", "MERGE_RR.lock"}) {
    fs::remove(git_folder / name, ignored);
  }
}

}  // namespace memoor::vault
