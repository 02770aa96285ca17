#include "vault/privacy_ledger.hpp"

#include <re2/re2.h>

#include <ranges>

#include "git/work_tree.hpp"
#include "record/git_exclusion.hpp"
#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

constexpr size_t kShortestSentence = 8;

std::string letters_of(std::string_view text) {
  std::string letters = ascii_lower(text);
  std::erase_if(letters, [](char byte) {
    return static_cast<uint8_t>(byte) < 0x80 && !is_digit(byte) && (byte < 'a' || byte > 'z');
  });
  return letters;
}

/// The letters of each sentence, outside headings and marks such as `private:: true`.
std::vector<std::string> sentence_letters(std::string_view text) {
  static const RE2 sentence("([^.!?;。！？；]+)"), heading(R"(#+\s.*)");
  std::vector<std::string> sentences;
  for (std::string_view line : split_at_line_ends(text)) {
    if (RE2::FullMatch(line, heading) || privacy_of_properties({&line, 1}) != Privacy::open) continue;
    for (std::string_view next; RE2::FindAndConsume(&line, sentence, &next);) {
      if (std::string letters = letters_of(next); !letters.empty()) sentences.push_back(std::move(letters));
    }
  }
  return sentences;
}

// A `name` is the digest of a record's id. A `mark` is a digest that recognises a private record: the digest of its
// text, of a sentence, of its page's path, or of the id of its earlier version. `released` lists the marks that an open
// note may hold, because the owner opened that note or because it had them first.
constexpr const char* kLedgerSchema = R"(
  PRAGMA secure_delete = ON;
  BEGIN;
  CREATE TABLE IF NOT EXISTS identity AS SELECT hex(randomblob(8)) AS value;
  CREATE TABLE IF NOT EXISTS notes (name INTEGER PRIMARY KEY, path TEXT, strength INT, size INT, stamp INT);
  CREATE TABLE IF NOT EXISTS marks (mark INT, strength INT, name INT, PRIMARY KEY (mark, strength, name)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS marks_by_name ON marks (name);
  CREATE TABLE IF NOT EXISTS released (mark INT, name INT, path TEXT, strength INT, PRIMARY KEY (mark, name)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS released_by_name ON released (name);
  CREATE TABLE IF NOT EXISTS withdrawals (digest INTEGER PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS aliases (alias TEXT PRIMARY KEY, id TEXT UNIQUE) WITHOUT ROWID;
  COMMIT)";

/// A text that shares this many bytes with a private note is closed, however long the two are.
constexpr size_t kDecisiveBytes = 200;

constexpr int64_t strength_of(Privacy level, bool is_deliberate = true) {
  return level < Privacy::sensitive ? 0 : 2 * static_cast<int64_t>(level) + (is_deliberate ? 1 : 0);
}
constexpr int64_t kByAdoption = strength_of(Privacy::sensitive, false);

Privacy level_at(int64_t strength) { return static_cast<Privacy>(strength / 2); }

Digest page_mark(std::string_view path) { return digest_of("page\n" + fold(path)); }
Digest earlier_mark(std::string_view id) { return digest_of(fmt("earlier\n{}", id)); }
/// The mark that is released when the owner opens a record that was closed only by its file's name or its successor.
Digest own_mark(std::string_view id) { return digest_of(fmt("own\n{}", id)); }
/// The name under which the texts of a plain note are remembered once it has left this path.
Digest moved_name(std::string_view path) { return digest_of(fmt("moved\n{}", path)); }

}  // namespace

Fingerprint fingerprint_of(const Record& record) {
  // A note may consist only of properties.
  const std::string& text = record.content.empty() ? record.other_fields : record.content;
  Fingerprint fingerprint;
  if (const std::string all = letters_of(text); !all.empty())
    fingerprint.whole = digest_of(record.user_id + "\n\n" + all);
  const std::vector<std::string> sentences = sentence_letters(text);
  const auto is_short = [](const std::string& letters) { return letters.size() < kShortestSentence; };
  for (size_t at = 0; at < sentences.size(); ++at) {
    // A short sentence, such as a word in a list, is distinctive only together with the short sentences after it.
    std::string letters = sentences[at];
    for (size_t next = at + 1; is_short(letters) && next < sentences.size() && is_short(sentences[next]); ++next) {
      letters += sentences[next];
    }
    if (!is_short(letters)) fingerprint.sentences[digest_of(record.user_id + "\n" + letters)] = sentences[at].size();
  }
  return fingerprint;
}

/// A private record that has a given mark.
struct PrivacyLedger::Match {
  Digest name = 0;
  Strength strength = 0;
  size_t size = 0;
  std::string path;
};

Result<std::unique_ptr<PrivacyLedger>> PrivacyLedger::open(const Path& file, const Path& vault) {
  sql::Database database = TRY(sql::Database::open(file, sql::Durability::full));
  TRY(database.script(kLedgerSchema));
  std::unique_ptr<PrivacyLedger> ledger(new PrivacyLedger(std::move(database), vault));
  const Lock lock(ledger->mutex_);
  ledger->identity_ = TRY(ledger->database_.one("SELECT value FROM identity", {}, sql::first_text)).value_or("");
  ledger->strongest_ = TRY(ledger->database_.integer("SELECT max(strength) FROM notes"));
  return ledger;
}

void PrivacyLedger::use_policy(std::shared_ptr<const Policy> policy, std::shared_ptr<const Policy> deliberate) {
  const Lock lock(mutex_);
  policy_ = std::move(policy);
  deliberate_ = std::move(deliberate);
}

bool PrivacyLedger::is_in_vault(const std::string& path) const { return git::state_of(vault_ / path).signature != 0; }

Result<> PrivacyLedger::write(std::string_view statement, const sql::Values& values) {
  if (!has_changes_) TRY(database_.run("BEGIN"));
  has_changes_ = true;
  return database_.run(statement, values);
}

Result<> PrivacyLedger::commit() {
  const Lock lock(mutex_);
  if (has_changes_) TRY(database_.run("COMMIT"));
  has_changes_ = false;
  return {};
}

void PrivacyLedger::roll_back() {
  const Lock lock(mutex_);
  // Fails harmlessly if an error has ended the transaction already.
  if (std::exchange(has_changes_, false)) (void)database_.run("ROLLBACK");
}

Result<std::optional<PrivacyLedger::KnownRecord>> PrivacyLedger::known(Digest name) {
  if (strongest_ == 0) return std::nullopt;
  return database_.one("SELECT path, strength, stamp FROM notes WHERE name = ?", {name},
                       [](const sql::Row& row) { return KnownRecord{row.text(0), row.integer(1), row.integer(2)}; });
}

PrivacyLedger::Strength PrivacyLedger::own_strength(const Version& version) const {
  Record written{.domain = version.record.domain,
                 .scope = version.record.scope,
                 .privacy = version.record.privacy,
                 .kind = version.record.kind};
  // A fault in the header closes a record only until the fault is fixed, so it is not remembered.
  if (version.fault && written.privacy == Privacy::no_upload) written.privacy = highest_privacy_marker(version.block);
  if (const Strength chosen = strength_of(apply_policy(written, version.path, *deliberate_).privacy)) return chosen;
  if (apply_policy(written, version.path, *policy_).privacy < Privacy::sensitive) return 0;
  // A kept rule shows that the folder has been opened before.
  return strength_of(Privacy::sensitive,
                     closest_rule(version.path, policy_->kept_rules) != nullptr && !is_in_memoor_folder(version.path));
}

Result<std::vector<PrivacyLedger::Match>> PrivacyLedger::matches_of(Digest mark, Digest released_as, Digest own_name,
                                                                    MarkKind kind) {
  // A template's line may be in thousands of notes, and only the strongest few matter.
  auto matches = TRY(database_.all(
      R"(SELECT name, notes.strength, size, path FROM marks CROSS JOIN notes USING (name)
         WHERE mark = ? AND name != ? ORDER BY marks.strength DESC LIMIT 4)",
      {mark, own_name}, [](const sql::Row& row) {
        return Match{row.integer(0), row.integer(1), static_cast<size_t>(row.integer(2)), row.text(3)};
      }));
  if (matches.empty()) return matches;
  // A released text stays open only while its note stays at its path. A sentence that two open notes have had counts as
  // part of a template, and always stays open.
  size_t notes = 0;
  TRY(database_.each("SELECT path, strength FROM released WHERE mark = ? ORDER BY strength LIMIT 16", {released_as},
                     [&](const sql::Row& row) {
                       const bool is_common = ++notes > 1 && kind == MarkKind::sentence;
                       if (row.integer(1) >= matches.front().strength || (!is_common && !is_in_vault(row.text(0))))
                         return;
                       for (Match& match : matches) match.strength = std::min(match.strength, row.integer(1));
                     }));
  return matches;
}

