#include "cli/setting.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace memoor::cli {

std::string Value::text() const { return std::string(trim(fields.text(key).value_or(""))); }

std::string Value::filled_text() const {
  std::string given = text();
  if (given.empty()) fields.reject(key, "a string that is not empty");
  return given;
}

std::string Value::address() const {
  std::string url = text();
  if (!url.empty() && !url.starts_with("http://") && !url.starts_with("https://")) {
    fields.reject(key, "an address that starts with http:// or https://");
  }
  return url;
}

Path Value::path() const { return resolve_path(filled_text(), folder); }

std::string variable_name(const Setting& setting) {
  std::string name =
      setting.table.empty() ? fmt("MEMOOR_{}", setting.key) : fmt("MEMOOR_{}_{}", setting.table, setting.key);
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::isalnum(letter) != 0 ? std::toupper(letter) : '_'; });
  return name;
}

Path resolve_path(const std::string& path, const Path& folder) {
  const auto home = get_env("HOME");
  const Path expanded = home && (path == "~" || path.starts_with("~/")) ? *home + path.substr(1) : path;
  std::error_code error;
  Path whole = std::filesystem::absolute(folder / expanded, error);
  const Path resolved = std::filesystem::weakly_canonical(whole, error);
  if (error) return whole;
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

}  // namespace memoor::cli
