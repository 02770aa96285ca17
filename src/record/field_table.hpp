#pragma once

// The table of record fields. Requests, fingerprints, Markdown headers, JSON, merging, masking, OpenAPI and MCP's
// schemas all follow it. To add a field, give it a member in `Record` and in `FieldChanges`, and a row here.

#include <variant>

#include "record/record.hpp"

namespace memoor {

inline constexpr size_t kMaxNameBytes = 200;
inline constexpr size_t kMaxLineBytes = 1'000;
inline constexpr size_t kMaxListItems = 200;

/// Keys that the service adds to a record's JSON. A header cannot set them, and an import drops them.
inline constexpr auto kReservedReplyKeys = std::to_array<std::string_view>(
    {"content", "created_at", "path", "revision", "score", "similarity", "replaced", "source_record", "pending",
     "transaction_id", "truncated", "explain", "newer_than", "relative_dates", "properties_text"});

namespace field_flag {
/// A header has the field even if its value is the default.
inline constexpr unsigned kAlwaysWritten = 1;
/// It decides who may see the record, so an unreadable value makes the record `no-upload`.
inline constexpr unsigned kControlsAccess = 2;
/// It only says where a version came from. If two devices set different values, a merge takes the newer one.
inline constexpr unsigned kProvenance = 4;
/// It holds the ids of other records.
inline constexpr unsigned kLink = 8;
/// It holds an id or a name that must reach clients unchanged, so it is not searched for secrets to mask.
inline constexpr unsigned kUnmasked = 16;
/// MCP's `fetch` leaves it out of a record's metadata.
inline constexpr unsigned kNotInMetadata = 32;
}  // namespace field_flag

using TextMember = std::string Record::*;
using ListMember = std::vector<std::string> Record::*;

struct RecordField {
  template <class... Types>
  using MemberOf = std::variant<Types Record::*...>;
  template <class... Types>
  using ChangeOf = std::variant<std::optional<Types> FieldChanges::*...>;

  std::string_view name;
  /// A `double` is a number from 0 to 1.
  MemberOf<std::string, FieldChanges::List, FieldChanges::Time, Status, Confidence, Privacy, Kind, InProfile, double,
           bool>
      member;
  /// Where a request's value goes. Left out if callers cannot set the field through `FieldChanges`.
  std::optional<ChangeOf<std::string, FieldChanges::List, FieldChanges::Time, Status, Confidence, Privacy, Kind,
                         InProfile, double, bool, Timestamp, std::chrono::seconds>>
      change;
  unsigned flags = 0;
  /// The limit on a request's text, or on each item of its list.
  size_t max_bytes = kMaxLineBytes;
  /// Validates and normalises a request's text, in place of the `max_bytes` check. Such a field is never empty.
  Result<std::string> (*parse)(std::string_view) = nullptr;
  /// For OpenAPI.
  std::string_view description;
  /// The description shown to a language model. MCP's `remember` offers the field only if this is set.
  std::string_view mcp_description;

