#include "importers/instructions.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "importers/import_job.hpp"
#include "importers/transcript_reader.hpp"

namespace memoor::importers {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxInstructionMebibytes = 2;

/// Claude Code names a project's folder after its path, with loss. The path itself is in its transcripts, for 30 days,
/// and in its settings.
std::optional<Path> folder_of_claude_project(const Path& project) {
  std::error_code error;
  for (fs::directory_iterator at(project, error), end; !error && at != end; at.increment(error)) {
    if (at->path().extension() != ".jsonl") continue;
    const auto transcript = Source::open(at->path(), "", false).and_then([](const Source& source) {
      return source.read(source.files().front()).and_then([](const Reader& reader) {
        return read_transcript(Format::claude_code, reader, true);
      });
    });
    if (transcript && !transcript->folder.empty()) return transcript->folder;
  }
  static const RE2 other("[^A-Za-z0-9]");
  const Path settings = project.parent_path().parent_path();
  for (const Path& file : {settings / ".claude.json", settings.parent_path() / ".claude.json"}) {
    const Json known = parse_json(read_file(file).value_or("").value_or("")).value_or(Json());
    const Json& projects = member(known, "projects");
    for (auto one = projects.begin(); projects.is_object() && one != projects.end(); ++one) {
      std::string name = one.key();
      RE2::GlobalReplace(&name, other, "-");
      if (name == project.filename()) return one.key();
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_instruction_file(const Path& path) {
  static const RE2 name(R"((?i)(?:^|/)(?:(?:claude(?:\.local)?|agents(?:\.override)?|gemini|copilot-instructions)\.md|)"
                        R"(\.cursorrules|[^/]+\.mdc|\.(?:claude|cursor)/rules/.+\.md)$)");
  return RE2::PartialMatch(path.string(), name);
}

bool is_agent_memory(const Path& path) {
  static const RE2 place(R"((?:(?:/projects/-[^/]*/memory|(?:^|/)\.claude/(?:memory|agent-memory(?:-local)?))/.+\.md|)"
                         R"(codex/memories/MEMORY\.md)$)");
  return RE2::PartialMatch(path.string(), place);
}

std::vector<SplitNote> notes_of_file(const Path& path, std::string_view text) {
  // Claude Code's index only points to its other memories.
  static const RE2 pointer(R"(^\[[^\]]*\]\([^)]*\.md\))");
  std::vector<SplitNote> notes = split_instructions(text);
  std::erase_if(notes, [&](const SplitNote& note) {
    return path.filename() == "MEMORY.md" && RE2::PartialMatch(text_of(note.memory, "content"), pointer);
  });
  return notes;
}

std::optional<Checkout> checkout_of_instructions(const Path& path) {
  static const RE2 claude_project(R"(^(.*/projects/-[^/]*)/memory/)");
  if (std::string project; RE2::PartialMatch(path.string(), claude_project, &project)) {
    // With no path to go by, the folder's own name still keeps the project's notes apart.
    return recorded_checkout(folder_of_claude_project(project).value_or(project));
  }
  if (auto checkout = find_checkout(path.parent_path())) {
    // Settings that are kept in a repository of dotfiles are the user's own all the same.
    const Path top = checkout->folder;
    if (!top.filename().string().starts_with('.')) return checkout;
  }
  static const RE2 agent_folder(R"(/\.(?:claude|codex|cursor|gemini|github|config)(?:/.*)?$)");
  std::string folder = path.parent_path();
  RE2::Replace(&folder, agent_folder, "");
  for (const char* variable : {"CLAUDE_CONFIG_DIR", "CODEX_HOME"}) {
    if (const auto own = get_env(variable); own && folder.starts_with(*own)) return std::nullopt;
  }
  return recorded_checkout(folder);
}

Result<> read_instructions(ImportJob& job, const Files& files) {
  for (const File* file : files) {
    const auto text = TRY(job.text(*file, kMaxInstructionMebibytes));
    if (!text) continue;
    if (!is_utf8(*text)) {
      TRY(job.skip(file->name, Error{Code::invalid_request, msg("import.file_not_utf8", "The file is not UTF-8."),
                                     msg("common.save_as_utf8", "Save it as UTF-8.")}));
      continue;
    }
    const auto path = job.source().path_of(*file);
    const Json project = TRY(job.project_of(path.and_then(checkout_of_instructions)));
    for (SplitNote& note : notes_of_file(path.value_or(file->name), *text)) {
      Json memory = in_project(std::move(note.memory), project);
      memory["source"] = fmt("import:{}", Path(file->name).filename().string());
      TRY(job.add(fmt("{}:{}", file->name, note.line), std::move(memory)));
    }
  }
  return {};
}

Json in_project(Json memory, const Json& project) {
  if (memory.contains("scope")) return memory;
  memory["scope"] = member(project, "scope").is_string() ? text_of(project, "scope") : std::string(kUserScope);
  set_if_present(memory, "project_repository", member(project, "repository"));
  if (!memory.contains("project_package")) set_if_present(memory, "project_package", member(project, "package"));
  return memory;
}

}  // namespace memoor::importers
