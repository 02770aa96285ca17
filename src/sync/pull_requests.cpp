#include "sync/pull_requests.hpp"

#include <algorithm>
#include <ranges>
#include <thread>

#include "git/ancestry.hpp"
#include "memory/summaries.hpp"
#include "record/secrets.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor::sync {
namespace {

using vault::TransactionState;
using State = PullRequest::State;

/// How many are opened in one sync, and how many merged. GitHub allows 80 writes a minute.
constexpr size_t kMaxPerSync = 20;
/// GitHub takes 65,536 characters.
constexpr size_t kBodyBytes = 40'000;
constexpr size_t kPartBytes = 2'500;

access::Client forge_owner() {
  access::Client client = access::local_owner();
  client.name = "forge";
  return client;
}

bool has_state(const std::optional<vault::TransactionInfo>& info, TransactionState state) {
  return info && info->state == state;
}

std::string branch_of(const std::string& transaction) { return std::string(git::kPendingPrefix) + transaction; }

Result<std::set<std::string>> paths_changed(const git::Repository& git, const git::Commit& commit) {
  std::set<std::string> paths;
  for (git::Change& change : TRY(git.changes(commit.parent, commit.id))) paths.insert(std::move(change.path));
  return paths;
}

std::string fenced(std::string_view language, std::string_view stored) {
  const std::string whole = mask_secrets(stored);
  const std::string_view text = truncate(trim(whole), kPartBytes);
  const std::string fence = fence_for(text);
  return fmt("{0}{1}\n{2}{3}\n{0}\n\n", fence, language, text, text.size() < trim(whole).size() ? " …" : "");
}

std::string_view verb_of(const TransactionSummary::Step& step) {
  if (step.operation == "ADD" && step.receipt.outcome == Outcome::added) return "Add";
  if (step.receipt.outcome == Outcome::superseded) return "Replace";
  return step.receipt.outcome == Outcome::archived ? "Archive" : "Change";
}

std::string section_of(const TransactionSummary::Step& step) {
  const Change change = step.receipt.change.value_or(Change());
  const bool is_reworded = change.before && change.after && change.before->content != change.after->content;
  std::string text = fmt("### {}\n\n", verb_of(step));
  if (is_reworded) text += "Now:\n\n" + fenced("text", change.before->content) + "Proposed:\n\n";
  if (const auto& record = change.after ? change.after : change.before) text += fenced("text", record->content);
  text += fenced("text", fmt("Record: {}\nSource: {}\nReason: {}", step.receipt.id, step.source, step.reason));
  return text +
         fmt("<details><summary>The change in full</summary>\n\n{}</details>\n\n", fenced("diff", step.receipt.diff));
}

/// All text from a client is fenced, so that it can mention nobody, close no issue and load no image.
PullRequestText describe(const TransactionSummary& proposal) {
  std::vector<const TransactionSummary::Step*> steps;
  for (const auto& step : proposal.steps) {
    if (!step.receipt.diff.empty()) steps.push_back(&step);
  }
  const bool are_alike = !steps.empty() && std::ranges::all_of(steps, [&](const auto* step) {
    return verb_of(*step) == verb_of(*steps.front());
  });
  PullRequestText text{fmt("{} {}, proposed by {}", are_alike ? verb_of(*steps.front()) : "Change",
                           steps.size() == 1 ? "a memory" : fmt("{} memories", steps.size()), proposal.client),
                       "**Merge** to approve this, or **close** to reject it.\n\n"};
  size_t shown = 0;
  for (; shown < steps.size() && text.body.size() < kBodyBytes; ++shown) text.body += section_of(*steps[shown]);
  if (shown < steps.size()) text.body += fmt("The changed files show {} more.\n\n", steps.size() - shown);
  text.body += fenced("sh", "memoor review " + proposal.id);
  return text;
}

}  // namespace

void PullRequests::attempt(const std::function<Result<>()>& step) {
  if (forge_ != nullptr && outcome_) outcome_ = step();
}

Result<> PullRequests::keep_refusal(const Error& error) {
  if (error.code == Code::revision_conflict) {
    notes_.push_back(error.message);
  } else if (error.code == Code::invalid_request) {
    refusal_ = std::unexpected(error);
  } else {
    return std::unexpected(error);
  }
  return {};
}

Result<std::optional<vault::TransactionInfo>> PullRequests::find_transaction(const std::string& transaction) {
  return TRY(reader_.snapshot())->history().transaction(transaction);
}

void PullRequests::refresh(const std::stop_token& stop) {
  attempt([&]() -> Result<> {
    unfollowed_ = TRY(forge_->list_open(stop));
    for (const int64_t number : state_.pulls | std::views::keys) {
      const auto open = unfollowed_.extract(number);
      PullRequest pull = open ? open.mapped() : TRY(forge_->get(number));
      followed_[number] = std::move(pull);
    }
    return {};
  });
}

