#include "platform/socket_path.hpp"

#include <fcntl.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/crypto.hpp"

namespace memoor {
namespace {

bool fits_socket_address(const Path& path) { return path.native().size() < sizeof(sockaddr_un::sun_path) - 1; }

Result<SocketPath> alias_of_folder(const Path& folder) {
#ifdef MEMOOR_PORTABLE
  // TMPDIR is itself long on macOS. Other users cannot replace our link in /tmp, or pass the folder's permissions.
  const Path link = "/tmp/memoor-" + random_name(16);
  std::error_code error;
  create_directory_symlink(absolute(folder, error), link, error);
  if (error) return file_error("create", link, error);
  const auto remove_link = [](const Path* path) { ::unlink(std::unique_ptr<const Path>(path)->c_str()); };
  return SocketPath{link, std::shared_ptr<const Path>(new Path(link), remove_link)};
#else
  auto open = std::make_shared<Descriptor>(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!*open) return file_error("open", folder);
  return SocketPath{"/proc/self/fd/" + std::to_string(open->get()), open};
#endif
}

}  // namespace

Result<SocketPath> SocketPath::of(const Path& socket) {
  if (fits_socket_address(socket)) return SocketPath{socket};
  SocketPath shortened = TRY(alias_of_folder(socket.parent_path()));
  shortened.path /= socket.filename();
  if (fits_socket_address(shortened.path)) return shortened;
  return file_error("use", socket, std::make_error_code(std::errc::filename_too_long));
}

}  // namespace memoor
