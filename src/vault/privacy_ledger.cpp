#include "vault/privacy_ledger.hpp"

#include <algorithm>

#include "git/work_tree.hpp"
#include "record/sync_copies.hpp"
#include "record/withholding.hpp"
#include "sqlite/erasure.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

// A `name` is the digest of a record's id. A `mark` is a digest by which a private record is known again: of its text,
// a sentence, its page, or the id of its earlier version. `released` has the marks that an open note holds:
// one that the owner has opened, or that had them first.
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

/// So many bytes of a private note close any text that holds them, however long either is.
constexpr size_t kTellingBytes = 200;

constexpr int64_t strength_of(Privacy level, bool is_deliberate = true) {
  return level < Privacy::sensitive ? 0 : 2 * static_cast<int64_t>(level) + (is_deliberate ? 1 : 0);
}
constexpr int64_t kByAdoption = strength_of(Privacy::sensitive, false);

Privacy level_at(int64_t strength) { return static_cast<Privacy>(strength / 2); }

Digest page_mark(std::string_view path) { return digest_of("page\n" + fold(path)); }
Digest earlier_mark(std::string_view id) { return digest_of(fmt("earlier\n{}", id)); }
/// What the owner opens for a record that only its file's name or its successor has closed.
Digest own_mark(std::string_view id) { return digest_of(fmt("own\n{}", id)); }
/// The name under which the texts of a plain note are remembered once it has left this path.
Digest moved_name(std::string_view path) { return digest_of(fmt("moved\n{}", path)); }

}  // namespace

/// A private record that has some mark.
struct PrivacyLedger::Holder {
  Digest name = 0;
  Strength strength = 0;
  size_t size = 0;
  std::string path;
};

Result<std::unique_ptr<PrivacyLedger>> PrivacyLedger::open(const Path& file, const Path& vault) {
  sql::Database database = TRY(sql::Database::open(file, sql::Durability::full));
  TRY(database.script(kLedgerSchema));
  std::unique_ptr<PrivacyLedger> ledger(new PrivacyLedger(std::move(database), vault));
  const auto text = [](const sql::Row& row) { return row.text(0); };
  ledger->identity_ = TRY(ledger->database_.one("SELECT value FROM identity", {}, text)).value_or("");
  ledger->strongest_ = TRY(ledger->database_.integer("SELECT max(strength) FROM notes"));
  return ledger;
}

void PrivacyLedger::use(std::shared_ptr<const Policy> policy, std::shared_ptr<const Policy> deliberate) {
  const std::scoped_lock lock(mutex_);
  policy_ = std::move(policy);
  deliberate_ = std::move(deliberate);
}

bool PrivacyLedger::is_in_vault(const std::string& path) const { return state_of(vault_ / path).signature != 0; }

Result<> PrivacyLedger::change(std::string_view statement, const sql::Values& values) {
  if (!has_changes_) TRY(database_.run("BEGIN"));
  has_changes_ = true;
  return database_.run(statement, values);
}

Result<> PrivacyLedger::commit() {
  const std::scoped_lock lock(mutex_);
  if (has_changes_) TRY(database_.run("COMMIT"));
  has_changes_ = false;
  return {};
}

void PrivacyLedger::roll_back() {
  const std::scoped_lock lock(mutex_);
  // Fails harmlessly if an error has ended the transaction already.
  if (std::exchange(has_changes_, false)) (void)database_.run("ROLLBACK");
}

Result<std::optional<PrivacyLedger::Known>> PrivacyLedger::known(Digest name) {
  if (strongest_ == 0) return std::nullopt;
  return database_.one("SELECT path, strength, stamp FROM notes WHERE name = ?", {name},
                       [](const sql::Row& row) { return Known{row.text(0), row.integer(1), row.integer(2)}; });
}

PrivacyLedger::Strength PrivacyLedger::own_strength(const Version& version) const {
  Record written{.domain = version.record.domain,
                 .scope = version.record.scope,
                 .privacy = version.record.privacy,
                 .kind = version.record.kind};
  // A fault closes a record only until it is mended.
  if (version.fault && written.privacy == Privacy::no_upload) written.privacy = privacy_asked_in(version.block);
  if (const Strength chosen = strength_of(place(written, version.path, *deliberate_).privacy)) return chosen;
  if (place(written, version.path, *policy_).privacy < Privacy::sensitive) return 0;
  // A kept rule shows that the folder has been opened before.
  return strength_of(Privacy::sensitive,
                     closest_rule(version.path, policy_->kept_rules) != nullptr && !lies_in_own_folder(version.path));
}

