#pragma once

// Why a file that someone wrote by hand must stay out of Git.

#include "record/page.hpp"
#include "record/policy.hpp"
#include "text/lines.hpp"

namespace memoor {

/// These find a secret and Git's conflict markers. The problem names the cause, and never quotes the text.
std::optional<Problem> secret_problem(const std::string& path, std::string_view text);
std::optional<Problem> conflict_marker_problem(const std::string& path, std::string_view text);

/// Finds private text in a page, INDEX.md or POLICY.md. All pages that are private because of one folder rule give
/// the same problem, which names the rule's folder.
std::optional<Problem> privacy_problem(const std::string& path, std::string_view text, const Policy& policy);

/// The problem for text that is private only because it had this level before.
Problem formerly_private_problem(std::string path, int line, Privacy level);

/// The highest level that any line sets, inside or outside a header.
Privacy highest_privacy_marker(std::string_view text);

}  // namespace memoor
