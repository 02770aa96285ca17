#pragma once

// Restoring a backup. It is first made ready as a home of its own, the *staged* home, and then swapped in.

#include "access/access_merge.hpp"
#include "backup/scratch_folder.hpp"
#include "restore/later_purges.hpp"
#include "restore/unpacking.hpp"

namespace memoor::restore {

struct RestoreRequest {
  Path file;
  Home home;
  /// Where the vault goes.
  Path vault;
  /// Each takes one kind of thing from the backup, whatever has happened since.
  bool allows_purged = false, allows_revoked = false, allows_looser_privacy = false;
};

/// A memory's id, and the start of its text.
using Mention = std::pair<std::string, std::string>;

/// What a restore would do.
struct RestorePreview {
  Unpacked backup;
  /// False for a new or empty home.
  bool replaces_data = false;
  /// These leave out retired records.
  size_t memories = 0;
  std::vector<Mention> returning, reverting, leaving;

  // What stays as it is in the present home.
  RepeatedPurges purges;
  std::vector<std::string> kept_private;
  bool keeps_policy = false;
  access::AccessMerge clients;
};

class Restoration {
 public:
  /// Changes nothing but the home's scratch folder, and works while a server runs.
  static Result<Restoration> prepare(RestoreRequest request, const std::stop_token& stop);

  const RestorePreview& preview() const { return preview_; }
  /// If it still has a `config.toml` at `apply`, that replaces the home's.
  Home staged() const { return Home(scratch_.path() / "staged"); }

  /// The caller has owned the home since before `prepare`. Gives where the replaced data is kept.
  Result<std::vector<Path>> apply() const;

 private:
  Restoration(RestoreRequest request, backup::ScratchFolder scratch)
      : request_(std::move(request)), scratch_(std::move(scratch)) {}

  Result<> keep_later_privacy_and_purges(const UsedHome& used);
  Result<> keep_later_state(const UsedHome& used, Instant since);
  Result<> compare_with(const Inventory& present);

  RestoreRequest request_;
  backup::ScratchFolder scratch_;
  RestorePreview preview_;
};

}  // namespace memoor::restore