  bool has(unsigned flag) const { return (flags & flag) != 0; }
};

/// In the order of a header's lines.
inline constexpr auto kRecordFields = [] {
  using namespace field_flag;
  // clang-format off: one line for each setting would make the table twice as long
  return std::to_array<RecordField>({
      {.name = "id", .member = &Record::id, .flags = kAlwaysWritten | kUnmasked | kNotInMetadata},
      {.name = "domain", .member = &Record::domain, .change = &FieldChanges::domain,
       .flags = kAlwaysWritten | kUnmasked, .parse = parse_domain,
       .description = "By default `preferences` for that kind, `projects` for a project scope, else `notes`.",
       .mcp_description = "Where it belongs, from `list_domains`, such as `projects`, `people` or `preferences`."},
      {.name = "status", .member = &Record::status, .change = &FieldChanges::status, .flags = kAlwaysWritten,
       .mcp_description = "`current` by default; `proposed` for a plan, `executed` for what was carried out."},
      {.name = "recorded_at", .member = &Record::recorded_at, .change = &FieldChanges::recorded_at,
       .flags = kAlwaysWritten | kProvenance | kNotInMetadata,
       .description = "A date such as 2026-09-11, or a time such as 2026-09-11T08:30:00Z."},
      {.name = "source", .member = &Record::source, .flags = kAlwaysWritten | kProvenance},
      {.name = "supersedes", .member = &Record::supersedes, .change = &FieldChanges::supersedes,
       .flags = kProvenance | kLink | kUnmasked},
      {.name = "superseded_by", .member = &Record::superseded_by, .change = &FieldChanges::superseded_by,
       .flags = kProvenance | kLink | kUnmasked},
      {.name = "superseded_at", .member = &Record::superseded_at, .flags = kProvenance | kNotInMetadata},
      {.name = "confidence", .member = &Record::confidence, .change = &FieldChanges::confidence,
       .mcp_description = "`stated` by default. `verified` needs the user's approval."},
      {.name = "title", .member = &Record::title, .change = &FieldChanges::title, .flags = kNotInMetadata},
      {.name = "scope", .member = &Record::scope, .change = &FieldChanges::scope, .flags = kControlsAccess | kUnmasked,
       .parse = parse_scope, .description = "`global`, `user` or `project:<name>`.",
       .mcp_description = "`project:<name>` for one project, `user` or `global` for what holds everywhere."},
      {.name = "user_id", .member = &Record::user_id, .change = &FieldChanges::user_id,
       .flags = kControlsAccess | kUnmasked | kNotInMetadata, .parse = parse_user_id,
       .description = "Whose memory it is; by default `local-user`."},
      {.name = "privacy", .member = &Record::privacy, .change = &FieldChanges::privacy, .flags = kControlsAccess,
       .mcp_description = "`internal` by default. The two above it hide the record from most clients."},
      {.name = "kind", .member = &Record::kind, .change = &FieldChanges::kind,
       .mcp_description = "`preference` for how the user likes things done."},
      {.name = "importance", .member = &Record::importance, .change = &FieldChanges::importance,
       .description = "Weights its rank; by default 0.5.", .mcp_description = "From 0 to 1. The default is 0.5."},
      {.name = "pinned", .member = &Record::pinned, .change = &FieldChanges::pinned,
       .description = "A pinned record is in the profile, and nothing automatic expires, merges or replaces it.",
       .mcp_description = "Only if the user wants it in every conversation. Needs their approval."},
      {.name = "in_profile", .member = &Record::in_profile, .change = &FieldChanges::in_profile,
       .description = "Whether every chat starts with it. `auto` leaves that to Memoor, and `never` also unpins it."},
      {.name = "updated_at", .member = &Record::updated_at, .change = &FieldChanges::updated_at, .flags = kProvenance},
      {.name = "effective_at", .member = &Record::effective_at, .change = &FieldChanges::effective_at,
       .description = "When the fact began to hold, if not when it was recorded."},
      {.name = "expire_at", .member = &Record::expire_at, .change = &FieldChanges::expire_at,
       .description = "When it stops being recalled."},
      {.name = "depends_on", .member = &Record::depends_on, .change = &FieldChanges::depends_on, .flags = kLink},
      {.name = "distinct_from", .member = &Record::distinct_from, .change = &FieldChanges::distinct_from,
       .flags = kLink | kNotInMetadata, .description = "Records that seem to contradict it, although both are true."},
      {.name = "tags", .member = &Record::tags, .change = &FieldChanges::tags, .max_bytes = kMaxNameBytes,
       .mcp_description = "A few words to find it by."},
      {.name = "aliases", .member = &Record::aliases, .change = &FieldChanges::aliases, .max_bytes = kMaxNameBytes},
      {.name = "project_repository", .member = &Record::project_repository, .change = &FieldChanges::project_repository,
       .flags = kProvenance | kNotInMetadata, .description = "Set from the checkout that it was saved in."},
      {.name = "project_package", .member = &Record::project_package, .change = &FieldChanges::project_package,
       .description = "The package of a monorepo that it is about, such as `packages/api`. It ranks first there.",
       .mcp_description = "In a monorepo, the folder of the one package that it is about, such as `packages/api`."},
      {.name = "client", .member = &Record::client, .flags = kProvenance | kUnmasked,
       .description = "Set from the token. In a request it counts as `source_client`."},
      {.name = "source_client", .member = &Record::source_client, .change = &FieldChanges::source_client,
       .flags = kProvenance | kNotInMetadata, .max_bytes = kMaxNameBytes,
       .description = "The caller's claim, as `model` and `session_at` are."},
      {.name = "model", .member = &Record::model, .change = &FieldChanges::model, .flags = kProvenance,
       .max_bytes = kMaxNameBytes},
      {.name = "session_at", .member = &Record::session_at, .change = &FieldChanges::session_at,
       .flags = kProvenance | kNotInMetadata},
  });
  // clang-format on
}();

/// The field that a key names, in any letter case and with `-`, `_` or a space between its words. Null if none.
const RecordField* find_record_field(std::string_view key);

/// The members of one type whose fields have all the flags in `with`, and none of those in `without`.
template <class Member>
std::vector<Member> record_members(unsigned with = 0, unsigned without = 0) {
  std::vector<Member> members;
  for (const RecordField& field : kRecordFields) {
    const auto* member = std::get_if<Member>(&field.member);
    if (member != nullptr && (field.flags & with) == with && !field.has(without)) members.push_back(*member);
  }
  return members;
}

}  // namespace memoor
