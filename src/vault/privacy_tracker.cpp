#include "vault/privacy_tracker.hpp"

#include <algorithm>

#include "git/damage.hpp"
#include "git/work_tree.hpp"
#include "record/policy.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor::vault {
namespace {

/// Only notes up to this size are compared by sentence. Templates, and notes that add little to a template, are
/// shorter.
constexpr size_t kLongestComparedNote = 8'000;
/// How many open notes the ledger records for a sentence, so that the sentence stays open if one note is renamed.
constexpr size_t kMaxOpenNotes = 4;
/// A sentence in this many open notes counts as part of a template, even if it is not known which note came first.
constexpr size_t kCommonFrom = 3;

}  // namespace

void PrivacyTracker::begin_pass() {
  first_new_key_ = INT64_MAX;
  renamed_.clear();
  lookalikes_.clear();
  stale_ = {};
}

Result<Privacy> PrivacyTracker::remember(RepoId repo, const Version& version) {
  const auto outcome = TRY(view_.ledger().remember(version, TRY(evidence_for(view_, repo, version))));
  if (!outcome.origin.empty()) TRY(follow_rename(outcome.origin, version.path));
  for (const std::string& path : outcome.left_paths) {
    // If Git has versions at this path, the ledger must keep the path, which is the id that keeps them closed.
    if (!TRY(view_.history().is_in_history(path))) TRY(view_.ledger().release_path(path));
  }
  if (repo == RepoId::vault) find_lookalikes(version);
  if (outcome.learned == Privacy::open) return outcome.kept;

  // Copies and earlier versions of this record may have been indexed before it.
  const Record& record = version.record;
  const int64_t level = number_of(outcome.learned);
  TRY(mark_stale_where("id IN (?, ?) AND +privacy < ?", {record.id, record.supersedes, level}));
  TRY(mark_stale_where("repeat_key = ? AND +privacy < ? AND +proposal = ''", {repeat_key(record.content), level}));
  const std::string stem = Path(version.path).replace_extension();
  TRY(mark_stale_where("side = ?1 AND path BETWEEN ?2 || ' ' AND ?2 || '/' AND +privacy < ?3 AND +proposal = ''",
                       {number_of(repo), stem, level}));
  TRY(compare_with_open_notes(record, outcome.sentences));
  return outcome.kept;
}

Result<> PrivacyTracker::add_record(const StoredRecord& stored) {
  first_new_key_ = std::min(first_new_key_, stored.key);
  const Record& record = stored.record;
  const bool is_open_note = stored.version.plain && stored.proposal.empty() && record.privacy < Privacy::sensitive;
  if (!is_open_note || record.content.size() > kLongestComparedNote) return {};
  for (const auto& [digest, size] : fingerprint_of(record).sentences) {
    TRY(database_.run("INSERT INTO open_sentences VALUES (?, ?)", {stored.key, digest}));
  }
  return {};
}

/// Whether a note was known to be open before this pass: it was in the catalog, or Memoor has committed it.
Result<bool> PrivacyTracker::was_open_before(Key key) {
  if (key < first_new_key_) return true;
  const auto stored = TRY(view_.at(key));
  const Provenance provenance = stored ? TRY(view_.history().provenance(*stored)) : Provenance();
  if (!provenance.committed) return false;
  const auto commit = TRY(view_.repository(RepoId::vault))->commit(provenance.revision);
  return commit && commit->message.contains(kTrailerPrefix);
}

/// A sentence of a private record is no secret if open notes had it first, as with a template. Otherwise each open note
/// with that sentence may be a copy, and is indexed again.
Result<> PrivacyTracker::compare_with_open_notes(const Record& record, std::span<const Digest> sentences) {
  // If this record used to be open, it may have been copied then. So two other notes are needed as proof, not one.
  const auto held = TRY(view_.find(record.id));
  const bool was_open =
      (held && held->record.privacy < Privacy::sensitive) || TRY(view_.history().is_in_history(record.id));
  const std::string same_text = repeat_key(record.content);
  for (const Digest sentence : sentences) {
    auto notes = TRY(database_.all(
        R"(SELECT key, path FROM open_sentences CROSS JOIN records USING (key)
           WHERE digest = ? AND id != ? AND repeat_key != ? ORDER BY key LIMIT ?)",
        {sentence, record.id, same_text, kMaxOpenNotes},
        [](const sql::Row& row) { return std::pair(row.integer(0), row.text(1)); }));
    if (notes.empty()) continue;
    std::vector<std::string> earlier_notes;
    for (auto& [key, path] : notes) {
      if (notes.size() >= kCommonFrom || TRY(was_open_before(key))) earlier_notes.push_back(std::move(path));
    }
    if (earlier_notes.size() < (was_open ? 2U : 1U)) {
      TRY(mark_stale_where("key IN (SELECT key FROM open_sentences WHERE digest = ?)", {sentence}));
      continue;
    }
    for (const std::string& path : earlier_notes) TRY(view_.ledger().record_open_sentence(sentence, path));
  }
  return {};
}

