#pragma once

// Takes out of a note's Markdown what is not prose: the parts that editors and their plugins write for themselves.
// Code that someone has written down, in a block or in backticks, is kept. Texts have `\n` line ends.

#include <string>
#include <string_view>

namespace memoor {

/// Whether a property of this name only tells an editor how to show or track the note, as `cssclasses` does.
bool is_editor_property(std::string_view name);

/// Without comments, queries, template code, Logseq's templates and clocks, and editors' properties and block ids.
std::string without_markup(std::string_view text);

/// Without the targets of links and images, and without HTML's tags. Wiki links to notes and bare addresses stay.
std::string without_link_targets(std::string_view text);

/// With `…` in place of the data of `data:` URIs, and of base64 that is at least `shortest` bytes long. In code too.
std::string without_encoded_data(std::string text, size_t shortest);

}  // namespace memoor
