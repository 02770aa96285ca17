#include "cli/setup/agent_files.hpp"

#include <algorithm>

#include "importers/instructions.hpp"
#include "platform/child_process.hpp"
#include "support/crypto.hpp"

namespace memoor::cli {
namespace {

namespace fs = std::filesystem;

bool is_there(const Path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

Path path_in(std::string_view app, std::string_view file) {
  return local_path(*find_app(app).value(), file).value_or(Path());
}

/// The names of the members of an object in an app's file.
std::vector<Path> keys_in(const Path& file, const Syntax& syntax, const std::string& name) {
  const Json object =
      AppFile::open(file, syntax).and_then([&](const AppFile& read) { return read.find({name}); }).value_or(Json());
  std::vector<Path> keys;
  for (auto one = object.begin(); object.is_object() && one != object.end(); ++one) keys.emplace_back(one.key());
  return keys;
}

std::vector<Path> files_under(const Path& folder) {
  std::vector<Path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    if (std::error_code ignored; at->is_regular_file(ignored)) files.push_back(at->path());
  }
  std::ranges::sort(files);
  return files;
}

/// The files of instructions in a checkout's subfolders, such as those of a monorepo's packages.
void add_nested_files(const Path& checkout, std::vector<Path>& paths) {
  constexpr int kMaxDepth = 3;
  constexpr auto kNotOurs =
      std::to_array<std::string_view>({"node_modules", "vendor", "third_party", "target", "build", "dist", "venv"});
  if (!is_there(checkout / ".git") || !find_checkout(checkout)) return;
  std::error_code error, ignored;
  for (fs::recursive_directory_iterator at(checkout, fs::directory_options::skip_permission_denied, error), end;
       !error && at != end; at.increment(error)) {
    if (!at->is_directory(ignored)) continue;
    const std::string name = at->path().filename();
    const bool is_ours =
        !name.starts_with('.') && !std::ranges::contains(kNotOurs, name) && !is_there(at->path() / ".git");
    if (is_ours) paths.insert(paths.end(), {at->path() / "CLAUDE.md", at->path() / "AGENTS.md"});
    if (!is_ours || at.depth() + 1 == kMaxDepth) at.disable_recursion_pending();
  }
}

/// This checkout comes first, so that it gets the short name if two repositories have the same one.
std::vector<Path> project_folders() {
  std::error_code ignored;
  std::vector<Path> folders;
  if (const auto checkout = find_checkout(".")) folders.emplace_back(checkout->folder);
  folders.push_back(fs::current_path(ignored));
  folders.append_range(keys_in(path_in("claude-code", ".claude.json"), kJsonSyntax, "projects"));
  folders.append_range(keys_in(path_in("codex", ".codex/config.toml"), kTomlSyntax, "projects"));
  folders.append_range(keys_in(path_in("gemini-cli", ".gemini/projects.json"), kJsonSyntax, "projects"));
  return folders;
}

std::vector<Path> instruction_files() {
  std::vector<Path> paths = {path_in("claude-code", ".claude/CLAUDE.md"), path_in("codex", ".codex/AGENTS.md"),
                             path_in("gemini-cli", ".gemini/GEMINI.md"), path_in("opencode", "opencode/AGENTS.md")};
  paths.append_range(files_under(path_in("claude-code", ".claude/rules")));
  paths.append_range(files_under(path_in("cursor", ".cursor/rules")));
  for (const Path& folder : project_folders()) {
    for (const char* name :
         {"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".cursorrules"})
      paths.push_back(folder / name);
    for (const char* rules : {".cursor/rules", ".claude/rules", ".claude/memory"})
      paths.append_range(files_under(folder / rules));
    add_nested_files(folder, paths);
  }
  // One is often a link to another, or has a copy in a second clone.
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(paths, [&](const Path& path) {
    std::error_code error;
    const bool is_for_agents = importers::is_instruction_file(path) || importers::is_agent_memory(path);
    if (!is_for_agents || !is_regular_file(path, error)) return true;
    const Checkout checkout = importers::checkout_of_instructions(path).value_or(Checkout());
    const std::string project = checkout.repository().empty() ? checkout.folder : checkout.repository();
    return !seen.emplace(project + checkout.package, sha256(read_file(path).value_or("").value_or(""))).second;
  });
  return paths;
}

}  // namespace

std::vector<const App*> installed_apps(const Context& context) {
  std::vector<const App*> found;
  for (const App& app : all_apps()) {
    const auto file = Launch::plan(context, app).and_then(&Launch::servers_file);
    if (app.file.empty() || !file) continue;
    const Path folder = app.own_folder.empty() ? file->parent_path() : local_path(app, app.own_folder).value_or(Path());
    if (is_there(*file) || is_there(folder) || (!app.program.empty() && find_program(std::string(app.program))))
      found.push_back(&app);
  }
  return found;
}

AgentFiles find_agent_files() {
  AgentFiles files{.instructions = instruction_files()};
  for (const auto& [name, folder] : {std::pair("claude-code", ".claude/projects"), {"codex", ".codex/memories"}}) {
    const AgentFolder& followed = files.memories.emplace_back(find_app(name).value(), path_in(name, folder));
    for (const Path& file : files_under(followed.folder)) {
      if (importers::is_agent_memory(file)) files.memory_notes.push_back(file);
    }
  }
  for (const auto& [name, folder] :
       {std::pair("claude-code", ".claude/projects"), {"codex", ".codex/sessions"}, {"gemini-cli", ".gemini/tmp"}}) {
    const auto is_transcript = [](const Path& file) {
      return file.filename().string().contains(".jsonl") || file.filename().string().starts_with("session-");
    };
    if (std::ranges::any_of(files_under(path_in(name, folder)), is_transcript))
      files.transcripts.push_back({find_app(name).value(), path_in(name, folder)});
  }
  return files;
}

}  // namespace memoor::cli
