#pragma once

// The description of a setting. A new one gets a row in fixed_settings.cpp.

#include "cli/config_file.hpp"
#include "cli/settings.hpp"
#include "support/fields.hpp"

namespace memoor::cli {

/// A setting's unparsed value, from a flag, a variable or the file. A parse error is recorded in `fields`.
struct Value {
  Fields& fields;
  std::string_view table;
  std::string_view key;
  /// The base of a relative path.
  const Path& folder;

  /// Trimmed.
  std::string text() const;
  std::string filled_text() const;
  /// Empty, or an `http` or `https` URL.
  std::string address() const;
  /// See `resolve_path`.
  Path path() const;
  bool flag() const { return fields.flag(key).value_or(false); }
  std::chrono::seconds duration() const { return fields.duration(key).value_or(std::chrono::seconds()); }
  double fraction() const { return fields.number(key, 0, 1).value_or(0); }

  template <Named E>
  E choice() const {
    return fields.choice<E>(key).value_or(E{});
  }
};

struct Setting {
  /// Empty for a key above the first table.
  std::string_view table;
  std::string_view key;
  void (*read)(const Value&, Settings&);
  /// The option that sets it, if any. Such a setting is for `serve`, and is left out of `Settings::fingerprint`.
  std::string_view flag;
};

/// Such as `MEMOOR_EMBEDDING_URL`.
std::string variable_name(const Setting& setting);

/// An absolute path with `~` and links resolved. It need not exist.
Path resolve_path(const std::string& path, const Path& folder);

std::vector<Setting> fixed_settings();
std::vector<Setting> gateway_settings();

/// The `[upstreams.NAME]` tables that the file or the variables name, and the settings of one such table.
/// The settings point into `table`, which must outlive them.
std::vector<std::string> upstream_tables(std::span<const ConfigEntry> entries);
std::vector<Setting> upstream_settings(std::string_view table);

}  // namespace memoor::cli
