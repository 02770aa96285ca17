#pragma once

#include <vector>

#include "support/json.hpp"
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

/// The owner's choice of whether a record is in the profile. A pinned record is in it, whatever this says.
enum class InProfile : uint8_t { automatic, always, never };
inline constexpr std::array<std::string_view, 3> kInProfileNames = {"auto", "always", "never"};
constexpr const auto& names_of(InProfile) { return kInProfileNames; }

inline constexpr std::string_view kDefaultUser = "local-user";
inline constexpr std::string_view kGlobalScope = "global";
inline constexpr std::string_view kUserScope = "user";
inline constexpr std::string_view kProjectPrefix = "project:";
inline constexpr std::string_view kSessionsDomain = "sessions";

/// One memory. Empty text means that a field is not set. Each field has a row in field_table.hpp, and
/// docs/reference/vault.md explains them.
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
  InProfile in_profile = InProfile::automatic;

  std::optional<Timestamp> recorded_at;
  std::optional<Timestamp> updated_at;
  std::optional<Timestamp> effective_at;
  std::optional<Timestamp> expire_at;
  /// When the version that replaced this one took effect.
  std::optional<Timestamp> superseded_at;

  std::string supersedes;
  std::string superseded_by;
  std::vector<std::string> depends_on;
  /// Records that seem to contradict this one, although both are true.
  std::vector<std::string> distinct_from;
  std::vector<std::string> tags;
  std::vector<std::string> aliases;

  /// The repository whose checkout it was saved in, and the folder of its package if that is a monorepo.
  std::string project_repository;
  std::string project_package;

  std::string client;
  std::string source_client;
  std::string model;
  std::optional<Timestamp> session_at;

  /// The header's unknown keys, as the text of a JSON object in which every scalar is a string. Empty if none.
  std::string other_fields;

  bool operator==(const Record&) const = default;

  /// When the fact became true, if known.
  std::optional<Instant> starts() const {
    return (effective_at ? effective_at : recorded_at).transform([](Timestamp time) { return time.instant; });
  }
  /// When its words were said, if known. Words such as `tomorrow` count from then.
  std::optional<Instant> said_at() const {
    // A new version inherits the `session_at` of the one that it replaces.
    return (session_at && supersedes.empty() ? session_at : recorded_at).transform([](Timestamp time) {
      return time.instant;
    });
  }
  /// When recall stops returning it. A pinned record never expires, and a date means the end of that day.
  std::optional<Instant> expires() const { return pinned ? std::nullopt : expire_at.transform(&Timestamp::end); }
};

/// The fields that a request sets. An empty optional leaves a field as it is, and an empty value clears the field.
struct FieldChanges {
  using Time = std::optional<Timestamp>;
  using List = std::vector<std::string>;

  std::optional<std::string> title, domain, scope, user_id, supersedes, superseded_by, source_client, model;
  std::optional<std::string> project_repository, project_package;
  std::optional<Status> status;
  std::optional<Confidence> confidence;
  std::optional<Privacy> privacy;
  std::optional<Kind> kind;
  std::optional<double> importance;
  std::optional<bool> pinned;
  std::optional<InProfile> in_profile;
  /// A request cannot clear these two.
  std::optional<Timestamp> recorded_at, updated_at;
  std::optional<Time> effective_at, expire_at, session_at;
  /// Sets `expire_at`, counted from the time of the write.
  std::optional<std::chrono::seconds> ttl;
  std::optional<List> depends_on, distinct_from, tags, aliases;

  bool operator==(const FieldChanges&) const = default;
};

/// `global`, `user` or `project:<name>`, with case folded.
Result<std::string> parse_scope(std::string_view text);

/// A domain's name with case folded. It is always safe as a file name.
Result<std::string> parse_domain(std::string_view text);

/// A user's id without outer spaces. It must be one short line.
Result<std::string> parse_user_id(std::string_view text);

/// Gives the text `\n` line ends, and removes blank lines at its start and white space at its end.
std::string normalize_content(std::string_view text);

/// A hash of the exact text, ignoring only Unicode composition and outer white space. Ids in users' vaults are made
/// from this hash, so it must never change.
std::string text_key(std::string_view content);

/// A lookup key for possible duplicates: texts for which `same_words` is true have the same key.
std::string repeat_key(std::string_view content);

/// The record's `other_fields` as an object, without any key that names a known field.
Json other_fields_of(const Record& record);

/// Every known field, with unset texts and times as null. The header's unknown keys follow, except those in
/// `kReservedReplyKeys`.
Json to_json(const Record& record);

}  // namespace memoor
