// Both kinds of service file discard the server's standard output, which holds a sign-in link that no log may keep.

#include "cli/setup/service_manager.hpp"

#include <map>

#include "platform/this_process.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

#ifdef __APPLE__
constexpr const char* kDefaultManager = "launchd";
#else
constexpr const char* kDefaultManager = "systemd";
#endif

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

}  // namespace

Result<ServiceManager> service_manager(const std::optional<std::string>& name) {
  const std::string chosen = name.value_or(kDefaultManager);
  if (chosen == "systemd") return systemd();
  if (chosen == "launchd") return launchd();
  return fail(Code::invalid_request, "--manager must be `systemd` or `launchd`.");
}

}  // namespace memoor::cli
