#pragma once

#include <string>

#include "api/listen_options.hpp"
#include "cli/arguments.hpp"
#include "gateway/options.hpp"
#include "server/service_options.hpp"
#include "support/log.hpp"
#include "support/time_zone.hpp"

namespace memoor::cli {

struct Settings {
  /// Its `home` and `vault` are absolute, with links resolved.
  ServiceOptions service;
  api::ListenOptions server;
  gateway::Options gateway;
  /// How long a background owner that hooks use waits for its next call.
  std::chrono::seconds linger = std::chrono::minutes(30);
  LogLevel log_level = LogLevel::info;
  /// The setting, or else the machine's.
  TimeZone zone;
  /// Whether the user said where the vault is.
  bool vault_named = false;
  /// Equal for two processes that would run the service alike, wherever their vaults are.
  std::string fingerprint;

  Path config_file() const { return service.home.config(); }
};

Result<Home> find_home(const Arguments& arguments);

/// A flag wins, then a variable, then config.toml. An error says which of them is wrong, and never quotes a value.
Result<Settings> load_settings(const Arguments& arguments);

}  // namespace memoor::cli
