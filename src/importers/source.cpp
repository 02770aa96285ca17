#include "importers/source.hpp"

#include <zip.h>

#include <algorithm>
#include <array>

#include "importers/export_files.hpp"
#include "record/layout.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 500'000;
constexpr int kMaxFolderDepth = 32;
/// An archive may always expand to `kAlwaysAllowedBytes`, and beyond that to this many times its own size.
constexpr uint64_t kMaxExpansion = 200;
constexpr uint64_t kAlwaysAllowedBytes = uint64_t{64} << 20;
constexpr int kMaxArchiveDepth = 3;
/// Each one keeps a file open.
constexpr size_t kMaxInnerArchives = 100;

bool is_junk(std::string_view name) { return name == "__MACOSX" || name == "node_modules"; }

/// Whether a file or folder is left out, given its name from the top.
bool is_passed_over(std::string_view name) {
  const auto parts = split(name, '/');
  if (std::ranges::any_of(parts, is_junk)) return true;
  return std::ranges::any_of(parts, [](std::string_view part) { return part.starts_with('.'); }) &&
         !is_hidden_agent_file(name);
}

uint64_t room_for(uint64_t archive_bytes) {
  return std::clamp(archive_bytes * kMaxExpansion, kAlwaysAllowedBytes, kMaxSourceBytes);
}

std::unexpected<Error> too_many_files() {
  return fail(Code::too_large, msg("import.too_many_files", "It holds more than 500,000 files."),
              msg("import.one_folder_at_a_time", "Import its folders one at a time."));
}

std::unexpected<Error> too_deep() {
  return fail(Code::too_large, msg("import.folders_too_deep", "Its folders nest more than 32 levels deep."));
}

std::unexpected<Error> bad_archive(const Message& cause) {
  return fail(Code::invalid_request, msg("import.bad_zip", "The zip archive cannot be read: {}.", cause),
              msg("import.download_again", "Download it again, or unpack it and import the folder."));
}

/// An archive of a folder has that folder at its top, and must read as the folder does.
void drop_top_folder(std::vector<File>& files) {
  if (files.empty()) return;
  const std::string top = files.front().name.substr(0, files.front().name.find('/') + 1);
  const auto is_inside = [&](const File& file) { return file.name.starts_with(top); };
  if (top.starts_with('.') || !std::ranges::all_of(files, is_inside)) return;
  for (File& file : files) file.name.erase(0, top.size());
}

}  // namespace

std::string File::base() const { return ascii_lower(std::string_view(name).substr(name.rfind('/') + 1)); }

std::string File::extension() const {
  const std::string last = base();
  return last.contains('.') ? last.substr(last.rfind('.') + 1) : "";
}

bool File::is_json() const { return std::ranges::contains(std::array{"json", "jsonl", "ndjson"}, extension()); }
bool File::is_markdown() const { return std::ranges::contains(std::array{"md", "markdown"}, extension()); }

Result<Source> Source::open(const Path& path, const std::string& name, bool dated) {
  if (std::error_code error; fs::status(path, error).type() == fs::file_type::not_found) {
    return fail(Code::not_found, msg("import.no_such_file", "There is no file or folder {}.", quote(path.string())));
  }
  const FileStatus status = TRY(file_status(path));
  Source source;
  source.path_ = path;
  if (std::error_code ignored; dated) source.location_ = fs::absolute(path, ignored);
  if (status.type == fs::file_type::directory) {
    TRY(source.list_folder());
    source.open_inner_archives(source.files_, nullptr, 0);
  } else {
    File file{name, status.size};
    if (dated) file.modified = Instant(std::chrono::seconds(status.modified.tv_sec));
    const std::string start = TRY(read_start(TRY(source.read(file)), 4));
    if (start == "PK\3\4" || start == "PK\5\6") {
      uint64_t room = room_for(status.size);
      source.files_ = TRY(source.list_archive(path, room, 0));
    } else {
      source.files_.push_back(std::move(file));
    }
  }
  if (source.files_.size() > kMaxFiles) return too_many_files();
  std::ranges::sort(source.files_, {}, &File::name);
  source.set_inner_vaults_aside();
  return source;
}

