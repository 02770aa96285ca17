// Planning the purge of what was committed though it must stay out of Git. No file on the disk changes.

#include <algorithm>

#include "git/ancestry.hpp"
#include "purge/plan.hpp"
#include "purge/scrubber.hpp"
#include "record/git_exclusion.hpp"
#include "sync/screening.hpp"

namespace memoor {
namespace {

/// What halts sync comes first and alone, since the remote's history need not be replaced for it.
Result<std::set<std::string>> choose_files(const Core& core, const git::Repository& git, const Judge& judge) {
  std::vector<sync::Sighting> found;
  if (!core.options.sync.remote.empty()) {
    const auto unsent = TRY(sync::unsent_commits(core, git));
    found = TRY(sync::screen(git, unsent, judge));
  }
  if (found.empty()) {
    const auto all = TRY(git::commits_between(git, {}, TRY(git.head()).commit));
    found = TRY(sync::screen(git, all, judge));
  }
  std::set<std::string> names;
  for (const sync::Sighting& sighting : found) names.insert(sighting.name());
  return names;
}

/// Only the messages of commits that change anyway are edited, so that no earlier commit gets a new id.
class MessageEdits {
 public:
  /// For a file whose very name must go.
  void hide(const std::string& path) {
    targets_.own_paths.insert(path);
    targets_.names.insert(Path(path).filename());
  }

  Result<> read(const git::History& history, const git::History::Filter& filter, const std::set<std::string>& names) {
    std::vector<vault::CommitMetadata> notes;
    for (const git::Id& id : history.commits()) {
      if (names.contains(sync::Sighting{id}.name())) with_secrets_.insert(id);
      const git::Commit commit = TRY(history.repository().commit(id));
      bool adds = false, follows = false;
      for (const git::Change& change : TRY(history.repository().changes(commit.parent, id))) {
        adds = adds || filter.dropped_versions.contains({change.path, change.after});
        follows = follows || filter.dropped_versions.contains({change.path, change.before});
      }
      if (!adds && !follows) continue;
      changed_.insert(id);
      auto note = vault::parse_commit_metadata(commit.message);
      if (!note) continue;
      if (adds) emptied_.insert(note->transaction);
      for (const vault::Step& step : note->steps) {
        if (adds && !step.id.empty() && targets_.own_paths.contains(step.path)) targets_.ids.insert(step.id);
      }
      notes.push_back(*std::move(note));
    }
    const auto is_hidden = [&](const vault::Step& step) { return targets_.ids.contains(step.id); };
    for (const vault::CommitMetadata& note : notes) {
      if (std::ranges::all_of(note.steps, is_hidden)) targets_.transactions.insert(note.transaction);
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

}  // namespace

Result<PurgePlan> plan_file_purge(const Core& core, vault::View& view, const PurgeOrder& order) {
  if (view.policy().is_closed) {
    return fail(Code::unavailable, "POLICY.md cannot be read, so it is not known which files are private.",
                "Mend it. `memoor status` says what is wrong.");
  }
  PurgePlan plan{.order = order};
  const Path& folder = view.folder(vault::RepoId::vault);
  const git::History& history = plan.sites.emplace_back(folder, TRY(git::History::read(folder))).history;
  const Judge judge = judge_with(view, TRY(terms_of(core, order)));
  std::set<std::string>& names = plan.order.files;
  if (names.empty()) names = TRY(choose_files(core, history.repository(), judge));

  const auto edits = std::make_shared<MessageEdits>();
  Result<> judged;
  const auto take = [&](const std::string& path, const std::string& bytes) {
    const auto objection = judge(path, bytes);
    if (!objection) judged = std::unexpected(objection.error());
    if (!objection || !*objection) return;
    plan.filter.dropped_versions.emplace(path, git::blob_id(bytes));
    if ((*objection)->ground == Ground::privacy || secret_problem(path, "")) edits->hide(path);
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

}  // namespace memoor
