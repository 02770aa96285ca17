#pragma once

#include <set>

#include "server/service.hpp"
#include "support/fields.hpp"

namespace memoor {

/// JSON: `{status, revision, ids, versions: [{id, content}], files, kept, commits, proposals, also_in, remains}`.
struct PurgeReport {
  TransactionStatus status = TransactionStatus::preview;
  std::string revision;
  std::vector<std::string> ids;
  /// In a preview only.
  std::vector<std::pair<std::string, std::string>> versions;
  /// The present files that are changed or removed. In a purge of files, all that leaves the history.
  std::vector<std::string> files;
  /// The files that stay on the disk as they are, out of Git.
  std::vector<std::string> kept;
  /// How many commits get a new id, and how many proposals go.
  size_t commits = 0;
  size_t proposals = 0;
  /// Other records that hold the text, and keep it.
  std::vector<std::string> also_in;
  /// What only the owner can do, in sentences.
  std::vector<std::string> remains;
};
Json to_json(const PurgeReport& report);

struct PurgeOrder {
  /// The record. Without one, the purge is of the versions of files that must stay out of Git.
  std::string id;
  bool cuts_quotes = false;
  /// Leaves alone the private store, and the files on the disk that must stay out of Git.
  bool keeps_private = false;
  /// With `keeps_private`: refuses a record of which nothing would be kept, as it is open.
  bool refuses_open = false;
  /// Without a record: which files and commit messages. If empty, those that halt sync, or else all.
  std::set<std::string> files;
  /// The text of a POLICY.md that is on its way here, and whose private folders count as such already.
  std::string incoming_policy;
  /// The ids that earlier tries have found, and may have removed already.
  std::set<std::string> found;
};

/// Deleting for good, which only an owner may and nobody can undo.
class Purge {
 public:
  explicit Purge(Core& core) : core_(core) {}

  /// Takes `dry_run`; `quotes`, which also cuts the text out of other records; and `history`, which cleans only the
  /// vault's Git and keeps what is private.
  Result<PurgeReport> run(const access::Client& caller, std::string_view id, const Json& request) const;
  /// Takes the files that are private or hold a secret out of Git's history, and leaves them on the disk. Takes
  /// `dry_run`.
  Result<PurgeReport> run_on_files(const access::Client& caller, const Json& request) const;

  /// For sync, which has checked its caller. Nothing if there is nothing to purge.
  Result<std::optional<PurgeReport>> carry_out(const PurgeOrder& order) const;

  /// Completes a purge that a crash or a failure cut short, if there is one.
  Result<> resume() const;

  /// For the status, and only an owner's: a purge that has not finished, or what Git's history holds that it must not.
  std::vector<Problem> problems(const access::Client& caller) const;

 private:
  Result<PurgeReport> answer(const access::Client& caller, const PurgeOrder& order, Fields& fields) const;

  Core& core_;
};

}  // namespace memoor