/// In an adopted vault no note is open at first, so a template's sentence is recognised by being in several notes.
Result<bool> PrivacyLedger::is_common_in_adopted_notes(Digest sentence, Digest own_name) {
  return TRY(database_.integer(
             "SELECT count(*) FROM (SELECT 1 FROM marks WHERE mark = ? AND strength = ? AND name != ? LIMIT 2)",
             {sentence, kByAdoption, own_name})) == 2;
}

Result<> PrivacyLedger::match_text(const Version& version, Assessment& assessment) {
  const Digest name = digest_of(version.record.id);
  const auto accept = [&](Strength& strength, const Match& match) {
    if (match.strength == 0 || (assessment.is_first_opening && match.strength == kByAdoption)) return;
    strength = std::max(strength, match.strength);
    const bool has_same_name = Path(match.path).filename() == Path(version.path).filename();
    if (has_same_name && (assessment.origin.empty() || is_in_vault(assessment.origin))) assessment.origin = match.path;
  };
  if (const auto original = original_of(version.path)) {
    for (const Match& match : TRY(matches_of(page_mark(*original), own_mark(version.record.id), name)))
      accept(assessment.kept, match);
  }
  const Fingerprint text = fingerprint_of(version.record);
  for (const Match& match : TRY(matches_of(text.whole, text.whole, name))) accept(assessment.kept, match);

  const bool is_adopted = assessment.is_first_opening || assessment.own == kByAdoption;
  std::map<std::pair<Digest, Strength>, std::pair<Match, size_t>> shared;
  size_t size = 0;
  for (const auto& [mark, length] : text.sentences) {
    const auto matches = TRY(matches_of(mark, mark, name, MarkKind::sentence));
    if (is_adopted && !matches.empty() && TRY(is_common_in_adopted_notes(mark, name))) continue;
    if (matches.empty() || matches.front().strength > 0) size += length;
    for (const Match& match : matches)
      shared.try_emplace({match.name, match.strength}, match, 0).first->second.second += length;
  }
  for (const auto& [match, bytes] : shared | std::views::values) {
    // A note that only adoption has closed may share a line with any other note, unless its file has been moved.
    const bool is_pasted = (2 * bytes >= match.size || bytes >= kDecisiveBytes) &&
                           (match.strength != kByAdoption || !is_in_vault(match.path));
    if (2 * bytes >= size || is_pasted) accept(assessment.shared, match);
  }
  return {};
}

