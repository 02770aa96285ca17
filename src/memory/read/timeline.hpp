#pragma once

#include "memory/listing.hpp"
#include "memory/results.hpp"
#include "memory/vault_reader.hpp"

namespace memoor {

enum class ChangeKind { added, edited, replaced, archived, expired, restored, removed, undone };
inline constexpr std::array<std::string_view, 8> kChangeKindNames = {"added",   "edited",   "replaced", "archived",
                                                                     "expired", "restored", "removed",  "undone"};
constexpr const auto& names_of(ChangeKind) { return kChangeKindNames; }

/// One change to a record.
struct TimelineEntry {
  ChangeKind kind = ChangeKind::edited;
  /// When it was committed. Unset for an edit that is not committed yet, or if it is not known.
  std::optional<Instant> time;
  /// Empty for a change that no transaction made, such as an edit by hand.
  std::string client, approved_by;
  /// As they were written then.
  std::optional<Record> before, after;
};

/// What has happened to a record, for an owner. Any thread may call it.
class Timeline {
 public:
  explicit Timeline(VaultReader& reader) : reader_(reader) {}

  /// Newest first.
  Result<Listing<TimelineEntry>> of(const access::Client& caller, std::string_view id,
                                    const Result<PageRequest>& page) const;

 private:
  VaultReader& reader_;
};

}  // namespace memoor
