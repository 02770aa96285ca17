#include "vault/history_indexer.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "git/ancestry.hpp"
#include "git/damage.hpp"
#include "vault/origin.hpp"

namespace memoor::vault {
namespace {

/// Removes the first commit that is not in `kept`, and all commits that were added after it.
Result<> remove_commits_not_in(sql::Database& database, RepoId repo, std::vector<git::Id> kept) {
  std::ranges::sort(kept);
  int64_t first = INT64_MAX;
  TRY(database.each("SELECT sequence, id FROM commits WHERE side = ?", {number_of(repo)}, [&](const sql::Row& row) {
    if (!std::ranges::binary_search(kept, row.text(1))) first = std::min(first, row.integer(0));
  }));
  const sql::Values gone = {number_of(repo), first};
  TRY(database.run(
      "DELETE FROM transactions WHERE commit_id IN (SELECT id FROM commits WHERE side = ? AND sequence >= ?)", gone));
  TRY(database.run(
      "DELETE FROM versions WHERE sequence IN (SELECT sequence FROM commits WHERE side = ? AND sequence >= ?)", gone));
  return database.run("DELETE FROM commits WHERE side = ? AND sequence >= ?", gone);
}

/// A commit's edits against each of its parents, without those that are already the latest in the catalog. So a record
/// that a merge only passes on keeps the revision that it got on the other device.
Result<std::vector<Edit>> new_edits_in(sql::Database& database, RepoId repo, const git::Repository& git,
                                       const git::Commit& commit) {
  std::vector<Edit> edits = TRY(edits_of(git, commit)), new_edits;
  for (const git::Id& other : commit.merged) {
    if (git.commit(other)) edits.append_range(TRY(edits_of(git, {.id = commit.id, .parent = other})));
  }
  std::set<std::pair<std::string, std::string>> seen;
  for (Edit& edit : edits) {
    const std::string& path = (edit.after ? edit.after : edit.before)->path;
    if (!seen.emplace(edit.id, path).second) continue;
    const auto latest = TRY(database.one(
        R"(SELECT hash FROM versions JOIN commits USING (sequence)
           WHERE versions.id = ? AND side = ? AND path = ? ORDER BY versions.sequence DESC LIMIT 1)",
        {edit.id, number_of(repo), path}, sql::first_text));
    if (latest.value_or("") != (edit.after ? edit.after->hash() : "")) new_edits.push_back(std::move(edit));
  }
  return new_edits;
}

}  // namespace

Result<> HistoryIndexer::add_transaction(RepoId repo, TransactionState state, const git::Commit& commit,
                                         const CommitMetadata& metadata) {
  TRY(remove_proposal(metadata.transaction));
  return database_.run("REPLACE INTO transactions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                       {metadata.transaction, number_of(repo), number_of(state), commit.id, metadata.client,
                        metadata.fingerprint, metadata.undoes, commit.time});
}

Result<> HistoryIndexer::add_commit(RepoId repo, const git::Commit& commit, std::span<const Edit> edits) {
  const auto metadata = parse_commit_metadata(commit.message);
  TRY(database_.run("INSERT INTO commits VALUES (NULL, ?, ?, ?, ?)",
                    {number_of(repo), commit.id, commit.time, metadata.has_value()}));
  const int64_t sequence = database_.last_rowid();

  // Versions are added in the order of the request, so that a rebuilt catalog orders the records in the same way.
  std::map<std::string_view, size_t> order;
  if (metadata) {
    for (const Step& step : metadata->steps) order.try_emplace(step.id, order.size());
  }
  auto sorted = std::ranges::to<std::vector>(edits | std::views::transform([](const Edit& edit) { return &edit; }));
  std::ranges::stable_sort(sorted, {}, [&](const Edit* edit) { return order[edit->id]; });
  for (const Edit* edit : sorted) {
    constexpr const char* kInsert = "INSERT INTO versions VALUES (?, ?, ?, ?)";
    // A restored version leaves its temporary page, but its record was never removed.
    const bool leaves_page = edit->before && (!edit->after || edit->after->path != edit->before->path);
    if (leaves_page && !is_restoration(commit.message)) {
      TRY(database_.run(kInsert, {edit->id, sequence, edit->before->path, ""}));
    }
    if (edit->after) TRY(database_.run(kInsert, {edit->id, sequence, edit->after->path, edit->after->hash()}));
  }
  if (!metadata) return {};
  TRY(privacy_.follow_withdrawal(*metadata));
  // A merge on a forge brings in the proposal's own commit. It must not replace the approval, which has more metadata.
  const auto known = metadata->approved_by.empty() ? TRY(history_.transaction(metadata->transaction)) : std::nullopt;
  return known && known->state == TransactionState::applied
             ? Result<>()
             : add_transaction(repo, TransactionState::applied, commit, *metadata);
}

