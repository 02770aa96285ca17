#include "git/signing.hpp"

#include "git/libgit2.hpp"

namespace memoor::git {

bool asks_for_signatures(const Path& folder) {
  start_library();
  constexpr const char* kAction = "read its settings";
  // The environment can name the files of the user's and the system's settings.
  constexpr unsigned kFlags = GIT_REPOSITORY_OPEN_NO_SEARCH | GIT_REPOSITORY_OPEN_FROM_ENV;
  const auto repository = make(kAction, git_repository_free, git_repository_open_ext, folder.c_str(), kFlags, nullptr);
  if (!repository) return false;
  const auto config = make(kAction, git_config_free, git_repository_config, repository->get());
  int signs = 0;
  return config && git_config_get_bool(&signs, config->get(), "commit.gpgsign") == 0 && signs != 0;
}

}  // namespace memoor::git
