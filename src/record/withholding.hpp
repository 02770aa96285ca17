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

/// How the message ends if a file is private only because it once was.
inline constexpr std::string_view kUntilOpened = "so it stays out of Git until the owner opens it.";

/// The highest level that any line asks for, in a header or not.
Privacy privacy_asked_in(std::string_view text);

/// The number of the line that a byte is on.
int line_at(std::string_view text, size_t offset);

}  // namespace memoor
