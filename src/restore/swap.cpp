#include "restore/swap.hpp"

#include <algorithm>

#include "backup/archive.hpp"
#include "backup/folder_copy.hpp"
#include "backup/scratch_folder.hpp"
#include "git/work_tree.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace memoor::restore {
namespace {

using backup::is_present;
using backup::remove_folder;

/// Each step can be run again. Only `preparing` is taken back.
enum class SwapStep { preparing, moving_out, moving_in, archiving, cleaning };
constexpr std::array<std::string_view, 5> kSwapStepNames = {"preparing", "moving_out", "moving_in", "archiving",
                                                            "cleaning"};

constexpr std::string_view kWorkFolder = ".restoring";

Path journal_file(const Home& home) { return home.top() / "restoring.json"; }

/// What a swap replaces in a folder: all but the locks that it holds, and a disk's own folder.
Result<std::vector<Path>> replaceable_entries(const Path& folder) {
  constexpr auto kStaying = std::to_array<std::string_view>({kWorkFolder, "lost+found"});
  const bool is_state = folder.filename() == Home().state();
  std::vector<Path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const Path name = at->path().filename();
    const bool is_lock =
        is_state && (name == Home().run_folder().filename() || name == Home().service_lock().filename());
    if (!is_lock && !std::ranges::contains(kStaying, name.native())) entries.push_back(at->path());
  }
  if (error) return file_error("read", folder, error);
  return entries;
}

/// `state/` or the vault. Either may be a disk of its own, so its entries are moved, and only within it.
struct Root {
  Path folder;
  /// Its name in a backup.
  Path name;

  Path work() const { return folder / kWorkFolder; }
  Path incoming() const { return work() / "incoming"; }
  Path outgoing() const { return work() / name; }
};

Result<> move_entry(const Path& from, const Path& to) {
  std::error_code error;
  rename(from, to, error);
  return error ? file_error("move", from, error) : Result<>();
}

Result<> move_out(const Root& root, const Path& entry) {
  Path place = root.outgoing() / entry.filename();
  // An editor may have made the file again since it was moved.
  if (is_present(place)) place += "." + random_name(4);
  return move_entry(entry, place);
}

class Swap {
 public:
  /// `name` is for what is replaced.
  Swap(Home home, const Path& vault, std::string name)
      : home_(std::move(home)),
        state_{home_.state(), Home().state()},
        vault_{vault, Home().default_vault()},
        name_(std::move(name)) {}

  Result<> prepare(const Home& staged) const {
    TRY(record(SwapStep::preparing));
    for (const Root& root : {state_, vault_}) {
      TRY(remove_folder(root.work()));
      TRY(make_folders(root.outgoing()));
      const Path source = staged.top() / root.name;
      // A rename fails between two disks.
      if (!move_entry(source, root.incoming())) TRY(backup::FolderCopy(source, root.incoming()).update());
    }
    if (const auto settings = TRY(read_file(home_.config()))) TRY(write_file(outgoing_settings(), *settings));
    if (const auto settings = TRY(read_file(staged.config()))) TRY(write_file(incoming_settings(), *settings));
    for (const Root& root : {state_, vault_}) TRY(sync_file_system(root.work()));
    return record(SwapStep::moving_out);
  }

  Result<std::vector<Path>> run_from(SwapStep step) const {
    if (step == SwapStep::preparing) return clean_up().transform([] { return std::vector<Path>(); });
    if (step <= SwapStep::archiving && !is_present(vault_.work())) {
      return fail(Code::unavailable, fmt("A restore is unfinished, and {} is missing.", vault_.work().string()),
                  "Mount the vault's disk, or put its folder back.");
    }
    if (step <= SwapStep::moving_out) TRY(move_all_out());
    if (step <= SwapStep::moving_in) TRY(move_all_in());
    if (step <= SwapStep::archiving) TRY(keep_replaced());
    TRY(clean_up());
    std::vector<Path> kept = {archive(), kept_folder(state_), kept_folder(vault_)};
    std::erase_if(kept, std::not_fn(is_present));
    return kept;
  }

