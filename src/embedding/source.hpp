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

/// Where a model's files are, or will be: a folder, or the cache of a model on the hub.
class Source {
 public:
  Source(const std::string& model, Progress progress);

  std::string name() const { return hub_ ? hub_->name : "folder"; }
  bool needs_download() const { return hub_ && !hub_->is_cached(); }

  /// Downloads what is missing, and gives the folder.
  Result<Path> obtain(HubModel::Recheck recheck, const std::stop_token& stop);

 private:
  bool has_folder() const;

  Progress progress_;
  Path folder_;
  std::optional<HubModel> hub_;
  int wrong_downloads_ = 0;
  Error last_wrong_download_;
};

}  // namespace memoor::embedding