void PullRequests::refresh_after_first_push(const std::stop_token& stop) {
  for (int tries = 0; !outcome_ && tries < 5; ++tries) {
    std::this_thread::sleep_for(tries * std::chrono::milliseconds(200));
    outcome_ = {};
    refresh(stop);
  }
}

void PullRequests::forget() {
  state_.pulls.clear();
  std::erase_if(followed_, [](const auto& one) { return one.second.state != State::open; });
  unfollowed_.merge(followed_);
}

/// Whether the transaction was approved here with the same content as the pull request.
Result<bool> PullRequests::is_applied_as_proposed(const PullRequest& pull) {
  const auto info = TRY(find_transaction(pull.transaction));
  const auto proposal = branch_.repository().commit(state_.pulls[pull.number]);
  if (!has_state(info, TransactionState::applied) || !proposal || pull.head != proposal->id) return false;
  const auto applied = TRY(TRY(reader_.snapshot())->history().body(*info)).edits;
  return std::ranges::all_of(TRY(vault::edits_of(branch_.repository(), *proposal)), [&](const vault::Edit& edit) {
    const auto same = std::ranges::find(applied, edit.id, &vault::Edit::id);
    return !edit.after || edit.after->plain ||
           (same != applied.end() && same->after && same->after->same_as(*edit.after));
  });
}

Result<> PullRequests::import_merge(const PullRequest& pull, const git::Id& theirs) {
  // A proposal that was changed on the forge, or is stale here, is merged like another device's work.
  if (pull.head != state_.pulls[pull.number]) return {};
  if (has_state(TRY(find_transaction(pull.transaction)), TransactionState::pending) &&
      !decisions_.approve(forge_owner(), pull.transaction)) {
    return {};
  }
  const git::Repository& git = branch_.repository();
  if (!has_state(TRY(find_transaction(pull.transaction)), TransactionState::applied) || !git.commit(pull.head) ||
      !TRY(git::is_ancestor(git, pull.merge, theirs))) {
    return {};
  }
  // The approval has made the same change as the merge commit, so later local edits must not conflict with that commit.
  const git::Commit merge = TRY(git.commit(pull.merge));
  const auto proposed = TRY(paths_changed(git, TRY(git.commit(pull.head))));
  if (!std::ranges::includes(proposed, TRY(paths_changed(git, merge)))) return {};
  TRY(branch_.merge(merge.parent));
  return branch_.mark_as_merged(merge.id);
}

Result<> PullRequests::import_decisions(const git::Id& theirs) {
  std::vector<const PullRequest*> merged;
  for (const PullRequest& pull : followed_ | std::views::values) {
    if (pull.state == State::merged) merged.push_back(&pull);
    if (pull.state == State::closed && has_state(TRY(find_transaction(pull.transaction)), TransactionState::pending)) {
      DecisionRequest request;
      request.reason = "Its pull request was closed";
      TRY(decisions_.reject(forge_owner(), pull.transaction, request));
    }
  }
  // Oldest merge first, since importing a merge also imports all the commits before it.
  std::multimap<size_t, const PullRequest*> in_order;
  for (const PullRequest* pull : merged) {
    const auto later = git::count_commits(branch_.repository(), theirs, pull->merge);
    in_order.emplace(later.value_or(0), pull);
  }
  for (const PullRequest* pull : in_order | std::views::values | std::views::reverse) TRY(import_merge(*pull, theirs));
  TRY(branch_.merge(theirs));
  for (const PullRequest* pull : merged) TRY(mark_applied(*pull));
  return {};
}

/// Marks a proposal as applied if its changes came with the forge's own commits.
Result<> PullRequests::mark_applied(const PullRequest& pull) {
  return writer_.run([&](vault::Vault& vault) -> Result<> {
    const auto info = TRY(vault.view().history().transaction(pull.transaction));
    if (has_state(info, TransactionState::applied)) vault.store(info->repo).stage_removal(branch_of(info->id));
    if (!has_state(info, TransactionState::pending)) return {};
    vault::CommitMetadata metadata = TRY(vault.view().history().body(*info)).metadata;
    metadata.approved_by = forge_owner().name;
    return vault.group().commit({info->repo, std::move(metadata)}).transform([](const git::Id&) {});
  });
}

bool PullRequests::merge_approved() {
  bool has_asked = false;
  attempt([&]() -> Result<> {
    for (auto& [number, pull] : followed_) {
      if (pull.state != State::open || merge_tried_.size() == kMaxPerSync || !TRY(is_applied_as_proposed(pull)))
        continue;
      if (!merge_tried_.insert(number).second) continue;
      has_asked = true;
      if (const auto merged = forge_->merge(pull)) {
        pull = TRY(forge_->get(number));
      } else {
        TRY(keep_refusal(merged.error()));
      }
    }
    return {};
  });
  return has_asked;
}

