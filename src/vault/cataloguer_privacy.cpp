// Keeping the catalog's levels in step with the privacy ledger.

#include <algorithm>

#include "git/damage.hpp"
#include "record/layout.hpp"
#include "record/lookalikes.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "vault/cataloguer.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

/// Templates, and the notes that are little more than one, are shorter than this.
constexpr size_t kLongestComparedNote = 8'000;
/// How many open notes are noted for a sentence, so that it stays open if one of them is renamed.
constexpr size_t kMostWitnesses = 4;
/// A sentence in so many open notes is a template's, though it is not known which came first.
constexpr size_t kCommonFrom = 3;

}  // namespace

void Cataloguer::begin() {
  first_new_key_ = INT64_MAX;
  renamed_.clear();
  lookalikes_.clear();
  doubted_pages_.clear();
  doubted_proposals_.clear();
}

Result<Privacy> Cataloguer::remember(Side side, const Version& version) {
  const auto lesson = TRY(view_.ledger().remember(version, TRY(evidence_for(view_, side, version))));
  if (!lesson.origin.empty()) TRY(follow_rename(lesson.origin, version.path));
  for (const std::string& path : lesson.left_paths) {
    // A path is also the id by which the versions that Git has there stay closed.
    if (!TRY(view_.is_in_history(path))) TRY(view_.ledger().vacate(path));
  }
  if (side == Side::vault) find_lookalikes(version);
  if (lesson.learned == Privacy::open) return lesson.kept;

  // Its copies and earlier versions may have been read before it.
  const Record& record = version.record;
  const int64_t level = number_of(lesson.learned);
  TRY(doubt_where("id IN (?, ?) AND +privacy < ?", {record.id, record.supersedes, level}));
  TRY(doubt_where("repeat_key = ? AND +privacy < ? AND +proposal = ''", {repeat_key(record.content), level}));
  const std::string stem = Path(version.path).replace_extension();
  TRY(doubt_where("side = ?1 AND path BETWEEN ?2 || ' ' AND ?2 || '/' AND +privacy < ?3 AND +proposal = ''",
                  {number_of(side), stem, level}));
  TRY(compare_with_open_notes(record, lesson.sentences));
  return lesson.kept;
}

Result<> Cataloguer::enter_sentences(const Stored& stored) {
  const Record& record = stored.record;
  const bool is_open_note = stored.version.plain && stored.proposal.empty() && record.privacy < Privacy::sensitive;
  if (!is_open_note || record.content.size() > kLongestComparedNote) return {};
  for (const auto& [digest, size] : fingerprint_of(record).sentences) {
    TRY(database_.run("INSERT INTO open_sentences VALUES (?, ?)", {stored.key, digest}));
  }
  return {};
}

/// Whether Memoor had judged a note open before this pass: it was in the catalog, or Memoor has committed it.
Result<bool> Cataloguer::was_open_before(Key key) {
  if (key < first_new_key_) return true;
  const auto stored = TRY(view_.at(key));
  const Provenance provenance = stored ? TRY(view_.provenance(*stored)) : Provenance();
  if (!provenance.committed) return false;
  const auto commit = TRY(view_.repository(Side::vault))->commit(provenance.revision);
  return commit && commit->message.contains(kTrailerPrefix);
}

/// A private record's sentence that open notes had first, such as a template's, is no secret. Any other open note that
/// has it may be a copy, and is judged again.
Result<> Cataloguer::compare_with_open_notes(const Record& record, std::span<const Digest> sentences) {
  // A record that was open itself may have been copied then, so one note that agrees with it proves nothing.
  const auto held = TRY(view_.find(record.id));
  const bool was_open = (held && held->record.privacy < Privacy::sensitive) || TRY(view_.is_in_history(record.id));
  const std::string same_text = repeat_key(record.content);
  for (const Digest sentence : sentences) {
    auto notes = TRY(database_.all(
        R"(SELECT key, path FROM open_sentences CROSS JOIN records USING (key)
           WHERE digest = ? AND id != ? AND repeat_key != ? ORDER BY key LIMIT ?)",
        {sentence, record.id, same_text, kMostWitnesses},
        [](const sql::Row& row) { return std::pair(row.integer(0), row.text(1)); }));
    if (notes.empty()) continue;
    std::vector<std::string> witnesses;
    for (auto& [key, path] : notes) {
      if (notes.size() >= kCommonFrom || TRY(was_open_before(key))) witnesses.push_back(std::move(path));
    }
    if (witnesses.size() < (was_open ? 2U : 1U)) {
      TRY(doubt_where("key IN (SELECT key FROM open_sentences WHERE digest = ?)", {sentence}));
      continue;
    }
    for (const std::string& path : witnesses) TRY(view_.ledger().note_open_first(sentence, path));
  }
  return {};
}

/// A slip in a rule's path, or a number that a sync tool adds to a folder's name, must not leave private notes open.
void Cataloguer::find_lookalikes(const Version& version) {
  const Policy& policy = view_.policy();
  if (policy.is_closed || lies_in_own_folder(version.path)) return;
  for (const FolderRule& rule : policy.folders) {
    if (rule.privacy < Privacy::sensitive || rule.path.empty() || lies_in_own_folder(rule.path + "/")) continue;
    const auto twin = numbered_twin(version.path, rule.path);
    const auto like = twin ? twin : likely_meant(version.path, rule.path);
    if (!like || std::ranges::contains(lookalikes_, *like, &FolderRule::path)) continue;
    const FolderRule* own = closest_rule(version.path, policy.folders);
    if ((own != nullptr && lies_in(own->path, *like)) || place({}, version.path, policy).privacy >= Privacy::sensitive)
      continue;
    if (twin || !has_place(view_.folder(Side::vault), rule.path)) lookalikes_.push_back({*like, "", rule.privacy});
  }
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

Result<> Cataloguer::follow_withdrawal(const Note& note) {
  for (const Step& step : note.steps) {
    if (step.operation != kWithdrawal || !TRY(view_.ledger().is_new_withdrawal(note.transaction, step.id))) continue;
    if (!TRY(close(step.id))) continue;
    // By its text, it is known also where this device has renamed or copied it.
    for (const PastVersion& last : TRY(git::empty_if_damaged(view_.past_versions(step.id, 1)))) {
      TRY(remember(Side::vault, last.version));
    }
  }
  return {};
}

/// A private page has turned up in another folder. If that folder is new, it is the private one renamed or copied, and
/// the notes that are written in it later are private too.
Result<> Cataloguer::follow_rename(const std::string& from, const std::string& to) {
  const FolderRule* rule = kept_rule_for(from, "", view_.policy());
  if (rule == nullptr) return {};
  const Path& top = view_.folder(Side::vault);
  const bool is_copy = state_of(top / from).signature != 0;
  Path old_place = from, new_place = to;
  // A folder that keeps other pages has not been renamed.
  while (old_place.filename() == new_place.filename() && old_place.has_parent_path() && new_place.has_parent_path() &&
         lies_in(old_place.parent_path().string(), rule->path) &&
         (is_copy || !has_pages(top / old_place.parent_path()))) {
    old_place = old_place.parent_path();
    new_place = new_place.parent_path();
  }
  const std::string folder = new_place;
  // Memoor's own folders are there for new records even while they are empty.
  const bool is_own = (lies_in_own_folder(folder + "/") && !folder.contains('/')) ||
                      (lies_in_own_folder(folder) && state_of(top / (folder + ".md")).signature != 0);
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
