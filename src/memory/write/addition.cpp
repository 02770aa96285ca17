// ADD: a new record, unless it repeats one that is there.

#include <algorithm>
#include <cmath>
#include <ranges>

#include "memory/domains.hpp"
#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"
#include "memory/write/operations.hpp"
#include "memory/write/repeats.hpp"
#include "record/field_changes.hpp"
#include "record/layout.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "text/text_key.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// The old record with what the new one adds. It never becomes less private, less trusted or less important.
Record merged(const Record& old, const Record& fresh, const Transaction& transaction, Instant time) {
  Record record = old;
  apply_fields(transaction.fields, record, time);
  record.content = fresh.content;
  record.source = fresh.source;
  record.client = fresh.client;
  record.source_client = fresh.source_client;
  record.model = fresh.model;
  record.privacy = std::max(old.privacy, fresh.privacy);
  record.confidence = std::max(old.confidence, fresh.confidence);
  record.importance = std::max(old.importance, transaction.fields.importance.value_or(0));
  record.expire_at.reset();
  if (old.expire_at && fresh.expire_at)
    record.expire_at = std::ranges::max(*old.expire_at, *fresh.expire_at, {}, &Timestamp::end);
  for (const auto list : record_members<ListMember>()) record.*list = old.*list;
  add_list_items(record, fresh);
  return record;
}

Result<> merge(Draft& draft, const StoredRecord& old, const Record& fresh, const Transaction& transaction) {
  Record after = merged(old.record, fresh, transaction, draft.time());
  if (transaction.on_similar != OnSimilar::append) return supersede(draft, old, std::move(after), transaction);
  after.content = old.record.content + "\n\n" + fresh.content;
  after.recorded_at = old.record.recorded_at;
  if (after.content.size() > kMaxContentBytes) {
    return fail(Code::too_large, fmt("The record {} would grow past 256 KiB.", quote(old.record.id)),
                "Send it with `on_similar: keep`.");
  }
  return update(draft, old, std::move(after), transaction, Outcome::appended);
}

/// Whether a repeat can be settled on the record that it repeats. If not, it is saved beside it.
bool can_take_repeat(const StoredRecord& old, const Record& record, const Transaction& transaction) {
  // A proposal never changes. What is new is proposed too, and approving both leaves one record.
  return old.proposal.empty() || with_repeat(old.record, record, transaction.fields) == old.record;
}

/// Prose above a page's first record is the page's own, and is not searched. So before a page that is all prose gets a
/// record, the prose is copied into one. Gives the copy's id.
Result<std::optional<std::string>> preserve_prose(Draft& draft, const std::string& page) {
  const auto prose = page.empty() ? std::nullopt : TRY(draft.find(page));
  if (!prose || !prose->version.plain) return std::nullopt;
  Record copy = prose->record;
  copy.id = fmt("{}-{}", page, text_key(copy.content).substr(0, 8));
  if (TRY(draft.find(copy.id))) return std::nullopt;
  if (!may_see(draft.caller(), *prose) || !draft.check_changeable(*prose)) {
    return fail(Code::forbidden, fmt("Records cannot be added to the page {}.", quote(page)), "Leave out `target`.");
  }
  if (copy.source.empty()) copy.source = "hand-written";
  copy.recorded_at = copy.recorded_at.value_or(Timestamp{prose->time});
  TRY(draft.create(copy, "", copy.content));
  return copy.id;
}

Result<std::string> choose_id(Draft& draft, const std::string& wanted, Privacy level) {
  if (wanted.empty()) return "m-" + random_name(12);
  const auto taken = TRY(draft.find(wanted));
  // The id of a private record that has gone would close the new one.
  if (!taken && TRY(draft.view().ledger().level_of(wanted)) <= level) return wanted;
  // A refusal would tell the caller of a record that it may not see.
  if (!taken || !may_see(draft.caller(), *taken)) return wanted + "-" + random_name(4);
  return fail(Code::already_exists, fmt("There is already a record with the id {}.", quote(wanted)),
              "Change that record (UPDATE or SUPERSEDE it), or leave out the id.");
}

/// The domain that one with no record yet may be a misspelling of.
Result<std::string> domain_like(Draft& draft, const std::string& domain) {
  if (std::ranges::contains(TRY(tallies_for(draft.view(), draft.caller())), domain, &vault::RecordCount::domain))
    return "";
  const auto known = TRY(domains_for(draft.view(), draft.caller()));
  const std::vector<std::string_view> names(std::from_range, known | std::views::transform(&Domain::name));
  return std::string(std::ranges::contains(names, domain) ? "" : closest_name(names, domain).value_or(""));
}