Result<std::vector<PrivacyLedger::Holder>> PrivacyLedger::holders_of(Digest mark, Digest released_as, Digest asker,
                                                                     MarkOf kind) {
  // A template's line may stand in thousands of notes, and the strongest few decide.
  auto holders = TRY(database_.all(
      R"(SELECT name, notes.strength, size, path FROM marks CROSS JOIN notes USING (name)
         WHERE mark = ? AND name != ? ORDER BY marks.strength DESC LIMIT 4)",
      {mark, asker}, [](const sql::Row& row) {
        return Holder{row.integer(0), row.integer(1), static_cast<size_t>(row.integer(2)), row.text(3)};
      }));
  if (holders.empty()) return holders;
  // An opened text stays open only while its note stays where it is. A sentence that two open notes have had is a
  // template's, and stays open for good.
  size_t notes = 0;
  TRY(database_.each("SELECT path, strength FROM released WHERE mark = ? ORDER BY strength LIMIT 16", {released_as},
                     [&](const sql::Row& row) {
                       const bool is_common = ++notes > 1 && kind == MarkOf::sentence;
                       if (row.integer(1) >= holders.front().strength || (!is_common && !is_in_vault(row.text(0))))
                         return;
                       for (Holder& holder : holders) holder.strength = std::min(holder.strength, row.integer(1));
                     }));
  return holders;
}

/// In an adopted vault no note is open at first, so a template's sentence is known by standing in several.
Result<bool> PrivacyLedger::is_common_in_adopted_notes(Digest sentence, Digest asker) {
  return TRY(database_.integer(
             "SELECT count(*) FROM (SELECT 1 FROM marks WHERE mark = ? AND strength = ? AND name != ? LIMIT 2)",
             {sentence, kByAdoption, asker})) == 2;
}

Result<> PrivacyLedger::match_text(const Version& version, Verdict& verdict) {
  const Digest name = digest_of(version.record.id);
  const auto accept = [&](Strength& strength, const Holder& holder) {
    if (holder.strength == 0 || (verdict.is_first_opening && holder.strength == kByAdoption)) return;
    strength = std::max(strength, holder.strength);
    const bool is_namesake = Path(holder.path).filename() == Path(version.path).filename();
    if (is_namesake && (verdict.origin.empty() || is_in_vault(verdict.origin))) verdict.origin = holder.path;
  };
  if (const auto original = original_of(version.path)) {
    for (const Holder& holder : TRY(holders_of(page_mark(*original), own_mark(version.record.id), name)))
      accept(verdict.kept, holder);
  }
  const Fingerprint text = fingerprint_of(version.record);
  for (const Holder& holder : TRY(holders_of(text.whole, text.whole, name))) accept(verdict.kept, holder);

  const bool is_adopted = verdict.is_first_opening || verdict.own == kByAdoption;
  std::map<std::pair<Digest, Strength>, std::pair<Holder, size_t>> shared;
  size_t size = 0;
  for (const auto& [mark, length] : text.sentences) {
    const auto holders = TRY(holders_of(mark, mark, name, MarkOf::sentence));
    if (is_adopted && !holders.empty() && TRY(is_common_in_adopted_notes(mark, name))) continue;
    if (holders.empty() || holders.front().strength > 0) size += length;
    for (const Holder& holder : holders)
      shared.try_emplace({holder.name, holder.strength}, holder, 0).first->second.second += length;
  }
  for (const auto& [holder, bytes] : shared | std::views::values) {
    // A note that only adoption has closed may share a line with any other, unless it has been moved.
    const bool is_pasted = (2 * bytes >= holder.size || bytes >= kTellingBytes) &&
                           (holder.strength != kByAdoption || !is_in_vault(holder.path));
    if (2 * bytes >= size || is_pasted) accept(verdict.shared, holder);
  }
  return {};
}

