// Writes that name their records by a filter or as a pair.

#include <algorithm>
#include <ranges>

#include "memory/operations.hpp"
#include "memory/pipeline.hpp"
#include "memory/present.hpp"
#include "memory/requests.hpp"
#include "memory/statement.hpp"
#include "record/request.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr size_t kMaxRecords = 20'000;
constexpr size_t kPage = 1'000;

/// Reads what every such request has, after its own members, and lands it.
Result<Receipts> land_request(Core& core, const access::Client& caller, const Json& request, Fields& fields,
                              WriteRequest write, const std::function<Result<>()>& check) {
  write.dry_run = fields.flag("dry_run").value_or(false);
  TRY(fields.finish());
  TRY(check());
  TRY(refuse_secrets(request));
  TRY(refuse_secret("Idempotency-Key", write.key));
  std::map<std::string, std::string> members;
  for (auto member = request.begin(); member != request.end(); ++member) members[member.key()] = dump(*member);
  members.erase("dry_run");
  write.fingerprint = sha256(write.fingerprint + dump(members)).substr(0, 32);
  return land(core, caller, write);
}

/// Changes each selected record that `matches` accepts. The private ones are a transaction of their own, and those that
/// nothing can change are left; the first receipt says so.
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
    if (ids.size() > kMaxRecords) return fail(Code::too_large, "More than 20,000 records match.", "Narrow the filter.");
    more = !page.empty();
    if (more) selection.before = {page.back().time, page.back().key};
  }
  size_t elsewhere = 0, stuck = 0;
  Result<> first_obstacle;
  for (const std::string& id : ids | std::views::reverse) {
    const auto held = draft.open(id, "");
    if (!held) {
      if (stuck++ == 0) first_obstacle = std::unexpected(held.error());
    } else if (!draft.can_touch(held->repo)) {
      ++elsewhere;
    } else {
      TRY(change(*held));
    }
  }
  if (draft.lines().empty()) return first_obstacle;
  auto& notes = draft.lines().front().receipt.notes;
  if (elsewhere > 0) {
    notes.push_back(
        fmt("Private records and others cannot share a transaction. Send it again for {} more.", elsewhere));
  }
  if (stuck > 0) notes.push_back(fmt("{} can only be edited by hand, and stayed as they were.", stuck));
  return {};
}

Result<Receipts> archive_by_filter(Core& core, const access::Client& caller, const Json& request,
                                   std::string_view key) {
  TRY(require_role(caller, access::Role::write, "archive by filter"));
  Fields fields(request);
  vault::Selection selection = selection_for(caller, now());
  const bool possible = read_filters(fields, caller, selection);
  selection.status = fields.choice<Status>("status");
  const auto tag = read_text(fields, "tag"), source = read_text(fields, "source");
  const auto before = fields.timestamp("before");
  if (before) selection.before = {before->instant, 0};
  if (!fields.flag("include_pinned").value_or(false)) selection.pinned = false;
  const std::string reason = read_reason(fields);
  // A script's unset variable must not widen what is archived.
  for (const char* name : {"scope", "domain", "tag", "client", "source", "user_id"}) {
    const Json* value = fields.json(name);
    if (value != nullptr && value->is_string() && !read_text(fields, name)) {
      fields.reject(name, "filled in or left out");
    }
  }

  const auto check = [&]() -> Result<> {
    const bool narrows = tag || source || before || selection.status || !selection.client.empty() ||
                         read_text(fields, "scope") || read_text(fields, "user_id") ||
                         !read_domains(fields, "domain").empty();
    if (narrows) return {};
    return fail(Code::invalid_request, "The filter is empty, and would archive everything.",
                "Give `scope`, `domain`, `tag`, `client`, `source`, `user_id`, `status` or `before`.");
  };
  const auto matches = [&](const StoredRecord& stored) {
    const Record& record = stored.record;
    return possible && (!source || record.source == *source) &&
           (!tag || std::ranges::contains(record.tags, fold(*tag), fold));
  };
  const auto plan = [&](Draft& draft) {
    return for_each_match(draft, selection, matches, [&](const StoredRecord& held) -> Result<> {
      TRY(archive(draft, held, caller.name, reason));
      if (draft.lines().size() > 1) draft.lines().back().receipt.notes.clear();
      return {};
    });
  };
  return land_request(core, caller, request, fields, {std::string(key), "archive", false, true, plan}, check);
}

Result<Receipts> merge_two_scopes(Core& core, const access::Client& caller, const Json& request, std::string_view key) {
  TRY(require_role(caller, access::Role::write, "merge scopes"));
  Fields fields(request);
  const auto from = read_scope(fields, "from"), into = read_scope(fields, "into");
  const Transaction transaction{.operation = Operation::update, .reason = read_reason(fields)};
  const auto check = [&]() -> Result<> {
    if (from && into && from != into) return {};
    return fail(Code::invalid_request, "`from` and `into` must be two different scopes.");
  };
  const auto plan = [&](Draft& draft) {
    vault::Selection selection = selection_for(caller, draft.time());
    selection.subset = vault::Selection::Subset::all;
    selection.scopes = {*from};
    const auto matches = [&](const StoredRecord& stored) { return may_see(caller, stored); };
    return for_each_match(draft, selection, matches, [&](const StoredRecord& held) {
      Record after = held.record;
      after.scope = *into;
      return update(draft, held, std::move(after), transaction, Outcome::updated);
    });
  };
  return land_request(core, caller, request, fields, {std::string(key), "merge", false, true, plan}, check);
}

