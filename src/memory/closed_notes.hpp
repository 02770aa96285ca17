#pragma once

// Notes that stay closed only because they once were private, and the owner's word that opens them.

#include "access/client.hpp"
#include "vault/view.hpp"

namespace memoor {

struct Core;

/// A folder or a page. JSON: `{path, privacy, opens_to, records, pages}`.
struct ClosedPlace {
  /// `/` for the whole vault, and POLICY.md for its `commit_sensitive`.
  std::string path;
  /// The highest level that is kept there, and the lowest that its notes would have once opened.
  Privacy privacy = Privacy::sensitive, opens_to = Privacy::sensitive;
  size_t records = 0;
  /// The first few.
  std::vector<std::string> pages;
};
Json to_json(const ClosedPlace& place);

/// By path.
Result<std::vector<ClosedPlace>> closed_places(vault::View& view);

/// What the status asks the owner.
Problem question_about(const ClosedPlace& place);

/// For owners.
class ClosedNotes {
 public:
  explicit ClosedNotes(Core& core) : core_(core) {}

  Result<std::vector<ClosedPlace>> list(const access::Client& caller) const;
  /// Gives all at and under `paths` the level that its header and POLICY.md say, and tells what that opened. Also takes
  /// `dry_run`. Opening twice is harmless.
  Result<std::vector<ClosedPlace>> open(const access::Client& caller, const Json& request) const;

 private:
  Core& core_;
};

}  // namespace memoor