Result<> create(Draft& draft, Record record, const std::string& page, const Transaction& transaction) {
  record.id = TRY(choose_id(draft, transaction.record_id, record.privacy));
  const bool is_first_in_scope =
      draft.edits().empty() || !draft.edits().back().after || draft.edits().back().after->record.scope != record.scope;
  const auto other_scopes =
      is_first_in_scope ? TRY(scopes_like(draft.view(), draft.caller(), record.scope)) : std::nullopt;
  const std::string other_domain = draft.edits().empty() ? TRY(domain_like(draft, record.domain)) : "";
  const std::string& name = !transaction.record_id.empty() ? record.id
                            : !record.title.empty()        ? record.title
                                                           : record.content;
  const auto prose = TRY(preserve_prose(draft, page));
  const StoredRecord stored = TRY(draft.create(record, page, name));
  Draft::Line& line = draft.note(Operation::add, Outcome::added, nullptr, &stored, record.source, transaction.reason);
  if (prose) {
    line.step.others.push_back(*prose);
    line.receipt.notes.push_back(fmt("The page's earlier text stays there, and is now found as {}.", quote(*prose)));
  }
  if (stored.repo == vault::RepoId::private_store) {
    line.receipt.notes.emplace_back("It is kept in `state/private/` in the home folder, which is never synced.");
  }
  if (!other_domain.empty()) {
    line.receipt.notes.push_back(fmt("The domain {} is new. Did you mean {}?", record.domain, other_domain));
  }
  if (other_scopes) {
    const std::string similar = other_scopes->empty() ? "" : fmt(" Did you mean {}?", join(*other_scopes, " or "));
    line.receipt.notes.push_back(fmt("The scope {} is new.{}", record.scope, similar));
  }
  return {};
}

}  // namespace

Record new_record(const access::Client& caller, const Transaction& transaction, const Policy& policy, Instant time) {
  Record record{.content = transaction.content.value_or(""),
                .source = transaction.source.empty() ? caller.name : transaction.source,
                .recorded_at = Timestamp{time},
                .client = caller.name};
  if (!caller.user.empty()) record.user_id = caller.user;
  if (caller.scopes.size() == 1) record.scope = caller.scopes.front();
  if (!caller.default_scope.empty()) record.scope = caller.default_scope;
  if (caller.domains.size() == 1 && transaction.target.empty()) record.domain = caller.domains.front();
  apply_fields(transaction.fields, record, time);
  if (!transaction.target.empty()) return apply_policy(std::move(record), transaction.target, policy);
  if (record.domain.empty()) record.domain = apply_policy(record, "", {}).domain;
  const std::string folder = folder_of_domain(record.domain);
  return apply_policy(std::move(record), folder + "/new.md", policy);
}

Result<> draft_addition(Draft& draft, const Transaction& transaction, std::span<const Candidate> candidates,
                        MergeMode mode) {
  if (transaction.disposition == Disposition::discard) {
    draft.note(Operation::add, Outcome::discarded, nullptr, nullptr, "", "");
    return {};
  }
  Record record = new_record(draft.caller(), transaction, draft.policy(), draft.time());
  std::string page;
  if (!transaction.target.empty()) {
    const Draft::Target target = TRY(draft.target(draft.side_for(record), transaction.target));
    page = target.path;
    record.privacy = std::max(record.privacy, target.privacy);
  }
  TRY(draft.check_limits(record));
  const Choices choices{.id = transaction.record_id,
                        .page = page,
                        .is_dated = transaction.fields.recorded_at.has_value(),
                        .keeps_variants = transaction.on_similar == OnSimilar::keep || mode == MergeMode::off};
  const auto twin = TRY(find_duplicate(draft, record, choices, candidates, true));
  if (twin && can_take_repeat(*twin, record, transaction)) return draft_repeat(draft, *twin, record, transaction);

  const Neighbours neighbours = TRY(sort_candidates(draft, transaction, record, candidates, mode));
  TRY(neighbours.partner ? merge(draft, *neighbours.partner, record, transaction)
                         : create(draft, record, page, transaction));
  Draft::Line& line = draft.lines().back();
  for (const auto& [other, candidate] : neighbours.related) {
    line.receipt.related.push_back({other.record.id, other.record.content, candidate.similarity,
                                    other.key == 0 ? "" : TRY(draft.view().history().provenance(other)).revision,
                                    candidate.likeness == WordingMatch::clash});
    if (!draft.is_private(other) || draft.side() == vault::RepoId::private_store) {
      line.step.related.emplace_back(other.record.id, std::round(candidate.similarity * 1e4) / 1e4);
    }
  }
  return {};
}

}  // namespace memoor