/// A typo in a rule's path, or a number that a sync tool adds to a folder's name, must not leave private notes open.
void PrivacyTracker::find_lookalikes(const Version& version) {
  const Policy& policy = view_.policy();
  if (policy.is_closed || is_in_memoor_folder(version.path)) return;
  for (const FolderRule& rule : policy.folders) {
    if (rule.privacy < Privacy::sensitive || rule.path.empty() || is_in_memoor_folder(rule.path + "/")) continue;
    const auto numbered = find_numbered_copy(version.path, rule.path);
    const auto lookalike = numbered ? numbered : find_intended_path(version.path, rule.path);
    if (!lookalike || std::ranges::contains(lookalikes_, *lookalike, &FolderRule::path)) continue;
    const FolderRule* own = closest_rule(version.path, policy.folders);
    if ((own != nullptr && is_path_under(own->path, *lookalike)) ||
        apply_policy({}, version.path, policy).privacy >= Privacy::sensitive)
      continue;
    if (numbered || !exists_in_any_case(view_.folder(RepoId::vault), rule.path))
      lookalikes_.push_back({*lookalike, "", rule.privacy});
  }
}

Result<> PrivacyTracker::remember_unread(const std::string& path, std::string_view text) {
  for (const Version& version : versions_to_assess(path, text)) TRY(remember(RepoId::vault, version));
  return {};
}

Result<> PrivacyTracker::remember_under_new_rules() {
  if (view_.policy().kept_rules.empty()) return {};
  std::vector<Key> keys;
  TRY(database_.each("SELECT key, path, domain, privacy FROM records WHERE side = ? AND proposal = ''",
                     {number_of(RepoId::vault)}, [&](const sql::Row& row) {
                       const FolderRule* rule = kept_rule_for(row.view(1), row.text(2), view_.policy());
                       if (rule != nullptr && number_of(*rule->privacy) > row.integer(3))
                         keys.push_back(row.integer(0));
                     }));
  for (const Key key : keys) {
    if (const auto stored = TRY(view_.at(key))) TRY(remember(RepoId::vault, stored->version));
  }
  return {};
}

Result<bool> PrivacyTracker::close(const std::string& id) {
  const auto held = TRY(view_.find(id));
  if (held && (held->repo == RepoId::private_store || is_marked_private(*held, view_.policy()))) return false;
  TRY(view_.ledger().close(id));
  TRY(mark_stale_where("id = ?", {id}));
  return true;
}

Result<> PrivacyTracker::follow_withdrawal(const CommitMetadata& metadata) {
  for (const Step& step : metadata.steps) {
    if (step.operation != kWithdrawal || !TRY(view_.ledger().is_new_withdrawal(metadata.transaction, step.id)))
      continue;
    if (!TRY(close(step.id))) continue;
    // The ledger also learns the text, so that it finds the record if this device has renamed or copied it.
    for (const PastVersion& last : TRY(git::empty_if_damaged(view_.history().past_versions(step.id, 1)))) {
      TRY(remember(RepoId::vault, last.version));
    }
  }
  return {};
}

/// A private page has appeared in another folder. If that folder is new, it is the private folder renamed or copied, so
/// notes that are written there later must be private too.
Result<> PrivacyTracker::follow_rename(const std::string& from, const std::string& to) {
  const FolderRule* rule = kept_rule_for(from, "", view_.policy());
  if (rule == nullptr) return {};
  const Path& top = view_.folder(RepoId::vault);
  const bool is_copy = git::state_of(top / from).signature != 0;
  Path old_place = from, new_place = to;
  // Go up to the folder that was renamed. A folder that still has other pages was not.
  while (old_place.filename() == new_place.filename() && old_place.has_parent_path() && new_place.has_parent_path() &&
         is_path_under(old_place.parent_path().string(), rule->path) &&
         (is_copy || !has_pages(top / old_place.parent_path()))) {
    old_place = old_place.parent_path();
    new_place = new_place.parent_path();
  }
  const std::string folder = new_place;
  // Memoor's own folders get no rule, since new records are written there even if they have been empty.
  const bool is_own = (is_in_memoor_folder(folder + "/") && !folder.contains('/')) ||
                      (is_in_memoor_folder(folder) && git::state_of(top / (folder + ".md")).signature != 0);
  if (folder == to || is_own || std::ranges::contains(renamed_, folder, &FolderRule::path)) return {};
  const bool had_notes =
      TRY(database_.integer("SELECT 1 FROM records WHERE side = ?1 AND path BETWEEN ?2 || '/' AND ?2 || '0' AND +key < "
                            "?3 AND +privacy < ?4 LIMIT 1",
                            {number_of(RepoId::vault), folder, first_new_key_, number_of(*rule->privacy)})) != 0;
  if (!had_notes) renamed_.push_back({folder, "", rule->privacy});
  return {};
}

Result<> PrivacyTracker::mark_stale_where(std::string_view condition, const sql::Values& values) {
  return database_.each(fmt("SELECT side, path, proposal FROM records WHERE {}", condition), values,
                        [&](const sql::Row& row) {
                          const bool is_proposed = !row.view(2).empty();
                          (is_proposed ? stale_.proposals : stale_.pages)
                              .emplace(static_cast<RepoId>(row.integer(0)), row.text(is_proposed ? 2 : 1));
                        });
}

Result<> PrivacyTracker::mark_stale(const std::string& path) {
  return database_.each("SELECT path FROM files WHERE side = ?", {number_of(RepoId::vault)}, [&](const sql::Row& row) {
    if (is_path_under(row.view(0), path)) stale_.pages.emplace(RepoId::vault, row.text(0));
  });
}

}  // namespace memoor::vault
