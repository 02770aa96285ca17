#pragma once

// Digests by which a text is known again after it has been moved, copied or partly edited.

#include <cstdint>
#include <map>
#include <string_view>

#include "record/record.hpp"

namespace memoor::vault {

/// Stands for a name or a text where that itself must not be kept.
using Digest = int64_t;
Digest digest_of(std::string_view text);

struct Fingerprint {
  /// Of the whole text. 0 if there is none.
  Digest whole = 0;
  /// The length of each sentence, by its digest. Headings and a very short sentence between longer ones are left out.
  std::map<Digest, size_t> sentences;
};

/// Ignores spacing, ASCII punctuation and ASCII case. The same text has another fingerprint for each user. These are
/// kept in `state/`, so a change here needs a migration.
Fingerprint fingerprint_of(const Record& record);

}  // namespace memoor::vault
