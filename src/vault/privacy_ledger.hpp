#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string_view>

#include "record/policy.hpp"
#include "record/record.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"
#include "vault/catalog.hpp"

namespace memoor::vault {

/// Digests that recognise a text after it has been moved, copied or partly edited.
struct Fingerprint {
  /// The digest of the whole text, or 0 if the text is empty.
  Digest whole = 0;
  /// The length of each sentence, by its digest. Headings and a very short sentence between longer ones are left out.
  std::map<Digest, size_t> sentences;
};

/// Ignores spacing, ASCII punctuation and ASCII case. The same text has a different fingerprint for each user.
/// Fingerprints are stored in `state/`, so a change here needs a migration.
Fingerprint fingerprint_of(const Record& record);

/// Remembers which records have been private, by id and by text, so that no rename, copy, checkout or merge opens
/// them. It lies outside the vault, and holds paths and digests but no text. Any thread may call it.
///
/// Changes wait in one database transaction, which the writer commits or rolls back together with the catalog's.
class PrivacyLedger {
 public:
  /// Paths are relative to `vault`.
  static Result<std::unique_ptr<PrivacyLedger>> open(const Path& file, const Path& vault);

  /// A random id, which changes if the ledger's file is made again.
  const std::string& identity() const { return identity_; }
  /// The last policy that could be read, and the same policy without the rules that only adoption has set.
  void use_policy(std::shared_ptr<const Policy> policy, std::shared_ptr<const Policy> deliberate);

  /// What may be used as proof that a version was private before.
  enum class Evidence {
    /// Only the level of the record that replaced it. For the private store, where no level changes by accident.
    successor,
    /// Also its id. For versions that a transaction wrote, whose author had the text anyway.
    id,
    /// Also its text, and the name of its file.
    text,
  };
  /// The level that a version keeps from the past, or `Privacy::open` if it keeps none.
  Result<Privacy> kept_level(const Version& version, Evidence evidence);
  /// The level at which an id is remembered, or `Privacy::open` if it is not.
  Result<Privacy> level_of(std::string_view id);

  struct Outcome {
    /// As `kept_level` gives it.
    Privacy kept = Privacy::open;
    /// Set if the ledger has learned something new, which other records may now match.
    Privacy learned = Privacy::open;
    /// The earlier path of a file with this name and text, if the file is new at its present path.
    std::string origin;
    /// The paths that a plain note with this text has left.
    std::vector<std::string> left_paths;
    /// The digests of the version's sentences, if `learned` is set.
    std::vector<Digest> sentences;
  };
  /// Finds a version's level, and remembers the version if it is private.
  Result<Outcome> remember(const Version& version, Evidence evidence);
  /// Frees a path that a private note has left, such as `Untitled.md`. The next file there is assessed by its text
  /// alone.
  Result<> release_path(const std::string& path);
  /// Records that an open plain note had this sentence before a private note did. The sentence then closes no note.
  Result<> record_open_sentence(Digest sentence, const std::string& path);
  /// True only the first time, so that reading the history again does not undo what the owner has opened since.
  Result<bool> is_new_withdrawal(const std::string& transaction, const std::string& id);
  /// Closes a record that another device has made private.
  Result<> close(const std::string& id);
  /// For the owner: gives a record this level, whatever was remembered of the record and its text.
  Result<> release(const Version& version, Privacy level);
  /// Whether a note in the vault was made `sensitive` on purpose.
  Result<bool> has_sensitive_notes();

  /// An alias stands for a private record's id in the vault's files. It is random, so it reveals nothing.
  static constexpr std::string_view kAliasPrefix = "private:";
  Result<std::string> alias_for(const std::string& id);
  /// The id that a name stands for, or the name itself.
  Result<std::string> resolve(const std::string& name);

  Result<> commit();
  void roll_back();
  /// For a purge: leaves no trace of these records in the file. It commits.
  Result<> forget(const std::set<std::string>& ids);

 private:
  /// Ranks the reasons for privacy: first by level, and then a deliberate choice above the default of an adopted vault.
  using Strength = int64_t;
  struct KnownRecord {
    std::string path;
    Strength strength = 0;
    Digest stamp = 0;
  };
  struct Assessment {
    /// `own` comes from the record's header and the policy, `kept` from its id, file name or whole text, and `shared`
    /// from sentences that it shares with private records.
    Strength own = 0, kept = 0, shared = 0;
    /// Whether a rule has opened, for the first time, a note that was closed only by adoption.
    bool is_first_opening = false;
    std::optional<KnownRecord> known;
    std::string origin;

    Strength from_past() const { return std::max(kept, shared); }
  };

  PrivacyLedger(sql::Database database, Path vault) : vault_(std::move(vault)), database_(std::move(database)) {}
  Strength own_strength(const Version& version) const REQUIRES(mutex_);
  Result<Assessment> assess(const Version& version, Evidence evidence) REQUIRES(mutex_);
  Result<> match_text(const Version& version, Assessment& assessment) REQUIRES(mutex_);
  struct Match;
  enum class MarkKind { whole_record, sentence };
  Result<std::vector<Match>> matches_of(Digest mark, Digest released_as, Digest own_name,
                                        MarkKind kind = MarkKind::whole_record) REQUIRES(mutex_);
  Result<bool> is_common_in_adopted_notes(Digest sentence, Digest own_name) REQUIRES(mutex_);
  Result<std::optional<KnownRecord>> known(Digest name) REQUIRES(mutex_);
  Result<> set_strength(Digest name, Strength strength) REQUIRES(mutex_);
  Result<> lower(const Version& version, Privacy level) REQUIRES(mutex_);
  Result<> write(std::string_view statement, const sql::Values& values) REQUIRES(mutex_);
  bool is_in_vault(const std::string& path) const;

  const Path vault_;
  std::string identity_;
  Mutex mutex_;
  sql::Database database_ GUARDED_BY(mutex_);
  std::shared_ptr<const Policy> policy_ GUARDED_BY(mutex_), deliberate_ GUARDED_BY(mutex_);
  /// No remembered record is stronger than this, so most vaults and most notes need no query.
  Strength strongest_ GUARDED_BY(mutex_) = 0;
  bool has_changes_ GUARDED_BY(mutex_) = false;
};

}  // namespace memoor::vault
