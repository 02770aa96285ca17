#include "memory/closed_notes.hpp"

#include <algorithm>

#include "memory/as_owner.hpp"
#include "memory/requests.hpp"
#include "record/adoption.hpp"
#include "record/layout.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr size_t kPagesNamed = 5;
constexpr std::string_view kOpenAction = "open notes that were private";

/// The folder of the kept rule that closes a record, or else its page.
std::string closed_path_of(const StoredRecord& stored, const Policy& policy) {
  const FolderRule* rule = kept_rule_for(stored.version.path, stored.record.domain, policy);
  if (rule == nullptr || rule->privacy <= vault::level_as_written(stored.version, policy)) return stored.version.path;
  return rule->path.empty() ? "/" : rule->path;
}

/// A record's earlier versions are opened with it, wherever they lie.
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

/// Whether to take a record, given the path that it is listed under and its own.
using Chosen = std::function<bool(std::string_view listed, std::string_view page)>;

Result<std::vector<ClosedPlace>> gather_closed(vault::View& view, const Chosen& is_chosen,
                                               std::vector<StoredRecord>* records = nullptr) {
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

}  // namespace

Json to_json(const ClosedPlace& place) {
  return {{"path", place.path},
          {"privacy", name_of(place.privacy)},
          {"opens_to", name_of(place.opens_to)},
          {"records", place.records},
          {"pages", place.pages}};
}

Result<std::vector<ClosedPlace>> closed_places(vault::View& view) {
  return gather_closed(view, [](std::string_view, std::string_view) { return true; });
}

Problem question_about(const ClosedPlace& place) {
  if (place.path == kPolicyPath) {
    return {place.path, 1,
            "`commit_sensitive` would put `sensitive` notes into Git, and does not count yet. If you mean it, confirm "
            "it with `memoor open`."};
  }
  return {place.path, 1,
          fmt("This stays closed: it was `{}`, or its text or name is like something that is. Should it be `{}`? "
              "Confirm that with `memoor open`, or keep it closed with a rule in POLICY.md.",
              name_of(place.privacy), name_of(place.opens_to))};
}

ClosedNotes Service::closed_notes() const { return ClosedNotes(*core_); }

Result<std::vector<ClosedPlace>> ClosedNotes::list(const access::Client& caller) const {
  TRY(require_role(caller, access::Role::owner, kOpenAction));
  const auto view = TRY(core_.read());
  return closed_places(*view);
}

Result<std::vector<ClosedPlace>> ClosedNotes::open(const access::Client& caller, const Json& request) const {
  Fields fields(or_empty(request));
  const bool dry_run = fields.flag("dry_run").value_or(false);
  // Not read as a list of names, since a path may have commas in it.
  const Json* given = fields.json("paths");
  const auto is_path = [](const Json& one) {
    return one.is_string() && !trim(one.get_ref<const std::string&>()).empty();
  };
  if (given == nullptr || !given->is_array() || given->empty() || !std::all_of(given->begin(), given->end(), is_path)) {
    fields.reject("paths", "a list of folders and pages", "`/` is the whole vault.");
  }
  return as_owner(core_, caller, dry_run ? "OPEN_PREVIEW" : "OPEN", "", kOpenAction,
                  [&]() -> Result<std::vector<ClosedPlace>> {
                    TRY(fields.finish());
                    std::vector<std::string> paths;
                    for (const Json& one : *given) paths.push_back(as_rule_path(one.get_ref<const std::string&>()));
                    const auto is_chosen = [&](std::string_view listed, std::string_view page) {
                      return std::ranges::any_of(paths, [&](const std::string& path) {
                        return is_path_under(as_rule_path(listed), path) || is_path_under(page, path);
                      });
                    };
                    std::vector<ClosedPlace> opened;
                    TRY(core_.writer->run([&](vault::Vault& vault) -> Result<> {
                      if (!dry_run && vault.view().policy().is_closed) {
                        return fail(Code::unreadable_file, "POLICY.md cannot be read, so nothing was opened.",
                                    "`memoor status` says what to mend.");
                      }
                      std::vector<StoredRecord> records;
                      opened = TRY(gather_closed(vault.view(), is_chosen, &records));
                      return dry_run || opened.empty() ? Result<>() : vault.release(paths, records);
                    }));
                    // Readers see the new levels once the files have been judged again.
                    if (!dry_run) TRY(core_.writer->run([](vault::Vault&) { return Result<>(); }));
                    return opened;
                  });
}

}  // namespace memoor
