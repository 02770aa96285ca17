#include "restore/unpacking.hpp"

#include "backup/archive.hpp"
#include "backup/folder_copy.hpp"
#include "backup/scratch_folder.hpp"
#include "backup/snapshots.hpp"
#include "doctor/diagnostics.hpp"
#include "git/program.hpp"
#include "git/work_tree.hpp"
#include "home/home_checks.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"

namespace memoor::restore {
namespace {

using std::filesystem::file_type;

bool has_type(const Path& path, file_type type) {
  const auto status = file_status(path, Symlinks::no_follow);
  return status && status->type == type;
}

std::unexpected<Error> not_a_backup(std::string_view reason) {
  return fail(Code::invalid_request, fmt("It is not a backup of Memoor: {}.", reason), "`memoor backup` makes one.");
}

/// Memoor follows no link among the notes. Under `top`, a link would have it read or write outside the home.
Result<> refuse_links(const Home& staged, const Path& top) {
  std::vector<Path> paths = {top};
  if (has_type(top, file_type::directory)) paths.append_range(git::list_recursively(top));
  for (const Path& path : paths) {
    const Path name = path.lexically_relative(staged.top());
    const bool is_plain = has_type(path, file_type::regular) || has_type(path, file_type::directory);
    if (!is_plain && backup::is_present(path) && !is_within(name, "vault/.git/hooks"))
      return not_a_backup(fmt("{} is a link or a device", quote(name.string())));
  }
  return {};
}

Result<std::optional<Instant>> read_manifest(const Home& staged) {
  const auto text = TRY(read_file(staged.top() / backup::kManifestName));
  if (!text) return std::nullopt;
  const Json manifest = parse_json(*text).value_or(Json());
  if (count_of(manifest, "format") > backup::kBackupFormat) {
    return fail(Code::unreadable_file, fmt("It was made by a newer Memoor, {}.", quote(text_of(manifest, "version"))),
                "Upgrade Memoor.");
  }
  return parse_timestamp(text_of(manifest, "time")).transform([](Timestamp time) { return time.instant; });
}

/// An archive of a whole home has its vault under the name that the settings gave it, or not at all.
Result<bool> place_vault(const Home& staged, const Path& present_vault, const std::stop_token& stop) {
  const auto is_vault = [](const Path& folder) {
    return has_type(folder, file_type::directory) && vault::holds_vault(folder);
  };
  const Path place = staged.default_vault();
  if (is_vault(place)) return true;
  TRY(backup::remove_folder(place));
  for (const Path& folder : git::list_folder(staged.top())) {
    if (!is_vault(folder) || folder.filename().string().starts_with("old-vault-")) continue;
    return rename_no_replace(folder, place);
  }
  if (!vault::holds_vault(present_vault)) {
    return fail(Code::invalid_request, "It holds no vault, since that lay outside the home.",
                "Put your copy of the vault in a folder, and name that with --vault.");
  }
  TRY(backup::FolderCopy(present_vault, place).update(stop));
  return false;
}

/// Git could otherwise work on the repository or the folder that this one was copied from.
Result<> isolate_repository(const Path& folder) {
  if (has_type(folder / ".git", file_type::regular) || backup::is_present(folder / ".git/commondir"))
    return not_a_backup("its Git repository lies outside it");
  const Path settings = folder / ".git/config";
  TRY(git::try_program("/", {.arguments = {"config", "--file", settings, "--unset-all", "core.worktree"}}));
  return {};
}

Result<Unpacked> lay_out(const Home& staged, const Path& present_vault, const std::stop_token& stop) {
  for (const Path& path : {staged.top() / backup::kManifestName, staged.state()}) TRY(refuse_links(staged, path));
  // If the settings were a link, `tar` has not saved them.
  if (!has_type(staged.config(), file_type::regular)) TRY(backup::remove_folder(staged.config()));
  Unpacked unpacked{.made_at = TRY(read_manifest(staged))};
  if (!has_type(staged.clients_db(), file_type::regular)) return not_a_backup("it has no state/clients.db");
  unpacked.has_vault = TRY(place_vault(staged, present_vault, stop));
  TRY(refuse_links(staged, staged.default_vault() / ".git"));
  TRY(backup::remove_folder(staged.index()));
  for (const Path& path : git::list_folder(staged.state())) {
    if (backup::is_left_out(path.filename().string())) TRY(backup::remove_folder(path));
  }
  TRY(check_formats(staged.default_vault(), staged).transform_error([](Error error) {
    error.hint = "Upgrade Memoor, or use another backup.";
    return error;
  }));
  for (const Path& folder : {staged.default_vault(), staged.private_store()}) TRY(isolate_repository(folder));
  auto whole = check_state(staged).and_then([&](const auto&) { return check_history(staged.default_vault(), staged); });
  if (whole) return unpacked;
  whole.error().hint =
      "Use another backup. To save what is left of this one, unpack it with `tar`, and run `memoor doctor` there.";
  return std::unexpected(whole.error());
}

}  // namespace

Result<Unpacked> unpack_backup(const Path& file, const Home& staged, const Path& present_vault,
                               const std::stop_token& stop) {
  TRY(backup::unpack(file, staged.top(), stop));
  return lay_out(staged, present_vault, stop).transform_error([&](Error error) {
    // The user knows the files by their names in the archive.
    const std::string top = staged.top().string() + "/";
    if (const size_t at = error.message.find(top); at != std::string::npos) error.message.erase(at, top.size());
    error.message = fmt("{} cannot be restored. {}", file.string(), error.message);
    return error;
  });
}

}  // namespace memoor::restore