Result<> HistoryIndexer::follow_history(RepoId repo, const git::Id& head) {
  const git::Id known_head = TRY(history_.head(repo));
  if (head == known_head) return {};
  const git::Repository* git = TRY(history_.repository(repo));
  // Damage must not keep the files from being read, so a lost commit is treated as one that changed nothing.
  if (!head.empty() && TRY(git::empty_if_damaged(git->commit(head))).id.empty()) return {};
  bool extends = known_head.empty();
  const auto is_known = [&](const git::Id& id) -> Result<bool> {
    extends = extends || id == known_head;
    return TRY(database_.integer("SELECT count(*) FROM commits WHERE id = ? AND +side = ?", {id, number_of(repo)})) > 0;
  };
  git::Ancestors missing = TRY(git::ancestors_of(*git, head, is_known));
  if (!extends) {
    TRY(remove_commits_not_in(database_, repo, TRY(git::ancestors_of(*git, head)).commits));
    missing = TRY(git::ancestors_of(*git, head, is_known));
  }
  for (const git::Id& id : missing.commits) {
    git::Commit commit = TRY(git->commit(id));
    if (missing.absent.contains(commit.parent)) commit.parent.clear();
    const auto edits = missing.has_merges ? new_edits_in(database_, repo, *git, commit) : edits_of(*git, commit);
    if (!edits && !git::is_damage(edits.error())) return std::unexpected(edits.error());
    TRY(add_commit(repo, commit, edits ? std::span<const Edit>(*edits) : std::span<const Edit>()));
  }
  if (!missing.has_merges) return {};
  return set_catalog_setting(database_, "last merge",
                             std::to_string(TRY(database_.integer("SELECT max(sequence) FROM commits"))));
}

Result<> HistoryIndexer::remove_proposal(const std::string& transaction) {
  TRY(records_.remove_proposed(transaction));
  return database_.run("DELETE FROM transactions WHERE id = ? AND stage != ?",
                       {transaction, number_of(TransactionState::applied)});
}

Result<> HistoryIndexer::add_proposal(RepoId repo, TransactionState state, const git::Id& commit) {
  if (state == TransactionState::rejected) {
    const git::Commit rejection = TRY(TRY(history_.repository(repo))->commit(commit));
    const auto metadata = parse_commit_metadata(rejection.message);
    return metadata ? add_transaction(repo, state, rejection, *metadata) : Result<>();
  }
  TransactionBody body = TRY(history_.body({.repo = repo, .state = state, .commit = commit}));
  if (body.metadata.transaction.empty()) return {};
  TRY(add_transaction(repo, state, body.commit, body.metadata));
  for (Edit& edit : body.edits) {
    if (!edit.after || is_retired(edit.after->record.status)) continue;
    TRY(records_.add_proposed(repo, *std::move(edit.after), body.commit.time, body.metadata));
  }
  return {};
}

Result<> HistoryIndexer::follow_proposals(RepoId repo) {
  const git::Repository* git = TRY(history_.repository(repo));
  std::map<std::string, std::pair<TransactionState, git::Id>> named;
  for (const auto& [state, prefix] : {std::pair(TransactionState::pending, git::kPendingPrefix),
                                      {TransactionState::rejected, git::kRejectedPrefix}}) {
    for (const auto& [id, commit] : TRY(git->references(std::string(prefix)))) named[id] = {state, commit};
  }
  for (const TransactionState state : {TransactionState::pending, TransactionState::rejected}) {
    for (const TransactionInfo& known : TRY(history_.transactions(state, "", "", INT32_MAX))) {
      const auto found = named.find(known.id);
      const bool is_current = found != named.end() && found->second == std::pair(state, known.commit);
      if (known.repo == repo && !is_current) TRY(remove_proposal(known.id));
    }
  }
  for (const auto& [id, reference] : named) {
    if (TRY(history_.transaction(id))) continue;
    // A branch that the user made may have such a name too.
    const auto commit = git->commit(reference.second);
    const auto metadata = commit ? parse_commit_metadata(commit->message) : std::nullopt;
    if (!metadata || metadata->transaction != id) continue;
    TRY(git::empty_if_damaged(add_proposal(repo, reference.first, reference.second)));
  }
  return {};
}

}  // namespace memoor::vault
