#pragma once

#include "purge/phrases.hpp"
#include "purge/targets.hpp"

namespace memoor {

/// Takes a purge's targets out of one file or commit message at a time, and leaves all else as it is.
class Scrubber {
 public:
  explicit Scrubber(const PurgeTargets& targets);

  /// Nothing if the file can stay as it is.
  std::optional<git::File> file(const std::string& path, const std::string& bytes) const;
  std::string message(const std::string& before) const;
  /// Whether a reference is that of a proposal about nothing else.
  bool drops(const std::string& reference) const;

 private:
  std::string without_quotes(std::string_view text) const;
  std::string without_names(std::string_view text) const;
  std::string without_links(std::string_view text) const;
  std::string page(const std::string& path, std::string text) const;
  std::string audit_lines(std::string_view text) const;
  bool is_request_for_target(const std::string& bytes) const;
  std::string path_after(const std::string& path) const;

  const PurgeTargets& targets_;
  /// The texts in each spelling that files give them, what the records are called, and the files that they had.
  Phrases quotes_, names_, own_paths_;
  /// How a link to one of them starts.
  Phrases links_;
  /// As JSON: their ids and texts, and the members of an audit line that name them or their transactions.
  Phrases values_, audit_targets_, audit_ids_;
  std::map<std::string, std::string> new_paths_;
};

/// The transaction whose proposal a reference holds, here or as fetched from a remote; empty for any other reference.
std::string transaction_proposed_by(const std::string& reference);

}  // namespace memoor
