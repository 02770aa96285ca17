// Reading records by id and in lists.

#include <algorithm>

#include "memory/core.hpp"
#include "memory/disclosure.hpp"
#include "memory/present.hpp"
#include "memory/requests.hpp"
#include "support/json.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr size_t kMaxVersions = 1'000;

/// While the files are first being read, a record that is not found may yet turn up.
std::unexpected<Error> missing(bool is_scanned, std::string_view id) {
  if (is_scanned) return no_such_record(id);
  return fail(Code::unavailable, "The vault is still being read.", "Try again in a moment.");
}

void read_shelf(Fields& fields, const access::Client& caller, vault::Selection& selection) {
  using Subset = vault::Selection::Subset;
  const auto status = read_text(fields, "status");
  if (!status) return;
  selection.status = parse_name<Status>(*status);
  if (*status == "pending") {
    selection.subset = Subset::proposed;
    if (!caller.is_owner()) selection.audience = caller.name;
  } else if (*status == "all" || (selection.status && is_retired(*selection.status))) {
    selection.subset = Subset::all;
  } else if (!selection.status) {
    fields.reject("status", "a record's status, `pending` or `all`");
  }
}

/// Adds the versions that were replaced by hand, which have ids of their own.
Result<> add_linked_versions(vault::View& view, const access::Client& caller, std::vector<Memory>& versions) {
  std::set<std::string> followed = {versions.front().record.id};
  for (std::string id = versions.front().record.supersedes; !id.empty() && followed.insert(id).second;) {
    auto older = TRY(seen_by(view, caller, TRY(view.find(id))));
    if (!older || followed.size() > kMaxVersions) break;
    id = older->record.supersedes;
    Memory version = TRY(present(view, caller, *std::move(older)));
    const auto is_same = [&](const Memory& one) { return one.record.content == version.record.content; };
    if (std::ranges::none_of(versions, is_same)) versions.push_back(std::move(version));
  }
  return {};
}

/// The record, or else a proposal of it.
Result<std::optional<StoredRecord>> look_up(vault::View& view, const access::Client& caller, std::string_view id) {
  if (auto stored = TRY(seen_by(view, caller, TRY(view.find(id))))) return stored;
  for (StoredRecord& proposed : TRY(view.proposals_for(id))) {
    if (may_see(caller, proposed)) return std::move(proposed);
  }
  return std::nullopt;
}

}  // namespace

Result<Memory> Reads::get(const access::Client& caller, std::string_view id) const {
  auto found = TRY(get_all(caller, std::array{std::string(id)}));
  if (found.empty()) return no_such_record(id);
  return std::move(found.begin()->second);
}

Result<std::map<std::string, Memory>> Reads::get_all(const access::Client& caller,
                                                     std::span<const std::string> ids) const {
  const bool is_scanned = core_.writer->await_first_scan();
  const auto view = TRY(core_.vault->read());
  std::map<std::string, Memory> found;
  for (const std::string& id : ids) {
    auto stored = TRY(look_up(*view, caller, id));
    if (!stored && !is_scanned) return missing(false, id);
    if (stored) found.emplace(id, TRY(present(*view, caller, *std::move(stored))));
  }
  return found;
}

Result<std::vector<Memory>> Reads::history(const access::Client& caller, std::string_view id) const {
  const bool is_scanned = core_.writer->await_first_scan();
  const auto view = TRY(core_.vault->read());
  const auto current = TRY(seen_by(*view, caller, TRY(view->find(id))));
  // What has been removed is gone for clients. The owner can still look back.
  if (!current && !caller.is_owner()) return missing(is_scanned, id);
  std::vector<Memory> versions;
  if (current) versions.push_back(TRY(present(*view, caller, *current)));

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
  TRY(add_linked_versions(*view, caller, versions));
  return versions;
}

Result<Listing<Memory>> Reads::list(const access::Client& caller, const Json& request) const {
  Fields fields(or_empty(request));
  const access::Client reader = read_ceiling(fields, caller);
  vault::Selection selection = selection_for(reader, now());
  const bool possible = read_filters(fields, reader, selection);
  read_shelf(fields, reader, selection);
  selection.kind = fields.choice<Kind>("kind");
  selection.pinned = fields.flag("pinned");
  const size_t limit = read_page_size(fields);
  selection.limit = limit + 1;
  if (const auto cursor = read_cursor(fields))
    selection.before = {Instant(std::chrono::seconds(cursor->first)), cursor->second};
  TRY(fields.finish());

  Listing<Memory> listing;
  if (!possible) return listing;
  // A list that quietly lacked records could pass for a whole export.
  if (!core_.writer->await_first_scan()) return missing(false, "");
  const auto view = TRY(core_.vault->read());
  auto found = TRY(view->select(selection));
  if (found.size() > limit) {
    found.resize(limit);
    listing.next_cursor = write_cursor({found.back().time.time_since_epoch().count(), found.back().key});
  }
  for (StoredRecord& indexed : found) {
    auto stored = TRY(seen_by(*view, reader, std::move(indexed)));
    if (!stored || (selection.subset == vault::Selection::Subset::live && !holds_at(stored->record, selection.now)))
      continue;
    listing.items.push_back(TRY(present(*view, reader, *std::move(stored))));
  }
  return listing;
}

}  // namespace memoor