 private:
  Path outgoing_settings() const { return Home(state_.work()).config(); }
  Path incoming_settings() const { return state_.work() / "incoming.toml"; }
  Path archive() const { return home_.top() / (name_ + ".tar.gz"); }
  Path kept_folder(const Root& root) const { return root.folder / ("." + name_); }

  Result<> record(SwapStep step) const {
    const Json journal = {
        {"step", kSwapStepNames.at(static_cast<size_t>(step))}, {"vault", vault_.folder.string()}, {"name", name_}};
    return write_file(journal_file(home_), dump(journal));
  }

  Result<> sync_and_record(SwapStep step) const {
    for (const Root& root : {state_, vault_}) {
      for (const Path& folder : {root.outgoing(), root.incoming(), root.folder}) TRY(sync_path(folder));
    }
    return record(step);
  }

  Result<> move_all_out() const {
    TRY(remove_folder(home_.index()));
    for (const Root& root : {state_, vault_}) {
      for (const Path& entry : TRY(replaceable_entries(root.folder))) TRY(move_out(root, entry));
    }
    return sync_and_record(SwapStep::moving_in);
  }

  Result<> move_all_in() const {
    for (const Root& root : {state_, vault_}) {
      for (const Path& entry : TRY(replaceable_entries(root.incoming()))) {
        const Path place = root.folder / entry.filename();
        if (is_present(place)) TRY(move_out(root, place));
        TRY(move_entry(entry, place));
      }
    }
    if (const auto settings = TRY(read_file(incoming_settings()))) {
      // Through a link, if the file is one.
      std::error_code ignored;
      TRY(write_file(weakly_canonical(home_.config(), ignored), *settings));
    }
    return sync_and_record(SwapStep::archiving);
  }

  /// If the archive cannot be written, as on a full or failing disk, the files are kept as they are.
  Result<> keep_replaced() const {
    std::vector<Path> members = {state_.outgoing(), vault_.outgoing()};
    std::erase_if(members, std::not_fn(holds_data));
    if (is_present(outgoing_settings()) && (!members.empty() || is_present(incoming_settings())))
      members.push_back(outgoing_settings());
    if (!members.empty() && !is_present(archive()) &&
        (is_present(kept_folder(state_)) || !backup::pack(archive(), members))) {
      for (const Root& root : {state_, vault_}) {
        if (is_present(root.outgoing())) TRY(move_entry(root.outgoing(), kept_folder(root)));
      }
    }
    return record(SwapStep::cleaning);
  }

  Result<> clean_up() const {
    for (const Root& root : {state_, vault_}) TRY(remove_folder(root.work()));
    TRY(git::remove_own_file(journal_file(home_)));
    return sync_path(home_.top());
  }

  Home home_;
  Root state_, vault_;
  std::string name_;
};

}  // namespace

bool holds_data(const Path& folder) {
  const auto entries = replaceable_entries(folder);
  return entries ? !entries->empty() : is_present(folder);
}

Result<std::vector<Path>> swap_in(const Home& staged, const Home& home, const Path& vault) {
  for (const Path& lock : {staged.run_folder(), staged.service_lock()}) TRY(remove_folder(lock));
  const Swap swap(home, vault, fmt("before-restore-{}-{}", format_date(now()), random_name(4)));
  const Result<> prepared = swap.prepare(staged);
  auto finished = finish_swap(home);
  TRY(prepared);
  return finished;
}

bool has_unfinished_swap(const Home& home) { return is_present(journal_file(home)); }

Result<std::vector<Path>> finish_swap(const Home& home) {
  const auto text = TRY(read_file(journal_file(home)));
  if (!text) return {};
  const Json journal = parse_json(*text).value_or(Json());
  const auto step = std::ranges::find(kSwapStepNames, text_of(journal, "step"));
  if (step == kSwapStepNames.end())
    return fail(Code::unreadable_file, fmt("{} is damaged.", journal_file(home).string()));
  return Swap(home, text_of(journal, "vault"), text_of(journal, "name"))
      .run_from(static_cast<SwapStep>(step - kSwapStepNames.begin()))
      .transform_error([](Error error) {
        if (error.hint.empty()) error.hint = "Mend that. The next command finishes the restore.";
        return error;
      });
}

}  // namespace memoor::restore
