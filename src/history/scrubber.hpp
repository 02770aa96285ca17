#pragma once

#include "history/phrase_matcher.hpp"
#include "history/purge_targets.hpp"

namespace memoor {

/// Takes a purge's targets out of one file or commit message at a time, and leaves all else as it is.
class Scrubber {
 public:
  explicit Scrubber(const PurgeTargets& targets);

  /// Nothing if the file can stay as it is.
  std::optional<git::File> file(const std::string& path, const std::string& bytes) const;
  std::string message(const std::string& before) const;
  /// Whether the reference holds a proposal that touches only the targets.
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
  /// The targets' texts (plain, with CRLF and as JSON), their names, and their own files.
  PhraseMatcher quotes_, names_, own_paths_;
  /// The starts of wiki links to the targets.
  PhraseMatcher links_;
  /// As JSON: the targets' ids and texts, and the members of an audit line that name the targets or their transactions.
  PhraseMatcher values_, audit_targets_, audit_ids_;
  std::map<std::string, std::string> new_paths_;
  /// The names of the records' own files, as `link_name` spells them.
  std::set<std::string> file_names_;
};

/// The transaction whose proposal a reference holds, here or as fetched from a remote; empty for any other reference.
std::string transaction_proposed_by(const std::string& reference);

}  // namespace memoor
