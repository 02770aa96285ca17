// Keeping the catalog's levels in step with the privacy ledger.

#include <algorithm>

#include "record/layout.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "vault/cataloguer.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {

void Cataloguer::begin() {
  first_new_key_ = INT64_MAX;
  renamed_.clear();
  doubted_pages_.clear();
  doubted_proposals_.clear();
}

Result<Privacy> Cataloguer::remember(Side side, const Version& version) {
  const auto lesson = TRY(view_.ledger().remember(version, TRY(evidence_for(view_, side, version))));
  if (!lesson.origin.empty()) TRY(follow_rename(lesson.origin, version.path));
  if (lesson.learned == Privacy::open) return lesson.kept;

  // Its copies and earlier versions may have been read before it.
  const Record& record = version.record;
  const int64_t level = number_of(lesson.learned);
  TRY(doubt_where("id IN (?, ?) AND +privacy < ?", {record.id, record.supersedes, level}));
  TRY(doubt_where("repeat_key = ? AND +privacy < ? AND +proposal = ''", {repeat_key(record.content), level}));
  const std::string stem = Path(version.path).replace_extension();
  TRY(doubt_where("side = ?1 AND path BETWEEN ?2 || ' ' AND ?2 || '/' AND +privacy < ?3 AND +proposal = ''",
                  {number_of(side), stem, level}));
  return lesson.kept;
}

Result<> Cataloguer::remember_unread(const std::string& path, std::string_view text) {
  for (const Version& version : versions_to_judge(path, text)) TRY(remember(Side::vault, version));
  return {};
}

Result<> Cataloguer::remember_under_new_rules() {
  if (view_.policy().kept_rules.empty()) return {};
  std::vector<Key> keys;
  TRY(database_.each("SELECT key, path, domain, privacy FROM records WHERE side = ? AND proposal = ''",
                     {number_of(Side::vault)}, [&](const sql::Row& row) {
                       const FolderRule* rule = kept_rule_for(row.view(1), row.text(2), view_.policy());
                       if (rule != nullptr && number_of(*rule->privacy) > row.integer(3))
                         keys.push_back(row.integer(0));
                     }));
  for (const Key key : keys) {
    if (const auto stored = TRY(view_.at(key))) TRY(remember(Side::vault, stored->version));
  }
  return {};
}

Result<bool> Cataloguer::close(const std::string& id) {
  const auto held = TRY(view_.find(id));
  if (held && (held->side == Side::state || is_marked_private(*held, view_.policy()))) return false;
  TRY(view_.ledger().close(id));
  TRY(doubt_where("id = ?", {id}));
  return true;
}

Result<> Cataloguer::follow_withdrawal(const Note& note, std::span<const Edit> edits) {
  for (const Step& step : note.steps) {
    if (step.operation != kWithdrawal || !TRY(view_.ledger().is_new_withdrawal(note.transaction, step.id))) continue;
    if (!TRY(close(step.id))) continue;
    const auto edit = std::ranges::find(edits, step.id, &Edit::id);
    if (edit != edits.end() && edit->before) TRY(remember(Side::vault, *edit->before));
  }
  return {};
}

/// A private page has turned up in another folder. If that folder is new, it is the private one renamed or copied, and
/// the notes that are written in it later are private too.
Result<> Cataloguer::follow_rename(const std::string& from, const std::string& to) {
  const FolderRule* rule = kept_rule_for(from, "", view_.policy());
  if (rule == nullptr) return {};
  Path old_place = from, new_place = to;
  while (old_place.filename() == new_place.filename() && old_place.has_parent_path() && new_place.has_parent_path() &&
         lies_in(old_place.parent_path().string(), rule->path)) {
    old_place = old_place.parent_path();
    new_place = new_place.parent_path();
  }
  const std::string folder = new_place;
  // Memoor's own folders are there for new records even while they are empty.
  const bool is_own =
      (lies_in_own_folder(folder + "/") && !folder.contains('/')) ||
      (lies_in_own_folder(folder) && state_of(view_.folder(Side::vault) / (folder + ".md")).signature != 0);
  if (folder == to || is_own || std::ranges::contains(renamed_, folder, &FolderRule::path)) return {};
  const bool had_notes =
      TRY(database_.integer("SELECT 1 FROM records WHERE side = ?1 AND path BETWEEN ?2 || '/' AND ?2 || '0' AND +key < "
                            "?3 AND +privacy < ?4 LIMIT 1",
                            {number_of(Side::vault), folder, first_new_key_, number_of(*rule->privacy)})) != 0;
  if (!had_notes) renamed_.push_back({folder, "", rule->privacy});
  return {};
}

Result<> Cataloguer::doubt_where(std::string_view condition, const sql::Values& values) {
  return database_.each(fmt("SELECT side, path, proposal FROM records WHERE {}", condition), values,
                        [&](const sql::Row& row) {
                          const bool is_proposed = !row.view(2).empty();
                          (is_proposed ? doubted_proposals_ : doubted_pages_)
                              .emplace(static_cast<Side>(row.integer(0)), row.text(is_proposed ? 2 : 1));
                        });
}

Result<> Cataloguer::doubt(const std::string& path) {
  return database_.each("SELECT path FROM files WHERE side = ?", {number_of(Side::vault)}, [&](const sql::Row& row) {
    if (lies_in(row.view(0), path)) doubted_pages_.emplace(Side::vault, row.text(0));
  });
}

Result<bool> Cataloguer::judge_again() {
  const auto pages = std::exchange(doubted_pages_, {}), proposals = std::exchange(doubted_proposals_, {});
  for (const auto& [side, path] : pages) {
    TRY(sign(side, path, 0));
    TRY(look_at(side, path));
  }
  for (const auto& [side, transaction] : proposals) {
    const auto entry = TRY(view_.transaction(transaction));
    if (entry && entry->stage == Stage::pending) TRY(put_proposal(side, entry->stage, entry->commit));
  }
  return !pages.empty() || !proposals.empty();
}

}  // namespace memoor::vault