Result<> keep_both(Draft& draft, const StoredRecord& one, const StoredRecord& other, const std::string& reason) {
  // The more private record names the other, never the other way round.
  if (std::pair(one.repo, one.record.privacy) < std::pair(other.repo, other.record.privacy)) {
    return keep_both(draft, other, one, reason);
  }
  Record after = one.record;
  if (!std::ranges::contains(after.distinct_from, other.record.id)) after.distinct_from.push_back(other.record.id);
  TRY(draft.check_changeable(one));
  return update(draft, one, std::move(after), {.operation = Operation::update, .reason = reason}, Outcome::updated);
}

/// What a caller has seen of one side of a conflict.
struct Sight {
  /// Empty if it named none.
  std::string revision;
  /// Of the text that the list of conflicts last gave it.
  std::optional<int64_t> shown;
};

/// With no word of what the caller saw, a record may be archived only if it has never said anything else.
Result<> check_seen(Draft& draft, const StoredRecord& held, const Sight& sight, bool archives) {
  bool is_seen = !archives;
  if (!sight.revision.empty()) {
    is_seen = TRY(draft.view().history().is_fresh(held, sight.revision));
  } else if (sight.shown) {
    is_seen = sight.shown == ClashFinder::digest_of_text(held.record);
  } else if (archives) {
    is_seen = TRY(statement_of(draft.view(), held)).is_original;
  }
  if (is_seen) return {};
  return conflict_with(
      draft.view(), draft.caller(), held,
      fmt("The record {} has changed, or has not been shown to you as it is now.", quote(held.record.id)),
      "List the conflicts again (`memoor review`), or read both records and send their revisions (`--revisions`).");
}

Result<Receipts> resolve_pair(Core& core, const access::Client& caller, const Json& request, std::string_view key) {
  TRY(require_role(caller, access::Role::propose, "resolve a conflict"));
  Fields fields(request);
  const auto ids = fields.list("ids").value_or(std::vector<std::string>());
  const std::string keep = read_text(fields, "keep").value_or("");
  const auto revisions = fields.list("expected_revisions");
  if (revisions && (revisions->size() != 2 || !std::ranges::all_of(*revisions, is_revision))) {
    fields.reject("expected_revisions", "the `revision` of each of the two `ids`, in their order");
  }
  const std::string reason = read_reason(fields);
  std::vector<Sight> sights;
  const auto check = [&]() -> Result<> {
    if (ids.size() != 2 || ids[0] == ids[1])
      return fail(Code::invalid_request, "`ids` must name two different records.");
    if (keep != "both" && !std::ranges::contains(ids, keep)) {
      return fail(Code::invalid_request, "`keep` must be one of the two ids, or `both`.");
    }
    for (size_t at = 0; at < ids.size(); ++at) {
      const auto shown = TRY(core.clashes->shown(caller, ids[at]));
      sights.push_back({revisions ? (*revisions)[at] : "", shown});
    }
    return {};
  };
  const auto plan = [&](Draft& draft) -> Result<> {
    std::vector<StoredRecord> pair;
    for (const std::string& id : ids) {
      auto held = TRY(draft.find(id));
      if (!held || !may_see(caller, *held)) return no_such_record(id);
      pair.push_back(*std::move(held));
    }
    const bool archives = std::ranges::contains(ids, keep);
    for (const auto& [held, sight] : std::views::zip(pair, sights)) TRY(check_seen(draft, held, sight, archives));
    if (!archives) return keep_both(draft, pair[0], pair[1], reason);
    const size_t kept = ids[0] == keep ? 0 : 1;
    if (is_retired(pair[kept].record.status)) {
      return conflict_with(draft.view(), caller, pair[kept], fmt("The record to keep, {}, is retired.", quote(keep)),
                           "The conflict has been resolved the other way. Undo that first.");
    }
    // Two versions of one record: whoever holds the id that lost is led to the one that stays.
    const Record &stays = pair[kept].record, &goes = pair[1 - kept].record;
    const bool is_successor = vault::are_conflict_copies(stays, goes) && stays.privacy <= goes.privacy;
    return archive(draft, TRY(draft.open(goes.id, "")), caller.name, reason, is_successor ? stays.id : "");
  };
  return land_request(core, caller, request, fields, {std::string(key), "resolve", false, false, plan}, check);
}

}  // namespace

Result<Receipts> Writes::archive_matching(const access::Client& caller, const Json& request,
                                          std::string_view key) const {
  return audited(core_, caller, {"ARCHIVE"}, archive_by_filter(core_, caller, or_empty(request), key));
}

Result<Receipts> Writes::merge_scopes(const access::Client& caller, const Json& request, std::string_view key) const {
  return audited(core_, caller, {"MERGE_SCOPES"}, merge_two_scopes(core_, caller, or_empty(request), key));
}

Result<Receipts> Writes::resolve_conflict(const access::Client& caller, const Json& request,
                                          std::string_view key) const {
  return audited(core_, caller, {"RESOLVE"}, resolve_pair(core_, caller, or_empty(request), key));
}

}  // namespace memoor
