#pragma once

// What a note's file name and other programs' properties say of it: its id, title, labels and date.

#include "record/policy.hpp"

namespace memoor {

/// Goes before a note's own key, if Memoor has a field of that name which cannot hold the value: `note_status`.
inline constexpr std::string_view kOwnKeyPrefix = "note_";

/// The id of a plain note: its path, with `%XX` for each byte that is not UTF-8.
std::string id_of_path(std::string_view path);

/// The default title of a note: its file name without the extension, and without Logseq's escapes.
std::string title_of_path(std::string_view path);

/// Whether a path is not UTF-8, and may be another encoding's spelling of one that the policy makes private.
bool may_evade_rule(std::string_view path, const Policy& policy);

inline const Message kUnreadNameAdvice =
    msg("problem.name_not_utf8", "The file's name is not UTF-8, so it is left out. Rename it.");

/// Takes Logseq's `title::`, `tags::` and `alias::` from the top of the content, for the fields that are not set.
void read_page_properties(Record& record);

/// The day that a path names, such as `2025_06_18.md`, `2025年3月5日.md` or `2025/03/05.md`. A week or a month gives
/// its first day. Nothing if day and month could be swapped.
std::optional<Timestamp> date_of_path(std::string_view path);

/// The date of a note that has none of Memoor's: its `created`, `created_at` or `date` key, or else its path's.
std::optional<Timestamp> date_of_note(const Record& record, std::string_view path);

}  // namespace memoor
