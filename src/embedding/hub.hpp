#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "embedding/embedder.hpp"
#include "platform/files.hpp"

namespace memoor::embedding {

/// A model on the Hugging Face hub, and its copy in the user's cache folder.
struct HubModel {
  /// `owner/name`.
  std::string name;
  /// A commit, tag or branch.
  std::string revision;

  /// Reads `owner/name` or `owner/name@revision`. Gives nothing for other text.
  static std::optional<HubModel> parse(std::string_view text);

  Path folder() const;

  /// Whether every file is there at its full size.
  bool is_cached() const;

  /// Which of the files already there have their checksums checked again.
  enum class Recheck { changed, all };

  /// Downloads what is missing or damaged, carrying on from an earlier try. Waits for another process that is doing so.
  /// A whole copy needs no network and no right to write. A download with a wrong checksum is `unreadable_file`.
  Result<> fetch(Recheck recheck, const Progress& progress, const std::stop_token& stop) const;
};

}  // namespace memoor::embedding
