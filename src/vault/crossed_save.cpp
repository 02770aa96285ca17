#include "vault/crossed_save.hpp"

#include <map>
#include <ranges>

#include "record/layout.hpp"
#include "vault/merge.hpp"

namespace memoor::vault {
namespace {

/// By id, each record's hash and its level, which the page's own header can raise.
using Readings = std::map<std::string, std::vector<std::pair<std::string, Privacy>>>;

Readings readings_of(const std::string& path, std::string_view text) {
  Readings readings;
  for (const Version& version : versions_in(path, text)) {
    readings[version.record.id].emplace_back(version.hash(), version.record.privacy);
  }
  return readings;
}

}  // namespace

Bytes join_with_save(const std::string& path, const Bytes& before, const Bytes& written, const Bytes& saved) {
  // An empty file may have been read in the middle of a save.
  if (!is_record_path(path) || !before || before->empty() || !written || !saved) return std::nullopt;
  // Where both added lines at the end, the save's come first and so stay with the record that they were added to.
  Bytes joined = merge_text(*before, *saved, *written, true);
  if (!joined) return std::nullopt;

  Readings old = readings_of(path, *before), ours = readings_of(path, *written), wanted = readings_of(path, *saved);
  for (const std::string& id : old | std::views::keys) ours.try_emplace(id);
  for (const auto& [id, reading] : ours) {
    if (reading == old[id]) continue;
    if (wanted[id] != old[id]) return std::nullopt;
    wanted[id] = reading;
  }
  std::erase_if(wanted, [](const auto& one) { return one.second.empty(); });
  return readings_of(path, *joined) == wanted ? joined : std::nullopt;
}

}  // namespace memoor::vault
