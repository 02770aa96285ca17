#pragma once

#include <map>

#include "access/client.hpp"
#include "memory/results.hpp"
#include "memory/vault_reader.hpp"
#include "transfer/exported_version.hpp"

namespace memoor {

/// Reads the versions of the memories of one export. Many share a commit or a page, so it parses each of those once.
class HistoryExporter {
 public:
  HistoryExporter(VaultReader& reader, const access::Client& caller) : reader_(reader), caller_(caller) {}

  /// Newest first, starting with `memory` itself. Empty if it has no earlier version that the caller may see.
  Result<std::vector<ExportedVersion>> history_of(const Memory& memory);

 private:
  Result<vault::Origin> origin_at(vault::View& view, const vault::VersionPlace& place, const std::string& id);
  Result<std::optional<vault::Version>> version_at(vault::View& view, const vault::VersionPlace& place,
                                                   const std::string& id);

  VaultReader& reader_;
  const access::Client& caller_;
  std::map<git::Id, vault::CommitOrigins> commits_;
  /// The versions in the latest pages that have several, by the page's blob and path.
  std::map<std::pair<git::Id, std::string>, std::vector<vault::Version>> pages_;
};

}  // namespace memoor
