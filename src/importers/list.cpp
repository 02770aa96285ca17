// Lists as chats write them and people paste them: an entry to a line, under headings, perhaps with dates.

#include <re2/re2.h>

#include <algorithm>

#include "importers/import_job.hpp"
#include "importers/import_json.hpp"
#include "importers/list_outline.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

constexpr size_t kMaxListMebibytes = 32;

/// The titles and texts that the entry would have if its doubtful heading, number or bullet were read the other way.
Json other_readings_of(const ListEntry& entry, const std::string& title) {
  const ListLine& line = entry.line;
  const std::string below = entry.content.substr(line.text.size());
  std::set<std::string> contents = {entry.content};
  if (!line.unnumbered.empty()) contents.insert(std::string(line.unnumbered) + below);
  if (!line.marker.empty()) contents.insert(std::string(trim(line.typed)) + below);
  Json readings = Json::array();
  for (const std::string& heading : std::set{title, title_of(entry.possible_heading)}) {
    for (const std::string& content : contents) {
      if (heading != title || content != entry.content) readings.push_back({{"title", heading}, {"content", content}});
    }
  }
  return readings;
}

Result<> check_entry(const ListEntry& entry) {
  const ListLine& line = entry.line;
  if (entry.role == ListEntry::Role::empty_heading) {
    return fail(Code::invalid_request,
                msg("import.empty_heading", "The heading {} has nothing under it.", quote(line.text)));
  }
  if (entry.role == ListEntry::Role::chat_remark) {
    return fail(Code::invalid_request,
                msg("import.chat_remark", "{} is the chat's own remark, not a memory.", quote(line.text)));
  }
  if (!is_utf8(entry.content)) {
    return fail(Code::invalid_request, msg("import.line_not_utf8", "The line is not UTF-8."),
                msg("import.save_file_as_utf8", "Save the file as UTF-8."));
  }
  if (!line.date.empty() && !parse_timestamp(line.date)) {
    return fail(Code::invalid_request,
                msg("import.ambiguous_date", "The date {} does not start with its year.", quote(line.date)),
                msg("import.write_year_first", "Write it as 2026-09-11, so that day and month cannot be swapped."));
  }
  return {};
}

Result<Json> memory_of(const ListEntry& entry, Json memory) {
  static const RE2 preferences(R"((?i)\b(?:preferences?|instructions?)\b|偏好|指令)");
  static const RE2 privacy(R"((?i)(?:private|sensitive|confidential)(?: \w+)?|(?:私密|隐私|保密|敏感)(?:信息|内容)?)");
  TRY(check_entry(entry));
  const std::string title = title_of(join(entry.headings, " / "));
  memory["content"] = entry.content;
  set_if_present(memory, "title", title);
  set_if_present(memory, "recorded_at", entry.line.date);
  set_if_present(memory, kOtherReadings, other_readings_of(entry, title));
  if (!entry.headings.empty() && RE2::PartialMatch(entry.headings.back(), preferences)) memory["kind"] = "preference";
  // If it is unclear where a private section ends, it goes on.
  const auto is_private = [](const std::string& heading) { return RE2::FullMatch(heading, privacy); };
  if (is_private(entry.possible_heading) || std::ranges::any_of(entry.headings, is_private)) {
    memory["privacy"] = "sensitive";
  }
  return memory;
}

}  // namespace

Result<> each_list_item(std::string_view text, const Json& base, const ListItemVisitor& visit) {
  for (const ListEntry& entry : outline_list(text)) TRY(visit(entry.line.number, memory_of(entry, base)));
  return {};
}

Result<> import_list(ImportJob& job, const std::string& where, std::string_view text, const Json& base) {
  return each_list_item(text, base, [&](size_t line, Result<Json> memory) {
    const std::string location = where + std::to_string(line);
    return memory ? job.add(location, *std::move(memory)) : job.skip(location, memory.error());
  });
}

Result<> read_list(ImportJob& job, const Files& files) {
  for (const File* file : files) {
    const auto text = TRY(job.text(*file, kMaxListMebibytes));
    if (!text) continue;
    TRY(import_list(job, file->name + ":", *text, job.memory("")));
  }
  return {};
}

}  // namespace memoor::importers
