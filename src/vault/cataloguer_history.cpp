// Keeping the catalog's commits and proposals.

#include <algorithm>
#include <ranges>
#include <set>

#include "git/ancestry.hpp"
#include "git/damage.hpp"
#include "vault/cataloguer.hpp"

namespace memoor::vault {
namespace {

/// Forgets the first commit that is not among these, and all that were added after it.
Result<> forget_commits_beyond(sql::Database& database, Side side, std::vector<git::Id> kept) {
  std::ranges::sort(kept);
  int64_t first = INT64_MAX;
  TRY(database.each("SELECT sequence, id FROM commits WHERE side = ?", {number_of(side)}, [&](const sql::Row& row) {
    if (!std::ranges::binary_search(kept, row.text(1))) first = std::min(first, row.integer(0));
  }));
  const sql::Values gone = {number_of(side), first};
  TRY(database.run(
      "DELETE FROM transactions WHERE commit_id IN (SELECT id FROM commits WHERE side = ? AND sequence >= ?)", gone));
  TRY(database.run(
      "DELETE FROM versions WHERE sequence IN (SELECT sequence FROM commits WHERE side = ? AND sequence >= ?)", gone));
  return database.run("DELETE FROM commits WHERE side = ? AND sequence >= ?", gone);
}

/// A commit's edits against each of its parents, less those that the catalog has as the latest already. So a record
/// that a merge only passes on keeps the revision that it got on the other device.
Result<std::vector<Edit>> news_in(sql::Database& database, Side side, const git::Repository& git,
                                  const git::Commit& commit) {
  std::vector<Edit> edits = TRY(edits_of(git, commit)), news;
  for (const git::Id& other : commit.merged) {
    if (git.commit(other)) edits.append_range(TRY(edits_of(git, {.id = commit.id, .parent = other})));
  }
  std::set<std::pair<std::string, std::string>> met;
  for (Edit& edit : edits) {
    const std::string& path = (edit.after ? edit.after : edit.before)->path;
    if (!met.emplace(edit.id, path).second) continue;
    const auto latest = TRY(database.one(
        R"(SELECT hash FROM versions JOIN commits USING (sequence)
           WHERE versions.id = ? AND side = ? AND path = ? ORDER BY versions.sequence DESC LIMIT 1)",
        {edit.id, number_of(side), path}, [](const sql::Row& row) { return row.text(0); }));
    if (latest.value_or("") != (edit.after ? edit.after->hash() : "")) news.push_back(std::move(edit));
  }
  return news;
}

}  // namespace

Result<> Cataloguer::put_transaction(Side side, Stage stage, const git::Commit& commit, const Note& note) {
  TRY(drop_proposal(note.transaction));
  return database_.run("REPLACE INTO transactions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                       {note.transaction, number_of(side), number_of(stage), commit.id, note.client, note.fingerprint,
                        note.undoes, commit.time});
}

Result<> Cataloguer::add_commit(Side side, const git::Commit& commit, std::span<const Edit> edits) {
  const auto note = read_note(commit.message);
  TRY(database_.run("INSERT INTO commits VALUES (NULL, ?, ?, ?, ?)",
                    {number_of(side), commit.id, commit.time, note.has_value()}));
  const int64_t sequence = database_.last_rowid();

  // In the order of the request, which a rebuilt catalog gives the records again.
  std::map<std::string_view, size_t> order;
  if (note) {
    for (const Step& step : note->steps) order.try_emplace(step.id, order.size());
  }
  auto sorted = std::ranges::to<std::vector>(edits | std::views::transform([](const Edit& edit) { return &edit; }));
  std::ranges::stable_sort(sorted, {}, [&](const Edit* edit) { return order[edit->id]; });
  for (const Edit* edit : sorted) {
    constexpr const char* kInsert = "INSERT INTO versions VALUES (?, ?, ?, ?)";
    if (edit->before && (!edit->after || edit->after->path != edit->before->path)) {
      TRY(database_.run(kInsert, {edit->id, sequence, edit->before->path, ""}));
    }
    if (edit->after) TRY(database_.run(kInsert, {edit->id, sequence, edit->after->path, edit->after->hash()}));
  }
  if (!note) return {};
  TRY(follow_withdrawal(*note));
  // A forge's merge brings the proposal's own commit, which says less than the approval does.
  const auto known = note->approved_by.empty() ? TRY(view_.transaction(note->transaction)) : std::nullopt;
  return known && known->stage == Stage::applied ? Result<>() : put_transaction(side, Stage::applied, commit, *note);
}

