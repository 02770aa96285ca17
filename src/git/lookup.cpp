#include "git/lookup.hpp"

#include "git/libgit2.hpp"

namespace memoor::git {

Result<std::map<std::string, Id>> indexed_blobs(const Repository& repository, std::span<const std::string> paths) {
  const Path file = repository.own_folder() / "index";
  const auto index = TRY(make("read its index", git_index_free, git_index_open, file.c_str()));
  std::map<std::string, Id> blobs;
  for (const std::string& path : paths) {
    const git_index_entry* entry = git_index_get_bypath(index.get(), path.c_str(), 0);
    blobs[path] = entry != nullptr ? to_id(&entry->id) : Id();
  }
  return blobs;
}

Id find_commit(const Repository& repository, const std::string& digits) {
  if (digits.size() > GIT_OID_SHA1_HEXSIZE) return {};
  const Path folder = repository.own_folder();
  const auto opened = open_handle(folder);
  if (!opened) return {};
  const git_oid start = to_oid(digits);
  const auto commit =
      make("read a commit", git_commit_free, git_commit_lookup_prefix, opened->get(), &start, digits.size());
  return commit ? to_id(git_commit_id(commit->get())) : Id();
}

}  // namespace memoor::git
