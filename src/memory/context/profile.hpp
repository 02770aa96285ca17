#pragma once

#include "memory/context/context_filter.hpp"
#include "memory/context/note_format.hpp"
#include "memory/vault_reader.hpp"
#include "search/engine.hpp"

namespace memoor {

/// Memoor adds records by itself only while their part of the profile stays within these. Labels count too.
inline constexpr size_t kPersonalProfileTokens = 780;
inline constexpr size_t kProjectProfileTokens = 420;
/// The owner's own choices may take the whole profile up to this.
inline constexpr size_t kMaxProfileTokens = 1'500;
/// What the profile leaves to recalled notes, in a turn of a chat or in a pack.
inline constexpr size_t kRecallReserveTokens = 200;

/// Why a record is in the profile.
enum class ProfileReason : uint8_t { pinned, taken_in, automatic };
inline constexpr std::array<std::string_view, 3> kProfileReasonNames = {"pinned", "taken_in", "automatic"};
constexpr const auto& names_of(ProfileReason) { return kProfileReasonNames; }

struct ProfileEntry {
  /// A very long one is cut.
  Memory memory;
  ProfileReason reason = ProfileReason::automatic;
  /// For its label.
  std::vector<NoteMark> marks;
  /// The `content_hash` of the whole record.
  std::string hash;
  /// Where there is room for only some, those with the lowest go in. A newer record comes straight after its older one.
  size_t priority = 0;
};

/// The profile as one reader gets it.
struct ChosenProfile {
  /// The scope whose records it holds besides those of `user` and `global`. May be empty.
  std::string scope;
  /// False if the owner has turned the profile off for this client. It is then empty.
  bool is_on = true;
  /// Personal records and then the project's, each oldest first, so that a new record changes only the end of its part.
  std::vector<ProfileEntry> entries;
  /// The owner's choices that did not fit.
  std::vector<Memory> omitted;

  /// The indexes of the entries, by `priority`.
  std::vector<size_t> by_priority() const;
  /// The entries as one block for a model. Empty if there are none.
  std::string text() const;
};

/// Decides what every conversation starts with, for all front ends. Any thread may call it.
class Profile {
 public:
  Profile(VaultReader& reader, search::Engine& engine) : reader_(reader), engine_(engine) {}

  /// Only records that the caller may see, with their secrets masked. `unavailable` while the vault is first read.
  Result<ChosenProfile> choose(const access::Client& caller, const ContextSubject& subject) const;

  /// The records that the owner has taken out, newest first. Empty for anyone but the owner.
  Result<std::vector<Memory>> taken_out(const access::Client& caller, const ContextSubject& subject) const;

 private:
  VaultReader& reader_;
  search::Engine& engine_;
};

}  // namespace memoor
