#pragma once

// One import under way, as the reader of a format sees it.

#include <chrono>
#include <set>

#include "importers/import.hpp"
#include "importers/json_items.hpp"
#include "support/members.hpp"

namespace memoor::importers {

enum class Format { memoor, mem0, openmemory, mcp, basic_memory, chatgpt, claude, markdown, list };
inline constexpr std::array<std::string_view, 9> kFormatNames = {
    "memoor", "mem0", "openmemory", "mcp", "basic-memory", "chatgpt", "claude", "markdown", "list"};
constexpr const auto& names_of(Format) { return kFormatNames; }

/// The files to read.
using Files = std::vector<const File*>;

/// An item of a JSON file, parsed.
struct Found {
  const Json& value;
  const JsonItem& item;
  /// Tells the user where it is.
  std::string where;
};

class Run {
 public:
  /// `request` holds the members that every batch has.
  Run(const Source& source, const Files& files, Format format, Json request, const Channels& channels);

  const Source& source() const { return source_; }
  bool wants_conversations = false;
  size_t unread_conversations = 0;

  /// A memory that says where it came from.
  Json memory(std::string_view content) const;

  Result<> add(std::string where, Json memory);
  Result<> skip(const std::string& where, const Error& cause);
  Result<> skip(const std::string& where, std::string cause);
  Result<> warn(const std::string& where, std::string_view message);

  /// A whole file. Nothing if it had to be skipped.
  Result<std::optional<std::string>> text(const File& file, size_t limit_mebibytes);

  /// Skips the items that cannot be parsed. Those that `needs` turns down are not even parsed.
  using Visit = std::function<Result<>(const Found&)>;
  Result<> each_json(const Files& files, const Visit& visit, const std::function<bool(const JsonItem&)>& needs = {});
  /// A first look at the items that hold one of these words. Faults are left for `each_json` to report.
  void survey(const Files& files, std::initializer_list<std::string_view> words,
              const std::function<void(const Json&)>& visit) const;

  /// Sends what is still waiting.
  Result<> flush();
  Json report() const;

 private:
  Result<Reader> open(const File& file);
  Result<> show_progress();
  Result<> take_result(const std::string& where, const Json& memory, const Json& result);

  const Source& source_;
  Format format_;
  const Channels& channels_;
  Json request_;
  std::vector<std::string> places_;
  size_t waiting_bytes_ = 0;

  uint64_t done_ = 0, total_ = 0;
  std::chrono::steady_clock::time_point last_shown_;
  Json counts_, sample_ = Json::array(), transactions_ = Json::array();
  size_t unread_files_ = 0, personal_ = 0;
  std::set<std::string> users_;
  /// In a dry run the server cannot know what earlier batches would have added.
  std::set<std::string> previewed_;
};

/// Sets a member unless the value is null or empty.
void put(Json& memory, const char* name, const Json& value);

/// A date as a memory takes it: seconds or milliseconds since 1970 become text, and anything else stays as it is.
Json date_of(const Json& value);

/// Someone's text as a title: on one line, and not too long.
std::string title_of(std::string_view text);

}  // namespace memoor::importers
