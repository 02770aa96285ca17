#pragma once

// The reader of each format. docs/reference/import.md describes the memories that each one produces.

#include "importers/run.hpp"

namespace memoor::importers {

Result<> read_memoor(Run& run, const Files& files);
Result<> read_mem0(Run& run, const Files& files);
Result<> read_openmemory(Run& run, const Files& files);
Result<> read_mcp(Run& run, const Files& files);

Result<> read_chatgpt(Run& run, const Files& files);
Result<> read_claude(Run& run, const Files& files);

Result<> read_markdown(Run& run, const Files& files);
Result<> read_basic_memory(Run& run, const Files& files);
Result<> read_list(Run& run, const Files& files);

/// Makes a memory of each entry of a list in plain text. `base` has the fields that the memories share.
using EntryVisitor = std::function<Result<>(size_t line, Result<Json> memory)>;
Result<> each_list_entry(std::string_view text, const Json& base, const EntryVisitor& visit);

/// Adds those memories to the import. The location of each is `where`, followed by its line number.
Result<> import_list(Run& run, const std::string& where, std::string_view text, const Json& base);

}  // namespace memoor::importers
