#include "purge/purger.hpp"

#include <algorithm>
#include <ranges>

#include "history/purge_log.hpp"
#include "memory/visibility.hpp"
#include "purge/purge_plan.hpp"
#include "support/crypto.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::RepoId;
using Rewrite = git::History::Rewrite;

/// How often a file is read again because someone saved it in that instant.
constexpr int kMaxFileTries = 50;

/// The journal holds the order from before the first change until after the last, and why the last try stopped.
Json journal_of(const PurgeOrder& order) {
  return {{"id", order.id},       {"quotes", order.cuts_quotes},     {"history", order.keeps_private},
          {"files", order.files}, {"policy", order.incoming_policy}, {"found", order.found}};
}

PurgeOrder order_from(const Json& journal) {
  return {.id = text_of(journal, "id"),
          .cuts_quotes = member(journal, "quotes") == true,
          .keeps_private = member(journal, "history") == true,
          .files = journal.value("files", std::set<std::string>()),
          .incoming_policy = text_of(journal, "policy"),
          .found = journal.value("found", std::set<std::string>())};
}

Result<std::optional<Json>> read_journal(const Home& home) {
  const auto text = TRY(read_file(home.purge_journal()));
  if (!text) return std::nullopt;
  return std::optional<Json>(std::in_place, TRY(parse_json(*text)));
}

/// Whether the remote is known to have a replaced commit. If this is wrongly false, the next sync finds out.
bool was_synced(const PurgeOptions& options, const Rewrite& rewrite) {
  const auto proposed = options.pull_request_commits();
  const auto is_tracking = [](const std::string& name) { return name.starts_with(kTrackingPrefix); };
  return std::ranges::any_of(rewrite.references | std::views::keys, is_tracking) ||
         std::ranges::find_first_of(rewrite.oldest, proposed) != rewrite.oldest.end();
}

/// Commits a mark that names the replaced commits, so that no device brings them back.
Result<git::File> mark_purge(git::Repository& repository, Rewrite& rewrite, const PurgeOrder& order, Instant time) {
  const bool is_of_files = order.id.empty();
  const git::Head head = TRY(repository.head());
  auto& tip = rewrite.references.try_emplace(head.branch, head.commit, head.commit).first->second.second;
  Json mark = {{"time", format_instant(time)}, {"commits", rewrite.oldest}};
  if (is_of_files) mark["files"] = true;
  if (!is_of_files && order.keeps_private) mark["history"] = true;
  git::File file{fmt("{}/{}.json", kPurgeMarksFolder, sha256(dump(mark["commits"])).substr(0, 12)), dump(mark) + "\n"};
  tip = TRY(repository.stage_commit(tip, {&file, 1}, "owner",
                                    vault::plain_message(is_of_files ? "Purge files" : "Purge a record")));
  rewrite.index[file.path] = {git::blob_id(file.bytes.value_or(""))};
  TRY(repository.store_staged());
  return file;
}

/// Scrubs the file's present content, so that an edit made during the purge is scrubbed and not lost. If the file is
/// only removed, the caller must sync its folder.
Result<> scrub_on_disk(const git::WorkTree& tree, const std::string& path, const PurgePlan& plan) {
  // The content that an earlier try has written under the page's new name.
  git::Bytes renamed;
  const auto attempt = [&]() -> Result<> {
    const git::Bytes found = TRY(git::read_at_rest(tree.top / path));
    const auto after = found ? TRY(plan.on_disk(path, *found)) : std::nullopt;
    if (!after) return {};
    if (!after->bytes && !renamed) return git::replace_file(tree, path, found, std::nullopt);
    if (after->path == path) return git::replace_file(tree, path, found, after->bytes, Sync::yes);
    if (after->bytes != renamed) TRY(git::replace_file(tree, after->path, renamed, after->bytes, Sync::yes));
    renamed = after->bytes;
    return git::replace_file(tree, path, found, std::nullopt, Sync::yes);
  };
  Result<> done = attempt();
  for (int tries = 1; !done && done.error().code == Code::revision_conflict && tries < kMaxFileTries; ++tries) {
    done = attempt();
  }
  if (done) git::remove_empty_folders(tree.top, path);
  return done;
}

