#pragma once

#include <chrono>
#include <set>

#include "importers/import.hpp"
#include "importers/json_items.hpp"
#include "support/json.hpp"

namespace memoor::importers {

enum class Format {
  memoor,
  mem0,
  openmemory,
  mcp,
  basic_memory,
  chatgpt,
  claude,
  markdown,
  list,
  instructions,
  claude_code,
  codex,
  gemini_cli
};
inline constexpr std::array<std::string_view, 13> kFormatNames = {
    "memoor",   "mem0", "openmemory",   "mcp",         "basic-memory", "chatgpt",   "claude",
    "markdown", "list", "instructions", "claude-code", "codex",        "gemini-cli"};
constexpr const auto& names_of(Format) { return kFormatNames; }

/// The files to read.
using Files = std::vector<const File*>;

/// An item of a JSON file, parsed.
struct ParsedItem {
  const Json& value;
  const JsonItem& item;
  /// Its file, line and position, for the user.
  std::string where;
};

/// One import in progress. A format's reader gives it memories, and it sends them in batches and counts the results.
class ImportJob {
 public:
  /// `request` holds the members that every batch has.
  ImportJob(const Source& source, const Files& files, Format format, Json request, const Callbacks& callbacks);

  const Source& source() const { return source_; }
  Format format() const { return format_; }
  bool is_dry_run() const { return member(request_, "dry_run") == true; }
  bool wants_conversations = false, lists_new = false;
  size_t unread_conversations = 0;
  /// Set by a reader if the export lacks the memories that the user expects: why, and where to get them.
  Message no_memories;

  /// A new memory, with the format as its source.
  Json memory(std::string_view content) const;

  Result<> add(std::string where, Json memory);
  /// Sends some turns of one session.
  Result<> add_turns(Json request);
  /// As `Callbacks::find_project`. Null if there is no checkout, or if the import names its scope.
  Result<Json> project_of(std::optional<Checkout> checkout) const;
  Result<> skip(const std::string& where, const Error& cause);
  Result<> skip(const std::string& where, Message cause);
  Result<> warn(const std::string& where, const Message& message);

  /// Counts a file as not read, because it is no note.
  void leave_unread(const File& file);

  /// Reading it counts as progress.
  Result<Reader> open(const File& file);
  /// Reads a whole file. Gives nothing if the file had to be skipped. Stray bad characters are replaced, with a
  /// warning.
  Result<std::optional<std::string>> text(const File& file, size_t limit_mebibytes);

  /// Skips the items that cannot be parsed. Items that `should_parse` rejects are ignored.
  using Visit = std::function<Result<>(const ParsedItem&)>;
  Result<> each_json(const Files& files, const Visit& visit,
                     const std::function<bool(const JsonItem&)>& should_parse = {});

  /// Sends what is still waiting.
  Result<> flush();
  Json report() const;

 private:
  Result<> show_progress();
  Result<> show_new(const std::string& where, const Json& memory, const Json& result);
  Result<> take_result(const std::string& where, const Json& memory, const Json& result);

  const Source& source_;
  Format format_;
  const Callbacks& callbacks_;
  Json request_;
  std::vector<std::string> locations_;
  size_t waiting_bytes_ = 0;

  uint64_t done_ = 0, total_ = 0;
  std::chrono::steady_clock::time_point last_shown_;
  Json counts_, turns_, sample_ = Json::array(), transactions_ = Json::array();
  Files unread_files_;
  size_t personal_ = 0;
  std::set<std::string> users_;
  /// The ids that a dry run would have added so far. The server does not remember them between batches.
  std::set<std::string> previewed_;
};

/// A first pass over the items that hold one of these words. It ignores errors, which `each_json` reports later.
void prescan(const Source& source, const Files& files, std::initializer_list<std::string_view> words,
             const std::function<void(const Json&)>& visit);

/// Sets a member unless the value is null or empty.
void set_if_present(Json& memory, const char* name, const Json& value);

/// Turns seconds or milliseconds since 1970 into a date as text. Any other value is returned unchanged.
Json date_of(const Json& value);

/// Makes any text fit to be a title: one line of at most 400 bytes.
std::string title_of(std::string_view text);

// The reader of each format. docs/reference/import.md describes the memories that each one produces.
Result<> read_memoor(ImportJob& job, const Files& files);
Result<> read_mem0(ImportJob& job, const Files& files);
Result<> read_openmemory(ImportJob& job, const Files& files);
Result<> read_mcp(ImportJob& job, const Files& files);
Result<> read_chatgpt(ImportJob& job, const Files& files);
Result<> read_claude(ImportJob& job, const Files& files);
Result<> read_markdown(ImportJob& job, const Files& files);
Result<> read_basic_memory(ImportJob& job, const Files& files);
Result<> read_list(ImportJob& job, const Files& files);
Result<> read_instructions(ImportJob& job, const Files& files);
Result<> read_transcripts(ImportJob& job, const Files& files);

/// Makes a memory of each item of a list in plain text. `base` has the fields that the memories share.
using ListItemVisitor = std::function<Result<>(size_t line, Result<Json> memory)>;
Result<> each_list_item(std::string_view text, const Json& base, const ListItemVisitor& visit);

/// Adds those memories to the import. The location of each is `where`, followed by its line number.
Result<> import_list(ImportJob& job, const std::string& where, std::string_view text, const Json& base);

}  // namespace memoor::importers
