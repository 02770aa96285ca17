#include "purge/purge_plan.hpp"

#include <algorithm>

#include "git/ancestry.hpp"
#include "history/commit_scan.hpp"
#include "history/scrubber.hpp"
#include "record/git_exclusion.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// If unsent commits have findings, only those are chosen, since removing them needs no replacement of the remote.
Result<std::set<std::string>> choose_files(const Home& home, bool has_remote, const git::Repository& git,
                                           const ExclusionCheck& check) {
  std::vector<Finding> found;
  if (has_remote) {
    const auto unsent = TRY(unsent_commits(home, git));
    found = TRY(scan_commits(git, unsent, check));
  }
  if (found.empty()) {
    const auto all = TRY(git::commits_between(git, {}, TRY(git.head()).commit));
    found = TRY(scan_commits(git, all, check));
  }
  std::set<std::string> names;
  for (const Finding& finding : found) names.insert(finding.name());
  return names;
}

/// Only the messages of commits that change anyway are edited, so that no earlier commit gets a new id.
class MessageEdits {
 public:
  /// For a file whose name must be removed from the messages too.
  void hide(const std::string& path) {
    targets_.own_paths.insert(path);
    targets_.names.insert(Path(path).filename());
  }

  Result<> read(const git::History& history, const git::History::Filter& filter, const std::set<std::string>& names) {
    std::vector<vault::CommitMetadata> all_metadata;
    for (const git::Id& id : history.commits()) {
      if (names.contains(Finding{id}.name())) with_secrets_.insert(id);
      const git::Commit commit = TRY(history.repository().commit(id));
      bool adds = false, follows = false;
      for (const git::Change& change : TRY(history.repository().changes(commit.parent, id))) {
        adds = adds || filter.dropped_versions.contains({change.path, change.after});
        follows = follows || filter.dropped_versions.contains({change.path, change.before});
      }
      if (!adds && !follows) continue;
      changed_.insert(id);
      auto metadata = vault::parse_commit_metadata(commit.message);
      if (!metadata) continue;
      if (adds) emptied_.insert(metadata->transaction);
      for (const vault::Step& step : metadata->steps) {
        if (adds && !step.id.empty() && targets_.own_paths.contains(step.path)) targets_.ids.insert(step.id);
      }
      all_metadata.push_back(*std::move(metadata));
    }
    const auto is_hidden = [&](const vault::Step& step) { return targets_.ids.contains(step.id); };
    for (const vault::CommitMetadata& metadata : all_metadata) {
      if (std::ranges::all_of(metadata.steps, is_hidden)) targets_.transactions.insert(metadata.transaction);
    }
    scrubber_.emplace(targets_);
    return {};
  }

  bool has_secrets() const { return !with_secrets_.empty(); }

  std::string message(const git::Id& commit, std::string text) const {
    if (with_secrets_.contains(commit)) text = message_without_secrets(text);
    return changed_.contains(commit) && scrubber_ ? scrubber_->message(text) : text;
  }

  /// A proposal that has lost a file would no longer do what it says.
  bool drops(const std::string& reference) const { return emptied_.contains(transaction_proposed_by(reference)); }

 private:
  PurgeTargets targets_;
  std::optional<Scrubber> scrubber_;
  std::set<git::Id> changed_, with_secrets_;
  std::set<std::string> emptied_;
};

/// Plans the purge of the files that were committed although they must stay out of Git. No file on the disk changes.
Result<PurgePlan> plan_file_purge(const Home& home, bool has_remote, vault::View& view, const PurgeOrder& order) {
  if (view.policy().is_closed) {
    return fail(Code::unavailable,
                msg("purge.policy_unreadable", "POLICY.md cannot be read, so it is not known which files are private."),
                msg("policy.mend", "Mend it. `memoor status` says what is wrong."));
  }
  PurgePlan plan{.order = order};
  const Path& folder = view.folder(vault::RepoId::vault);
  const git::History& history = plan.repos.emplace_back(folder, TRY(git::History::read(folder))).history;
  const ExclusionCheck check = exclusion_check(view, TRY(load_exclusion_rules(home, order.incoming_policy)));
  std::set<std::string>& names = plan.order.files;
  if (names.empty()) names = TRY(choose_files(home, has_remote, history.repository(), check));

  const auto edits = std::make_shared<MessageEdits>();
  Result<> judged;
  const auto take = [&](const std::string& path, const std::string& bytes) {
    const auto violation = check(path, bytes);
    if (!violation) judged = std::unexpected(violation.error());
    if (!violation || !*violation) return;
    plan.filter.dropped_versions.emplace(path, git::blob_id(bytes));
    if ((*violation)->kind == ViolationKind::privacy || secret_problem(path, "")) edits->hide(path);
  };
  TRY(history.each_file([&](const std::string& path) { return names.contains(path); }, take));
  TRY(judged);
  TRY(edits->read(history, plan.filter, names));
  plan.is_empty = plan.filter.dropped_versions.empty() && !edits->has_secrets();
  plan.filter.message = [edits](const git::Id& id, const std::string& text) { return edits->message(id, text); };
  plan.filter.drops = [edits](const std::string& reference) { return edits->drops(reference); };
  plan.changed_files.emplace_back();
  for (const std::string& name : names) {
    plan.report.files.push_back(name);
    if (git::state_of(folder / name).signature != 0) plan.report.kept.push_back(name);
  }
  return plan;
}

