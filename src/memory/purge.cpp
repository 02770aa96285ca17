#include "memory/purge.hpp"

#include <algorithm>
#include <ranges>

#include "access/audit_erasure.hpp"
#include "memory/as_owner.hpp"
#include "memory/erasure.hpp"
#include "memory/pipeline.hpp"
#include "memory/present.hpp"
#include "memory/requests.hpp"
#include "memory/scrubber.hpp"
#include "memory/sync/purges.hpp"
#include "memory/sync/syncer.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "vault/git_program.hpp"

namespace memoor {
namespace {

using vault::Side;
using Rewrite = git::History::Rewrite;

/// Holds the request from before the first change until after the last.
Path journal_of(const Core& core) { return core.options.home / "state" / "purging.json"; }

Result<> remove_for_good(const Path& file) {
  TRY(vault::put_file(file, std::nullopt, {}));
  return sync_path(file.parent_path());
}

/// What a purge is to do in both repositories, and among the private requests that the inbox has filed away.
class Plan {
 public:
  static Result<Plan> make(const Core& core, const vault::View& view, const std::string& id, Quotes quotes) {
    Plan plan;
    plan.state_ = core.options.home / "state";
    for (const Side side : vault::kSides) {
      plan.sites_.emplace_back(view.folder(side), TRY(git::History::read(view.folder(side))));
    }
    plan.targets_ = TRY(find_purge_targets(plan.sites_, id, quotes));
    return plan;
  }

  const PurgeTargets& targets() const { return targets_; }

  /// `act` is given each side's rewritten history and changed files. Without it, nothing is written.
  using Act = std::function<Result<>(Side, Rewrite&, std::map<std::string, git::File>&)>;
  Result<PurgeReport> go_through(const Act& act) const {
    PurgeReport report{.ids = {targets_.ids.begin(), targets_.ids.end()},
                       .also_in = {targets_.spared.begin(), targets_.spared.end()}};
    const Scrubber scrubber(targets_);
    report.files = TRY(private_requests(scrubber));
    if (act) {
      for (const std::string& path : report.files) TRY(remove_for_good(state_ / path));
    }
    const git::History::Filter filter{std::bind_front(&Scrubber::file, &scrubber),
                                      std::bind_front(&Scrubber::message, &scrubber),
                                      std::bind_front(&Scrubber::drops, &scrubber)};
    for (const Side side : vault::kSides) {
      const auto& [folder, history] = sites_[static_cast<size_t>(side)];
      Rewrite rewrite = TRY(act ? history.store(filter) : history.preview(filter));
      std::map<std::string, git::File> files;
      TRY(each_file_in(folder, [&](const std::string& path, const std::string& bytes) {
        if (auto after = scrubber.file(path, bytes)) files[path] = *std::move(after);
        return Result<>();
      }));
      report.files.append_range(files | std::views::keys);
      report.commits += rewrite.commits;
      for (const auto& [name, move] : rewrite.references) {
        report.proposals += move.second.empty() && !name.starts_with("refs/remotes/") ? 1 : 0;
      }
      if (side == Side::vault && rewrite.commits > 0) report.remains = what_remains_of_shared_history();
      if (act) TRY(act(side, rewrite, files));
    }
    report.remains.emplace_back(
        "Backups, exports and snapshots of the disk still hold the text, as do chats that were given it.");
    return report;
  }

 private:
  Result<std::vector<std::string>> private_requests(const Scrubber& scrubber) const {
    std::vector<std::string> paths;
    const Path folder = "transactions";
    if (std::error_code ignored; !exists(state_ / folder, ignored)) return paths;
    TRY(each_file_in(state_ / folder, [&](const std::string& path, const std::string& bytes) {
      if (scrubber.file(folder / path, bytes)) paths.push_back(folder / path);
      return Result<>();
    }));
    return paths;
  }

  static std::vector<std::string> what_remains_of_shared_history() {
    return {
        "A remote that the vault was pushed to still holds the text, and sync is halted until you run `memoor sync "
        "--replace-remote`. A host may keep old commits and pull requests even then; to be sure, delete the "
        "repository there and make it anew.",
        "Other clones still hold the text. Memoor on another device stops syncing until you run `memoor sync "
        "--accept-purge` there. Delete any other clone."};
  }