void Source::set_inner_vaults_aside() {
  std::vector<std::string> vaults;
  for (const File& file : files_) {
    const std::string folder = file.name.substr(0, file.name.rfind('/') + 1);
    if (!folder.empty() && file.name.substr(folder.size()) == kPolicyPath &&
        std::ranges::binary_search(files_, fmt("{}{}", folder, kIndexPath), {}, &File::name))
      vaults.push_back(folder);
  }
  for (const std::string& folder : vaults) {
    std::erase_if(files_, [&](const File& file) { return file.name.starts_with(folder); });
    unopened_.emplace_back(
        folder.substr(0, folder.size() - 1),
        Error{Code::invalid_request, msg("import.inner_vault", "It is a vault, with privacy rules of its own."),
              msg("import.import_by_itself", "Import this one by itself.")});
  }
}

Result<> Source::list_folder() {
  is_bundle_ = true;
  std::error_code error;
  Path last = path_;
  for (fs::recursive_directory_iterator at(path_, error), end; !error && at != end; at.increment(error)) {
    last = at->path();
    if (const std::string name = last.lexically_relative(path_); is_passed_over(name)) {
      if (!may_hold_agent_files(name)) at.disable_recursion_pending();
    } else if (const FileStatus status = TRY(file_status(last, Symlinks::no_follow));
               status.type == fs::file_type::regular || status.type == fs::file_type::symlink) {
      files_.push_back({last.lexically_relative(path_), status.size,
                        Instant(std::chrono::seconds(status.modified.tv_sec)), 0,
                        status.type == fs::file_type::symlink});
    }
    if (at.depth() > kMaxFolderDepth) return too_deep();
    if (files_.size() > kMaxFiles) return too_many_files();
  }
  if (error) return file_error("read", last, error);
  return {};
}

Result<std::vector<File>> Source::list_archive(const Path& path, uint64_t& room, int depth) {
  is_bundle_ = true;
  int code = 0;
  zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, &code);
  if (opened == nullptr) return bad_archive(msg("import.zip_damaged", "it is damaged or cut short"));
  const std::shared_ptr<zip> archive(opened, zip_discard);
  const auto count = static_cast<uint64_t>(zip_get_num_entries(opened, 0));
  if (count > kMaxFiles) return too_many_files();

  std::vector<File> files;
  for (uint64_t index = 0; index < count; ++index) {
    zip_stat_t state;
    if (zip_stat_index(opened, index, 0, &state) != 0) return bad_archive(verbatim(zip_strerror(opened)));
    File file{state.name, state.size, Instant(std::chrono::seconds(state.mtime)), index, false, archive};
    std::ranges::replace(file.name, '\\', '/');
    if (file.name.starts_with("./")) file.name.erase(0, 2);
    const auto parts = split(file.name, '/');
    if (parts.back().empty() || is_passed_over(file.name)) continue;
    if (std::ssize(parts) > kMaxFolderDepth + 1) return too_deep();
    if (file.size > room) {
      return fail(
          Code::too_large,
          msg("import.zip_expands", "The zip archive expands to more than 200 times its size, or to more than 32 GiB."),
          msg("import.unpack_if_trusted", "If you trust it, unpack it and import the folder."));
    }
    room -= file.size;
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(opened, index, 0, &system, &attributes);
    constexpr uint32_t kUnixTypeBits = 0170000, kUnixSymlink = 0120000;
    file.is_link = system == ZIP_OPSYS_UNIX && ((attributes >> 16) & kUnixTypeBits) == kUnixSymlink;
    files.push_back(std::move(file));
  }
  drop_top_folder(files);
  open_inner_archives(files, &room, depth + 1);
  return files;
}

void Source::open_inner_archives(std::vector<File>& files, uint64_t* room, int depth) {
  // Beside notes or an export, an archive is an attachment, unless it is named as a part of an export.
  const bool has_content =
      std::ranges::any_of(files, [](const File& file) { return file.is_markdown() || is_at_export_place(file.name); });
  std::vector<File> all;
  for (File& file : files) {
    if (file.extension() != "zip" || (has_content && !is_export_part(file.name))) {
      all.push_back(std::move(file));
    } else if (auto inner = list_inner_archive(file, room, depth)) {
      for (File& one : *inner) all.emplace_back(std::move(one)).name.insert(0, file.name + "/");
    } else {
      unopened_.emplace_back(file.name, std::move(inner).error());
    }
  }
  files = std::move(all);
}

