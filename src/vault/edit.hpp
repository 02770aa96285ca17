#pragma once

// Changes to single records, and how they become changes to files and back.

#include <functional>

#include "git/repository.hpp"
#include "record/page.hpp"

namespace memoor::vault {

inline constexpr size_t kMaxPageBytes = size_t{8} << 20;

/// A record as one page has it.
struct Version {
  std::string path;
  std::string block;
  /// As written, before the policy is applied.
  Record record;
  bool plain = false;
  std::optional<Problem> fault;
  int line = 1;

  std::string hash() const { return block_hash(block); }
  bool same_as(const Version& other) const { return path == other.path && hash() == other.hash(); }
};

Version version_of(const std::string& path, std::string_view page, PageEntry entry);
std::vector<Version> versions_in(const std::string& path, std::string_view page);
std::optional<Version> find_version(const std::string& path, std::string_view page, std::string_view id);

/// Whether a page is one plain note, with no records below it.
bool is_plain_note(const std::string& path, std::string_view page);

/// A change to one record. An addition has no `before`, and a removal has no `after`.
struct Edit {
  std::string id;
  std::optional<Version> before, after;
};

/// What a commit did to the records, compared with its first parent.
Result<std::vector<Edit>> edits_of(const git::Repository& repository, const git::Commit& commit);

using ReadPage = std::function<Result<std::optional<std::string>>(const std::string& path)>;

/// The new texts of the pages that these edits change, in the order of the edits. Each new text is parsed again, and
/// must hold the edited records as they were meant and all other records unchanged.
Result<std::vector<git::File>> files_for(std::span<const Edit> edits, const ReadPage& read);

/// A unified diff of the record alone.
std::string diff_of(const Edit& edit);

}  // namespace memoor::vault
