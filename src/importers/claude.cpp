// Claude's data export.

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "importers/chats.hpp"
#include "importers/export_files.hpp"
#include "importers/import_json.hpp"
#include "record/record.hpp"
#include "support/text.hpp"
#include "text/lines.hpp"

namespace memoor::importers {
namespace {

/// One of `memory_files`: Markdown with front matter, and bullets that open with a label such as `[stated]`.
struct MemoryPage {
  std::string name;
  /// Without the front matter and the labels. Each line keeps its number.
  std::string text;
  /// The lines that Claude noticed or concluded, and that the user did not state.
  std::set<size_t> inferred_lines;
};

MemoryPage read_memory_page(const Path& path, const std::string& content) {
  static const RE2 front_matter(R"((?s)^(\x{FEFF}?\s*--- *\n[\w-]+:.*?\n--- *)(?:\n|$))"),
      name(R"((?m)^name: *["']?(.*?)["']? *$)"), label(R"((?i)^(\s*(?:[-*+]\s+)?)\[(stated|observed|inferred)\]\s*)");
  MemoryPage page;
  std::string text = with_line_ends(content, "\n");
  if (std::string header; RE2::PartialMatch(text, front_matter, &header)) {
    RE2::PartialMatch(header, name, &page.name);
    text.replace(0, header.size(), static_cast<size_t>(std::ranges::count(header, '\n')), '\n');
  }
  if (page.name.empty()) page.name = path.stem();
  for (size_t number = 0; const std::string_view typed : split(text, '\n')) {
    ++number;
    std::string line(typed), bullet, kind;
    if (RE2::PartialMatch(line, label, &bullet, &kind) && ascii_lower(kind) != "stated")
      page.inferred_lines.insert(number);
    RE2::Replace(&line, label, R"(\1)");
    page.text.append(line).push_back('\n');
  }
  return page;
}

class ClaudeReader {
 public:
  ClaudeReader(ImportJob& job, Files files) : job_(job) {
    std::erase_if(files, [](const File* file) { return file->base().starts_with("conversations"); });
    read_project_names(job.source(), files);
    // Only the archive of projects has their names, and the archive of memories may be imported without it.
    const auto place = job.source().location();
    if (!place || !is_export_part(place->filename().string())) return;
    std::error_code error;
    for (std::filesystem::directory_iterator at(place->parent_path(), error), end; !error && at != end;
         at.increment(error)) {
      const std::string name = at->path().filename();
      if (!name.starts_with("projects") || !is_export_part(name)) continue;
      const auto part = Source::open(at->path(), name, true);
      if (!part) continue;
      Files all;
      for (const File& file : part->files()) all.push_back(&file);
      read_project_names(*part, all);
    }
  }

  /// Says what the user would otherwise miss.
  Result<> finish(const Files& files) {
    const std::string& where = files.front()->name;
    for (const std::string& project : unnamed_) {
      TRY(job_.warn(where, msg("import.claude_project_unnamed",
                               "The name of a project is not among these files, so its memories go to {}. To have its "
                               "name, import them together with projects-000.zip.",
                               quote(std::string(kProjectPrefix) + project))));
    }
    if (!has_only_conversations_ || job_.wants_conversations) return {};
    return job_.warn(where,
                     msg("import.claude_only_conversations",
                         "This holds only conversations. Claude's export has its memories in memories-000.zip."));
  }

  Result<> read(const ParsedItem& parsed) {
    const Json& item = parsed.value;
    if (parsed.item.is_wrapper) return {};
    if (item.contains("chat_messages")) return read_conversation(parsed);
    has_only_conversations_ = false;
    if (item.contains("prompt_template") || item.contains("docs")) return read_project(parsed);
    if (item.contains("conversations_memory") || item.contains("project_memories") || item.contains("memory_files")) {
      return read_memories(parsed);
    }
    return job_.skip(parsed.where,
                     msg("import.not_claude", "It is not a conversation, a project or the memories of Claude."));
  }

 private:
  void read_project_names(const Source& source, const Files& files) {
    prescan(source, files, {"\"prompt_template\"", "\"docs\""},
            [&](const Json& project) { projects_.try_emplace(text_of(project, "uuid"), text_of(project, "name")); });
  }

  std::string scope_of(const std::string& project) {
    if (!projects_.contains(project)) unnamed_.insert(project);
    std::string name = title_of(truncate(trim(projects_[project]).empty() ? project : projects_[project], 200));
    std::erase(name, ',');
    return std::string(kProjectPrefix) + name;
  }

  Json memory_from(const Json& item, const char* text) const {
    Json memory = job_.memory(text_of(item, text));
    set_if_present(memory, "recorded_at",
                   date_of(member(item, item.contains("created_at") ? "created_at" : "updated_at")));
    set_if_present(memory, "source_id", member(item, "uuid"));
    return memory;
  }

