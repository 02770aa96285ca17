#pragma once

// Why a file that someone wrote by hand must stay out of Git.

#include "record/page.hpp"
#include "record/policy.hpp"

namespace memoor {

/// Each names the cause, and quotes nothing of the text.
std::optional<Problem> secret_in(const std::string& path, std::string_view text);
std::optional<Problem> conflict_in(const std::string& path, std::string_view text);

/// For a page, INDEX.md or POLICY.md. All the pages that are private through one rule give the same problem, which
/// names the rule's folder.
std::optional<Problem> private_text_in(const std::string& path, std::string_view text, const Policy& policy);

/// For text that is private only because it once had this level.
Problem closed_until_opened(std::string path, int line, Privacy level);

/// The highest level that any line asks for, in a header or not.
Privacy privacy_asked_in(std::string_view text);

/// The number of the line that a byte is on.
int line_at(std::string_view text, size_t offset);

}  // namespace memoor
