#include "git/identity.hpp"

#include <map>

#include "git/libgit2.hpp"
#include "support/mutex.hpp"

namespace memoor::git {
namespace {

Result<std::string> read_remote_address(const Path& repository) {
  constexpr const char* kAction = "read its remotes";
  const auto config = TRY(make(kAction, git_config_free, git_config_open_ondisk, (repository / "config").c_str()));
  const auto entries =
      TRY(make(kAction, git_config_iterator_free, git_config_iterator_glob_new, config.get(), R"(^remote\..*\.url$)"));
  std::string first;
  for (git_config_entry* entry = nullptr; git_config_next(&entry, entries.get()) == 0;) {
    if (entry->value == nullptr) continue;
    if (std::string_view(entry->name) == "remote.origin.url") return entry->value;
    if (first.empty()) first = entry->value;
  }
  return first;
}

Id main_tip(git_repository* repository) {
  for (const char* name : {"refs/heads/main", "refs/heads/master", "HEAD"}) {
    if (git_oid oid; git_reference_name_to_id(&oid, repository, name) == 0) return to_id(&oid);
  }
  return {};
}

/// A hook asks at every prompt, so each walk goes only as far back as the tip of the last one.
struct Walk {
  Id tip, first;
};
Mutex walks_mutex;
std::map<Path, Walk> walks GUARDED_BY(walks_mutex);

Result<Id> walk_to_first_commit(const Path& folder, size_t max_commits) {
  const auto repository = TRY(make("open it", git_repository_free, git_repository_open_bare, folder.c_str()));
  Walk last;
  if (const Lock lock(walks_mutex); walks.contains(folder)) last = walks[folder];
  Walk walk{main_tip(repository.get())};
  for (Id id = walk.tip; !id.empty() && max_commits > 0; --max_commits) {
    if (id == last.tip) {
      walk.first = last.first;
      break;
    }
    const auto parents = parents_of(TRY(read_commit(repository.get(), id)).get());
    if (parents.empty()) walk.first = id;
    id = parents.empty() ? Id() : parents.front();
  }
  const Lock lock(walks_mutex);
  return (walks[folder] = walk).first;
}

}  // namespace

std::string remote_address(const Path& repository) {
  start_library();
  return read_remote_address(repository).value_or("");
}

Id first_commit(const Path& repository, size_t max_commits) {
  start_library();
  return walk_to_first_commit(repository, max_commits).value_or(Id());
}

}  // namespace memoor::git
