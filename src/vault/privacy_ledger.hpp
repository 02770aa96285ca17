#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <set>

#include "record/policy.hpp"
#include "sqlite/database.hpp"
#include "vault/edit.hpp"
#include "vault/fingerprint.hpp"

namespace memoor::vault {

/// Remembers which records have been private, by id and by text, so that no rename, copy, checkout or merge opens
/// them. It lies outside the vault, and holds paths and digests but no text. Any thread may call it.
///
/// Changes wait in one database transaction, which the writer commits or rolls back together with the catalog's.
class PrivacyLedger {
 public:
  /// Paths are relative to `vault`.
  static Result<std::unique_ptr<PrivacyLedger>> open(const Path& file, const Path& vault);

  /// Differs for a ledger that was started anew.
  const std::string& identity() const { return identity_; }
  /// The last policy that could be read, and the same without what only adopting the vault has closed.
  void use(std::shared_ptr<const Policy> policy, std::shared_ptr<const Policy> deliberate);

  /// What may show that a version was private before.
  enum class Evidence {
    /// Only the level of the record that replaced it. For the private store, where no level changes by accident.
    successor,
    /// Also its id. For what a transaction wrote, whose text its author had anyway.
    id,
    /// Also its text, and the name of its file.
    text,
  };
  /// The level that a version keeps from the past. `public` if the past adds nothing to its own.
  Result<Privacy> kept_level(const Version& version, Evidence evidence);
  /// The level at which an id is remembered; `public` if it is not.
  Result<Privacy> level_of(std::string_view id);

  struct Lesson {
    /// As `kept_level` gives it.
    Privacy kept = Privacy::open;
    /// The level at which something new was remembered, which other records may now match.
    Privacy learned = Privacy::open;
    /// Where a file of this name and text was before, if this is the first sight of it here.
    std::string origin;
    /// Where a plain note with this text was, and no longer is.
    std::vector<std::string> left_paths;
    /// The digests of its sentences, if something was learned.
    std::vector<Digest> sentences;
  };
  /// Judges a version, and remembers it if it is private.
  Result<Lesson> remember(const Version& version, Evidence evidence);
  /// Has the next file at a path that a private note has left, such as `Untitled.md`, judged by its text alone.
  Result<> vacate(const std::string& path);
  /// An open plain note had this sentence before a private one did. Such a sentence closes no other.
  Result<> note_open_first(Digest sentence, const std::string& path);
  /// True only the first time, so that reading the history again does not undo what the owner has opened since.
  Result<bool> is_new_withdrawal(const std::string& transaction, const std::string& id);
  /// For a record that another device has made private.
  Result<> close(const std::string& id);
  /// On the owner's word, lets a record have this level, whatever was remembered of it and its text.
  Result<> release(const Version& version, Privacy level);
  /// Whether a note in the vault was made `sensitive` on purpose.
  Result<bool> has_sensitive_notes();

  /// A name that stands for a private record's id in the vault's files, and means nothing elsewhere.
  static constexpr std::string_view kAliasPrefix = "private:";
  Result<std::string> alias_for(const std::string& id);
  /// The id that a name stands for, or the name itself.
  Result<std::string> resolve(const std::string& name);

  Result<> commit();
  void roll_back();
  /// For a purge: leaves no trace of these records in the file. It commits.
  Result<> forget(const std::set<std::string>& ids);

 private:
  /// Orders claims to privacy: by level, and then one made on purpose above the default of an adopted vault.
  using Strength = int64_t;
  struct Known {
    std::string path;
    Strength strength = 0;
    Digest stamp = 0;
  };
  struct Verdict {
    /// From the record's header and the policy; from its id, name or whole text; and from sentences that it shares.
    Strength own = 0, kept = 0, shared = 0;
    /// Whether a rule has opened, for the first time, a note that was closed only by adoption.
    bool is_first_opening = false;
    std::optional<Known> known;
    std::string origin;

    Strength from_past() const { return std::max(kept, shared); }
  };

  PrivacyLedger(sql::Database database, Path vault) : database_(std::move(database)), vault_(std::move(vault)) {}
  Strength own_strength(const Version& version) const;
  Result<Verdict> judge(const Version& version, Evidence evidence);
  Result<> match_text(const Version& version, Verdict& verdict);
  struct Holder;
  enum class MarkOf { note, sentence };
  Result<std::vector<Holder>> holders_of(Digest mark, Digest released_as, Digest asker, MarkOf kind = MarkOf::note);
  Result<bool> is_common_in_adopted_notes(Digest sentence, Digest asker);
  Result<std::optional<Known>> known(Digest name);
  Result<> set_strength(Digest name, Strength strength);
  Result<> lower(const Version& version, Privacy level);
  Result<> change(std::string_view statement, const sql::Values& values);
  bool is_in_vault(const std::string& path) const;

  std::mutex mutex_;
  sql::Database database_;
  Path vault_;
  std::string identity_;
  std::shared_ptr<const Policy> policy_, deliberate_;
  /// No note is stronger, so most vaults and most notes need no search.
  Strength strongest_ = 0;
  bool has_changes_ = false;
};

}  // namespace memoor::vault
