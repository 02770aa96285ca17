#include "memory/write/bulk_writes.hpp"

#include <algorithm>
#include <ranges>

#include "memory/visibility.hpp"
#include "memory/write/operations.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr size_t kMaxRecords = 20'000;
constexpr size_t kPage = 1'000;

/// Changes each selected record that `matches` accepts. It skips records in the other repository and records that can
/// only be edited by hand, and the first receipt says so.
Result<> for_each_match(Draft& draft, vault::Selection selection,
                        const std::function<bool(const StoredRecord&)>& matches,
                        const std::function<Result<>(const StoredRecord&)>& change) {
  std::vector<std::string> ids;
  selection.limit = kPage;
  for (bool more = true; more;) {
    const auto page = TRY(draft.view().select(selection));
    for (const StoredRecord& stored : page) {
      if (matches(stored)) ids.push_back(stored.record.id);
    }
    if (ids.size() > kMaxRecords)
      return fail(Code::too_large, msg("write.too_many_match", "More than 20,000 records match."),
                  msg("write.narrow_filter", "Narrow the filter."));
    more = !page.empty();
    if (more) selection.before = {page.back().time, page.back().key};
  }
  size_t in_other_repo = 0, unchangeable = 0;
  Result<> first_error;
  for (const std::string& id : ids | std::views::reverse) {
    const auto existing = draft.open(id, "");
    if (!existing) {
      if (unchangeable++ == 0) first_error = std::unexpected(existing.error());
    } else if (!draft.can_write_to(existing->repo)) {
      ++in_other_repo;
    } else {
      TRY(change(*existing));
    }
  }
  if (draft.steps().empty()) return first_error;
  auto& notes = draft.steps().front().receipt.notes;
  if (in_other_repo > 0) {
    notes.push_back(
        fmt("Private records and others cannot share a transaction. Send it again for {} more.", in_other_repo));
  }
  if (unchangeable > 0) notes.push_back(fmt("{} can only be edited by hand, and stayed as they were.", unchangeable));
  return {};
}

Result<> check_narrows(const ArchiveRequest& request) {
  const auto& [scope, user_id, domains, client] = request.filter;
  if (request.before || request.status || !domains.empty()) return {};
  if (!(scope + user_id + client + request.tag + request.source).empty()) return {};
  return fail(
      Code::invalid_request, msg("write.empty_filter", "The filter is empty, and would archive everything."),
      msg("write.give_filter", "Give `scope`, `domain`, `tag`, `client`, `source`, `user_id`, `status` or `before`."));
}

Result<> draft_archiving(Draft& draft, const ArchiveRequest& request) {
  auto selection = selection_for(draft.caller(), request.filter, draft.time());
  if (!selection) return {};
  selection->status = request.status;
  if (request.before) selection->before = {*request.before, 0};
  if (!request.include_pinned) selection->pinned = false;
  const auto matches = [&](const StoredRecord& stored) {
    return (request.source.empty() || stored.record.source == request.source) &&
           (request.tag.empty() || std::ranges::contains(stored.record.tags, fold(request.tag), fold));
  };
  return for_each_match(draft, *selection, matches, [&](const StoredRecord& existing) -> Result<> {
    TRY(archive(draft, existing, draft.caller().name, request.reason));
    if (draft.steps().size() > 1) draft.steps().back().receipt.notes.clear();
    return {};
  });
}

Result<> draft_scope_merge(Draft& draft, const ScopeMergeRequest& request) {
  vault::Selection selection = selection_for(draft.caller(), draft.time());
  selection.subset = vault::Selection::Subset::all;
  selection.scopes = {request.from};
  const Transaction transaction{.operation = Operation::update, .reason = request.reason};
  const auto matches = [&](const StoredRecord& stored) { return may_see(draft.caller(), stored); };
  return for_each_match(draft, selection, matches, [&](const StoredRecord& existing) {
    Record after = existing.record;
    after.scope = request.into;
    return update(draft, existing, std::move(after), transaction, Outcome::updated);
  });
}

}  // namespace

Result<Receipts> BulkWrites::archive_matching(const access::Client& caller,
                                              const Result<ArchiveRequest>& request) const {
  const auto apply = [&](const ArchiveRequest& checked) -> Result<Receipts> {
    TRY(check_narrows(checked));
    const auto plan = [&](Draft& draft) { return draft_archiving(draft, checked); };
    return pipeline_.apply(caller, {checked.key, checked.fingerprint, checked.dry_run, true, plan});
  };
  return pipeline_.handle(caller, access::Role::write, "archive by filter", {"ARCHIVE"}, request, apply);
}

Result<Receipts> BulkWrites::merge_scopes(const access::Client& caller,
                                          const Result<ScopeMergeRequest>& request) const {
  const auto apply = [&](const ScopeMergeRequest& checked) -> Result<Receipts> {
    if (checked.from.empty() || checked.into.empty() || checked.from == checked.into) {
      return fail(Code::invalid_request, msg("write.same_scope", "`from` and `into` must be two different scopes."));
    }
    const auto plan = [&](Draft& draft) { return draft_scope_merge(draft, checked); };
    return pipeline_.apply(caller, {checked.key, checked.fingerprint, checked.dry_run, true, plan});
  };
  return pipeline_.handle(caller, access::Role::write, "merge scopes", {"MERGE_SCOPES"}, request, apply);
}

}  // namespace memoor
