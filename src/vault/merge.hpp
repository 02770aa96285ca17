#pragma once

// Merging the work of two devices so that no text is lost and no file gets a conflict marker. docs/reference/sync.md
// has the rules.

#include "record/policy.hpp"
#include "vault/edit.hpp"

namespace memoor::vault {

/// `base` is empty if the other two commits share no history.
struct MergeCommits {
  git::Id base, ours, theirs;
};

struct MergeResult {
  /// The files that differ from our commit.
  std::vector<git::File> files;
  /// How many records and files now exist twice, for the owner to choose between.
  size_t conflicts = 0;
};

/// Removes from a file what must not be merged. It is applied to their version and to the base.
using FileFilter = std::function<void(const std::string& path, std::optional<std::string>& text)>;

Result<MergeResult> merge_trees(const git::Repository& repository, const MergeCommits& commits, const Policy& policy,
                                const FileFilter& filter = {});

/// If two versions cannot be merged, the second becomes a conflict copy. Its id or path gets this suffix and six hex
/// digits.
inline constexpr std::string_view kConflictSuffix = "-conflict-";

/// The path of a file's conflict copy, which lies beside the file.
std::string conflict_copy_path(const Path& path, const std::string& text);

/// For a conflict copy, the id of the record that it was split from. Any other id is returned unchanged.
std::string original_id(std::string id);

/// Whether a merge has split these two records from one.
bool are_conflict_copies(const Record& one, const Record& other);

/// `git::merge_lines` for UTF-8 text with any line ends. The result has the line ends of `ours`.
std::optional<std::string> merge_text(std::string_view base, std::string_view ours, std::string_view theirs,
                                      bool keep_both);

}  // namespace memoor::vault
