#pragma once

// The files that a new vault starts with.

#include <string>
#include <utility>
#include <vector>

namespace memoor {

/// The path and text of each file. None of them holds a record.
std::vector<std::pair<std::string, std::string>> starter_files();

/// The text of one of those files, such as POLICY.md. Empty if a new vault has no file at this path.
std::string starter_text(std::string_view path);

/// Removes the starter pages' advice from a page's prose. The owner did not write it, so it must not become a memory.
std::string without_starter_advice(std::string prose);

}  // namespace memoor