/// Changes the files first and the branch last, so that a second run can still find its targets in the history.
Result<> replace_history(vault::Store& store, RepoId repo_id, const PurgePlan& plan, const Rewrite& rewrite,
                         const std::optional<git::File>& mark) {
  git::Repository& repository = *store.repository();
  if (!rewrite.index.empty()) TRY(git::update_index(repository.own_folder() / "index", store.folder(), rewrite.index));
  std::set<std::string> folders;
  for (const std::string& path : plan.changed_files[static_cast<size_t>(repo_id)]) {
    TRY(scrub_on_disk(store.work_tree(), path, plan));
    folders.emplace(git::folder_of(path));
  }
  TRY(sync_files(store.folder(), folders));
  if (mark) {
    const Path file = store.folder() / mark->path;
    TRY(make_folders(file.parent_path()));
    TRY(write_file(file, mark->bytes.value_or(""), Sync::yes, store.scratch()));
  }
  return git::move_references(repository, rewrite);
}

std::vector<Message> remaining_copies(const PurgePlan& plan, bool is_shared) {
  std::vector<Message> remains;
  if (is_shared) {
    remains = {
        msg("purge.remains_on_remote",
            "A remote that the vault was pushed to still holds the text, and sync is halted until you run `memoor sync "
            "--replace-remote`. A host may keep old commits and pull requests even then; to be sure, delete the "
            "repository there and make it anew."),
        msg("purge.remains_in_clones",
            "Other clones still hold the text. Memoor on another device stops syncing until you run `memoor sync "
            "--accept-purge` there. Delete any other clone.")};
  }
  if (!plan.report.kept.empty()) {
    remains.emplace_back(msg("purge.remains_kept_files",
                             "Another `git add -A`, yours or a backup plugin's, would commit the kept files again."));
  }
  remains.emplace_back(
      plan.order.id.empty()
          ? msg("purge.remains_in_pushed",
                "Any backup, and any repository that you pushed to yourself, still holds the old commits.")
          : msg("purge.remains_in_backups",
                "Backups, exports and snapshots of the disk still hold the text, as do chats that were "
                "given it."));
  return remains;
}

/// If `vault` is null, this only counts, for a preview.
Result<PurgeReport> apply_plan(const PurgeOptions& options, const PurgePlan& plan, vault::Vault* vault) {
  PurgeReport report = plan.report;
  // This comes first, since a second try could no longer find the texts.
  if (!plan.forgotten.empty()) report.turns = TRY(options.purge_turns(report, vault == nullptr));
  bool is_shared = false;
  for (size_t number = 0; number < plan.repos.size(); ++number) {
    const auto repo_id = static_cast<RepoId>(number);
    const git::History& history = plan.repos[number].history;
    Rewrite rewrite = TRY(vault != nullptr ? history.store(plan.filter) : history.preview(plan.filter));
    report.commits += rewrite.commits;
    for (const auto& [name, move] : rewrite.references) {
      report.proposals += move.second.empty() && !name.starts_with("refs/remotes/") ? 1 : 0;
    }
    const bool is_marked = repo_id == RepoId::vault && rewrite.commits > 0;
    if (is_marked) is_shared = !plan.order.id.empty() || was_synced(options, rewrite);
    if (vault == nullptr) continue;

    vault::Store& store = vault->store(repo_id);
    std::optional<git::File> mark;
    if (is_marked && is_shared) TRY(write_file(options.home.replace_remote_flag(), ""));
    if (is_marked) mark = TRY(mark_purge(*store.repository(), rewrite, plan.order, vault->now()));
    TRY(git::with_index_lock(*store.repository(),
                             [&] { return replace_history(store, repo_id, plan, rewrite, mark); }));
  }
  report.remains = remaining_copies(plan, is_shared);
  return report;
}