Result<PrivacyLedger::Verdict> PrivacyLedger::judge(const Version& version, Evidence evidence) {
  const Record& record = version.record;
  const Digest name = digest_of(record.id);
  Verdict verdict{.own = own_strength(version), .known = TRY(known(name))};
  if (verdict.known && evidence != Evidence::successor) {
    verdict.is_first_opening = verdict.known->strength == kByAdoption && verdict.known->path == version.path &&
                               verdict.own == 0 && policy_->adopted;
    if (!verdict.is_first_opening) verdict.kept = verdict.known->strength;
    if (verdict.known->path != version.path) verdict.origin = verdict.known->path;
  }
  if (std::max(verdict.own, verdict.kept) >= strongest_) return verdict;
  if (is_retired(place(Record{.status = record.status}, version.path, {}).status)) {
    for (const Holder& holder : TRY(holders_of(earlier_mark(record.id), own_mark(record.id), name))) {
      verdict.kept = std::max(verdict.kept, holder.strength);
    }
  }
  if (evidence == Evidence::text) TRY(match_text(version, verdict));
  return verdict;
}

Result<Privacy> PrivacyLedger::kept_level(const Version& version, Evidence evidence) {
  const std::scoped_lock lock(mutex_);
  return strongest_ == 0 ? Privacy::open : level_at(TRY(judge(version, evidence)).from_past());
}

Result<Privacy> PrivacyLedger::level_of(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  return level_at(TRY(known(digest_of(id))).value_or(Known()).strength);
}

Result<> PrivacyLedger::set_strength(Digest name, Strength strength) {
  for (const char* table : {"notes", "marks"}) {
    TRY(strength == 0 ? change(fmt("DELETE FROM {} WHERE name = ?", table), {name})
                      : change(fmt("UPDATE {} SET strength = ? WHERE name = ?", table), {strength, name}));
  }
  strongest_ = std::max(strongest_, strength);
  return {};
}

Result<PrivacyLedger::Lesson> PrivacyLedger::remember(const Version& version, Evidence evidence) {
  const std::scoped_lock lock(mutex_);
  const Record& record = version.record;
  const Verdict verdict = TRY(judge(version, evidence));
  const Digest name = digest_of(record.id);
  // A note that adoption has closed is compared again when it is opened, once its neighbours are known too.
  const Strength kept = verdict.own == kByAdoption ? verdict.kept : verdict.from_past();
  // Text that has turned up in an open place must not pass for a folder that is opened for the first time.
  const Strength strength = verdict.own == 0 ? strength_of(level_at(kept)) : std::max(verdict.own, kept);
  Lesson lesson{.kept = level_at(verdict.from_past())};
  if (strength == 0) {
    if (verdict.is_first_opening) TRY(lower(version, Privacy::open));
    if (verdict.known) TRY(set_strength(name, 0));
    return lesson;
  }

  // Of two files with one id, the first stays its home.
  const Known before = verdict.known.value_or(Known());
  const std::string path = evidence == Evidence::successor ? "" : is_in_vault(before.path) ? before.path : version.path;
  const Digest stamp = digest_of(version.path + "\n" + version.block);
  if (verdict.from_past() > verdict.own && before.path != version.path) lesson.origin = verdict.origin;
  if (before.strength == strength && before.stamp == stamp && before.path == path) return lesson;

  const Fingerprint text = fingerprint_of(record);
  std::vector<Digest> marks = {text.whole, record.supersedes.empty() ? 0 : earlier_mark(record.supersedes)};
  if (!path.empty()) marks.push_back(page_mark(version.path));
  size_t size = 0;
  for (const auto& [mark, length] : text.sentences) {
    marks.push_back(mark);
    size += length;
  }
  TRY(change(R"(INSERT INTO notes VALUES (?1, ?2, ?3, ?4, ?5)
                ON CONFLICT DO UPDATE SET path = ?2, size = max(size, ?4), stamp = ?5)",
             {name, path, strength, size, stamp}));
  if (strength != before.strength) TRY(set_strength(name, strength));
  if (strength > before.strength) TRY(change("DELETE FROM released WHERE name = ?", {name}));
  for (const Digest mark : marks) {
    if (mark != 0) TRY(change("INSERT OR IGNORE INTO marks VALUES (?, ?, ?)", {mark, strength, name}));
  }
  if (version.plain && !path.empty() && !verdict.known) {
    for (const Holder& old : TRY(holders_of(text.whole, text.whole, name))) {
      const bool has_left = old.name == digest_of(old.path) && !is_in_vault(old.path);
      if (has_left && old.strength <= strength) lesson.left_paths.push_back(old.path);
    }
  }
  if (strength == kByAdoption) return lesson;
  lesson.learned = level_at(strength);
  lesson.sentences.append_range(text.sentences | std::views::keys);
  return lesson;
}

