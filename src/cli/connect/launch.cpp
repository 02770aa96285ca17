#include "cli/connect/launch.hpp"

#include <ranges>

#include "cli/terminal.hpp"
#include "platform/child_process.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

/// The folder in one of Windows' environment variables, as a WSL path. WSLENV makes `wsl.exe` translate and pass it.
Result<Path> windows_folder(const std::string& distribution, const std::string& name) {
  const auto result = run_process({.command = {"wsl.exe", "-d", distribution, "--exec", "printenv", name},
                                   .environment = {{"WSLENV", name + "/pu"}}});
  Path folder = result ? trim(result->output) : "";
  if (std::error_code ignored; folder.is_absolute() && is_directory(folder, ignored)) return folder;
  return fail(Code::unavailable, fmt("Windows did not say where %{}% is.", name),
              "Name the app's file with --file, by its path under /mnt.");
}

}  // namespace

std::string program_path(const std::string& program) {
  const auto path = find_program(program);
  if (!path) return program;
  std::error_code ignored;
  return equivalent(*path, path->lexically_normal(), ignored) ? path->lexically_normal() : *path;
}

Result<Launch> Launch::plan(const Context& context, const App& app) {
  const Arguments& arguments = context.arguments;
  Launch launch;
  launch.app_ = &app;
  launch.program_ = program_path(arguments.program());

  if (const auto url = arguments.find("--url").or_else([] { return get_env("MEMOOR_URL"); })) {
    launch.vault_ = {"--url", *url};
  } else {
    launch.vault_ = {"--home", context.settings.service.home.top()};
    if (arguments.has("--vault") || get_env("MEMOOR_VAULT")) {
      launch.vault_.insert(launch.vault_.end(), {"--vault", context.settings.service.vault});
    }
  }

  const auto distribution = get_env("WSL_DISTRO_NAME");
  const std::string usual = distribution && app.kind == App::Kind::desktop ? "windows" : "here";
  constexpr std::array<std::string_view, 2> kSystems = {"here", "windows"};
  const auto system = find_name(kSystems, arguments.find("--runs-on").value_or(usual));
  if (!system) return fail(Code::invalid_request, "--runs-on must be `windows` or `here`.");
  if (kSystems[*system] == "here") return launch;
  if (!distribution) {
    return fail(Code::invalid_request, "An app on Windows can start Memoor only under WSL.",
                "Run this command in the WSL distribution that has the vault.");
  }
  launch.distribution_ = *distribution;
  return launch;
}

std::vector<std::string> Launch::command(const std::vector<std::string>& words) const {
  std::vector<std::string> all;
  if (crosses_wsl()) {
    all = {"wsl.exe", "-d", distribution_};
    if (const auto user = get_env("USER")) all.insert(all.end(), {"-u", *user});
    all.emplace_back("--exec");
  }
  all.push_back(program_);
  all.append_range(words);
  all.append_range(vault_);
  return all;
}

Json Launch::entry(std::string_view token) const {
  const auto words = command({"mcp"});
  Json entry;
  if (app_->names_type) entry["type"] = "stdio";
  if (app_->hook_style == HookStyle::opencode) {
    entry = {{"type", "local"}, {"command", words}};
  } else {
    entry["command"] = words.front();
    entry["args"] = std::vector(words.begin() + 1, words.end());
  }
  entry[app_->variables][kTokenVariable] = token;
  // Only the variables named here cross into WSL.
  if (crosses_wsl()) entry[app_->variables]["WSLENV"] = fmt("{}/u", kTokenVariable);
  return entry;
}

std::string Launch::command_line(const std::vector<std::string>& words) const {
  return join(std::ranges::to<std::vector>(command(words) | std::views::transform(shell_quote)), " ");
}

std::vector<std::string> Launch::hook_command(const std::vector<std::string>& words) const {
  std::vector<std::string> all = command(words);
  if (const auto launcher = find_program(Path(program_).replace_filename("memoor-hook"));
      launcher && Path(program_).filename() == "memoor") {
    all.front() = *launcher;
  } else {
    all.insert(all.begin() + 1, "hook");
  }
  return all;
}

Result<Path> Launch::servers_file() const {
  if (!crosses_wsl()) return local_path(*app_, app_->file);
  const Path usual = TRY(windows_folder(distribution_, app_->base == Base::settings ? "APPDATA" : "USERPROFILE"));
  if (app_->name != "claude-desktop") return usual / (app_->base == Base::config ? ".config" : "") / app_->file;
  // Installed as a package, it has a copy of %APPDATA% to itself, and reads its file there once that has its folder.
  std::error_code error, ignored;
  const Path packages =
      windows_folder(distribution_, "LOCALAPPDATA").value_or(usual.parent_path() / "Local") / "Packages";
  for (std::filesystem::directory_iterator at(packages, error), end; !error && at != end; at.increment(error)) {
    Path own = at->path() / "LocalCache/Roaming" / app_->file;
    if (at->path().filename().string().starts_with("Claude_") && is_directory(own.parent_path(), ignored)) return own;
  }
  return usual / app_->file;
}

}  // namespace memoor::cli