/// On the writer's thread. Every check that can refuse the purge comes before the journal is written.
Result<std::optional<PurgeReport>> rewrite_all(const PurgeOptions& options, const access::AuditLog& audit,
                                               vault::Vault& vault, const PurgeOrder& order) {
  TRY(vault.settle());
  for (const RepoId repo_id : vault::kRepos) TRY(git::await_locks(*vault.store(repo_id).repository()));
  const PurgePlan plan = TRY(plan_purge(options.home, options.has_remote, vault.view(), order));
  if (plan.is_empty) return std::nullopt;
  const Path state = options.home.state();
  if (!TRY(read_journal(options.home))) TRY(log_purge(options.home, plan.order));
  TRY(write_file(options.home.purge_journal(), dump(journal_of(plan.order))));
  TRY(audit.erase(plan.forgotten));
  for (const std::string& path : plan.requests) {
    TRY(git::remove_own_file(state / path));
    TRY(sync_path((state / path).parent_path()));
  }
  PurgeReport report = TRY(apply_plan(options, plan, &vault));
  report.versions.clear();
  return report;
}

Result<> erase_unknown_from_audit(const access::AuditLog& audit, vault::View& view) {
  std::set<std::string> gone;
  for (const auto& [target, transaction] : TRY(audit.written_targets())) {
    const bool is_known = TRY(view.find(target)) || !TRY(view.proposals_for(target)).empty() ||
                          TRY(view.history().is_in_any_history(target));
    if (is_known) continue;
    // A rejected record still exists, although it is in no file and not on the branch.
    const auto info = TRY(view.history().transaction(transaction));
    if (!info || info->state != vault::TransactionState::rejected) gone.insert(target);
  }
  return audit.erase(gone);
}

std::unexpected<Error> nothing_to_purge(const PurgeOrder& order) {
  if (!order.keeps_private) return no_such_record(order.id);
  return fail(Code::not_found,
              msg("purge.nothing_in_git", "The vault's Git holds nothing of a record {}.", quote(order.id)));
}

}  // namespace

Result<PurgeReport> Purger::purge_record(const access::Client& caller, std::string_view id,
                                         const PurgeRequest& request) const {
  // An empty id must not pass for an order to purge files.
  if (id.empty()) return no_such_record(id);
  std::string whole_id = TRY(resolve_handle(*TRY(reader_.scanned_snapshot()), caller, id));
  return handle(caller, {std::move(whole_id), request.quotes, request.history, request.history}, request);
}

Result<PurgeReport> Purger::purge_files(const access::Client& caller, const PurgeRequest& request) const {
  return handle(caller, {.keeps_private = true}, request);
}

Result<PurgeReport> Purger::handle(const access::Client& caller, const PurgeOrder& order,
                                   const PurgeRequest& request) const {
  const char* action = order.id.empty() ? "purge files" : "purge a record";
  return audit_.as_owner(caller, request.dry_run ? "PURGE_PREVIEW" : "PURGE", action, [&]() -> Result<PurgeReport> {
    TRY(request.parsed);
    auto report = TRY(request.dry_run ? preview(order) : execute(order));
    if (!report && !order.id.empty()) return nothing_to_purge(order);
    if (!report) report.emplace();
    report->status = request.dry_run ? TransactionStatus::preview : TransactionStatus::applied;
    report->revision = TRY(TRY(reader_.scanned_snapshot())->history().head(RepoId::vault));
    return *std::move(report);
  });
}

Result<std::optional<PurgeReport>> Purger::execute(const PurgeOrder& order) const {
  TRY(registry_.refuse_if_paused());
  // The lock is held from reading or writing the journal until the journal is removed.
  const Lock lock(history_mutex_);
  TRY(resume());
  return run(order);
}