Result<PrivacyLedger::Assessment> PrivacyLedger::assess(const Version& version, Evidence evidence) {
  const Record& record = version.record;
  const Digest name = digest_of(record.id);
  Assessment assessment{.own = own_strength(version), .known = TRY(known(name))};
  if (assessment.known && evidence != Evidence::successor) {
    assessment.is_first_opening = assessment.known->strength == kByAdoption && assessment.known->path == version.path &&
                                  assessment.own == 0 && policy_->adopted;
    if (!assessment.is_first_opening) assessment.kept = assessment.known->strength;
    if (assessment.known->path != version.path) assessment.origin = assessment.known->path;
  }
  if (std::max(assessment.own, assessment.kept) >= strongest_) return assessment;
  if (is_retired(apply_policy(Record{.status = record.status}, version.path, {}).status)) {
    for (const Match& match : TRY(matches_of(earlier_mark(record.id), own_mark(record.id), name))) {
      assessment.kept = std::max(assessment.kept, match.strength);
    }
  }
  if (evidence == Evidence::text) TRY(match_text(version, assessment));
  return assessment;
}

Result<Privacy> PrivacyLedger::kept_level(const Version& version, Evidence evidence) {
  const Lock lock(mutex_);
  return strongest_ == 0 ? Privacy::open : level_at(TRY(assess(version, evidence)).from_past());
}

