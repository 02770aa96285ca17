#pragma once

// What systemd and launchd each need in order to keep a user's server running.

#include <string>
#include <vector>

#include "platform/files.hpp"

namespace memoor::cli {

/// Marks the files that Memoor has written, so that it never replaces any other.
inline constexpr std::string_view kServiceMark = "Written by `memoor service install`, which replaces it.";

using Words = std::vector<std::string>;

struct ServiceSpec {
  Words command;
  std::vector<std::pair<std::string, std::string>> variables;
};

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

/// `systemd` or `launchd`; by default, this system's.
Result<ServiceManager> service_manager(const std::optional<std::string>& name);

}  // namespace memoor::cli
