#include "vault/withdrawal.hpp"

#include <algorithm>
#include <ranges>

#include "record/withholding.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

constexpr size_t kMostVersionsMoved = 100'000;

Result<> plan_departures(View& view, Store& vault, Withdrawal& withdrawal) {
  std::vector<Edit> removals;
  removals.reserve(withdrawal.records.size());
  for (const Version& version : withdrawal.records) removals.push_back({version.record.id, version});
  withdrawal.departures = TRY(files_for(removals, [&](const std::string& path) { return vault.read(path); }));
  for (const auto& [path, rest] : withdrawal.departures) {
    if (!rest || TRY(vault.is_committed(path))) continue;
    if (secret_in(path, *rest) || conflict_in(path, *rest) || TRY(private_text_in(view, path, *rest))) {
      return fail(Code::forbidden, fmt("The page {} has edits by hand that must stay out of Git.", quote(path)),
                  "Set `privacy` in the record's header by hand, which closes it where it is.");
    }
  }
  return {};
}

Result<> plan_arrivals(View& view, Store& state, const Version& present, Withdrawal& withdrawal) {
  std::vector<Version> versions;
  for (PastVersion& past : TRY(view.past_versions(present.record.id, kMostVersionsMoved)) | std::views::reverse) {
    versions.push_back(std::move(past.version));
  }
  versions.push_back(present);
  const auto read = [&](const std::string& path) -> Result<std::optional<std::string>> {
    return withdrawal.pages.contains(path) ? withdrawal.pages.at(path) : TRY(state.read(path));
  };
  for (std::optional<Version> before; Version& version : versions) {
    if (before && before->same_as(version)) continue;
    const Edit edit{present.record.id, std::exchange(before, version), std::move(version)};
    auto files = TRY(files_for({&edit, 1}, read));
    for (const git::File& file : files) withdrawal.pages[file.path] = file.bytes;
    withdrawal.arrivals.push_back(std::move(files));
  }
  return {};
}

/// The vault's committed records of which the private store's history has the very same version.
Result<std::vector<Version>> left_behind(View& view) {
  std::vector<Version> found;
  const auto copies =
      TRY(view.database().all("SELECT id, path, block FROM records WHERE copy AND +side = ?", {number_of(Side::vault)},
                              [](const sql::Row& row) { return find_version(row.text(1), row.view(2), row.view(0)); }));
  for (const auto& copy : copies) {
    if (!copy || !TRY(view.provenance({.version = *copy, .record = copy->record})).committed) continue;
    const bool has_arrived = TRY(view.database().integer("SELECT 1 FROM versions JOIN commits USING (sequence) WHERE "
                                                         "versions.id = ? AND hash = ? AND side = ? LIMIT 1",
                                                         {copy->record.id, copy->hash(), number_of(Side::state)})) != 0;
    const auto same_id = [&](const Version& one) { return one.record.id == copy->record.id; };
    if (has_arrived && std::ranges::none_of(found, same_id)) found.push_back(*copy);
  }
  return found;
}

}  // namespace

Result<Withdrawal> plan_withdrawal(View& view, Store& vault, Store& state, std::span<const Edit> edits) {
  Withdrawal withdrawal;
  for (const Edit& edit : edits) {
    const auto held = edit.before ? TRY(view.find(edit.id)) : std::nullopt;
    if (!held || held->side != Side::vault) continue;
    TRY(plan_arrivals(view, state, withdrawal.records.emplace_back(held->version), withdrawal));
  }
  TRY(plan_departures(view, vault, withdrawal));
  return withdrawal;
}

Result<Withdrawal> plan_unfinished_withdrawal(View& view, Store& vault) {
  Withdrawal withdrawal{.records = TRY(left_behind(view))};
  TRY(plan_departures(view, vault, withdrawal));
  return withdrawal;
}

Result<std::vector<Note>> plan_announcements(View& view, const git::Id& published) {
  std::vector<Note> notes;
  const git::Repository* git = TRY(view.repository(Side::vault));
  if (published.empty() || !git->commit(published)) return notes;
  const auto marked = TRY(view.database().all(
      R"(SELECT DISTINCT key, versions.path FROM records INDEXED BY records_marked CROSS JOIN versions USING (id)
         WHERE written_privacy > 1 AND side = ? AND proposal = '')",
      {number_of(Side::vault)}, [](const sql::Row& row) { return std::pair(row.integer(0), row.text(1)); }));
  for (const auto& [key, path] : marked) {
    const auto stored = TRY(view.at(key));
    if (!stored || !is_marked_private(*stored, view.policy())) continue;
    const auto theirs = find_version(path, TRY(git->blob(TRY(git->blob_at(published, path)))), stored->record.id);
    if (!theirs || place(theirs->record, path, view.policy()).privacy >= Privacy::sensitive) continue;
    Note note{"tx-" + sha256(stored->record.id + theirs->hash()).substr(0, 14), "owner"};
    note.steps.push_back({std::string(kWithdrawal), stored->record.id, "archived"});
    if (!TRY(view.transaction(note.transaction))) notes.push_back(std::move(note));
  }
  return notes;
}

Result<bool> has_unfinished_withdrawal(View& view) { return !TRY(left_behind(view)).empty(); }

}  // namespace memoor::vault