Result<> PullRequests::close_decided() {
  std::map<std::string, git::Id> branches;
  std::vector<int64_t> ended;
  for (const auto& [number, pull] : followed_) {
    const auto info = TRY(find_transaction(pull.transaction));
    if (pull.state == State::open) {
      if (has_state(info, TransactionState::pending) ||
          (!merge_tried_.contains(number) && TRY(is_applied_as_proposed(pull))))
        continue;
      const char* title = !info ? "Withdrawn" : info->state == TransactionState::applied ? "Approved in Memoor" : "";
      TRY(forge_->edit(number, State::closed, {title}));
    }
    if (!pull.transaction.empty()) branches[branch_of(pull.transaction)] = {};
    ended.push_back(number);
  }
  TRY(remote_.push(branches));
  for (const int64_t number : ended) {
    state_.pulls.erase(number);
    followed_.erase(number);
  }
  return {};
}

/// A forge sends descriptions on by mail, so even text that `commit_sensitive` lets into Git is kept from the forge.
Result<std::optional<PullRequests::Proposal>> PullRequests::publishable(const std::string& transaction) {
  const auto view = TRY(reader_.snapshot());
  const auto info = TRY(view->history().transaction(transaction));
  if (!has_state(info, TransactionState::pending) || info->repo != vault::RepoId::vault) return std::nullopt;
  const vault::TransactionBody body = TRY(view->history().body(*info));
  const auto is_private = [&](const std::optional<vault::Version>& version) {
    return version && apply_policy(version->record, version->path, view->policy()).privacy > Privacy::internal;
  };
  const auto is_hidden = [&](const vault::Edit& edit) { return is_private(edit.before) || is_private(edit.after); };
  if (std::ranges::any_of(body.edits, is_hidden)) return std::nullopt;
  // The proposal's branch must not include a commit that the user has since taken out of the history.
  if (!TRY(git::is_ancestor(branch_.repository(), body.commit.parent, remote_.tip()))) return std::nullopt;
  const ExclusionCheck check = exclusion_check(*view, TRY(load_exclusion_rules(settings_.home)));
  if (!TRY(scan_commit(branch_.repository(), info->commit, check)).empty()) return std::nullopt;
  return Proposal{transaction, info->commit, describe(TRY(summary_for(*view, access::local_owner(), *info)))};
}

Result<> PullRequests::open_new() {
  const auto pending =
      TRY(TRY(reader_.snapshot())->history().transactions(TransactionState::pending, "", "", INT32_MAX));
  auto pushed = remote_.proposals();
  std::vector<Proposal> proposals;
  std::map<std::string, git::Id> branches;
  for (const vault::TransactionInfo& info : pending | std::views::reverse) {
    if (proposals.size() == kMaxPerSync) break;
    // Two devices that read one file in the inbox both propose it, and the first to push has the pull request.
    const bool is_from_other_device = pushed.contains(info.id) && pushed[info.id] != info.commit;
    if (is_from_other_device ||
        std::ranges::contains(followed_ | std::views::values, info.id, &PullRequest::transaction))
      continue;
    if (auto proposal = TRY(publishable(info.id))) {
      branches[branch_of(info.id)] = proposal->commit;
      proposals.push_back(*std::move(proposal));
    }
  }
  TRY(remote_.push(branches));
  for (const Proposal& proposal : proposals) {
    const auto open = unfollowed_ | std::views::values;
    const auto known = std::ranges::find(open, proposal.transaction, &PullRequest::transaction);
    const Result<PullRequest> pull =
        known != open.end() ? *known
                            : forge_->open(proposal.transaction, short_branch_name(branch_.name()), proposal.text);
    if (!pull) {
      TRY(keep_refusal(pull.error()));
      continue;
    }
    state_.pulls[pull->number] = proposal.commit;
    TRY(state_.save(settings_));
  }
  return {};
}

void PullRequests::publish() {
  attempt([&] { return close_decided().and_then([&] { return open_new(); }); });
}

Result<> PullRequests::replace() {
  forget();
  const PullRequestText blank{"Withdrawn", "The repository's history was replaced."};
  std::map<std::string, git::Id> branches;
  for (const auto& [transaction, commit] : remote_.proposals()) {
    const auto proposal = TRY(publishable(transaction));
    branches[branch_of(transaction)] = proposal ? proposal->commit : "";
    for (const PullRequest& pull : unfollowed_ | std::views::values) {
      if (pull.transaction != transaction) continue;
      attempt([&] {
        return forge_->edit(pull.number, proposal ? State::open : State::closed, proposal ? proposal->text : blank);
      });
    }
  }
  return remote_.push(branches, Remote::Push::replace);
}

}  // namespace memoor::sync
