// Opening a repository so that a file cut short by a power failure gives an error, and not a hang.

#include <git2/sys/errors.h>
#include <git2/sys/odb_backend.h>
#include <zlib.h>

#include <array>

#include "git/libgit2.hpp"
#include "support/format.hpp"

namespace memoor::git {
namespace {

/// Whether a zlib stream is sound as far as it goes, but lacks its end.
bool is_cut_short(std::string bytes) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(bytes.data()), .avail_in = static_cast<uInt>(bytes.size())};
  std::array<Bytef, 16'384> discarded;
  int status = inflateInit(&stream);
  while (status == Z_OK) {
    stream.next_out = discarded.data();
    stream.avail_out = discarded.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return status == Z_BUF_ERROR;
}

/// libgit2 1.9 waits for ever for the rest of a truncated loose object. This back end holds no objects, and fails such
/// a read before it starts.
struct TruncationGuard : git_odb_backend {
  Path objects;

  static int check_read(void** /*data*/, size_t* /*size*/, git_object_t* /*type*/, git_odb_backend* self,
                        const git_oid* oid) {
    const Id id = to_id(oid);
    auto bytes = read_file(static_cast<TruncationGuard*>(self)->objects / id.substr(0, 2) / id.substr(2));
    if (!bytes || !*bytes || !is_cut_short(**std::move(bytes))) return GIT_ENOTFOUND;
    git_error_set_str(GIT_ERROR_ZLIB, fmt("the object {} is cut short", id).c_str());
    return GIT_ERROR;
  }
};

}  // namespace

Result<Owned<git_repository>> open_handle(const Path& folder) {
  start_library();
  auto handle = TRY(make(fmt("open {}", folder.string()), git_repository_free, git_repository_open_ext, folder.c_str(),
                         GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr));
  const auto objects = TRY(make("open its objects", git_odb_free, git_repository_odb, handle.get()));
  auto guard = std::make_unique<TruncationGuard>();
  git_odb_init_backend(guard.get(), GIT_ODB_BACKEND_VERSION);
  guard->objects = Path(git_repository_commondir(handle.get())) / "objects";
  guard->read = TruncationGuard::check_read;
  // A list of all objects asks every back end.
  guard->foreach = [](git_odb_backend*, git_odb_foreach_cb, void*) { return 0; };
  guard->free = [](git_odb_backend* self) { delete static_cast<TruncationGuard*>(self); };
  TRY(check(git_odb_add_backend(objects.get(), guard.get(), kGuardPriority), "open its objects"));
  std::ignore = guard.release();
  return handle;
}

}  // namespace memoor::git
