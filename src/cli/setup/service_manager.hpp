#pragma once

// What systemd and launchd each need in order to keep a user's server running.

#include <string>
#include <vector>

#include "platform/files.hpp"

namespace memoor::cli {

/// In each file that `describe` writes, so that nobody else's is replaced.
inline constexpr std::string_view kServiceMark = "Written by `memoor service install`, which replaces it.";

using Words = std::vector<std::string>;

struct Job {
  Words command;
  std::vector<std::pair<std::string, std::string>> variables;
};

struct ServiceManager {
  Path file;
  /// The text of `file`. No word of the job may hold a control character.
  std::string (*describe)(const Job&);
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
