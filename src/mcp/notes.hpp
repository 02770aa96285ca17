#pragma once

// Memories as JSON for a model: few fields, and text that is fenced and fits a budget.

#include "memory/context/note_format.hpp"

namespace memoor::mcp {

inline constexpr std::string_view kRecordUri = "memoor://record/";

/// For the text of all notes in one result. With the other fields, it stays under the 25,000 tokens that clients allow.
inline constexpr size_t kResultTokens = 10'000;
/// For one note among several.
inline constexpr size_t kNoteTokens = 600;
/// For a note that is only mentioned beside another.
inline constexpr size_t kRelatedTokens = 150;

std::string record_uri(std::string_view id);

/// An object with only a `notice`, which says that notes are data. Every result that holds notes starts as this.
Json result_with_notice();

/// Sets the result's `next`, which tells the model what to do, if there are any steps.
void set_next(Json& result, const std::vector<std::string>& steps);

/// At most `tokens` of the text, fenced.
std::string fenced_excerpt(std::string text, size_t tokens);

/// Sets the note's `text` to such an excerpt, and sets `truncated` if the text was cut.
void set_text(Json& note, std::string text, size_t tokens);

/// Sets the note's `title`, unless there is none or it only repeats the text.
void set_title(Json& note, std::string_view title, std::string_view text);

/// `{id, text, date, source, status, revision, domain, scope}`, and some other fields if they are not the default.
Json brief_note(const Memory& memory, size_t tokens);

/// The same with the `title` and `url` by which it is cited. That is its page in the web app at `web_app`, or with none
/// its resource.
Json cited_note(const Memory& memory, size_t tokens, std::string_view web_app = {});

/// `{notice, id, title, text, url, metadata}`, with at most `tokens` of the text from byte `offset` on. If more is
/// left, `metadata.next_offset` says where.
Json whole_note(const Memory& memory, size_t offset, size_t tokens, std::string_view web_app = {});

}  // namespace memoor::mcp