Result<> Purger::resume() const {
  if (std::error_code ignored; !exists(options_.home.purge_journal(), ignored)) return {};
  const Lock lock(history_mutex_);
  if (const auto journal = TRY(read_journal(options_.home))) TRY(run(order_from(*journal)));
  return {};
}

Result<std::optional<PurgeReport>> Purger::rewrite_and_erase(const PurgeOrder& order) const {
  std::optional<Result<std::optional<PurgeReport>>> report;
  TRY(writer_.run([&](vault::Vault& vault) -> Result<> {
    // Saves the group's earlier jobs first. A refresh would discard a failure that they must learn of.
    TRY(vault.publish());
    if (!report) report = rewrite_all(options_, audit_, vault, order);
    return vault.refresh(vault::Vault::Depth::contents);
  }));
  const auto journal = TRY(read_journal(options_.home));
  if (!*report || !journal) return *report;
  // The ledger forgets the records only after their text is gone, since it may be all that kept the text closed.
  if (const PurgeOrder done = order_from(*journal); !done.keeps_private) {
    TRY(writer_.run([&](vault::Vault& vault) {
      return vault.publish().and_then([&] { return vault.view().ledger().forget(done.found); });
    }));
  }
  const Path file = options_.home.purge_journal();
  std::error_code error;
  TRY(erase_traces());
  if (std::filesystem::remove(file, error); error) return file_error("remove", file, error);
  options_.on_finished();
  return *report;
}

Result<std::optional<PurgeReport>> Purger::run(const PurgeOrder& order) const {
  auto report = rewrite_and_erase(order);
  if (auto journal = report ? std::nullopt : read_journal(options_.home).value_or(std::nullopt)) {
    const Message cause = message_with_hint(report.error());
    (*journal)["stopped"] = cause;
    (*journal)["stopped_keyed"] = cause.keyed();
    (void)write_file(options_.home.purge_journal(), dump(*journal));
  }
  return report;
}

Result<std::optional<PurgeReport>> Purger::preview(const PurgeOrder& order) const {
  TRY(writer_.refresh());
  const auto view = TRY(reader_.scanned_snapshot());
  const PurgePlan plan = TRY(plan_purge(options_.home, options_.has_remote, *view, order));
  if (plan.is_empty) return std::nullopt;
  return TRY(apply_plan(options_, plan, nullptr));
}

Result<> Purger::erase_traces() const {
  const auto erase = [&](vault::Vault& vault) -> Result<> {
    TRY(vault.settle());
    TRY(writer_.catch_up_engine());
    for (const vault::RepoId repo_id : vault::kRepos) {
      TRY(git::release_replaced(vault.store(repo_id).work_tree()));
      TRY(git::erase_unreachable(*vault.store(repo_id).repository(), vault.store(repo_id).folder()));
    }
    TRY(erase_unknown_from_audit(audit_, vault.view()));
    return vault.erase_deleted_from_catalog();
  };
  Result<> erased;
  TRY(writer_.run(
      [&](vault::Vault& vault) -> Result<> {
        TRY(vault.publish());
        erased = erase(vault);
        return vault.refresh(vault::Vault::Depth::events);
      },
      vault::Vault::Depth::signatures));
  TRY(erased);
  TRY(options_.erase_chats());
  return engine_.erase_removed();
}

std::vector<Problem> Purger::problems(const access::Client& caller) const {
  if (!caller.is_owner()) return {};
  const auto journal = read_journal(options_.home);
  // The history is not scanned while an unfinished purge is changing it.
  if (journal && !*journal) return scanner_.problems();
  const Message cause = journal ? Message::from_member(**journal, "stopped") : message_with_hint(journal.error());
  return {{".git", 0,
           msg("purge.unfinished", "A purge has not finished, so its text may still be on this machine. {}",
               cause.empty() ? msg("purge.under_way", "It is under way.")
                             : msg("purge.will_retry",
                                   "{} It is tried again every minute, and at the next purge or sync.", cause))}};
}

}  // namespace memoor
