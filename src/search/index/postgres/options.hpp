#pragma once

#include <string>

#include "platform/files.hpp"
#include "record/record.hpp"

namespace memoor::search::postgres {

/// The `[index]` settings.
struct Options {
  /// Empty means the embedded index.
  std::string url;
  /// The most private records that the database may be sent. `no-upload` counts as `sensitive`.
  Privacy privacy = Privacy::internal;
  /// The file that keeps the name of the vault's schema. It must survive deleting the index.
  Path schema_file;
};

}  // namespace memoor::search::postgres
