// Keeping a server running from login on.

#include <algorithm>

#include "cli/connect/launch.hpp"
#include "cli/setup/commands.hpp"
#include "cli/setup/service_manager.hpp"
#include "cli/terminal.hpp"
#include "platform/child_process.hpp"
#include "platform/this_process.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

constexpr Option kManagerOption{"--manager", "NAME", "systemd or launchd; by default, this system's"};

/// Variables that have no key in config.toml, and are never secret.
constexpr std::array kPassedVariables = {"XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"};

Result<ServiceSpec> make_spec(const Context& context) {
  const ServiceOptions& options = context.settings.service;
  ServiceSpec spec{{program_path(context.arguments.program()), "serve", "--home", options.home}};
  if (context.arguments.has("--vault") || get_env("MEMOOR_VAULT")) {
    spec.command.insert(spec.command.end(), {"--vault", options.vault});
  }
  std::string all = join(spec.command, "");
  for (const char* name : kPassedVariables) {
    if (const auto value = get_env(name)) all += spec.variables.emplace_back(name, *value).second;
  }
  if (std::ranges::none_of(all, [](unsigned char letter) { return letter < ' '; })) return spec;
  return fail(Code::invalid_request, "A service cannot use a path with a line break or another control character.");
}

void warn_of_lost_settings(const Settings& settings) {
  Words names;
  for (const auto& [name, value] : environment_variables()) {
    constexpr std::array kNoSettings = {"MEMOOR_HOME", "MEMOOR_VAULT", "MEMOOR_TOKEN", "MEMOOR_URL"};
    if (name.starts_with("MEMOOR_") && !std::ranges::contains(kNoSettings, name)) names.emplace_back(name);
  }
  if (names.empty()) return;
  warn(fmt("The service will not see {}. Put its settings in {}.", join(names, ", "), settings.config_file().string()));
}

Result<> run_command(const ServiceManager& manager, Words words) {
  const auto result = TRY(run_process({.command = words, .output = kStandardError, .errors = kStandardError}));
  if (result.status == 0) return {};
  if (result.start_error) eprint(fmt("{}: {}", words.front(), result.start_error.message()));
  std::ranges::transform(words, words.begin(), shell_quote);
  return fail(Code::unavailable, fmt("`{}` failed.", join(words, " ")), manager.hint);
}

Result<bool> is_installed(const ServiceManager& manager) {
  const auto text = TRY(read_file(manager.file));
  if (!text || text->contains(kServiceMark)) return text.has_value();
  return fail(Code::already_exists, fmt("{} is not Memoor's own, and was left as it is.", manager.file.string()),
              "Move it away first.");
}

Result<> remove_file(const ServiceManager& manager) {
  std::error_code error;
  std::filesystem::remove(manager.file, error);
  return error ? file_error("remove", manager.file, error) : Result<>();
}

Result<> install(const Context& context) {
  TRY(require_local(context));
  const ServiceManager manager = TRY(service_manager(context.arguments.find("--manager")));
  const std::string text = manager.render(TRY(make_spec(context)));
  warn_of_lost_settings(context.settings);
  if (context.arguments.has("--dry-run")) {
    eprint(fmt("This would go in {}:", manager.file.string()));
    print(trim(text));
    return {};
  }
  const bool replaces = TRY(is_installed(manager));
  if (replaces) {
    // It may not be running.
    std::ignore = run_command(manager, manager.stop);
  } else if (!context.connection.is_remote() && context.connection.is_served()) {
    return fail(Code::already_exists, "A server is already running for this home.", "Stop it, and run this again.");
  }
  TRY(make_folders(manager.file.parent_path()));
  TRY(write_file(manager.file, text));
  for (const Words& words : manager.start) {
    const auto started = run_command(manager, words);
    if (!started && !replaces) TRY(remove_file(manager));
    TRY(started);
  }
  print(
      fmt("Installed {} and started the server, which now starts whenever you log in.\n\n"
          "  memoor status    shows whether it runs\n"
          "  memoor login     signs a browser in\n"
          "  {}    shows its log",
          manager.file.string(), manager.log));
  return {};
}

Result<> uninstall(const Context& context) {
  TRY(require_local(context));
  const ServiceManager manager = TRY(service_manager(context.arguments.find("--manager")));
  if (!TRY(is_installed(manager))) {
    print("No service is installed.");
    return {};
  }
  if (const auto stopped = run_command(manager, manager.stop); !stopped) {
    warn(stopped.error().message + " The server may still be running.");
  }
  TRY(remove_file(manager));
  print(fmt("Removed {}. Your memories are where they were.", manager.file.string()));
  return {};
}

}  // namespace

std::vector<Command> service_commands() {
  return {
      {.name = "service", .group = "Start", .summary = "Keep the server running, with systemd or launchd"},
      {.name = "service install",
       .group = "Commands",
       .summary = "Start the server now and at each login, with the settings in config.toml; or restart it",
       .options = {{"--dry-run", "", "Print the service's file and change nothing"}, kManagerOption},
       .examples = "memoor service install\nmemoor service install --dry-run",
       .run = install},
      {.name = "service uninstall",
       .group = "Commands",
       .summary = "Stop the server and remove the service",
       .options = {kManagerOption},
       .examples = "memoor service uninstall",
       .run = uninstall},
  };
}

}  // namespace memoor::cli
