#include "purge/purge.hpp"

#include <algorithm>
#include <ranges>

#include "access/as_owner.hpp"
#include "access/audit_erasure.hpp"
#include "git/history.hpp"
#include "memory/requests.hpp"
#include "memory/visibility.hpp"
#include "memory/write/pipeline.hpp"
#include "purge/erasure.hpp"
#include "purge/plan.hpp"
#include "record/policy_file.hpp"
#include "support/crypto.hpp"
#include "support/error_text.hpp"
#include "support/format.hpp"
#include "support/members.hpp"
#include "support/text.hpp"
#include "sync/purges.hpp"
#include "sync/syncer.hpp"

namespace memoor {
namespace {

using vault::RepoId;
using Rewrite = git::History::Rewrite;

/// How often a file is read again because someone saved it in that instant.
constexpr int kTriesAtAFile = 50;

/// Holds the order from before the first change until after the last, and why the last try stopped.
Path journal_of(const Core& core) { return core.options.home / "state" / "purging.json"; }

Json journal_entry(const PurgeOrder& order) {
  return {{"id", order.id},       {"quotes", order.cuts_quotes},     {"history", order.keeps_private},
          {"files", order.files}, {"policy", order.incoming_policy}, {"found", order.found}};
}

PurgeOrder order_in(const Json& journal) {
  return {.id = text_of(journal, "id"),
          .cuts_quotes = member(journal, "quotes") == true,
          .keeps_private = member(journal, "history") == true,
          .files = journal.value("files", std::set<std::string>()),
          .incoming_policy = text_of(journal, "policy"),
          .found = journal.value("found", std::set<std::string>())};
}

Result<std::optional<Json>> read_journal(const Core& core) {
  const auto text = TRY(read_file(journal_of(core)));
  if (!text) return std::nullopt;
  return std::optional<Json>(std::in_place, TRY(parse_json(*text)));
}

Result<PurgePlan> plan_purge(const Core& core, vault::View& view, const PurgeOrder& order) {
  return order.id.empty() ? plan_file_purge(core, view, order) : plan_record_purge(core, view, order);
}

/// Whether the remote is known to have a commit that is replaced. If it has one all the same, the next sync finds out.
bool was_synced(const Core& core, const Rewrite& rewrite) {
  const auto proposed = sync::Logbook::load(core.options).pulls;
  const auto is_tracking = [](const std::string& name) { return name.starts_with(sync::kTrackingPrefix); };
  return std::ranges::any_of(rewrite.references | std::views::keys, is_tracking) ||
         std::ranges::find_first_of(rewrite.oldest, proposed | std::views::values) != rewrite.oldest.end();
}

/// Adds a commit that names the replaced history, by which every device knows not to bring that back.
Result<git::File> mark_purge(git::Repository& repository, Rewrite& rewrite, const PurgeOrder& order) {
  const bool is_of_files = order.id.empty();
  const git::Head head = TRY(repository.head());
  auto& tip = rewrite.references.try_emplace(head.branch, head.commit, head.commit).first->second.second;
  Json mark = {{"time", format_instant(now())}, {"commits", rewrite.oldest}};
  if (is_of_files) mark["files"] = true;
  if (!is_of_files && order.keeps_private) mark["history"] = true;
  git::File file{fmt("audit/purges/{}.json", sha256(dump(mark["commits"])).substr(0, 12)), dump(mark) + "\n"};
  tip = TRY(repository.stage_commit(tip, {&file, 1}, "owner",
                                    vault::plain_message(is_of_files ? "Purge files" : "Purge a record")));
  rewrite.index[file.path] = {git::blob_id(file.bytes.value_or(""))};
  TRY(repository.store_staged());
  return file;
}

/// Works from what the file holds at that instant, so that a save by hand is scrubbed and not lost. A removal does
/// not wait for the disk.
Result<> scrub_on_disk(const git::WorkTree& tree, const std::string& path, const PurgePlan& plan) {
  // What an earlier try has put under the page's new name.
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
  for (int tries = 1; !done && done.error().code == Code::revision_conflict && tries < kTriesAtAFile; ++tries) {
    done = attempt();
  }
  return done;
}

/// The files go first and the branch last, so that until the end the history says what a second run must remove.
Result<> replace_history(vault::Store& store, RepoId side, const PurgePlan& plan, const Rewrite& rewrite,
                         const std::optional<git::File>& mark) {
  git::Repository& repository = *store.repository();
  if (!rewrite.index.empty()) TRY(git::update_index(repository.own_folder() / "index", store.folder(), rewrite.index));
  std::set<Path> folders;
  for (const std::string& path : plan.changed_files[static_cast<size_t>(side)]) {
    TRY(scrub_on_disk(store.work_tree(), path, plan));
    folders.insert((store.folder() / path).parent_path());
  }
  for (const Path& folder : folders) TRY(sync_path(folder));
  if (mark) {
    const Path file = store.folder() / mark->path;
    TRY(make_folders(file.parent_path()));
    TRY(write_file(file, mark->bytes.value_or(""), Sync::yes, store.scratch()));
  }
  return git::move_references(repository, rewrite);
}

std::vector<std::string> what_remains(const PurgePlan& plan, bool is_shared) {
  std::vector<std::string> remains;
  if (is_shared) {
    remains = {
        "A remote that the vault was pushed to still holds the text, and sync is halted until you run `memoor sync "
        "--replace-remote`. A host may keep old commits and pull requests even then; to be sure, delete the "
        "repository there and make it anew.",
        "Other clones still hold the text. Memoor on another device stops syncing until you run `memoor sync "
        "--accept-purge` there. Delete any other clone."};
  }
  if (!plan.report.kept.empty()) {
    remains.emplace_back("Another `git add -A`, yours or a backup plugin's, would commit the kept files again.");
  }
  remains.emplace_back(plan.order.id.empty()
                           ? "Any backup, and any repository that you pushed to yourself, still holds the old commits."
                           : "Backups, exports and snapshots of the disk still hold the text, as do chats that were "
                             "given it.");
  return remains;
}

/// Without a vault to change, it only counts.
Result<PurgeReport> go_through_plan(const Core& core, const PurgePlan& plan, vault::Vault* vault) {
  PurgeReport report = plan.report;
  bool is_shared = false;
  for (const auto& [number, site] : plan.sites | std::views::enumerate) {
    const auto side = static_cast<RepoId>(number);
    Rewrite rewrite = TRY(vault != nullptr ? site.history.store(plan.filter) : site.history.preview(plan.filter));
    report.commits += rewrite.commits;
    for (const auto& [name, move] : rewrite.references) {
      report.proposals += move.second.empty() && !name.starts_with("refs/remotes/") ? 1 : 0;
    }
    const bool is_marked = side == RepoId::vault && rewrite.commits > 0;
    if (is_marked) is_shared = !plan.order.id.empty() || was_synced(core, rewrite);
    if (vault == nullptr) continue;

    vault::Store& store = vault->store(side);
    std::optional<git::File> mark;
    if (is_marked && is_shared) TRY(write_file(sync::replacement_flag(core), ""));
    if (is_marked) mark = TRY(mark_purge(*store.repository(), rewrite, plan.order));
    TRY(git::with_index_lock(*store.repository(), [&] { return replace_history(store, side, plan, rewrite, mark); }));
  }
  report.remains = what_remains(plan, is_shared);
  return report;
}

/// On the writer's thread. Whatever can refuse does so before the journal is written.
Result<std::optional<PurgeReport>> rewrite_all(Core& core, vault::Vault& vault, const PurgeOrder& order) {
  TRY(vault.settle());
  for (const RepoId side : vault::kRepos) TRY(git::await_locks(*vault.store(side).repository()));
  const PurgePlan plan = TRY(plan_purge(core, vault.view(), order));
  if (plan.is_empty) return std::nullopt;
  const Path state = core.options.home / "state";
  TRY(write_file(journal_of(core), dump(journal_entry(plan.order))));
  TRY(access::erase_from_audit(state / "audit.db", plan.forgotten));
  for (const std::string& path : plan.requests) {
    TRY(git::remove_own_file(state / path));
    TRY(sync_path((state / path).parent_path()));
  }
  PurgeReport report = TRY(go_through_plan(core, plan, &vault));
  report.versions.clear();
  return report;
}

Result<std::optional<PurgeReport>> purge_to_the_end(Core& core, const PurgeOrder& order) {
  std::optional<Result<std::optional<PurgeReport>>> report;
  TRY(core.writer->run([&](vault::Vault& vault) -> Result<> {
    // Earlier jobs of the group must learn if this fails, and a refresh would forget it.
    TRY(vault.publish());
    if (!report) report = rewrite_all(core, vault, order);
    return vault.refresh(vault::Vault::Depth::contents);
  }));
  const auto journal = TRY(read_journal(core));
  if (!*report || !journal) return *report;
  // Only now that the text is gone, since the ledger may be all that kept it closed.
  if (const PurgeOrder done = order_in(*journal); !done.keeps_private) {
    TRY(core.writer->run([&](vault::Vault& vault) {
      return vault.publish().and_then([&] { return vault.view().ledger().forget(done.found); });
    }));
  }
  std::error_code error;
  TRY(erase_traces(core));
  if (std::filesystem::remove(journal_of(core), error); error) return file_error("remove", journal_of(core), error);
  core.syncer->try_again_soon();
  return *report;
}

Result<std::optional<PurgeReport>> purge(Core& core, const PurgeOrder& order) {
  // Held from reading or writing the journal until it is removed.
  const auto turn = core.syncer->hold();
  auto report = purge_to_the_end(core, order);
  if (auto journal = report ? std::nullopt : read_journal(core).value_or(std::nullopt)) {
    (*journal)["stopped"] = message_with_hint(report.error());
    (void)write_file(journal_of(core), dump(*journal));
  }
  return report;
}

Result<std::optional<PurgeReport>> preview_purge(Core& core, const PurgeOrder& order) {
  // Brings the catalog and the policy up to date with the files.
  TRY(core.writer->run([](vault::Vault&) { return Result<>(); }));
  const auto view = TRY(core.read());
  const PurgePlan plan = TRY(plan_purge(core, *view, order));
  if (plan.is_empty) return std::nullopt;
  return TRY(go_through_plan(core, plan, nullptr));
}

std::unexpected<Error> nothing_to_purge(const PurgeOrder& order) {
  if (!order.keeps_private) return no_such_record(order.id);
  return fail(Code::not_found, fmt("The vault's Git holds nothing of a record {}.", quote(order.id)));
}

}  // namespace

Result<Terms> terms_of(const Core& core, const PurgeOrder& order) {
  Terms terms = TRY(sync::owners_terms(core));
  if (order.incoming_policy.empty()) return terms;
  if (auto policy = parse_policy(order.incoming_policy)) terms.incoming = *std::move(policy);
  return terms;
}

Json to_json(const PurgeReport& report) {
  Json versions = Json::array();
  for (const auto& [id, content] : report.versions) versions.push_back({{"id", id}, {"content", content}});
  return {{"status", name_of(report.status)}, {"revision", report.revision},   {"ids", report.ids},
          {"versions", std::move(versions)},  {"files", report.files},         {"kept", report.kept},
          {"commits", report.commits},        {"proposals", report.proposals}, {"also_in", report.also_in},
          {"remains", report.remains}};
}

Purge Service::purge() const { return Purge(*core_); }

Result<PurgeReport> Purge::answer(const access::Client& caller, const PurgeOrder& order, Fields& fields) const {
  const bool dry_run = fields.flag("dry_run").value_or(false);
  const char* action = order.id.empty() ? "purge files" : "purge a record";
  return as_owner(core_, caller, dry_run ? "PURGE_PREVIEW" : "PURGE", "", action, [&]() -> Result<PurgeReport> {
    TRY(fields.finish());
    auto report = TRY(dry_run ? preview_purge(core_, order) : carry_out(order));
    if (!report && !order.id.empty()) return nothing_to_purge(order);
    if (!report) report.emplace();
    report->status = dry_run ? TransactionStatus::preview : TransactionStatus::applied;
    report->revision = TRY(TRY(core_.read())->history().head(RepoId::vault));
    return *std::move(report);
  });
}

Result<PurgeReport> Purge::run(const access::Client& caller, std::string_view id, const Json& request) const {
  // No id must not pass for an order to purge files.
  if (id.empty()) return no_such_record(id);
  Fields fields(or_empty(request));
  const bool cuts_quotes = fields.flag("quotes").value_or(false), history = fields.flag("history").value_or(false);
  return answer(caller, {std::string(id), cuts_quotes, history, history}, fields);
}

Result<PurgeReport> Purge::run_on_files(const access::Client& caller, const Json& request) const {
  Fields fields(or_empty(request));
  return answer(caller, {.keeps_private = true}, fields);
}

Result<std::optional<PurgeReport>> Purge::carry_out(const PurgeOrder& order) const {
  TRY(refuse_if_paused(core_));
  const auto turn = core_.syncer->hold();
  TRY(resume());
  return memoor::purge(core_, order);
}

Result<> Purge::resume() const {
  if (std::error_code ignored; !exists(journal_of(core_), ignored)) return {};
  const auto turn = core_.syncer->hold();
  if (const auto journal = TRY(read_journal(core_))) TRY(memoor::purge(core_, order_in(*journal)));
  return {};
}

std::vector<Problem> Purge::problems(const access::Client& caller) const {
  if (!caller.is_owner()) return {};
  const auto journal = read_journal(core_);
  // Until it ends, the history is in the middle of a change.
  if (journal && !*journal) return core_.syncer->scanner().problems();
  const std::string cause = journal ? text_of(**journal, "stopped") : message_with_hint(journal.error());
  return {{".git", 0,
           fmt("A purge has not finished, so its text may still be on this machine. {}",
               cause.empty() ? "It is under way."
                             : cause + " It is tried again every minute, and at the next purge or sync.")}};
}

}  // namespace memoor
