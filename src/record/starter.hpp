#pragma once

// The files that a new or an adopted vault starts with.

#include "record/policy.hpp"

namespace memoor {

/// The path and text of each file. None of them holds a record.
std::vector<std::pair<std::string, std::string>> starter_files();

/// The text of one of those files, such as POLICY.md. Empty if a new vault has no file at this path.
std::string starter_text(std::string_view path);

/// Removes the starter pages' advice from a page's prose. The owner did not write it, so it must not become a memory.
std::string without_starter_advice(std::string prose);

// An adopted vault is a folder that had notes or Git history before Memoor was set up in it.

/// Whether a page is the user's own, and not one written for Memoor in one of its folders.
bool is_users_note(std::string_view path, std::string_view text);

/// The POLICY.md of a vault that is being adopted. `closed` lists the user's notes inside Memoor's own
/// folders, which need a rule to stay sensitive. Paths in `ignored` that no rule can name are skipped.
std::string adoption_policy(std::span<const std::string> closed, std::span<const std::string> ignored);

}  // namespace memoor
