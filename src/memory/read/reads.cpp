#include "memory/read/reads.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "memory/disclosure.hpp"
#include "memory/domains.hpp"
#include "memory/relations.hpp"
#include "memory/visibility.hpp"
#include "record/layout.hpp"
#include "support/text.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;
using Subset = vault::Selection::Subset;

constexpr size_t kMaxVersions = 1'000;

/// During the first scan of the files, a record that is not found may still exist.
std::unexpected<Error> missing(bool is_scanned, std::string_view id) {
  if (is_scanned) return no_such_record(id);
  return fail(Code::unavailable, msg("vault.still_reading", "The vault is still being read."),
              msg("common.try_in_a_moment", "Try again in a moment."));
}

/// Adds the versions that have ids of their own: those that were replaced by hand, or archived in favour of another.
Result<> add_linked_versions(vault::View& view, const access::Client& caller,
                             const std::optional<StoredRecord>& current, std::vector<Memory>& versions) {
  std::set<std::string> followed = {versions.front().record.id};
  std::deque<StoredRecord> queue;
  const auto follow = [&](const std::string& supersedes, const std::optional<StoredRecord>& stored) -> Result<> {
    auto named = supersedes.empty() ? std::nullopt : TRY(if_visible(view, caller, TRY(view.find(supersedes))));
    if (named) queue.push_back(*std::move(named));
    if (stored) queue.append_range(TRY(predecessors_of(view, caller, *stored, kMaxVersions)));
    return {};
  };
  TRY(follow(versions.front().record.supersedes, current));
  for (; !queue.empty() && followed.size() < kMaxVersions; queue.pop_front()) {
    const StoredRecord& older = queue.front();
    if (!followed.insert(older.record.id).second) continue;
    TRY(follow(older.record.supersedes, older));
    Memory version = TRY(to_memory(view, caller, older));
    const auto is_same = [&](const Memory& one) { return one.record.content == version.record.content; };
    if (std::ranges::none_of(versions, is_same)) versions.push_back(std::move(version));
  }
  return {};
}

}  // namespace

Result<Memory> Reads::get(const access::Client& caller, std::string_view id) const {
  const bool is_scanned = reader_.await_first_scan();
  const auto view = TRY(reader_.snapshot());
  auto stored = TRY(find_visible(*view, caller, TRY(resolve_handle(*view, caller, id))));
  if (!stored) return missing(is_scanned, id);
  return to_memory(*view, caller, *std::move(stored));
}

Result<std::map<std::string, Memory>> Reads::get_all(const access::Client& caller,
                                                     std::span<const std::string> ids) const {
  const bool is_scanned = reader_.await_first_scan();
  const auto view = TRY(reader_.snapshot());
  std::map<std::string, Memory> found;
  for (const std::string& id : ids) {
    auto stored = TRY(find_visible(*view, caller, id));
    if (!stored && !is_scanned) return missing(false, id);
    if (stored) found.emplace(id, TRY(to_memory(*view, caller, *std::move(stored))));
  }
  return found;
}

Result<std::vector<Memory>> Reads::history(const access::Client& caller, std::string_view id_or_handle) const {
  const bool is_scanned = reader_.await_first_scan();
  const auto view = TRY(reader_.snapshot());
  const std::string id = TRY(resolve_handle(*view, caller, id_or_handle));
  const auto current = TRY(if_visible(*view, caller, TRY(view->find(id))));
  // What has been removed is gone for clients. The owner can still look back.
  if (!current && !caller.is_owner()) return missing(is_scanned, id);
  std::vector<Memory> versions;
  if (current) versions.push_back(TRY(to_memory(*view, caller, *current)));

  for (vault::PastVersion& past : TRY(view->history().past_versions(id, kMaxVersions))) {
    if (current && past.commit == versions.front().revision) continue;
    Record record = TRY(effective_past_record(*view, past.version));
    if (!caller.sees(record)) continue;
    const bool is_outdated = !current || record.content != current->record.content;
    Memory memory{TRY(disclose(*view, caller, std::move(record))), past.version.path, past.commit};
    if (current) memory.created_at = versions.front().created_at;
    if (!is_retired(memory.record.status) && is_outdated) {
      memory.record.status = current ? Status::superseded : Status::archived;
    }
    versions.push_back(std::move(memory));
  }
  if (versions.empty()) return missing(is_scanned, id);
  TRY(add_linked_versions(*view, caller, current, versions));
  return versions;
}

Result<Listing<Memory>> Reads::list(const access::Client& caller, const ListRequest& request) const {
  const auto cursor = TRY(parse_cursor(request.page.cursor));
  const access::Client reader = with_ceiling(caller, request.privacy);
  auto matching = selection_for(reader, request.filter, reader_.now());
  Listing<Memory> listing;
  if (!matching) return listing;
  vault::Selection& selection = *matching;
  selection.subset = request.status && is_retired(*request.status) ? Subset::all : request.subset;
  if (selection.subset == Subset::proposed && !caller.is_owner()) selection.audience = caller.name;
  selection.status = request.status;
  selection.kind = request.kind;
  selection.pinned = request.pinned;
  const size_t limit = request.page.limit;
  selection.limit = limit + 1;
  if (cursor) selection.before = {Instant(std::chrono::seconds(cursor->first)), cursor->second};

  // An incomplete list could be mistaken for a whole export, so it is refused.
  if (!reader_.await_first_scan()) return missing(false, "");
  const auto view = TRY(reader_.snapshot());
  auto found = TRY(view->select(selection));
  if (found.size() > limit) {
    found.resize(limit);
    listing.next_cursor = format_cursor({found.back().time.time_since_epoch().count(), found.back().key});
  }
  for (StoredRecord& indexed : found) {
    auto stored = TRY(if_visible(*view, reader, std::move(indexed)));
    if (!stored || (selection.subset == Subset::live && !is_live_at(stored->record, selection.now))) continue;
    listing.items.push_back(TRY(to_memory(*view, reader, *std::move(stored))));
  }
  return listing;
}

Result<std::vector<Domain>> Reads::domains(const access::Client& caller) const {
  const auto view = TRY(reader_.scanned_snapshot());
  return domains_for(*view, caller);
}

Result<std::vector<ScopeCount>> Reads::scopes(const access::Client& caller) const {
  const auto view = TRY(reader_.scanned_snapshot());
  std::map<std::string, ScopeCount> scopes;
  for (const vault::RecordCount& count : TRY(visible_counts(*view, caller))) {
    if (count.not_retired > 0) scopes.try_emplace(count.scope, count.scope).first->second.records += count.not_retired;
  }
  return std::ranges::to<std::vector>(scopes | std::views::values);
}

Result<std::string> Reads::root_page(const access::Client& caller, std::string_view path) const {
  if (path != kIndexPath && path != kPolicyPath)
    return fail(Code::not_found, msg("read.no_guide", "There is no guide {}.", quote(path)));
  const auto view = TRY(reader_.scanned_snapshot());
  return root_page_for(*view, caller, path);
}

Result<std::string> Reads::revision() const {
  const auto view = TRY(reader_.scanned_snapshot());
  return view->history().head(vault::RepoId::vault);
}

}  // namespace memoor
