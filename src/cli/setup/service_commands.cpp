// Keeping a server running from login on.

#include <algorithm>

#include "cli/connect/launch.hpp"
#include "cli/terminal.hpp"
#include "platform/child_process.hpp"
#include "platform/this_process.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

/// Marks the files that Memoor has written, so that it never replaces any other.
constexpr std::string_view kServiceMark = "Written by `memoor service install`, which replaces it.";

using Words = std::vector<std::string>;

struct ServiceSpec {
  Words command;
  std::vector<std::pair<std::string, std::string>> variables;
};

/// What systemd or launchd needs in order to keep a user's server running.
struct ServiceManager {
  Path file;
  /// The text of `file`. No string in the spec may hold a control character.
  std::string (*render)(const ServiceSpec&);
  /// The commands that start the service now and at each login, and the one that undoes that.
  std::vector<Words> start;
  Words stop;
  /// The command that shows the server's log.
  std::string log;
  /// What to do if a command fails.
  std::string hint;
};

#ifdef __APPLE__
constexpr const char* kDefaultManager = "launchd";
#else
constexpr const char* kDefaultManager = "systemd";
#endif

// Both kinds of service file discard the server's standard output, which holds a sign-in link that no log may keep.
constexpr std::string_view kUnit = R"(# {}
[Unit]
Description=Memoor

[Service]
ExecStart=:{}
{}Restart=on-failure
RestartSec=5
StandardOutput=null
StandardError=journal

[Install]
WantedBy=default.target
)";

constexpr std::string_view kPropertyList = R"(<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- {} -->
<plist version="1.0">
<dict>
  <key>Label</key><string>memoor</string>
  <key>ProgramArguments</key>
  <array>
{}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>StandardErrorPath</key><string>{}</string>
</dict>
</plist>
)";

Path user_home() { return get_env("HOME").value_or("."); }

std::string escaped(std::string_view text, const std::map<char, std::string_view>& escapes) {
  std::string result;
  for (const char letter : text) result += escapes.contains(letter) ? escapes.at(letter) : std::string_view(&letter, 1);
  return result;
}

/// The colon after `ExecStart=` keeps `$` as it is.
std::string unit_word(std::string_view text) {
  return fmt("\"{}\"", escaped(text, {{'\\', "\\\\"}, {'"', "\\\""}, {'%', "%%"}}));
}

std::string xml(std::string_view text) { return escaped(text, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}}); }

std::string render_unit(const ServiceSpec& spec) {
  Words words;
  for (const std::string& word : spec.command) words.push_back(unit_word(word));
  std::string variables;
  for (const auto& [name, value] : spec.variables) {
    variables += fmt("Environment={}\n", unit_word(fmt("{}={}", name, value)));
  }
  return fmt(kUnit, kServiceMark, join(words, " "), variables);
}

std::string render_plist(const ServiceSpec& spec) {
  std::string words, variables;
  for (const std::string& word : spec.command) words += fmt("    <string>{}</string>\n", xml(word));
  for (const auto& [name, value] : spec.variables) {
    variables += fmt("    <key>{}</key><string>{}</string>\n", name, xml(value));
  }
  return fmt(kPropertyList, kServiceMark, words, variables, xml((user_home() / "Library/Logs/memoor.log").native()));
}

ServiceManager systemd() {
  return {.file = Path(get_env("XDG_CONFIG_HOME").value_or(user_home() / ".config")) / "systemd/user/memoor.service",
          .render = render_unit,
          .start = {{"systemctl", "--user", "daemon-reload"},
                    {"systemctl", "--user", "enable", "memoor.service"},
                    {"systemctl", "--user", "restart", "memoor.service"}},
          .stop = {"systemctl", "--user", "disable", "--now", "memoor.service"},
          .log = "journalctl --user -u memoor",
          .hint =
              "This needs systemd and a login session. Under WSL, set `systemd=true` under [boot] in "
              "/etc/wsl.conf. Without one, start `memoor serve` another way."};
}

ServiceManager launchd() {
  const Path file = user_home() / "Library/LaunchAgents/memoor.plist";
  const std::string domain = fmt("gui/{}", current_uid());
  return {.file = file,
          .render = render_plist,
          .start = {{"launchctl", "bootstrap", domain, file}},
          .stop = {"launchctl", "bootout", domain, file},
          .log = "tail ~/Library/Logs/memoor.log",
          .hint = "This needs macOS, with this user logged in at the screen."};
}

Result<ServiceManager> service_manager(const Context& context) {
  TRY(require_local(context));
  const std::string chosen = context.arguments.find("--manager").value_or(kDefaultManager);
  if (chosen == "systemd") return systemd();
  if (chosen == "launchd") return launchd();
  return fail(Code::invalid_request, "--manager must be `systemd` or `launchd`.");
}

constexpr Option kManagerOption{"--manager", "NAME", "systemd or launchd; by default, this system's"};

/// Variables that have no key in config.toml, and are never secret.
constexpr std::array kPassedVariables = {"XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "TZ"};

Result<ServiceSpec> make_spec(const Context& context) {
  const ServiceOptions& options = context.settings.service;
  ServiceSpec spec{{program_path(context.arguments.program()), "serve", "--home", options.home.top()}};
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
  const ServiceManager manager = TRY(service_manager(context));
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
  const ServiceManager manager = TRY(service_manager(context));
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
      {.name = "service", .summary = "Keep the server running, with systemd or launchd"},
      {.name = "service install",
       .takes_json = false,
       .summary = "Start the server now and at each login, with the settings in config.toml; or restart it",
       .options = {{"--dry-run", "", "Print the service's file and change nothing"}, kManagerOption},
       .examples = "memoor service install\nmemoor service install --dry-run",
       .run = install},
      {.name = "service uninstall",
       .takes_json = false,
       .summary = "Stop the server and remove the service",
       .options = {kManagerOption},
       .run = uninstall},
  };
}

}  // namespace memoor::cli
