#include "backup/archive.hpp"

#include "platform/child_process.hpp"
#include "support/decompressor.hpp"
#include "support/text.hpp"

namespace memoor::backup {
namespace {

constexpr size_t kPieceBytes = size_t{64} * 1024;
constexpr std::string_view kGzipStart = "\x1f\x8b";

/// Gives what `tar` printed if it failed, and nothing if it succeeded.
Result<std::optional<std::string>> run_tar(std::vector<std::string> arguments, const std::stop_token& stop,
                                           std::optional<int> output = {}) {
  arguments.insert(arguments.begin(), "tar");
  // The variables could change the format. On macOS, COPYFILE_DISABLE leaves out the `._` files.
  const ProcessResult result = TRY(
      run_process({.command = std::move(arguments),
                   .environment = {{"TAR_OPTIONS", std::nullopt}, {"GZIP", std::nullopt}, {"COPYFILE_DISABLE", "1"}},
                   .output = output,
                   .new_session = true,
                   .stop = stop}));
  if (result.start_error) {
    return fail(Code::unavailable, fmt("Could not run `tar`: {}.", result.start_error.message()), "Install tar.");
  }
  if (!result.status) return interrupted();
  if (result.status == 0) return std::nullopt;
  return std::string(truncate(trim(result.errors), 1'000));
}

Result<> write_archive(const Path& file, std::span<const Path> members, const std::stop_token& stop) {
  std::vector<std::string> arguments = {"-czf", "-"};
  for (const Path& member : members) arguments.insert(arguments.end(), {"-C", member.parent_path(), member.filename()});
  const Descriptor output = TRY(create_log_file(file));
  if (const auto complaint = TRY(run_tar(std::move(arguments), stop, output.get()))) {
    return fail(Code::storage_failed, fmt("Could not write the archive. {}", *complaint));
  }
  return sync_path(file);
}

std::unexpected<Error> unusable(const Path& file, std::string_view fault) {
  return fail(Code::invalid_request, fmt("{} {}", file.string(), fault), "Use another copy of the backup.");
}

/// Not every `tar` compares gzip's checksum, and none says plainly what is wrong.
Result<> check_compression(const Path& file, const std::stop_token& stop) {
  const Descriptor input = TRY(open_for_reading(file));
  const auto gzip = Decompressor::make(Decompressor::Format::gzip);
  std::string piece(kPieceBytes, '\0'), unpacked(kPieceBytes, '\0');
  for (bool is_first = true; !stop.stop_requested(); is_first = false) {
    std::string_view rest(piece.data(), TRY(read_some(input.get(), file, piece)));
    if (is_first && !rest.starts_with(kGzipStart)) {
      return fail(Code::invalid_request, fmt("{} is not a backup: it is not a .tar.gz archive.", file.string()),
                  "`memoor backup` makes one. For an export, use `memoor import`.");
    }
    if (rest.empty()) return gzip->is_complete() ? Result<>() : unusable(file, "is cut short.");
    while (!rest.empty()) {
      if (!gzip->unpack(rest, unpacked)) return unusable(file, "is damaged: its checksum is wrong.");
    }
  }
  return interrupted();
}

}  // namespace

std::unexpected<Error> interrupted() { return fail(Code::unavailable, "Interrupted. Nothing was changed."); }

Result<> pack(const Path& file, std::span<const Path> members, const std::stop_token& stop) {
  const Path partial = file.parent_path() / fmt(".{}.partial", file.filename().string());
  std::error_code error, ignored;
  // A file that was left under this name could have other permissions, or be a link.
  std::filesystem::remove(partial, ignored);
  Result<> written = write_archive(partial, members, stop);
  if (written) rename(partial, file, error);
  if (error) written = file_error("write", file, error);
  if (!written) std::filesystem::remove(partial, ignored);
  return written.and_then([&] { return sync_path(file.parent_path()); });
}

Result<> unpack(const Path& file, const Path& folder, const std::stop_token& stop) {
  TRY(check_compression(file, stop));
  TRY(make_folders(folder));
  // GNU tar and bsdtar both refuse names with `..`, drop a leading slash, and write through no link of the archive.
  const auto complaint = TRY(run_tar({"-xzf", file, "--no-same-owner", "--no-same-permissions", "-C", folder}, stop));
  if (!complaint) return {};
  return fail(Code::invalid_request, fmt("{} could not be unpacked. {}", file.string(), *complaint));
}

}  // namespace memoor::backup