  Path state_;
  std::vector<PurgeSite> sites_;
  PurgeTargets targets_;
};

/// Adds a commit that names the replaced history, by which every device knows not to bring that back.
Result<> mark_purge(git::Repository& repository, Rewrite& rewrite, std::map<std::string, git::File>& files) {
  const git::Head head = TRY(repository.head());
  auto& tip = rewrite.references.try_emplace(head.branch, head.commit, head.commit).first->second.second;
  const Json mark = {{"time", format_instant(now())}, {"commits", rewrite.oldest}};
  const git::File file{fmt("audit/purges/{}.json", sha256(dump(mark["commits"])).substr(0, 12)), dump(mark) + "\n"};
  tip = TRY(repository.stage_commit(tip, {&file, 1}, "owner", vault::plain_message("Purge a record")));
  rewrite.index[file.path] = {git::blob_id(*file.bytes)};
  files[file.path] = file;
  return repository.store_staged();
}

/// The files go first and the branch last, so that until the end the history says what a second run must remove.
Result<> replace(vault::Store& store, const Rewrite& rewrite, const std::map<std::string, git::File>& files) {
  git::Repository& repository = *store.repository();
  if (!rewrite.index.empty()) TRY(git::update_index(repository.own_folder() / "index", store.folder(), rewrite.index));
  for (const auto& [path, after] : files) {
    const Path old = store.folder() / path, file = store.folder() / after.path;
    if (after.bytes) {
      TRY(make_folders(file.parent_path()));
      TRY(write_file(file, *after.bytes, Sync::yes, store.scratch()));
    }
    if (!after.bytes || file != old) TRY(remove_for_good(old));
  }
  const std::string branch = TRY(repository.head()).branch;
  for (const bool is_last : {false, true}) {
    for (const auto& [name, move] : rewrite.references) {
      if ((name == branch) == is_last) TRY(repository.move_reference(name, move.first, move.second));
    }
  }
  return {};
}

/// On the writer's thread. A record that is nowhere gives a report with no ids.
Result<PurgeReport> rewrite_all(Core& core, vault::Vault& vault, const std::string& id, Quotes quotes) {
  TRY(vault.settle());
  const Plan plan = TRY(Plan::make(core, vault.view(), id, quotes));
  if (plan.targets().ids.empty()) return PurgeReport{};
  TRY(write_file(journal_of(core), dump({{"id", id}, {"quotes", quotes == Quotes::cut}})));
  std::set<std::string> names = plan.targets().ids;
  names.insert_range(plan.targets().transactions);
  TRY(access::erase_from_audit(core.options.home / "state" / "audit.db", names));
  return plan.go_through([&](Side side, Rewrite& rewrite, std::map<std::string, git::File>& files) -> Result<> {
    vault::Store& store = vault.store(side);
    if (side == Side::vault && rewrite.commits > 0) {
      TRY(write_file(sync::replacement_flag(core), ""));
      TRY(mark_purge(*store.repository(), rewrite, files));
    }
    return git::exclusively(*store.repository(), [&] { return replace(store, rewrite, files); });
  });
}

Result<PurgeReport> purge(Core& core, const std::string& id, Quotes quotes) {
  // Held from reading or writing the journal until it is removed.
  const auto turn = core.syncer->hold();
  // The last step needs the program, so nothing is begun without it.
  TRY(git::run_program(core.vault->folder(), {.arguments = {"--version"}}));
  std::optional<Result<PurgeReport>> report;
  TRY(core.writer->run([&](vault::Vault& vault) -> Result<> {
    // Earlier jobs of the group must learn if this fails, and a refresh would forget it.
    TRY(vault.publish());
    if (!report) report = rewrite_all(core, vault, id, quotes);
    return vault.refresh(vault::Vault::Depth::reread);
  }));
  std::error_code error;
  if (!*report || !exists(journal_of(core), error)) return *report;
  TRY(erase_traces(core));
  if (std::filesystem::remove(journal_of(core), error); error) return file_error("remove", journal_of(core), error);
  return *report;
}

}  // namespace

Json to_json(const PurgeReport& report) {
  Json versions = Json::array();
  for (const auto& [id, content] : report.versions) versions.push_back({{"id", id}, {"content", content}});
  return {{"status", name_of(report.status)}, {"revision", report.revision}, {"ids", report.ids},
          {"versions", std::move(versions)},  {"files", report.files},       {"commits", report.commits},
          {"proposals", report.proposals},    {"also_in", report.also_in},   {"remains", report.remains}};
}

Purge Service::purge() const { return Purge(*core_); }

Result<PurgeReport> Purge::run(const access::Client& caller, std::string_view id, const Json& request) const {
  constexpr std::string_view kAction = "purge a record";
  Fields fields(or_empty(request));
  const bool dry_run = fields.flag("dry_run").value_or(false);
  const Quotes quotes = fields.flag("quotes").value_or(false) ? Quotes::cut : Quotes::spare;
  const auto preview = [&]() -> Result<PurgeReport> {
    const Plan plan = TRY(Plan::make(core_, core_.vault->view(), std::string(id), quotes));
    if (plan.targets().ids.empty()) return PurgeReport{};
    PurgeReport report = TRY(plan.go_through({}));
    report.versions = plan.targets().versions;
    return report;
  };
  return as_owner(core_, caller, dry_run ? "PURGE_PREVIEW" : "PURGE", "", kAction, [&]() -> Result<PurgeReport> {
    TRY(fields.finish());
    if (!dry_run) TRY(refuse_if_paused(core_).and_then([&] { return resume(); }));
    PurgeReport report = TRY(dry_run ? preview() : memoor::purge(core_, std::string(id), quotes));
    if (report.ids.empty()) return no_such_record(id);
    report.status = dry_run ? TransactionStatus::preview : TransactionStatus::applied;
    report.revision = TRY(TRY(core_.read())->head(Side::vault));
    return report;
  });
}

Result<> Purge::resume() const {
  if (std::error_code ignored; !exists(journal_of(core_), ignored)) return {};
  const auto turn = core_.syncer->hold();
  const auto text = TRY(read_file(journal_of(core_)));
  if (!text) return {};
  const Json request = TRY(parse_json(*text));
  TRY(memoor::purge(core_, request.value("id", ""), request.value("quotes", false) ? Quotes::cut : Quotes::spare));
  return {};
}

}  // namespace memoor
