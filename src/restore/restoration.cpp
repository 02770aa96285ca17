#include "restore/restoration.hpp"

#include <ranges>

#include "backup/archive.hpp"
#include "home/home_checks.hpp"
#include "restore/later_privacy.hpp"
#include "restore/swap.hpp"
#include "server/service.hpp"
#include "support/text.hpp"

namespace memoor::restore {
namespace {

Result<> copy_if_present(const Path& from, const Path& to) {
  std::error_code error;
  if (backup::is_present(from)) copy_file(from, to, std::filesystem::copy_options::overwrite_existing, error);
  return error ? file_error("copy", from, error) : Result<>();
}

/// Opens the staged home for `work`, with nothing on that reaches outside it or that deletes by age.
Result<> with_service(const Home& staged, const std::function<Result<>(Service&)>& work) {
  const ServiceOptions options{.home = staged,
                               .vault = staged.default_vault(),
                               .embedding = {.model = "none"},
                               .hand_edits = {.commit = false},
                               .retention = {.rejected = std::nullopt, .replay = std::nullopt, .turns = std::nullopt},
                               .tidy = {.every = std::nullopt}};
  const Path followed = staged.top() / staged.followed_folders().filename();
  TRY(rename_no_replace(staged.followed_folders(), followed));
  {
    const auto service = TRY(Service::open(options));
    const bool was_paused = service->registry->paused();
    if (was_paused) TRY(service->registry->set_paused(false));
    TRY(service->writer.refresh());
    TRY(work(*service));
    if (was_paused) TRY(service->registry->set_paused(true));
  }
  TRY(rename_no_replace(followed, staged.followed_folders()));
  // The catalog would not notice a change that is made to the ledger from outside.
  return backup::remove_folder(staged.index());
}

Result<Inventory> list_staged(const Home& staged) {
  return list_records(staged.default_vault(), staged, TRY(load_policy(staged)));
}

}  // namespace

Result<> Restoration::keep_later_privacy_and_purges(const UsedHome& used) {
  const Home home = staged();
  Levels levels;
  if (!request_.allows_looser_privacy) {
    levels = TRY(later_levels(home, TRY(list_staged(home)), used));
    // The ledger would close these where they are, and a closed record cannot be moved.
    Levels withdrawn = levels;
    std::erase_if(withdrawn, [&](const auto& entry) {
      const auto later = used.records.find(entry.first);
      return later == used.records.end() || later->second.repo == vault::RepoId::vault;
    });
    if (!withdrawn.empty()) TRY(with_service(home, [&](Service& service) { return raise_levels(service, withdrawn); }));
    preview_.keeps_policy = TRY(adopt_later_rules(home, used));
  }
  return with_service(home, [&](Service& service) -> Result<> {
    TRY(raise_levels(service, levels));
    if (!request_.allows_purged) preview_.purges = TRY(repeat_later_purges(service, used, scratch_.path() / "both"));
    for (const std::string& id : levels | std::views::keys) {
      if (TRY(TRY(service.reader->snapshot())->find(id))) preview_.kept_private.push_back(id);
    }
    return check_levels(service, levels);
  });
}

Result<> Restoration::keep_later_state(const UsedHome& used, Instant since) {
  const Home home = staged();
  if (!request_.allows_revoked) preview_.clients = TRY(access::merge_access(home, used.copy, since));
  TRY(access::merge_audit(home, used.copy, since));
  TRY(copy_if_present(used.home.postgres_schema(), home.postgres_schema()));
  if (!used.is_same_home) return {};
  TRY(copy_if_present(used.copy.reads_db(), home.reads_db()));
  if (request_.allows_purged) return {};
  // A turn or an agent's note can hold the text of a record that was made after the backup, and then purged.
  TRY(copy_if_present(used.copy.turns_db(), home.turns_db()));
  if (!parse_json(read_file(used.home.followed_folders()).value_or(std::nullopt).value_or(""))) return {};
  return copy_if_present(used.home.followed_folders(), home.followed_folders());
}

Result<> Restoration::compare_with(const Inventory& present) {
  const auto is_current_in = [](const Inventory& records, const std::string& id) {
    return records.contains(id) && !records.at(id).is_retired;
  };
  const Inventory restored = TRY(list_staged(staged()));
  for (const auto& [id, record] : restored) {
    if (record.is_retired) continue;
    ++preview_.memories;
    if (!is_current_in(present, id)) {
      preview_.returning.emplace_back(id, record.excerpt);
    } else if (present.at(id).hash != record.hash) {
      preview_.reverting.emplace_back(id, record.excerpt);
    }
  }
  for (const auto& [id, record] : present) {
    if (!record.is_retired && !is_current_in(restored, id)) preview_.leaving.emplace_back(id, record.excerpt);
  }
  return {};
}

Result<Restoration> Restoration::prepare(RestoreRequest request, const std::stop_token& stop) {
  const Home home = request.home;
  const Path vault = TRY(resolve_paths(request.vault, home)).vault;
  auto scratch = TRY(backup::ScratchFolder::take(home));
  Restoration restoration(std::move(request), std::move(scratch));
  const Home staged = restoration.staged();
  restoration.preview_.backup = TRY(unpack_backup(restoration.request_.file, staged, vault, stop));
  // Two devices that sync must not share a name, so a home keeps its own or gets a new one.
  TRY(copy_if_present(home.device_name(), staged.device_name()));

  const auto used = TRY(UsedHome::read(home, vault, staged, Home(restoration.scratch_.path() / "used")));
  if (used) {
    const Instant since = TRY(access::last_attempt_time(staged));
    TRY(restoration.keep_later_privacy_and_purges(*used));
    if (used->has_state) TRY(restoration.keep_later_state(*used, since));
  } else {
    // This proves that the backup opens.
    TRY(with_service(staged, [](Service&) { return Result<>(); }));
  }
  restoration.preview_.replaces_data = used.has_value();
  TRY(restoration.compare_with(used ? used->records : Inventory()));
  if (stop.stop_requested()) return backup::interrupted();
  return restoration;
}

Result<std::vector<Path>> Restoration::apply() const {
  // Another home may have the same vault.
  const Path owner = git::scratch_in(request_.vault / ".git") / "owner";
  std::optional<Descriptor> lock;
  if (backup::is_present(owner)) {
    lock = TRY(try_lock_file(owner));
    if (!lock) {
      return fail(Code::already_exists, fmt("Another Memoor process owns the vault {}.", request_.vault.string()),
                  "Stop it first.");
    }
  }
  return swap_in(staged(), request_.home, request_.vault);
}

}  // namespace memoor::restore
