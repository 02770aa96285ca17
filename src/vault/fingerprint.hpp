#pragma once

// Digests that recognise a text after it has been moved, copied or partly edited.

#include <cstdint>
#include <map>
#include <string_view>

#include "record/record.hpp"

namespace memoor::vault {

/// A short hash, which is stored where the name or text itself must not be.
using Digest = int64_t;
Digest digest_of(std::string_view text);

struct Fingerprint {
  /// The digest of the whole text, or 0 if the text is empty.
  Digest whole = 0;
  /// The length of each sentence, by its digest. Headings and a very short sentence between longer ones are left out.
  std::map<Digest, size_t> sentences;
};

/// Ignores spacing, ASCII punctuation and ASCII case. The same text has a different fingerprint for each user.
/// Fingerprints are stored in `state/`, so a change here needs a migration.
Fingerprint fingerprint_of(const Record& record);

}  // namespace memoor::vault
