#include "cli/settings.hpp"

#include <algorithm>
#include <ranges>

#include "cli/config_file.hpp"
#include "cli/setting.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace memoor::cli {
namespace {

std::string place_of(std::string_view table) {
  return table.empty() ? "above the first table" : fmt("under [{}]", table);
}

/// Says what was probably meant: a key of the same table, of a table spelt alike, or of any table.
std::string suggestion(const ConfigEntry& entry, std::span<const Setting> known) {
  std::vector<std::string_view> tables;
  for (const Setting& setting : known) {
    if (!setting.table.empty() && !std::ranges::contains(tables, setting.table)) tables.push_back(setting.table);
  }
  const std::string_view table = closest_name(tables, entry.table).value_or("");
  std::vector<std::string_view> nearby;
  std::vector<std::string_view> all;
  for (const Setting& setting : known) {
    if (setting.table == table) nearby.push_back(setting.key);
    all.push_back(setting.key);
  }
  if (const auto key = closest_name(nearby, entry.key)) return fmt("Did you mean `{}` {}?", *key, place_of(table));
  if (const auto key = closest_name(all, entry.key)) {
    return fmt("Did you mean `{}` {}?", *key, place_of(std::ranges::find(known, *key, &Setting::key)->table));
  }
  return table.empty() ? fmt("The tables are: {}.", join(tables, ", "))
                       : fmt("The keys {} are: {}.", place_of(table), join(nearby, ", "));
}

class Loader {
 public:
  explicit Loader(const Path& home) { settings_.service.home = Home(home); }

  Result<> read_file() {
    const Path file = settings_.config_file();
    const auto entries = TRY(read_config_file(file));
    upstreams_ = upstream_tables(entries);
    for (const std::string& table : upstreams_) known_.append_range(upstream_settings(table));
    for (const ConfigEntry& entry : entries) {
      const std::string origin = fmt("{}, line {}", file.string(), entry.line);
      const auto setting = std::ranges::find_if(
          known_, [&](const Setting& known) { return known.table == entry.table && known.key == entry.key; });
      if (setting == known_.end()) {
        return fail(Code::invalid_request,
                    fmt("{}: there is no setting {} {}.", origin, quote(entry.key), place_of(entry.table)),
                    suggestion(entry, known_));
      }
      TRY(set(*setting, entry.value, origin, settings_.service.home.top()));
    }
    return {};
  }

  Result<> read_overrides(const Arguments& arguments) {
    for (const Setting& setting : known_) {
      const std::string name = variable_name(setting);
      if (const auto flag = arguments.find(setting.flag)) {
        TRY(set(setting, *flag, setting.flag, "."));
      } else if (const auto value = get_env(name.c_str())) {
        TRY(set(setting, *value, name, "."));
      }
    }
    return {};
  }

  Result<Settings> finish() {
    if (!given_.contains("MEMOOR_TIMEZONE")) settings_.zone = TRY(TimeZone::of_machine(get_env("TZ").value_or("")));
    settings_.vault_named = !settings_.service.vault.empty();
    if (!settings_.vault_named) settings_.service.vault = resolve_path(settings_.service.home.default_vault(), ".");
    settings_.service.notify.link = settings_.server.public_url;
    settings_.fingerprint = sha256(fmt("{} {} {}", version(), settings_.zone.name(), dump(given_)));
    return std::move(settings_);
  }

 private:
  Result<> set(const Setting& setting, const Json& value, std::string_view origin, const Path& folder) {
    Json object;
    object[setting.key] = value;
    Fields fields(object);
    setting.read({fields, setting.table, setting.key, folder}, settings_);
    if (const auto checked = fields.finish(); !checked) {
      return fail(Code::invalid_request, fmt("{}: {}", origin, checked.error().message), checked.error().hint);
    }
    if (setting.flag.empty()) given_[variable_name(setting)] = value;
    return {};
  }

  std::vector<std::string> upstreams_;
  std::vector<Setting> known_ = fixed_settings();
  Settings settings_;
  Json given_;
};

}  // namespace

Result<Home> find_home(const Arguments& arguments) {
  const auto named = arguments.find("--home").or_else([] { return get_env("MEMOOR_HOME"); });
  if (named && named->empty()) return fail(Code::invalid_request, "--home must name a folder.");
  return Home(resolve_path(named.value_or(data_folder()), "."));
}

Result<Settings> load_settings(const Arguments& arguments) {
  Loader loader(TRY(find_home(arguments)).top());
  TRY(loader.read_file());
  TRY(loader.read_overrides(arguments));
  return loader.finish();
}

}  // namespace memoor::cli
