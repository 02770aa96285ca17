#pragma once

// Joining the work of two devices so that no text is lost and no file gets a conflict marker. docs/sync.md has the
// rules.

#include "record/policy.hpp"
#include "vault/edit.hpp"

namespace memoor::vault {

/// Three commits. `base` is empty if the other two share no history.
struct Sides {
  git::Id base, ours, theirs;
};

struct Merged {
  /// What differs from our side.
  std::vector<git::File> files;
  /// How many records and files now exist twice, for the owner to choose between.
  size_t conflicts = 0;
};

/// Takes out of a file what must not be merged, on their side and in the base.
using Sieve = std::function<void(const std::string& path, std::optional<std::string>& text)>;

Result<Merged> merge_trees(const git::Repository& repository, const Sides& sides, const Policy& policy,
                           const Sieve& sieve = {});

/// The second of two versions that could not be joined has this in its id or path, and then six hex digits.
inline constexpr std::string_view kRivalMark = "-conflict-";

/// Where the second version of a file goes: beside the first.
std::string rival_path(const Path& path, const std::string& text);

/// The id of the record that a rival was split from; any other id as it is.
std::string contested_id(std::string id);

/// Whether a merge has split the two from one record.
bool are_rivals(const Record& one, const Record& other);

// The parts of `merge_trees`.

/// One file on each side. Nothing stands for no file.
struct Texts {
  std::optional<std::string> base, ours, theirs;
};

/// Makes both sides agree on each record that both changed, whichever pages it lies on. Gives the number of conflicts.
size_t reconcile_records(std::map<std::string, Texts>& files);

/// `git::merge_lines` for UTF-8 text with any line ends. The result has ours.
std::optional<std::string> merge_text(std::string_view base, std::string_view ours, std::string_view theirs,
                                      bool keep_both);

}  // namespace memoor::vault
