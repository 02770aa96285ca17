#pragma once

// Memories as JSON for a model: few fields, and text that is fenced and fits a budget.

#include "memory/context/note_format.hpp"

namespace memoor::mcp {

inline constexpr std::string_view kRecordUri = "memoor://record/";

std::string record_uri(std::string_view id);

/// An object with only a `notice`, which says that notes are data. Every result that holds notes starts as this.
Json result_with_notice();

/// At most `tokens` of the text, fenced.
std::string fenced_excerpt(std::string text, size_t tokens);

/// Sets the note's `text` to such an excerpt, and sets `truncated` if the text was cut.
void set_text(Json& note, std::string text, size_t tokens);

/// Sets the note's `title`, unless there is none or it only repeats the text.
void set_title(Json& note, std::string_view title, std::string_view text);

/// `{id, text, date, source, status, revision, domain, scope}`, and some other fields if they are not the default.
Json brief_note(const Memory& memory, size_t tokens);

/// The same with the `title` and `url` by which it is cited.
Json cited_note(const Memory& memory, size_t tokens);

/// `{notice, id, title, text, url, metadata}`, with at most `tokens` of the text from byte `offset` on. If more is
/// left, `metadata.next_offset` says where.
Json whole_note(const Memory& memory, size_t offset, size_t tokens);

}  // namespace memoor::mcp
