#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "support/error.hpp"

namespace memoor {

using Path = std::filesystem::path;

/// An open file descriptor, closed with its owner.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// A `storage_failed` error such as "Could not write /a/b: No space left on device." The cause defaults to `errno`.
[[nodiscard]] std::unexpected<Error> file_error(std::string_view action, const Path& path, std::error_code cause = {});

/// The file's bytes, or nothing if there is no such file. More than `limit` bytes is `too_large`.
Result<std::optional<std::string>> read_file(const Path& path, size_t limit = SIZE_MAX);

/// The same for an open file or pipe, to its end. Errors call it `name`.
Result<std::string> read_all(int descriptor, const Path& name, size_t limit = SIZE_MAX);

enum class Sync { no, yes };

/// Replaces a file in one step, keeping its permissions; a new one is private to the user. The text is first written
/// beside it, or in `scratch`, a folder on the same file system. With `Sync::yes` it survives a power cut.
Result<> write_file(const Path& path, std::string_view bytes, Sync sync = Sync::yes, const Path& scratch = {});

/// Waits until a file's contents, or a folder's names, are on the disk.
Result<> sync_path(const Path& path);
/// The same for every file on the file system that holds the folder, which is quicker than many of them one by one.
Result<> sync_file_system(const Path& folder);

/// Makes a folder and its missing parents, private to the user.
Result<> make_folders(const Path& path);

/// Takes the OS lock on a file and holds it while the descriptor lives. Gives nothing if it is still held
/// elsewhere after `patience`.
Result<std::optional<Descriptor>> try_lock_file(const Path& path, std::chrono::seconds patience = {});

/// An environment variable, if it is set and not empty.
std::optional<std::string> variable(const char* name);

/// Memoor's folder in the user's cache folder, and in the user's data folder.
Path cache_folder();
Path data_folder();

}  // namespace memoor