Result<> Cataloguer::follow_history(Side side, const git::Id& head) {
  const git::Id known_head = TRY(view_.head(side));
  if (head == known_head) return {};
  const git::Repository* git = TRY(view_.repository(side));
  // Damage must not keep the files from being read, so what is lost counts as a commit that changed nothing.
  if (!head.empty() && TRY(git::empty_if_damaged(git->commit(head))).id.empty()) return {};
  bool extends = known_head.empty();
  const auto is_known = [&](const git::Id& id) -> Result<bool> {
    extends = extends || id == known_head;
    return TRY(database_.integer("SELECT count(*) FROM commits WHERE id = ? AND +side = ?", {id, number_of(side)})) > 0;
  };
  git::Lineage missing = TRY(git::lineage(*git, head, is_known));
  if (!extends) {
    TRY(forget_commits_beyond(database_, side, TRY(git::lineage(*git, head)).commits));
    missing = TRY(git::lineage(*git, head, is_known));
  }
  for (const git::Id& id : missing.commits) {
    git::Commit commit = TRY(git->commit(id));
    if (missing.absent.contains(commit.parent)) commit.parent.clear();
    const auto edits = missing.has_merges ? news_in(database_, side, *git, commit) : edits_of(*git, commit);
    if (!edits && !git::is_damage(edits.error())) return std::unexpected(edits.error());
    TRY(add_commit(side, commit, edits ? std::span<const Edit>(*edits) : std::span<const Edit>()));
  }
  if (!missing.has_merges) return {};
  return set("last merge", std::to_string(TRY(database_.integer("SELECT max(sequence) FROM commits"))));
}

Result<> Cataloguer::drop_proposal(const std::string& transaction) {
  const auto records =
      TRY(database_.all("SELECT key, id FROM records WHERE proposal = ? AND proposal != ''", {transaction},
                        [](const sql::Row& row) { return std::pair(row.integer(0), row.text(1)); }));
  for (const auto& [key, id] : records) TRY(erase(key, id));
  return database_.run("DELETE FROM transactions WHERE id = ? AND stage != ?",
                       {transaction, number_of(Stage::applied)});
}

Result<> Cataloguer::put_proposal(Side side, Stage stage, const git::Id& commit) {
  if (stage == Stage::rejected) {
    const git::Commit rejection = TRY(TRY(view_.repository(side))->commit(commit));
    const auto note = read_note(rejection.message);
    return note ? put_transaction(side, stage, rejection, *note) : Result<>();
  }
  TransactionBody body = TRY(view_.body({.side = side, .stage = stage, .commit = commit}));
  if (body.note.transaction.empty()) return {};
  TRY(put_transaction(side, stage, body.commit, body.note));
  for (Edit& edit : body.edits) {
    if (!edit.after || is_retired(edit.after->record.status)) continue;
    Stored stored = TRY(stored_from(side, *std::move(edit.after), body.commit.time, &body.note));
    TRY(insert(std::move(stored)));
  }
  return {};
}

Result<> Cataloguer::follow_proposals(Side side) {
  const git::Repository* git = TRY(view_.repository(side));
  std::map<std::string, std::pair<Stage, git::Id>> named;
  for (const auto& [stage, prefix] :
       {std::pair(Stage::pending, git::kPendingPrefix), {Stage::rejected, git::kRejectedPrefix}}) {
    for (const auto& [id, commit] : TRY(git->references(std::string(prefix)))) named[id] = {stage, commit};
  }
  for (const Stage stage : {Stage::pending, Stage::rejected}) {
    for (const TransactionEntry& known : TRY(view_.transactions(stage, "", "", INT32_MAX))) {
      const auto found = named.find(known.id);
      const bool stands = found != named.end() && found->second == std::pair(stage, known.commit);
      if (known.side == side && !stands) TRY(drop_proposal(known.id));
    }
  }
  for (const auto& [id, reference] : named) {
    if (TRY(view_.transaction(id))) continue;
    // Someone's own branch may have such a name.
    const auto commit = git->commit(reference.second);
    const auto note = commit ? read_note(commit->message) : std::nullopt;
    if (!note || note->transaction != id) continue;
    TRY(git::empty_if_damaged(put_proposal(side, reference.first, reference.second)));
  }
  return {};
}

}  // namespace memoor::vault