Result<Privacy> PrivacyLedger::level_of(std::string_view id) {
  const Lock lock(mutex_);
  return level_at(TRY(known(digest_of(id))).value_or(KnownRecord()).strength);
}

Result<> PrivacyLedger::set_strength(Digest name, Strength strength) {
  for (const char* table : {"notes", "marks"}) {
    TRY(strength == 0 ? write(fmt("DELETE FROM {} WHERE name = ?", table), {name})
                      : write(fmt("UPDATE {} SET strength = ? WHERE name = ?", table), {strength, name}));
  }
  strongest_ = std::max(strongest_, strength);
  return {};
}

Result<PrivacyLedger::Outcome> PrivacyLedger::remember(const Version& version, Evidence evidence) {
  const Lock lock(mutex_);
  const Record& record = version.record;
  const Assessment assessment = TRY(assess(version, evidence));
  const Digest name = digest_of(record.id);
  // Shared sentences do not count yet for a note that adoption has closed. It is compared again when it is opened, and
  // by then the other notes are known too.
  const Strength kept = assessment.own == kByAdoption ? assessment.kept : assessment.from_past();
  // Private text that appears in an open place is remembered as deliberate. Otherwise the next look at it would seem
  // like the first opening of an adopted folder.
  const Strength strength = assessment.own == 0 ? strength_of(level_at(kept)) : std::max(assessment.own, kept);
  Outcome outcome{.kept = level_at(assessment.from_past())};
  if (strength == 0) {
    if (assessment.is_first_opening) TRY(lower(version, Privacy::open));
    if (assessment.known) TRY(set_strength(name, 0));
    return outcome;
  }

  // If two files have one id, the ledger keeps the path of the first.
  const KnownRecord before = assessment.known.value_or(KnownRecord());
  const std::string path = evidence == Evidence::successor ? "" : is_in_vault(before.path) ? before.path : version.path;
  const Digest stamp = digest_of(version.path + "\n" + version.block);
  if (assessment.from_past() > assessment.own && before.path != version.path) outcome.origin = assessment.origin;
  if (before.strength == strength && before.stamp == stamp && before.path == path) return outcome;

  const Fingerprint text = fingerprint_of(record);
  std::vector<Digest> marks = {text.whole, record.supersedes.empty() ? 0 : earlier_mark(record.supersedes)};
  if (!path.empty()) marks.push_back(page_mark(version.path));
  size_t size = 0;
  for (const auto& [mark, length] : text.sentences) {
    marks.push_back(mark);
    size += length;
  }
  TRY(write(R"(INSERT INTO notes VALUES (?1, ?2, ?3, ?4, ?5)
                ON CONFLICT DO UPDATE SET path = ?2, size = max(size, ?4), stamp = ?5)",
            {name, path, strength, size, stamp}));
  if (strength != before.strength) TRY(set_strength(name, strength));
  if (strength > before.strength) TRY(write("DELETE FROM released WHERE name = ?", {name}));
  for (const Digest mark : marks) {
    if (mark != 0) TRY(write("INSERT OR IGNORE INTO marks VALUES (?, ?, ?)", {mark, strength, name}));
  }
  if (version.plain && !path.empty() && !assessment.known) {
    for (const Match& old : TRY(matches_of(text.whole, text.whole, name))) {
      const bool has_left = old.name == digest_of(old.path) && !is_in_vault(old.path);
      if (has_left && old.strength <= strength) outcome.left_paths.push_back(old.path);
    }
  }
  if (strength == kByAdoption) return outcome;
  outcome.learned = level_at(strength);
  outcome.sentences.append_range(text.sentences | std::views::keys);
  return outcome;
}