Result<std::vector<File>> Source::list_inner_archive(const File& file, uint64_t* room, int depth) {
  if (depth >= kMaxArchiveDepth || ++inner_archives_ > kMaxInnerArchives) {
    return fail(Code::too_large,
                msg("import.too_many_archives", "Archives nest more than 3 deep, or there are over 100."),
                msg("import.import_by_itself", "Import this one by itself."));
  }
  const Reader reader = TRY(read(file));
  if (room == nullptr) {
    uint64_t own_room = room_for(file.size);
    return list_archive(path_ / file.name, own_room, depth);
  }
  // An archive is read from its end, which a compressed stream does not allow. libzip opens the copy for itself.
  Spool copy = TRY(Spool::make());
  std::vector<char> buffer(65'536);
  while (const size_t count = TRY(reader(buffer))) TRY(copy.append({buffer.data(), count}));
  return list_archive(copy.path(), *room, depth);
}

std::optional<Path> Source::path_of(const File& file) const {
  if (file.archive || !file.modified) return std::nullopt;
  std::error_code ignored;
  return fs::absolute(is_bundle_ ? path_ / file.name : path_, ignored).lexically_normal();
}

Result<Reader> Source::read(const File& file) const {
  if (file.is_link) return fail(Code::invalid_request, msg("import.link", "It is a link, and links are not followed."));
  if (!file.archive) {
    const Path path = is_bundle_ ? path_ / file.name : path_;
    const auto opened = std::make_shared<Descriptor>(TRY(open_for_reading(path)));
    return [opened, path, offset = std::make_shared<uint64_t>()](std::span<char> buffer) {
      auto count = read_some(opened->get(), path, buffer, *offset);
      *offset += count.value_or(0);
      return count;
    };
  }
  zip_file_t* opened = zip_fopen_index(file.archive.get(), file.index, 0);
  if (opened == nullptr) return bad_archive(verbatim(zip_strerror(file.archive.get())));
  struct OpenFile {
    std::shared_ptr<zip> archive;
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> handle;
    uint64_t left;
  };
  const auto member = std::make_shared<OpenFile>(OpenFile{file.archive, {opened, zip_fclose}, file.size});
  return [member](std::span<char> buffer) -> Result<size_t> {
    const zip_int64_t count = zip_fread(member->handle.get(), buffer.data(), buffer.size());
    if (count < 0) return bad_archive(verbatim(zip_file_strerror(member->handle.get())));
    if (static_cast<uint64_t>(count) > member->left)
      return bad_archive(msg("import.zip_wrong_size", "a file in it is larger than it claims"));
    member->left -= static_cast<uint64_t>(count);
    return static_cast<size_t>(count);
  };
}

Result<std::string> read_start(const Reader& reader, size_t limit) {
  std::string text;
  std::array<char, 16'384> buffer;
  while (text.size() < limit) {
    const size_t count = TRY(reader(std::span(buffer).first(std::min(buffer.size(), limit - text.size()))));
    if (count == 0) break;
    text.append(buffer.data(), count);
  }
  return text;
}

Result<Spool> Spool::make() {
  Spool spool;
  spool.file_ = TRY(create_temporary_file());
  return spool;
}

Result<Spool> Spool::from(int descriptor, const Path& name) {
  Spool spool = TRY(make());
  std::array<char, 65'536> buffer;
  while (const size_t count = TRY(read_some(descriptor, name, buffer))) TRY(spool.append({buffer.data(), count}));
  return spool;
}

Result<> Spool::append(std::string_view bytes) {
  if (size_ + bytes.size() > kMaxSourceBytes)
    return fail(Code::too_large, msg("import.input_too_large", "The input is larger than 32 GiB."));
  auto written = write_all(file_.get(), "a temporary file", bytes);
  // A failed write may have added some of the bytes.
  size_ = written ? size_ + bytes.size() : TRY(file_status(path())).size;
  return written;
}

Path Spool::path() const { return path_of_descriptor(file_); }

}  // namespace memoor::importers
