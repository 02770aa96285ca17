#include <algorithm>

#include "cli/setting.hpp"
#include "platform/this_process.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

constexpr std::string_view kUpstreamsPrefix = "upstreams.";

/// An upstream exists once one of its keys is set.
gateway::Upstream& upstream(const Value& value, Settings& settings) {
  auto& all = settings.gateway.upstreams;
  const auto known = std::ranges::find(all, value.table, &gateway::Upstream::name);
  if (known != all.end()) return *known;
  return *all.insert(value.table == "backend" ? all.begin() : all.end(), {.name = std::string(value.table)});
}

std::vector<std::string> models(const Value& value) {
  return value.fields.list(value.key).value_or(std::vector<std::string>());
}

}  // namespace

std::vector<Setting> upstream_settings(std::string_view table) {
  return {
      {table, "base", [](const Value& v, Settings& s) { upstream(v, s).base = v.address(); }},
      {table, "key", [](const Value& v, Settings& s) { upstream(v, s).key = v.text(); }},
      {table, "privacy", [](const Value& v, Settings& s) { upstream(v, s).privacy = v.choice<Privacy>(); }},
      {table, "models", [](const Value& v, Settings& s) { upstream(v, s).models = models(v); }},
      {table, "placement",
       [](const Value& v, Settings& s) { upstream(v, s).placement = v.choice<gateway::Placement>(); }},
  };
}

std::vector<Setting> gateway_settings() {
  std::vector<Setting> settings = upstream_settings("backend");
  settings.push_back(
      {"server", "gateway", [](const Value& v, Settings& s) { s.gateway.enabled = v.flag(); }, "--gateway"});
  return settings;
}

std::vector<std::string> upstream_tables(std::span<const ConfigEntry> entries) {
  constexpr std::string_view kStart = "MEMOOR_UPSTREAMS_";
  constexpr std::string_view kEnd = "_BASE";
  std::vector<std::string> tables;
  for (const ConfigEntry& entry : entries) {
    const bool is_new = entry.table.starts_with(kUpstreamsPrefix) && !std::ranges::contains(tables, entry.table);
    if (is_new) tables.push_back(entry.table);
  }
  for (const auto& variable : environment_variables()) {
    const std::string_view name = variable.first;
    if (!name.starts_with(kStart) || !name.substr(kStart.size()).ends_with(kEnd)) continue;
    const auto is_its = [&](const std::string& table) { return variable_name({table, "base"}) == name; };
    if (std::ranges::any_of(tables, is_its)) continue;
    const std::string_view own = name.substr(kStart.size(), name.size() - kStart.size() - kEnd.size());
    tables.push_back(fmt("{}{}", kUpstreamsPrefix, ascii_lower(own)));
  }
  return tables;
}

}  // namespace memoor::cli
