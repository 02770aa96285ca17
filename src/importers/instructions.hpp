#pragma once

// What coding agents already know: files of instructions such as `CLAUDE.md`, and the notes in their memory folders.

#include "importers/instruction_splitter.hpp"
#include "memory/project/checkout.hpp"

namespace memoor::importers {

/// Whether agents read a file of this name or place as their instructions.
bool is_instruction_file(const Path& path);
/// Whether it lies in an agent's own memory folder.
bool is_agent_memory(const Path& path);

/// `split_instructions`, without the lines of an index.
std::vector<SplitNote> notes_of_file(const Path& path, std::string_view text);

/// The note with the fields of its project, as `GET /v1/project` gives that. With none, it is the user's own.
Json in_project(Json memory, const Json& project);

/// The project that such a file is about. Nothing for one that holds everywhere.
std::optional<Checkout> checkout_of_instructions(const Path& path);

}  // namespace memoor::importers
