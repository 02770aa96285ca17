#pragma once

#include <set>

#include "memory/results.hpp"

namespace memoor {

/// Each purge commits a mark in this folder, which names the commits that it replaced.
inline constexpr std::string_view kPurgeMarksFolder = "audit/purges";

struct PurgeOrder {
  /// The record. If empty, the purge removes the versions of files that must stay out of Git.
  std::string id;
  /// Also cuts the record's text out of other records.
  bool cuts_quotes = false;
  /// Leaves alone the private store, and the files on the disk that must stay out of Git.
  bool keeps_private = false;
  /// With `keeps_private`: refuses a record that is still open, since no copy of it would be kept.
  bool refuses_open = false;
  /// Without a record: the names of files and commit messages. If empty, those that halt sync, or else all.
  std::set<std::string> files;
  /// The text of a POLICY.md that sync is about to bring. Its private folders count as private already.
  std::string incoming_policy;
  /// The ids that earlier tries have found, and may have removed already.
  std::set<std::string> found;
};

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
  /// How many of coding agents' kept turns go.
  size_t turns = 0;
  /// Other records that hold the text and keep it.
  std::vector<std::string> also_in;
  /// What only the owner can do, in sentences.
  std::vector<Message> remains;
};

/// What sync needs of the purge. The caller's role has been checked already. Not for the writer's thread.
class PurgeRunner {
 public:
  virtual ~PurgeRunner() = default;

  /// Gives nothing if there is nothing to purge.
  virtual Result<std::optional<PurgeReport>> execute(const PurgeOrder& order) const = 0;
  /// Completes a purge that a crash or a failure cut short, if there is one.
  virtual Result<> resume() const = 0;
  /// Erases every other copy of the text that the files and references no longer hold: in Git's reflogs and objects,
  /// the indexes, the audit log and what is kept of chats.
  virtual Result<> erase_traces() const = 0;
};

}  // namespace memoor
