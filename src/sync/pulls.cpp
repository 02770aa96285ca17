#include "sync/pulls.hpp"

#include <algorithm>
#include <ranges>
#include <thread>

#include "git/ancestry.hpp"
#include "memory/summaries.hpp"
#include "support/json.hpp"
#include "sync/screening.hpp"

namespace memoor::sync {
namespace {

using vault::TransactionState;
using State = Pull::State;

/// How many are opened in one sync, and how many merged. GitHub allows 80 writes a minute.
constexpr size_t kAtOnce = 20;

access::Client forge_owner() {
  access::Client client = access::local_owner();
  client.name = "forge";
  return client;
}

bool is_at(const std::optional<vault::TransactionInfo>& entry, TransactionState stage) {
  return entry && entry->state == stage;
}

std::string branch_of(const std::string& transaction) { return std::string(git::kPendingPrefix) + transaction; }

Result<std::set<std::string>> paths_changed(const git::Repository& git, const git::Commit& commit) {
  std::set<std::string> paths;
  for (git::Change& change : TRY(git.changes(commit.parent, commit.id))) paths.insert(std::move(change.path));
  return paths;
}

}  // namespace

void Pulls::attempt(const std::function<Result<>()>& step) {
  if (forge_ != nullptr && outcome_) outcome_ = step();
}

Result<std::optional<vault::TransactionInfo>> Pulls::entry_of(const std::string& transaction) {
  return TRY(core_.vault->read())->history().transaction(transaction);
}

void Pulls::look(const std::stop_token& stop) {
  attempt([&]() -> Result<> {
    others_ = TRY(forge_->list_open(stop));
    for (const int64_t number : logbook_.pulls | std::views::keys) {
      const auto open = others_.extract(number);
      Pull pull = open ? open.mapped() : TRY(forge_->get(number));
      followed_[number] = std::move(pull);
    }
    return {};
  });
}

void Pulls::look_after_first_push(const std::stop_token& stop) {
  for (int tries = 0; !outcome_ && tries < 5; ++tries) {
    std::this_thread::sleep_for(tries * std::chrono::milliseconds(200));
    outcome_ = {};
    look(stop);
  }
}

void Pulls::forget() {
  logbook_.pulls.clear();
  std::erase_if(followed_, [](const auto& one) { return one.second.state != State::open; });
  others_.merge(followed_);
}

/// Whether the transaction was approved here as the pull request has it.
Result<bool> Pulls::landed_as_proposed(const Pull& pull) {
  const auto entry = TRY(entry_of(pull.transaction));
  const auto proposal = branch_.repository().commit(logbook_.pulls[pull.number]);
  if (!is_at(entry, TransactionState::applied) || !proposal || pull.head != proposal->id) return false;
  const auto landed = TRY(TRY(core_.vault->read())->history().body(*entry)).edits;
  return std::ranges::all_of(TRY(vault::edits_of(branch_.repository(), *proposal)), [&](const vault::Edit& edit) {
    const auto same = std::ranges::find(landed, edit.id, &vault::Edit::id);
    return !edit.after || edit.after->plain ||
           (same != landed.end() && same->after && same->after->same_as(*edit.after));
  });
}

Result<> Pulls::take_merge(const Pull& pull, const git::Id& theirs) {
  // What was changed on the forge, or is stale here, arrives as another device's work does.
  if (pull.head != logbook_.pulls[pull.number]) return {};
  if (is_at(TRY(entry_of(pull.transaction)), TransactionState::pending) &&
      !Review(core_).approve(forge_owner(), pull.transaction, Json::object())) {
    return {};
  }
  const git::Repository& git = branch_.repository();
  if (!is_at(TRY(entry_of(pull.transaction)), TransactionState::applied) || !git.commit(pull.head) ||
      !TRY(git::is_ancestor(git, pull.merge, theirs))) {
    return {};
  }
  // The approval has made the same change, and what has been done here since must not look like a conflict with it.
  const git::Commit merge = TRY(git.commit(pull.merge));
  const auto proposed = TRY(paths_changed(git, TRY(git.commit(pull.head))));
  if (!std::ranges::includes(proposed, TRY(paths_changed(git, merge)))) return {};
  TRY(branch_.join(merge.parent));
  return branch_.mark_as_merged(merge.id);
}

Result<> Pulls::take_decisions(const git::Id& theirs) {
  std::vector<const Pull*> merged;
  for (const Pull& pull : followed_ | std::views::values) {
    if (pull.state == State::merged) merged.push_back(&pull);
    if (pull.state == State::closed && is_at(TRY(entry_of(pull.transaction)), TransactionState::pending)) {
      TRY(Review(core_).reject(forge_owner(), pull.transaction, {{"reason", "Its pull request was closed"}}));
    }
  }
  // In the order in which they were merged, as each is taken with all before it.
  std::multimap<size_t, const Pull*> in_order;
  for (const Pull* pull : merged) {
    const auto later = git::count_commits(branch_.repository(), theirs, pull->merge);
    in_order.emplace(later.value_or(0), pull);
  }
  for (const Pull* pull : in_order | std::views::values | std::views::reverse) TRY(take_merge(*pull, theirs));
  TRY(branch_.join(theirs));
  for (const Pull* pull : merged) TRY(note_as_applied(*pull));
  return {};
}

/// Ends a proposal whose changes came with the forge's own commits.
Result<> Pulls::note_as_applied(const Pull& pull) {
  return core_.writer->run([&](vault::Vault& vault) -> Result<> {
    const auto entry = TRY(vault.view().history().transaction(pull.transaction));
    if (is_at(entry, TransactionState::applied)) vault.store(entry->repo).stage_removal(branch_of(entry->id));
    if (!is_at(entry, TransactionState::pending)) return {};
    vault::CommitMetadata note = TRY(vault.view().history().body(*entry)).metadata;
    note.approved_by = forge_owner().name;
    return vault.group().commit({entry->repo, std::move(note)}).transform([](const git::Id&) {});
  });
}

bool Pulls::merge_approved() {
  bool has_asked = false;
  attempt([&]() -> Result<> {
    for (auto& [number, pull] : followed_) {
      if (pull.state != State::open || tried_.size() == kAtOnce || !TRY(landed_as_proposed(pull))) continue;
      if (!tried_.insert(number).second) continue;
      has_asked = true;
      if (TRY(forge_->merge(pull))) pull = TRY(forge_->get(number));
    }
    return {};
  });
  return has_asked;
}

Result<> Pulls::close_decided() {
  std::map<std::string, git::Id> branches;
  std::vector<int64_t> ended;
  for (const auto& [number, pull] : followed_) {
    const auto entry = TRY(entry_of(pull.transaction));
    if (pull.state == State::open) {
      if (is_at(entry, TransactionState::pending) || (!tried_.contains(number) && TRY(landed_as_proposed(pull))))
        continue;
      const char* title = !entry ? "Withdrawn" : entry->state == TransactionState::applied ? "Approved in Memoor" : "";
      TRY(forge_->edit(number, State::closed, {title}));
    }
    if (!pull.transaction.empty()) branches[branch_of(pull.transaction)] = {};
    ended.push_back(number);
  }
  TRY(remote_.push(branches));
  for (const int64_t number : ended) {
    logbook_.pulls.erase(number);
    followed_.erase(number);
  }
  return {};
}

/// A forge sends descriptions on by mail, so even text that `commit_sensitive` lets into Git stays away from it.
Result<std::optional<Pulls::Proposal>> Pulls::fit_to_show(const std::string& transaction) {
  const auto view = TRY(core_.vault->read());
  const auto entry = TRY(view->history().transaction(transaction));
  if (!is_at(entry, TransactionState::pending) || entry->repo != vault::RepoId::vault) return std::nullopt;
  const vault::TransactionBody body = TRY(view->history().body(*entry));
  const auto is_private = [&](const std::optional<vault::Version>& version) {
    return version && apply_policy(version->record, version->path, view->policy()).privacy > Privacy::internal;
  };
  const auto is_hidden = [&](const vault::Edit& edit) { return is_private(edit.before) || is_private(edit.after); };
  if (std::ranges::any_of(body.edits, is_hidden)) return std::nullopt;
  // Its branch must bring along no commit that the user has since taken out of the history.
  if (!TRY(git::is_ancestor(branch_.repository(), body.commit.parent, remote_.tip()))) return std::nullopt;
  const Judge judge = judge_with(*view, TRY(owners_terms(core_)));
  if (!TRY(screen(branch_.repository(), entry->commit, judge)).empty()) return std::nullopt;
  return Proposal{transaction, entry->commit, describe(TRY(summary_for(*view, access::local_owner(), *entry)))};
}

Result<> Pulls::open_new() {
  const auto pending =
      TRY(TRY(core_.vault->read())->history().transactions(TransactionState::pending, "", "", INT32_MAX));
  auto pushed = remote_.proposals();
  std::vector<Proposal> proposals;
  std::map<std::string, git::Id> branches;
  for (const vault::TransactionInfo& entry : pending | std::views::reverse) {
    if (proposals.size() == kAtOnce) break;
    // Two devices that read one file in the inbox both propose it, and the first to push has the pull request.
    const bool is_anothers = pushed.contains(entry.id) && pushed[entry.id] != entry.commit;
    if (is_anothers || std::ranges::contains(followed_ | std::views::values, entry.id, &Pull::transaction)) continue;
    if (auto proposal = TRY(fit_to_show(entry.id))) {
      branches[branch_of(entry.id)] = proposal->commit;
      proposals.push_back(*std::move(proposal));
    }
  }
  TRY(remote_.push(branches));
  for (const Proposal& proposal : proposals) {
    const auto open = others_ | std::views::values;
    const auto known = std::ranges::find(open, proposal.transaction, &Pull::transaction);
    const auto pull = known != open.end()
                          ? *known
                          : TRY(forge_->open(proposal.transaction, short_name(branch_.name()), proposal.text));
    if (!pull) continue;
    logbook_.pulls[pull->number] = proposal.commit;
    TRY(logbook_.save(core_.options));
  }
  return {};
}

void Pulls::publish() {
  attempt([&] { return close_decided().and_then([&] { return open_new(); }); });
}

Result<> Pulls::replace() {
  forget();
  const Description blank{"Withdrawn", "The repository's history was replaced."};
  std::map<std::string, git::Id> branches;
  for (const auto& [transaction, commit] : remote_.proposals()) {
    const auto proposal = TRY(fit_to_show(transaction));
    branches[branch_of(transaction)] = proposal ? proposal->commit : "";
    for (const Pull& pull : others_ | std::views::values) {
      if (pull.transaction != transaction) continue;
      attempt([&] {
        return forge_->edit(pull.number, proposal ? State::open : State::closed, proposal ? proposal->text : blank);
      });
    }
  }
  return remote_.push(branches, Remote::Push::replace);
}

}  // namespace memoor::sync
