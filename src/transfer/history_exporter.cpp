#include "transfer/history_exporter.hpp"

#include <algorithm>

#include "git/damage.hpp"
#include "memory/disclosure.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxCachedCommits = 2'000;
constexpr size_t kMaxCachedPages = 16;

}  // namespace

Result<vault::Origin> HistoryExporter::origin_at(vault::View& view, const vault::VersionPlace& place,
                                                 const std::string& id) {
  if (!commits_.contains(place.commit)) {
    if (commits_.size() == kMaxCachedCommits) commits_.clear();
    commits_.emplace(place.commit, TRY(vault::origins_in(view.history(), place.repo, place.commit)));
  }
  return commits_.at(place.commit).of(id);
}

Result<std::optional<vault::Version>> HistoryExporter::version_at(vault::View& view, const vault::VersionPlace& place,
                                                                  const std::string& id) {
  const git::Repository* git = TRY(view.repository(place.repo));
  const std::pair page(TRY(git::empty_if_damaged(git->blob_at(place.commit, place.path))), place.path);
  if (!pages_.contains(page)) {
    // Pages of one record are not worth keeping, so they go first.
    std::erase_if(pages_, [](const auto& one) { return one.second.size() < 2; });
    if (pages_.size() == kMaxCachedPages) pages_.clear();
    pages_.emplace(page, vault::versions_in(place.path, TRY(git::empty_if_damaged(git->blob(page.first)))));
  }
  const auto& versions = pages_.at(page);
  const auto found = std::ranges::find_if(versions, [&](const vault::Version& one) { return one.record.id == id; });
  return found == versions.end() ? std::nullopt : std::optional(*found);
}

Result<std::vector<ExportedVersion>> HistoryExporter::history_of(const Memory& memory) {
  const std::string& id = memory.record.id;
  const auto view = TRY(reader_.snapshot());
  const auto stored = TRY(view->find(id));
  std::vector<ExportedVersion> history;
  if (!stored) return history;
  const auto places = TRY(view->history().places_of(id, stored->repo));
  // An edit that is not committed yet has no place, and all the places are then earlier.
  const auto own = std::ranges::find(places, memory.revision, &vault::VersionPlace::commit);
  for (const vault::VersionPlace& place : std::span(own == places.end() ? places.begin() : own + 1, places.end())) {
    const auto version = place.hash.empty() ? std::nullopt : TRY(version_at(*view, place, id));
    if (!version || (!caller_.is_owner() && !caller_.sees(TRY(effective_past_record(*view, *version))))) continue;
    Record as_written = TRY(with_kept_level(*view, *version, Privacy::open));
    Record shown = TRY(disclose(*view, caller_, std::move(as_written)));
    vault::Origin origin = TRY(origin_at(*view, place, id));
    history.push_back({std::move(shown), std::move(origin)});
  }
  if (history.empty()) return history;
  vault::Origin origin = own == places.end() ? vault::Origin() : TRY(origin_at(*view, *own, id));
  history.insert(history.begin(), {memory.record, std::move(origin)});
  return history;
}

}  // namespace memoor