struct OwnedScrubber {
  explicit OwnedScrubber(PurgeTargets found) : targets(std::move(found)) {}
  PurgeTargets targets;
  Scrubber scrubber{targets};
};

Result<std::vector<std::string>> private_requests(const Path& state, const Scrubber& scrubber) {
  std::vector<std::string> paths;
  const Path folder = "transactions";
  if (std::error_code ignored; !exists(state / folder, ignored)) return paths;
  TRY(each_file_in(state / folder, [&](const std::string& path, const std::string& bytes) {
    if (scrubber.file(folder / path, bytes)) paths.push_back(folder / path);
    return Result<>();
  }));
  return paths;
}

/// Whether a private copy of the record survives outside Git. An open record has none, so the purge would delete it.
Result<bool> survives_privately(vault::View& view, const ExclusionCheck& check, const PurgeOrder& order,
                                const std::set<std::string>& ids) {
  bool is_private = false, is_current = false, is_named = false;
  for (const std::string& id : ids) {
    const auto stored = TRY(view.find(id));
    if (!stored) continue;
    if (stored->repo == vault::RepoId::private_store || TRY(check(stored->version.path, stored->version.block))) {
      is_private = true;
    } else {
      is_current = is_current || !is_retired(stored->record.status);
      is_named = is_named || id == order.id;
    }
  }
  if (!order.refuses_open || (!is_current && (is_private || !is_named))) return is_private;
  return fail(
      Code::invalid_request,
      msg("purge.still_open", "The record {} is still open, so Git is where it belongs, and nothing was purged.",
          quote(order.id)),
      msg("purge.close_first",
          "Make it private first, with `memoor private ID`. To delete it for good, purge it without `--history`."));
}

Result<PurgePlan> plan_record_purge(const Home& home, vault::View& view, const PurgeOrder& order) {
  PurgePlan plan{.order = order};
  for (const vault::RepoId repo_id : vault::kRepos) {
    if (repo_id == vault::RepoId::private_store && order.keeps_private) continue;
    plan.repos.emplace_back(view.folder(repo_id), TRY(git::History::read(view.folder(repo_id))));
  }
  const auto shared = std::make_shared<const OwnedScrubber>(
      TRY(find_purge_targets(plan.repos, order.id, order.cuts_quotes ? Quotes::cut : Quotes::spare)));
  const PurgeTargets& targets = shared->targets;
  plan.is_empty = targets.ids.empty();
  if (plan.is_empty) return plan;
  plan.order.found.insert_range(targets.ids);

  const ExclusionCheck check = exclusion_check(view, TRY(load_exclusion_rules(home, order.incoming_policy)));
  if (!order.keeps_private || !TRY(survives_privately(view, check, order, targets.ids))) {
    plan.forgotten = targets.ids;
    plan.forgotten.insert_range(targets.transactions);
  }
  if (!order.keeps_private) plan.requests = TRY(private_requests(home.state(), shared->scrubber));
  plan.report = {.ids = {targets.ids.begin(), targets.ids.end()},
                 .versions = targets.versions,
                 .files = plan.requests,
                 .also_in = {targets.spared.begin(), targets.spared.end()}};
  plan.filter.file = [shared](const std::string& path, const std::string& bytes) {
    return shared->scrubber.file(path, bytes);
  };
  plan.filter.message = [shared](const git::Id&, const std::string& text) { return shared->scrubber.message(text); };
  plan.filter.drops = [shared](const std::string& name) { return shared->scrubber.drops(name); };
  plan.on_disk = [shared, check, keeps_private = order.keeps_private](
                     const std::string& path, const std::string& bytes) -> Result<std::optional<git::File>> {
    auto after = shared->scrubber.file(path, bytes);
    if (after && keeps_private && TRY(check(path, bytes))) after.reset();
    return after;
  };
  for (const RepoHistory& repo : plan.repos) {
    auto& changed = plan.changed_files.emplace_back();
    TRY(each_file_in(repo.folder, [&](const std::string& path, const std::string& bytes) -> Result<> {
      if (!shared->scrubber.file(path, bytes)) return {};
      (order.keeps_private && TRY(check(path, bytes)) ? plan.report.kept : changed).push_back(path);
      return {};
    }));
    std::ranges::sort(changed);
    plan.report.files.append_range(changed);
  }
  std::ranges::sort(plan.report.kept);
  return plan;
}

}  // namespace

Result<PurgePlan> plan_purge(const Home& home, bool has_remote, vault::View& view, const PurgeOrder& order) {
  return order.id.empty() ? plan_file_purge(home, has_remote, view, order) : plan_record_purge(home, view, order);
}

}  // namespace memoor
