#pragma once

// The files of an import: one file, a folder or a zip archive. Nothing is unpacked to the disk, but for an archive
// inside an archive, which is copied to a file with no name.

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "platform/files.hpp"
#include "support/time.hpp"

struct zip;

namespace memoor::importers {

inline constexpr uint64_t kMaxSourceBytes = uint64_t{32} << 30;

struct File {
  /// From the top of the folder or archive, with `/`. An archive inside it counts as a folder.
  std::string name;
  uint64_t size = 0;
  std::optional<Instant> modified;
  /// Its index in a zip archive.
  uint64_t index = 0;
  bool is_link = false;
  /// The zip archive that holds it, if any.
  std::shared_ptr<zip> archive;

  /// The name without its folders, and the extension without its dot. Both are in lower case.
  std::string base() const;
  std::string extension() const;
  /// Its whole name in the archive or folder that holds it.
  std::string stored_name() const;
  bool is_json() const;
  bool is_markdown() const;
};

/// Fills the start of a buffer and gives how many bytes that was: 0 at the end.
using Reader = std::function<Result<size_t>(std::span<char> buffer)>;

class Source {
 public:
  /// If `path` is a single file, it is called `name`, and its modification time is used only if `dated` is set.
  static Result<Source> open(const Path& path, const std::string& name, bool dated);

  /// Whether it is a folder or an archive.
  bool is_bundle() const { return is_bundle_; }
  /// In order of name. Of hidden files, only those of coding agents are listed.
  const std::vector<File>& files() const { return files_; }
  /// The archives and vaults inside it whose files are not listed, each with its cause.
  const std::vector<std::pair<std::string, Error>>& unopened() const { return unopened_; }
  /// Its path. Nothing for an upload or a pipe.
  const std::optional<Path>& location() const { return location_; }

  Result<Reader> read(const File& file) const;
  /// Its absolute path. Nothing for a file of an archive, an upload or a pipe.
  std::optional<Path> path_of(const File& file) const;

  /// The text of a small file, hidden or not, in the folder or archive that holds `beside`. Empty if it cannot be read.
  std::string read_settings(const File& beside, const std::string& stored_name) const;

 private:
  Result<> list_folder();
  /// `room` is how many bytes the archive, and those inside it, may still expand to.
  Result<std::vector<File>> list_archive(const Path& path, uint64_t& room, int depth);
  /// Replaces the archives among `files` with their files, unless they are only attachments.
  void open_inner_archives(std::vector<File>& files, uint64_t* room, int depth);
  Result<std::vector<File>> list_inner_archive(const File& file, uint64_t* room, int depth);
  /// Read as plain notes, a vault inside the source would lose the privacy that its policy gives. Needs sorted files.
  void set_inner_vaults_aside();

  Path path_;
  bool is_bundle_ = false;
  std::optional<Path> location_;
  std::vector<File> files_;
  std::vector<std::pair<std::string, Error>> unopened_;
  size_t inner_archives_ = 0;
};

/// The first `limit` bytes, or all if there are fewer.
Result<std::string> read_start(const Reader& reader, size_t limit);

/// A temporary file with no name, for input that can be read only once. It is deleted with this object.
class Spool {
 public:
  static Result<Spool> make();
  /// Copies all of a pipe into a new spool.
  static Result<Spool> from(int descriptor, const Path& name);

  Result<> append(std::string_view bytes);
  uint64_t size() const { return size_; }
  Path path() const;

 private:
  Descriptor file_;
  uint64_t size_ = 0;
};

}  // namespace memoor::importers
