#include "memory/read/readership.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "support/text.hpp"

namespace memoor {
namespace {

using access::Role;

constexpr std::string_view kSeeReads = "see who read what";

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace

/// `first` is an id to put before the others, or empty.
Result<ReadReport> Readership::report_on(access::ReadEntry entry, const std::string& first, size_t max_memories) const {
  std::vector<std::string> ids = entry.given.found;
  ids.append_range(entry.given.profile);
  std::ranges::stable_partition(ids, [&](const std::string& id) { return id == first; });
  ids.resize(std::min(ids.size(), max_memories));
  auto memories = TRY(reads_.get_all(access::local_owner(), ids));
  const auto withheld = TRY(registry_.withheld_from(entry.client));
  ReadReport report{std::move(entry)};
  for (const std::string& id : ids) {
    auto found = memories.extract(id);
    report.items.push_back({id, found ? std::optional(std::move(found.mapped())) : std::nullopt,
                            std::ranges::contains(report.entry.given.profile, id),
                            std::ranges::contains(withheld, id)});
  }
  return report;
}

Result<Listing<ReadReport>> Readership::list(const access::Client& caller,
                                             const Result<ReadListRequest>& request) const {
  TRY(require_role(caller, Role::owner, kSeeReads));
  const auto [client, named, page, max_memories] = TRY(request);
  // A handle is resolved. An id that the vault no longer has may still be in the log.
  const std::string record =
      reads_.get(caller, named).transform([](const Memory& found) { return found.record.id; }).value_or(named);
  access::ReadLog::Search search{unless_empty(client), unless_empty(record)};
  if (const auto cursor = TRY(parse_cursor(page.cursor))) search.before = cursor->first;
  search.limit = page.limit + 1;
  auto entries = TRY(log_.find(search));
  // A mistyped name must not look as if nothing had been read.
  if (entries.empty() && !named.empty()) TRY(reads_.get(caller, named));
  if (entries.empty() && !client.empty() && client != access::local_owner().name) {
    TRY(registry_.named_or_local(access::Client{client}.listed_name()));
  }
  Listing<ReadReport> listing;
  if (entries.size() > page.limit) {
    entries.pop_back();
    listing.next_cursor = format_cursor({entries.back().number, 0});
  }
  for (access::ReadEntry& entry : entries)
    listing.items.push_back(TRY(report_on(std::move(entry), record, max_memories)));
  return listing;
}

Result<ReadReport> Readership::get(const access::Client& caller, std::string_view number) const {
  TRY(require_role(caller, Role::owner, kSeeReads));
  uint32_t wanted = 0;
  const bool is_number = std::from_chars(number.begin(), number.end(), wanted).ptr == number.end();
  auto entries = TRY(log_.find({.before = int64_t{wanted} + 1, .limit = 1}));
  if (!is_number || entries.empty() || entries.front().number != wanted) {
    return fail(Code::not_found,
                msg("reads.no_entry", "The read log has no entry {}. It may be past its retention.", quote(number)));
  }
  return report_on(std::move(entries.front()), "", SIZE_MAX);
}

Result<std::vector<RecordReader>> Readership::readers_of(const access::Client& caller, std::string_view id) const {
  TRY(require_role(caller, Role::owner, kSeeReads));
  const std::string record = TRY(reads_.get(caller, id)).record.id;
  std::vector<RecordReader> readers;
  for (access::ReadCount& count : TRY(log_.readers_of(record))) readers.push_back({std::move(count)});
  for (const auto& [client, withheld] : TRY(registry_.all_withheld())) {
    if (withheld != record) continue;
    const auto known = std::ranges::find(readers, client, [](const RecordReader& one) { return one.count.client; });
    (known == readers.end() ? readers.emplace_back(access::ReadCount{client}) : *known).is_withheld = true;
  }
  return readers;
}

Result<std::vector<Memory>> Readership::withheld_from(const access::Client& caller, std::string_view client) const {
  TRY(require_role(caller, Role::owner, kSeeReads));
  auto found = TRY(reads_.get_all(caller, TRY(registry_.named_or_local(client)).withheld));
  return found | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

Result<> Readership::set_withheld(const access::Client& caller, std::string_view client, const Result<std::string>& id,
                                  bool is_withheld) const {
  return clients_.as_owner(caller, "CLIENT_UPDATE", client, "keep a memory from a client", [&]() -> Result<> {
    const Memory memory = TRY(reads_.get(caller, TRY(id)));
    const access::Client reader = TRY(registry_.named_or_local(client));
    // Its text is also in the history of the record that it was a version of.
    if (memory.record.status == Status::superseded && is_withheld) {
      return fail(
          Code::invalid_request,
          msg("reads.old_version", "An earlier version cannot be withheld alone. Withhold the current memory."));
    }
    if (reader.is_owner() && is_withheld) {
      return fail(Code::invalid_request,
                  msg("client.owner_has_no_limits", "An owner sees everything, so it cannot be limited."),
                  msg("client.use_write_role", "Use the `write` role for a client with limits."));
    }
    return registry_.set_withheld(reader.name, memory.record.id, is_withheld);
  });
}

Result<> Readership::erase_unknown() const {
  std::set<std::string> ids(std::from_range, TRY(log_.records()));
  ids.insert_range(TRY(registry_.all_withheld()) | std::views::values);
  std::set<std::string> gone;
  for (const auto view = TRY(reader_.scanned_snapshot()); const std::string& id : ids) {
    const bool is_known =
        TRY(view->find(id)) || !TRY(view->proposals_for(id)).empty() || TRY(view->history().is_in_any_history(id));
    if (!is_known) gone.insert(id);
  }
  if (gone.empty()) return {};
  TRY(log_.erase(gone));
  return registry_.erase_withheld(gone);
}

}  // namespace memoor
