#include "git/filters.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "git/ancestry.hpp"
#include "git/libgit2.hpp"
#include "git/program.hpp"
#include "git/work_tree.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

constexpr std::string_view kLfsVersionLine = "version https://git-lfs.github.com/spec/v1\n";
constexpr std::string_view kLfsObjectKey = "\noid sha256:";
constexpr size_t kLfsObjectDigits = 64;
constexpr size_t kMaxLfsPointerBytes = 1'024;

Path top_of(const Repository& repository) { return git_repository_workdir(repository.handle()); }

Result<size_t> blob_size(const Repository& repository, const Id& blob) {
  const git_oid oid = to_oid(blob);
  size_t size = 0;
  git_object_t type = GIT_OBJECT_INVALID;
  TRY(check(git_odb_read_header(&size, &type, TRY(objects_of(repository.handle())).get(), &oid), "read a file"));
  return size;
}

/// The files in the repository's own LFS store, by their SHA-256.
std::map<std::string, Path> stored_lfs_objects(const Repository& repository) {
  std::map<std::string, Path> objects;
  for (const Path& file : list_recursively(repository.common_folder() / "lfs/objects")) {
    if (file.filename().native().size() == kLfsObjectDigits) objects[file.filename()] = file;
  }
  return objects;
}

}  // namespace

Result<Id> stored_id(const Repository& repository, const std::string& path, std::string_view bytes) {
  const char* driver = nullptr;
  TRY(check(git_attr_get(&driver, repository.handle(), 0, path.c_str(), "filter"), "read its attributes"));
  if (git_attr_value(driver) != GIT_ATTR_VALUE_STRING) return blob_id(TRY(repository.as_stored(path, bytes)));
  const ProgramResult cleaned = TRY(try_program(
      top_of(repository), {.arguments = {"hash-object", "--stdin", "--path=" + path}, .input = std::string(bytes)}));
  if (cleaned.status == 0) return Id(trim(cleaned.output));
  return fail(
      Code::unavailable,
      msg("git.filter_failed", "The Git filter of {} failed: {}", quote(path), truncate(trim(cleaned.errors), 500)),
      msg("git.install_filter", "Install its program, such as git-lfs, and put it on the server's PATH."));
}

Result<std::map<std::string, Id>> unfiltered_files(const Repository& repository, const std::stop_token& stop) {
  const Path top = top_of(repository);
  const std::string listing =
      TRY(run_program(top, {.arguments = {"ls-files", "-z", "--stage", "--", ":(exclude,attr:!filter)"},
                            .variables = {{"GIT_LITERAL_PATHSPECS", "0"}},
                            .stop = stop}));
  std::map<std::string, Id> files;
  // Each entry is `MODE BLOB STAGE`, a tab and the path.
  for (const std::string_view entry : split(listing, '\0')) {
    const size_t tab = entry.find('\t');
    const auto words = split(entry.substr(0, tab), ' ');
    if (words.size() != 3 || !words[0].starts_with("100") || words[2] != "0") continue;
    const std::string path(entry.substr(tab + 1));
    const Id blob(words[1]);
    const auto status = file_status(top / path, Symlinks::no_follow);
    if (!status || status->size == 0 || blob_size(repository, blob) != status->size || !check_route(top, path))
      continue;
    if (TRY(read_file(top / path)).transform(blob_id) == blob) files[path] = blob;
  }
  return files;
}

std::vector<std::string> smudge_arguments(const std::string& path, const Id& blob) {
  return {"cat-file", "--filters", "--path=" + path, blob};
}

std::string lfs_object_of(std::string_view bytes) {
  if (bytes.size() > kMaxLfsPointerBytes || !bytes.starts_with(kLfsVersionLine)) return "";
  const size_t key = bytes.find(kLfsObjectKey);
  return key == bytes.npos ? "" : std::string(bytes.substr(key + kLfsObjectKey.size(), kLfsObjectDigits));
}

Result<std::vector<std::string>> added_lfs_objects(const Repository& repository, const Id& since, const Id& head) {
  auto stored = stored_lfs_objects(repository);
  std::vector<std::string> added;
  if (stored.empty()) return added;
  for (const Id& commit : TRY(commits_between(repository, since, head))) {
    for (const Change& change : TRY(versions_added(repository, TRY(repository.commit(commit))))) {
      if (TRY(blob_size(repository, change.after)) > kMaxLfsPointerBytes) continue;
      std::string object = lfs_object_of(TRY(repository.blob(change.after)));
      if (stored.erase(object) > 0) added.push_back(std::move(object));
    }
  }
  return added;
}

Result<> erase_unreachable_lfs_objects(const Repository& repository) {
  const auto stored = stored_lfs_objects(repository);
  if (stored.empty()) return {};
  const std::string listing = TRY(run_program(
      top_of(repository), {.arguments = {"rev-list", "--objects", "--no-object-names", "--all", "--indexed-objects"}}));
  const auto reachable = std::ranges::to<std::set>(split(listing, '\n'));
  for (const auto& [object, file] : stored) {
    const Id pointer = blob_id(fmt("{}oid sha256:{}\nsize {}\n", kLfsVersionLine, object, TRY(file_status(file)).size));
    // If Git never had this pointer, another form of it may still need the object.
    if (!reachable.contains(pointer) && repository.blob(pointer)) TRY(remove_own_file(file));
  }
  return {};
}

}  // namespace memoor::git