Result<> PrivacyLedger::release_path(const std::string& path) {
  const Lock lock(mutex_);
  TRY(write("DELETE FROM marks WHERE name = ? AND mark = ?", {digest_of(path), page_mark(path)}));
  for (const char* table : {"notes", "marks"}) {
    TRY(write(fmt("UPDATE OR REPLACE {} SET name = ? WHERE name = ?", table), {moved_name(path), digest_of(path)}));
  }
  return {};
}

Result<> PrivacyLedger::record_open_sentence(Digest sentence, const std::string& path) {
  const Lock lock(mutex_);
  return write("INSERT OR IGNORE INTO released VALUES (?, ?, ?, 0)", {sentence, digest_of(path), path});
}

Result<bool> PrivacyLedger::is_new_withdrawal(const std::string& transaction, const std::string& id) {
  const Lock lock(mutex_);
  const Digest digest = digest_of(transaction + "\n" + id);
  if (TRY(database_.integer("SELECT count(*) FROM withdrawals WHERE digest = ?", {digest})) > 0) return false;
  TRY(write("INSERT INTO withdrawals VALUES (?)", {digest}));
  return true;
}

Result<> PrivacyLedger::close(const std::string& id) {
  const Lock lock(mutex_);
  const Digest name = digest_of(id);
  TRY(write("INSERT OR IGNORE INTO notes VALUES (?, '', 0, 0, 0)", {name}));
  TRY(write("DELETE FROM released WHERE name = ?", {name}));
  // The other device does not say which level it chose, so the highest is assumed.
  return set_strength(name, strength_of(Privacy::no_upload));
}

Result<> PrivacyLedger::lower(const Version& version, Privacy level) {
  const Digest name = digest_of(version.record.id);
  const Fingerprint text = fingerprint_of(version.record);
  std::vector<Digest> marks = {text.whole, own_mark(version.record.id)};
  marks.append_range(text.sentences | std::views::keys);
  for (const Digest mark : marks) {
    TRY(write("REPLACE INTO released VALUES (?, ?, ?, ?)", {mark, name, version.path, strength_of(level)}));
  }
  return set_strength(name, strength_of(level));
}

Result<> PrivacyLedger::release(const Version& version, Privacy level) {
  const Lock lock(mutex_);
  return lower(version, level);
}

Result<bool> PrivacyLedger::has_sensitive_notes() {
  const Lock lock(mutex_);
  return TRY(database_.integer("SELECT EXISTS (SELECT 1 FROM notes WHERE strength = ? AND path != '')",
                               {strength_of(Privacy::sensitive)})) != 0;
}

Result<std::string> PrivacyLedger::alias_for(const std::string& id) {
  const Lock lock(mutex_);
  TRY(write("INSERT OR IGNORE INTO aliases VALUES (?, ?)", {fmt("{}{}", kAliasPrefix, random_name(12)), id}));
  return TRY(database_.one("SELECT alias FROM aliases WHERE id = ?", {id}, sql::first_text)).value_or("");
}

Result<std::string> PrivacyLedger::resolve(const std::string& name) {
  if (!name.starts_with(kAliasPrefix)) return name;
  const Lock lock(mutex_);
  return TRY(database_.one("SELECT id FROM aliases WHERE alias = ?", {name}, sql::first_text)).value_or(name);
}

Result<> PrivacyLedger::forget(const std::set<std::string>& ids) {
  const Lock lock(mutex_);
  for (const std::string& id : ids) {
    for (const Digest name : {digest_of(id), moved_name(id)}) TRY(set_strength(name, 0));
    TRY(write("DELETE FROM released WHERE name = ?", {digest_of(id)}));
    TRY(write("DELETE FROM aliases WHERE id = ?", {id}));
  }
  if (has_changes_) TRY(database_.run("COMMIT"));
  has_changes_ = false;
  return sql::erase_deleted(database_);
}

}  // namespace memoor::vault
