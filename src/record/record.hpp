#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/json_fwd.hpp"
#include "support/names.hpp"
#include "support/time.hpp"

namespace memoor {

enum class Status : uint8_t { current, proposed, unverified, executed, superseded, archived };
inline constexpr std::array<std::string_view, 6> kStatusNames = {"current",  "proposed",   "unverified",
                                                                 "executed", "superseded", "archived"};
constexpr const auto& names_of(Status) { return kStatusNames; }

/// Replaced or archived: kept as history, and left out of default recall.
constexpr bool is_retired(Status status) { return status == Status::superseded || status == Status::archived; }

/// From least to most trusted.
enum class Confidence : uint8_t { inferred, stated, verified };
inline constexpr std::array<std::string_view, 3> kConfidenceNames = {"inferred", "stated", "verified"};
constexpr const auto& names_of(Confidence) { return kConfidenceNames; }

/// From least to most private, so a ceiling admits every level up to itself.
enum class Privacy : uint8_t { open, internal, sensitive, no_upload };
inline constexpr std::array<std::string_view, 4> kPrivacyNames = {"public", "internal", "sensitive", "no-upload"};
constexpr const auto& names_of(Privacy) { return kPrivacyNames; }

enum class Kind : uint8_t { fact, preference };
inline constexpr std::array<std::string_view, 2> kKindNames = {"fact", "preference"};
constexpr const auto& names_of(Kind) { return kKindNames; }

inline constexpr std::string_view kDefaultUser = "local-user";
inline constexpr std::string_view kGlobalScope = "global";
inline constexpr std::string_view kUserScope = "user";
inline constexpr std::string_view kProjectPrefix = "project:";
inline constexpr std::string_view kSessionsDomain = "sessions";

/// One memory. Empty text means that a field is not set. docs/vault.md explains each.
struct Record {
  std::string id;
  std::string title;
  std::string domain;
  /// With `\n` line ends, and no blank lines at either end.
  std::string content;
  std::string source;
  std::string scope{kGlobalScope};
  std::string user_id{kDefaultUser};
  Status status = Status::current;
  Confidence confidence = Confidence::stated;
  Privacy privacy = Privacy::internal;
  Kind kind = Kind::fact;
  double importance = 0.5;
  bool pinned = false;

  std::optional<Timestamp> recorded_at;
  std::optional<Timestamp> updated_at;
  std::optional<Timestamp> effective_at;
  std::optional<Timestamp> expire_at;
  /// When the version that replaced this one took effect.
  std::optional<Timestamp> superseded_at;

  std::string supersedes;
  std::string superseded_by;
  std::vector<std::string> depends_on;
  /// Records that look like a clash with this one, but are true beside it.
  std::vector<std::string> distinct_from;
  std::vector<std::string> tags;
  std::vector<std::string> aliases;

  std::string client;
  std::string source_client;
  std::string model;
  std::optional<Timestamp> session_at;

  /// The header's other keys, as the text of a JSON object whose scalars are the strings typed. Empty if none.
  std::string other_fields;

  bool operator==(const Record&) const = default;

  /// When the fact began to hold, if known.
  std::optional<Instant> starts() const {
    return (effective_at ? effective_at : recorded_at).transform([](Timestamp time) { return time.instant; });
  }
  /// When it stops being recalled. A pinned record never does, and a date holds through that whole day.
  std::optional<Instant> expires() const { return pinned ? std::nullopt : expire_at.transform(&Timestamp::end); }
};

/// `global`, `user` or `project:<name>`, with case folded.
Result<std::string> parse_scope(std::string_view text);

/// A domain's name with case folded. It is always safe as a file name.
Result<std::string> parse_domain(std::string_view text);

/// Text as a record holds it: `\n` line ends, and no blank lines or spaces at the end, nor blank lines at the start.
std::string tidy_content(std::string_view text);

/// Equal for texts that may have the same words, which `same_words` decides. `text_key` is for the very same text.
std::string repeat_key(std::string_view content);

/// Every known field, with defaults spelled out, unset text and times as null and lists always present; then the
/// header's other keys, except any that a memory's own members could be mistaken for.
Json to_json(const Record& record);

}  // namespace memoor