  Result<> read_conversation(const ParsedItem& parsed) {
    std::vector<Turn> turns;
    for (const Json& message : member(parsed.value, "chat_messages")) {
      std::string text = joined_text(member(message, "content"));
      if (text.empty()) text = text_of(message, "text");
      for (const Json& attachment : member(message, "attachments")) {
        text += "\n\n" + text_of(attachment, "extracted_content");
      }
      turns.push_back({fold(text_of(message, "sender")) == "human" ? "User" : "Assistant", std::move(text),
                       date_of(member(message, "created_at"))});
    }
    Json base = memory_from(parsed.value, "");
    set_if_present(base, "title", title_of(text_of(parsed.value, "name")));
    return add_transcript(job_, location_with_id(parsed, text_of(parsed.value, "uuid")), std::move(base), turns);
  }

  Result<> read_project(const ParsedItem& parsed) {
    const std::string scope = scope_of(text_of(parsed.value, "uuid"));
    for (const char* name : {"description", "prompt_template"}) {
      if (trim(text_of(parsed.value, name)).empty()) continue;
      Json memory = memory_from(parsed.value, name);
      memory["scope"] = scope;
      if (std::string_view(name) == "prompt_template") memory["kind"] = "preference";
      TRY(job_.add(fmt("{}, {}", parsed.where, name), std::move(memory)));
    }
    for (size_t number = 0; const Json& document : member(parsed.value, "docs")) {
      if (!job_.wants_conversations) {
        ++job_.unread_conversations;
        continue;
      }
      Json base = memory_from(document, "");
      base["scope"] = scope;
      set_if_present(base, "title", title_of(text_of(document, "filename")));
      TRY(add_transcript(job_, fmt("{}, document {}", parsed.where, ++number), std::move(base),
                         {{"", text_of(document, "content"), {}}}));
    }
    return {};
  }

  Result<> read_memories(const ParsedItem& parsed) {
    Json base = job_.memory("");
    TRY(import_list(job_, parsed.where + ", line ", text_of(parsed.value, "conversations_memory"), base));
    const Json& projects = member(parsed.value, "project_memories");
    for (auto project = projects.begin(); projects.is_object() && project != projects.end(); ++project) {
      base["scope"] = scope_of(project.key());
      TRY(import_list(job_, location_with_id(parsed, project.key()) + ", line ", text_of(projects, project.key()),
                      base));
    }
    for (size_t number = 0; const Json& file : member(parsed.value, "memory_files")) {
      TRY(read_memory_file(fmt("{}, file {}", parsed.where, ++number), file));
    }
    return {};
  }

  Result<> read_memory_file(const std::string& where, const Json& file) {
    static const RE2 in_project(R"(/?projects/([^/]+)/.+)"), preferences(R"((?:^|/)preferences(?:\.md$|/))"),
        people(R"((?:^|/)people/)");
    const std::string path = text_of(file, "path");
    const MemoryPage page = read_memory_page(path, text_of(file, "content"));
    if (trim(page.text).empty()) return job_.skip(where, msg("import.no_text", "It has no text."));
    Json base = memory_from(file, "");
    set_if_present(base, "source_id", path);
    if (std::string project; RE2::FullMatch(path, in_project, &project)) base["scope"] = scope_of(project);
    if (RE2::PartialMatch(path, preferences)) base["kind"] = "preference";
    if (RE2::PartialMatch(path, people)) base["domain"] = "people";
    return each_list_item(page.text, base, [&](size_t line, Result<Json> memory) {
      const std::string place = fmt("{}, line {}", where, line);
      if (!memory) return job_.skip(place, memory.error());
      // A bullet such as `Likes tea` does not say whom its page is about.
      const std::string heading = text_of(*memory, "title");
      const bool is_named = page.name.empty() || fold(heading).starts_with(fold(page.name));
      if (!is_named) (*memory)["title"] = title_of(heading.empty() ? page.name : fmt("{} / {}", page.name, heading));
      if (page.inferred_lines.contains(line)) (*memory)["confidence"] = name_of(Confidence::inferred);
      memory->erase(kOtherReadings);
      return job_.add(place, *std::move(memory));
    });
  }

  ImportJob& job_;
  /// The name of each project by its id, and the ids of those that have memories but are not in the export.
  std::map<std::string, std::string> projects_;
  std::set<std::string> unnamed_;
  bool has_only_conversations_ = true;
};

}  // namespace

Result<> read_claude(ImportJob& job, const Files& files) {
  ClaudeReader reader(job, files);
  const auto should_parse = [&](const JsonItem& item) {
    if (job.wants_conversations || !item.text.contains("\"chat_messages\"")) return true;
    ++job.unread_conversations;
    return false;
  };
  TRY(job.each_json(files, [&](const ParsedItem& parsed) { return reader.read(parsed); }, should_parse));
  return reader.finish(files);
}

}  // namespace memoor::importers
