#include "memory/closed_places.hpp"

#include <algorithm>
#include <ranges>

#include "record/layout.hpp"
#include "support/text.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr size_t kPagesNamed = 5;

/// The folder of the kept rule that closes a record, or else its page.
std::string closed_path_of(const StoredRecord& stored, const Policy& policy) {
  const FolderRule* rule = kept_rule_for(stored.version.path, stored.record.domain, policy);
  if (rule == nullptr || rule->privacy <= vault::level_as_written(stored.version, policy)) return stored.version.path;
  return rule->path.empty() ? "/" : rule->path;
}

/// Pairs each record with the path that opens it. An earlier version is opened with its current record.
std::vector<std::pair<std::string, StoredRecord>> by_closed_path(const std::vector<StoredRecord>& records,
                                                                 const Policy& policy) {
  std::map<std::string, const StoredRecord*> successors;
  for (const StoredRecord& stored : records) successors[stored.record.supersedes] = &stored;
  std::vector<std::pair<std::string, StoredRecord>> placed;
  for (const StoredRecord& stored : records) {
    const StoredRecord* last = &stored;
    for (size_t steps = records.size();
         steps > 0 && is_retired(last->record.status) && successors.contains(last->record.id); --steps) {
      last = successors.at(last->record.id);
    }
    placed.emplace_back(closed_path_of(*last, policy), stored);
  }
  return placed;
}

}  // namespace

Result<std::vector<ClosedPlace>> closed_places(vault::View& view, const PlaceFilter& is_chosen,
                                               std::vector<StoredRecord>* records) {
  const Policy& policy = view.policy();
  std::map<std::string, ClosedPlace> places;
  for (auto& [path, stored] : by_closed_path(TRY(view.kept_closed()), policy)) {
    if (!is_chosen(path, stored.version.path)) continue;
    ClosedPlace& place = places.try_emplace(path, path).first->second;
    place.privacy = std::max(place.privacy, stored.record.privacy);
    place.opens_to = std::min(place.opens_to, vault::level_as_written(stored.version, policy));
    ++place.records;
    if (place.pages.size() < kPagesNamed && !std::ranges::contains(place.pages, stored.version.path))
      place.pages.push_back(stored.version.path);
    if (records != nullptr) records->push_back(std::move(stored));
  }
  const Privacy index = privacy_of_root_page(kIndexPath, policy),
                written = privacy_of_root_page(kIndexPath, {.folders = policy.folders});
  if (index > std::max(written, Privacy::internal) && is_chosen(kIndexPath, kIndexPath)) {
    places[std::string(kIndexPath)] = {std::string(kIndexPath), index, std::max(written, Privacy::internal)};
  }
  if (policy.asks_to_commit_sensitive && is_chosen(kPolicyPath, kPolicyPath))
    places[std::string(kPolicyPath)].path = kPolicyPath;
  return std::ranges::to<std::vector>(places | std::views::values);
}

Problem question_about(const ClosedPlace& place) {
  if (place.path == kPolicyPath) {
    return {
        place.path, 1,
        msg("problem.commit_sensitive_unconfirmed",
            "`commit_sensitive` would put `sensitive` notes into Git, and does not count yet. If you mean it, confirm "
            "it with `memoor open`.")};
  }
  return {place.path, 1,
          msg("problem.stays_closed",
              "This stays closed: it was `{}`, or its text or name is like something that is. Should it be `{}`? "
              "Confirm that with `memoor open`, or keep it closed with a rule in POLICY.md.",
              name_of(place.privacy), name_of(place.opens_to))};
}

}  // namespace memoor
