#include "backup/snapshots.hpp"

#include <algorithm>

#include "backup/folder_copy.hpp"
#include "backup/scratch_folder.hpp"
#include "git/index_lock.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace memoor::backup {
namespace {

/// The database that a write-ahead log or its index belongs to. Any other name comes back unchanged.
std::string_view without_log_suffix(std::string_view name) {
  return name.ends_with(".db-wal") || name.ends_with(".db-shm") ? name.substr(0, name.size() - 4) : name;
}

/// Git's locks and Memoor's scratch files would describe a process that the copy does not have.
bool is_transient_in_git(const std::string& path) {
  return git::is_lock_name(path) || (path.starts_with("memoor/") && path != "memoor/adoption.md");
}

/// The copy has its `.git` inside, wherever the original keeps it.
Result<std::vector<FolderCopy>> copies_of_repository(const Path& from, const Path& to) {
  const auto repository = TRY(git::Repository::open(from));
  if (repository.own_folder() != repository.common_folder()) {
    return fail(Code::invalid_request, fmt("{} is a linked work tree of another repository.", from.string()),
                "Give the vault a repository of its own, with `memoor init --vault FOLDER`.");
  }
  return std::vector{FolderCopy(from, to, [](const std::string& path) { return path == ".git"; }),
                     FolderCopy(repository.own_folder(), to / ".git", is_transient_in_git)};
}

}  // namespace

bool is_left_out(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>({"device", "reads.db", "replay.db", "run", "service.lock"});
  return std::ranges::contains(kNames, without_log_suffix(name));
}

Result<> copy_database(const Path& from, const Path& to) {
  TRY(remove_folder(to));
  return TRY(sql::Database::open(from, sql::Durability::full)).run("VACUUM INTO ?", {to.native()});
}

Result<> Snapshots::copy_to(const Home& copy, const std::stop_token& stop) const {
  TRY(remove_folder(copy.top()));
  std::vector<FolderCopy> folders = TRY(copies_of_repository(vault_, copy.default_vault()));
  folders.append_range(TRY(copies_of_repository(home_.private_store(), copy.private_store())));
  // Closing a database's file would release the locks that SQLite holds on it, so only SQLite may read one.
  folders.emplace_back(home_.state(), copy.state(), [&](const std::string& path) {
    const bool is_database = !path.contains('/') && without_log_suffix(path).ends_with(".db");
    return is_database || is_left_out(path) || home_.state() / path == home_.private_store();
  });
  const auto update_folders = [&]() -> Result<> {
    for (FolderCopy& folder : folders) TRY(folder.update(stop));
    return {};
  };
  TRY(update_folders());

  Result<> copied;
  TRY(writer_.run([&](vault::Vault& vault) -> Result<> {
    TRY(vault.publish());
    TRY(vault.settle());
    copied = update_folders().and_then([&] { return copy_database(home_.privacy_db(), copy.privacy_db()); });
    return vault.refresh(vault::Vault::Depth::events);
  }));
  TRY(copied);
  const Json manifest = {{"format", kBackupFormat}, {"time", format_instant(now())}, {"version", version()}};

  for (const Path& file : git::list_folder(home_.state())) {
    if (file.extension() == ".db" && file != home_.privacy_db() && !is_left_out(file.filename().string()))
      TRY(copy_database(file, copy.state() / file.filename()));
  }
  if (const auto settings = TRY(read_file(home_.config()))) TRY(write_file(copy.config(), *settings, Sync::no));
  return write_file(copy.top() / kManifestName, dump(manifest) + "\n", Sync::no);
}

Result<> Snapshots::take(const access::Client& caller, const std::stop_token& stop) const {
  return audit_.as_owner(caller, "BACKUP", "make a backup", [&] {
    const Lock lock(history_mutex_);
    return copy_to(Home(ScratchFolder::path_in(home_)), stop);
  });
}

}  // namespace memoor::backup