Result<> PrivacyLedger::vacate(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  TRY(change("DELETE FROM marks WHERE name = ? AND mark = ?", {digest_of(path), page_mark(path)}));
  for (const char* table : {"notes", "marks"}) {
    TRY(change(fmt("UPDATE OR REPLACE {} SET name = ? WHERE name = ?", table), {moved_name(path), digest_of(path)}));
  }
  return {};
}

Result<> PrivacyLedger::note_open_first(Digest sentence, const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return change("INSERT OR IGNORE INTO released VALUES (?, ?, ?, 0)", {sentence, digest_of(path), path});
}

Result<bool> PrivacyLedger::is_new_withdrawal(const std::string& transaction, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const Digest digest = digest_of(transaction + "\n" + id);
  if (TRY(database_.integer("SELECT count(*) FROM withdrawals WHERE digest = ?", {digest})) > 0) return false;
  TRY(change("INSERT INTO withdrawals VALUES (?)", {digest}));
  return true;
}

Result<> PrivacyLedger::close(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const Digest name = digest_of(id);
  TRY(change("INSERT OR IGNORE INTO notes VALUES (?, '', 0, 0, 0)", {name}));
  TRY(change("DELETE FROM released WHERE name = ?", {name}));
  // The level is not told to other devices, so it may be the highest.
  return set_strength(name, strength_of(Privacy::no_upload));
}

Result<> PrivacyLedger::lower(const Version& version, Privacy level) {
  const Digest name = digest_of(version.record.id);
  const Fingerprint text = fingerprint_of(version.record);
  std::vector<Digest> marks = {text.whole, own_mark(version.record.id)};
  marks.append_range(text.sentences | std::views::keys);
  for (const Digest mark : marks) {
    TRY(change("REPLACE INTO released VALUES (?, ?, ?, ?)", {mark, name, version.path, strength_of(level)}));
  }
  return set_strength(name, strength_of(level));
}

Result<> PrivacyLedger::release(const Version& version, Privacy level) {
  const std::scoped_lock lock(mutex_);
  return lower(version, level);
}

Result<bool> PrivacyLedger::has_sensitive_notes() {
  const std::scoped_lock lock(mutex_);
  return TRY(database_.integer("SELECT EXISTS (SELECT 1 FROM notes WHERE strength = ? AND path != '')",
                               {strength_of(Privacy::sensitive)})) != 0;
}

Result<std::string> PrivacyLedger::alias_for(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  TRY(change("INSERT OR IGNORE INTO aliases VALUES (?, ?)", {fmt("{}{}", kAliasPrefix, random_name(12)), id}));
  return TRY(database_.one("SELECT alias FROM aliases WHERE id = ?", {id},
                           [](const sql::Row& row) { return row.text(0); }))
      .value_or("");
}

Result<std::string> PrivacyLedger::resolve(const std::string& name) {
  if (!name.starts_with(kAliasPrefix)) return name;
  const std::scoped_lock lock(mutex_);
  return TRY(database_.one("SELECT id FROM aliases WHERE alias = ?", {name},
                           [](const sql::Row& row) { return row.text(0); }))
      .value_or(name);
}

Result<> PrivacyLedger::forget(const std::set<std::string>& ids) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& id : ids) {
    for (const Digest name : {digest_of(id), moved_name(id)}) TRY(set_strength(name, 0));
    TRY(change("DELETE FROM released WHERE name = ?", {digest_of(id)}));
    TRY(change("DELETE FROM aliases WHERE id = ?", {id}));
  }
  if (has_changes_) TRY(database_.run("COMMIT"));
  has_changes_ = false;
  return sql::erase_deleted(database_);
}

}  // namespace memoor::vault
