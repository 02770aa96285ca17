#include "memory/write/operations.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "memory/disclosure.hpp"
#include "memory/domains.hpp"
#include "memory/expiry.hpp"
#include "memory/relations.hpp"
#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"
#include "record/field_changes.hpp"
#include "record/file_names.hpp"
#include "record/handle.hpp"
#include "record/layout.hpp"
#include "record/record.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

std::string source_of(const Draft& draft, const Transaction& transaction) {
  return transaction.source.empty() ? draft.caller().name : transaction.source;
}

Result<std::string> dated_id(Draft& draft, const StoredRecord& existing) {
  constexpr size_t kRoomForDate = 20;
  // Two devices that replace the same version must give its copy the same id, whatever their zones. A note's own header
  // may date it by a day, which shows only in that its time is the start of one.
  const Timestamp recorded = existing.record.recorded_at.value_or(
      Timestamp{existing.time, existing.time == start_of_day(local_day(existing.time))});
  const std::string base =
      fmt("{}-{}", truncate(existing.record.id, kMaxLineBytes - kRoomForDate), format_utc_date(recorded.in_any_zone()));
  std::string id = base;
  // Random suffixes take over, so that a record with many versions in one day needs few lookups.
  for (int number = 2; TRY(draft.find(id)); ++number)
    id = fmt("{}-{}", base, number < 10 ? std::to_string(number) : random_name(4));
  return id;
}

/// Points the `superseded_by` of the previous old version at the new copy. Gives that version's id if it was changed.
Result<std::optional<std::string>> relink(Draft& draft, const StoredRecord& existing, const std::string& copy_id) {
  const auto earlier = existing.record.supersedes.empty() ? std::nullopt : TRY(draft.find(existing.record.supersedes));
  if (!earlier || earlier->record.superseded_by != existing.record.id || !draft.can_write_to(earlier->repo) ||
      !is_retired(earlier->record.status) || !draft.caller().sees(earlier->record) ||
      !draft.check_changeable(*earlier)) {
    return std::nullopt;
  }
  Record linked = earlier->record;
  linked.superseded_by = copy_id;
  TRY(draft.change(*earlier, linked));
  return linked.id;
}

/// Raises the privacy of a record's earlier versions to its new level. Gives the ids of those that were raised.
Result<std::vector<std::string>> raise_earlier_versions(Draft& draft, const StoredRecord& existing, Privacy level) {
  std::vector<std::string> raised;
  if (level <= existing.record.privacy) return raised;
  std::set<std::string> visited = {existing.record.id};
  for (std::string id = existing.record.supersedes; !id.empty() && visited.insert(id).second;) {
    const auto earlier = TRY(draft.find(id));
    if (!earlier || !is_retired(earlier->record.status) || !draft.caller().sees(earlier->record)) break;
    Record after = earlier->record;
    after.privacy = level;
    const vault::RepoId repo = std::max(earlier->repo, draft.repo_for(after));
    if (earlier->record.privacy < level && draft.can_write_to(repo) && draft.check_changeable(*earlier)) {
      TRY(draft.change(*earlier, after));
      raised.push_back(id);
    }
    id = earlier->record.supersedes;
  }
  return raised;
}

/// An old version cannot be more private than the current record, whose history would still show the old text.
Result<> refuse_private_version(Draft& draft, const StoredRecord& existing, const Record& after) {
  if (existing.record.status != Status::superseded ||
      after.privacy <= std::max(existing.record.privacy, Privacy::internal))
    return {};
  const auto next = TRY(draft.find(existing.record.superseded_by));
  if (!next || next->record.supersedes != existing.record.id || next->record.privacy >= after.privacy) return {};
  return fail(
      Code::invalid_request,
      msg("write.earlier_version", "This is an earlier version of {}, and shares its level.", quote(next->record.id)),
      msg("write.close_current", "Make the current record private, which covers all its versions."));
}

void warn_if_misplaced(Draft::Step& step, const Transaction& transaction, const StoredRecord& existing) {
  const std::string domain =
      transaction.target.empty() ? transaction.target_domain : domain_of_path(transaction.target);
  if ((transaction.target.empty() && domain.empty()) || transaction.target == existing.version.path ||
      domain == existing.record.domain) {
    return;
  }
  step.receipt.notes.push_back(
      fmt("The record was in {}, not where the request expected it.", quote(existing.version.path)));
}

Result<> warn_of_dependents(Draft& draft, const StoredRecord& existing) {
  if (auto note = TRY(dependents_note(draft.view(), draft.caller(), existing))) {
    draft.steps().back().receipt.notes.push_back(*std::move(note));
  }
  return {};
}

/// Replaces `existing` with `after`, and keeps the old version under a dated id.
Result<> supersede(Draft& draft, const StoredRecord& existing, Record after, const Transaction& transaction) {
  const FieldChanges& requested = transaction.fields;
  after.recorded_at = requested.recorded_at.value_or(Timestamp{draft.time()});
  after.updated_at = requested.updated_at;
  // These dates belong to the old fact. If kept, they would backdate the new fact or make it expire at once.
  const bool is_rewording = transaction.operation == Operation::add && transaction.on_similar == OnSimilar::automatic;
  if (!requested.effective_at && !is_rewording) after.effective_at.reset();
  if (!requested.expire_at && after.expires().value_or(Instant::max()) <= draft.time()) after.expire_at.reset();

  Record old = existing.record;
  old.id = TRY(dated_id(draft, existing));
  old.status = Status::superseded;
  old.privacy = std::max(old.privacy, after.privacy);
  old.superseded_by = existing.record.id;
  old.superseded_at =
      after.effective_at != existing.record.effective_at && after.effective_at ? after.effective_at : after.recorded_at;
  if (!old.recorded_at) old.recorded_at = Timestamp{existing.time};
  after.supersedes = old.id;

  const StoredRecord changed = TRY(draft.change(existing, after));
  TRY(draft.copy(existing, old));
  const auto raised = TRY(raise_earlier_versions(draft, existing, after.privacy));
  const auto relinked = TRY(relink(draft, existing, old.id));
  TRY(draft.add_step(transaction.operation, Outcome::superseded, &existing, &changed, after.source,
                     transaction.reason));
  Draft::Step& step = draft.steps().back();
  step.metadata.others.push_back(old.id);
  step.metadata.others.append_range(raised);
  if (relinked && !std::ranges::contains(raised, *relinked)) step.metadata.others.push_back(*relinked);
  return is_rewording ? Result<>() : warn_of_dependents(draft, existing);
}

/// The old record with the new one's text and fields. It never becomes less private, less trusted or less important.
Record merged(const Record& old, const Record& incoming, const Transaction& transaction, Instant time) {
  Record record = old;
  apply_fields(transaction.fields, record, time);
  record.content = incoming.content;
  record.source = incoming.source;
  record.client = incoming.client;
  record.source_client = incoming.source_client;
  record.model = incoming.model;
  record.privacy = std::max(old.privacy, incoming.privacy);
  record.confidence = std::max(old.confidence, incoming.confidence);
  record.importance = std::max(old.importance, transaction.fields.importance.value_or(0));
  record.expire_at.reset();
  if (old.expire_at && incoming.expire_at)
    record.expire_at = std::ranges::max(*old.expire_at, *incoming.expire_at, {}, &Timestamp::end);
  for (const auto list : record_members<ListMember>()) record.*list = old.*list;
  add_list_items(record, incoming);
  return record;
}

Result<> merge(Draft& draft, const StoredRecord& old, const Record& incoming, const Transaction& transaction) {
  Record after = merged(old.record, incoming, transaction, draft.time());
  if (transaction.on_similar != OnSimilar::append) return supersede(draft, old, std::move(after), transaction);
  after.content = old.record.content + "\n\n" + incoming.content;
  after.recorded_at = old.record.recorded_at;
  if (after.content.size() > kMaxContentBytes) {
    return fail(Code::too_large,
                msg("write.would_grow", "The record {} would grow past 256 KiB.", quote(old.record.id)),
                msg("write.keep_apart", "Send it with `on_similar: keep`."));
  }
  return update(draft, old, std::move(after), transaction, Outcome::appended);
}

/// Whether the repeat can be merged into the old record. If not, it is saved as a record of its own.
bool can_take_repeat(const StoredRecord& old, const Record& record, const Transaction& transaction) {
  // A proposal cannot be changed. A repeat with new details is proposed too, and approving both leaves one record.
  return old.proposal.empty() || with_repeat(old.record, record, transaction.fields) == old.record;
}

Result<std::string> choose_id(Draft& draft, const std::string& wanted, Privacy level) {
  if (wanted.empty()) return generate_id();
  const auto taken = TRY(draft.find(wanted));
  // Reusing the id of a removed private record would make the new record private.
  if (!taken && TRY(draft.view().ledger().level_of(wanted)) <= level) return wanted;
  // A refusal would tell the caller of a record that it may not see.
  if (!taken || !may_see(draft.caller(), *taken)) return wanted + "-" + random_name(4);
  return fail(Code::already_exists, msg("write.id_taken", "There is already a record with the id {}.", quote(wanted)),
              msg("write.change_existing", "Change that record (UPDATE or SUPERSEDE it), or leave out the id."));
}

/// For a domain that has no record yet, the known domain that it may be a misspelling of. Otherwise empty.
Result<std::string> similar_domain(Draft& draft, const std::string& domain) {
  if (std::ranges::contains(TRY(visible_counts(draft.view(), draft.caller())), domain, &vault::RecordCount::domain))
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
  const std::string other_domain = draft.edits().empty() ? TRY(similar_domain(draft, record.domain)) : "";
  const std::string& name = transaction.record_id.empty() ? naming_text(record) : record.id;
  const StoredRecord stored = TRY(draft.create(record, page, name));
  TRY(draft.add_step(Operation::add, Outcome::added, nullptr, &stored, record.source, transaction.reason));
  Draft::Step& step = draft.steps().back();
  if (stored.repo == vault::RepoId::private_store) {
    step.receipt.notes.emplace_back("It is kept in `state/private/` in the home folder, which is never synced.");
  }
  if (!other_domain.empty()) {
    step.receipt.notes.push_back(fmt("The domain {} is new. Did you mean {}?", record.domain, other_domain));
  }
  if (other_scopes) {
    const std::string similar = other_scopes->empty() ? "" : fmt(" Did you mean {}?", join(*other_scopes, " or "));
    step.receipt.notes.push_back(fmt("The scope {} is new.{}", record.scope, similar));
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
  if (record.scope == caller.workplace.scope) {
    record.project_repository = caller.workplace.repository;
    if (!transaction.fields.project_package) record.project_package = caller.workplace.package;
  }
  if (!transaction.target.empty()) return apply_policy(std::move(record), transaction.target, policy);
  if (record.domain.empty()) record.domain = apply_policy(record, "", {}).domain;
  const std::string folder = folder_of_record(record);
  return apply_policy(std::move(record), folder + "/new.md", policy);
}

Result<> draft_addition(Draft& draft, const Transaction& transaction, std::span<const Candidate> candidates,
                        MergeMode mode) {
  if (transaction.disposition == Disposition::discard) {
    return draft.add_step(Operation::add, Outcome::discarded, nullptr, nullptr, "", "");
  }
  Record record = new_record(draft.caller(), transaction, draft.policy(), draft.time());
  std::string page;
  if (!transaction.target.empty()) {
    const auto target = TRY(draft.target(draft.repo_for(record), transaction.target));
    page = target.path;
    record.privacy = std::max(record.privacy, target.privacy);
  }
  TRY(draft.check_limits(record));
  const RepeatCriteria criteria{.id = transaction.record_id,
                                .page = page,
                                .is_dated = transaction.fields.recorded_at.has_value(),
                                .keeps_variants = transaction.on_similar == OnSimilar::keep || mode == MergeMode::off};
  const auto duplicate = TRY(find_duplicate(draft, record, criteria, candidates, true));
  if (duplicate && can_take_repeat(*duplicate, record, transaction))
    return draft_repeat(draft, *duplicate, record, transaction);

  const SimilarRecords similar = TRY(classify_candidates(draft, transaction, record, candidates, mode));
  TRY(similar.merge_target ? merge(draft, *similar.merge_target, record, transaction)
                           : create(draft, record, page, transaction));
  Draft::Step& step = draft.steps().back();
  for (const auto& [other, candidate] : similar.related) {
    step.receipt.related.push_back({other.record.id, other.record.content, candidate.similarity,
                                    other.key == 0 ? "" : TRY(draft.view().history().provenance(other)).revision,
                                    candidate.wording == WordingMatch::clash && !are_told_apart(other.record, record),
                                    other.record.title});
    if (!draft.is_private(other) || draft.repo() == vault::RepoId::private_store) {
      step.metadata.related.emplace_back(other.record.id, std::round(candidate.similarity * 1e4) / 1e4);
    }
  }
  return {};
}

Result<> update(Draft& draft, const StoredRecord& existing, Record after, const Transaction& transaction,
                Outcome outcome) {
  const std::string source = source_of(draft, transaction);
  // Until upkeep has archived an expired record, restoring it changes no status.
  const bool restores = is_retired(existing.record.status) || transaction.fields.status == existing.record.status;
  if (restores && keeps_past_expiry(existing.record, after, draft.time())) after.expire_at.reset();
  if (after == existing.record) {
    TRY(draft.add_step(transaction.operation, Outcome::duplicate, &existing, &existing, source, transaction.reason));
    Draft::Step& step = draft.steps().back();
    if (existing.key != 0) step.receipt.revision = TRY(draft.view().history().provenance(existing)).revision;
    if (draft.is_private(existing)) step.metadata = {step.metadata.operation, "", step.metadata.outcome};
    return {};
  }
  if (is_retired(existing.record.status) && !is_retired(after.status)) {
    after.superseded_by.clear();
    after.superseded_at.reset();
  }
  // An archived record keeps its `updated_at`, which says when it was archived.
  if (!is_retired(after.status)) after.updated_at = transaction.fields.updated_at.value_or(Timestamp{draft.time()});
  TRY(refuse_private_version(draft, existing, after));
  const StoredRecord changed = TRY(draft.change(existing, after));
  auto raised = TRY(raise_earlier_versions(draft, existing, after.privacy));
  TRY(draft.add_step(transaction.operation, outcome, &existing, &changed, source, transaction.reason));
  Draft::Step& step = draft.steps().back();
  step.metadata.others = std::move(raised);
  if (existing.record.pinned && !after.pinned && after.in_profile == InProfile::never) {
    step.receipt.notes.emplace_back("Taking it out of the profile also unpins it, so it can expire or be replaced.");
  }
  if (existing.repo == vault::RepoId::private_store && after.privacy < existing.record.privacy) {
    step.receipt.notes.emplace_back("The record stays in the private store on this machine, with its history.");
  }
  return {};
}

Result<> archive(Draft& draft, const StoredRecord& existing, const std::string& source, const std::string& reason,
                 const Successor& successor) {
  if (is_retired(existing.record.status)) {
    TRY(update(draft, existing, existing.record, {.operation = Operation::archive, .source = source, .reason = reason},
               Outcome::archived));
    draft.steps().back().receipt.notes.push_back(fmt("The record was already {}.", name_of(existing.record.status)));
    return {};
  }
  Record after = existing.record;
  after.status = Status::archived;
  if (!successor.id.empty()) after.superseded_by = successor.id;
  if (successor.since) after.superseded_at = successor.since;
  after.updated_at = Timestamp{draft.time()};
  if (!after.recorded_at) after.recorded_at = Timestamp{existing.time};
  const StoredRecord changed = TRY(draft.change(existing, after));
  TRY(draft.add_step(Operation::archive, Outcome::archived, &existing, &changed, source, reason));
  draft.steps().back().receipt.notes.emplace_back(
      "Once archived it is no longer recalled, but `superseded/` and Git history still hold its text. The owner "
      "can remove that with `memoor purge`.");
  return {};
}

Result<> check_successor(Draft& draft, const std::string& archived, const std::string& id) {
  std::set<std::string> visited = {archived};
  for (std::string next = id; !next.empty() && visited.insert(next).second;) {
    const auto stored = TRY(draft.find(next));
    if (!stored || !may_see(draft.caller(), *stored)) break;
    if (!is_retired(stored->record.status)) return {};
    next = stored->record.superseded_by;
  }
  return fail(
      Code::invalid_request,
      msg("write.bad_replacement", "`superseded_by` names {}, which is not saved, or is retired with no replacement.",
          quote(id)),
      msg("write.name_replacement",
          "Name the record that holds now. To retire this one with no replacement, archive it without that field."));
}

Result<> draft_change(Draft& draft, const Transaction& transaction) {
  const StoredRecord existing = TRY(draft.open(transaction.record_id, transaction.expected_revision));
  Record after = TRY(apply_to_disclosed(draft.view(), draft.caller(), existing.record, transaction, draft.time()));
  const bool names_only_source = !transaction.content && !transaction.new_value && transaction.fields == FieldChanges{};
  const bool supplies_source =
      existing.record.source.empty() && transaction.fields == FieldChanges{.updated_at = transaction.fields.updated_at};
  const bool is_new_claim = after.content != existing.record.content || after.confidence != existing.record.confidence;
  // A new tag or expiry says nothing about where the fact came from.
  if (is_new_claim || names_only_source || supplies_source) {
    after.source = source_of(draft, transaction);
    after.client = draft.caller().name;
  }

  if (transaction.operation == Operation::archive) {
    TRY(archive(draft, existing, source_of(draft, transaction), transaction.reason, {after.superseded_by}));
  } else if (transaction.operation == Operation::update || after.content == existing.record.content) {
    TRY(update(draft, existing, std::move(after), transaction, Outcome::updated));
  } else if (is_retired(existing.record.status)) {
    return fail(Code::invalid_request,
                msg("write.nothing_to_supersede", "The record {} is {}, so there is nothing to supersede.",
                    quote(existing.record.id), name_of(existing.record.status)),
                existing.record.superseded_by.empty()
                    ? msg("write.add_instead", "ADD the new fact.")
                    : msg("write.follow_replacement", "Follow its `superseded_by` to the current record."));
  } else {
    TRY(supersede(draft, existing, std::move(after), transaction));
  }
  warn_if_misplaced(draft.steps().back(), transaction, existing);
  return draft.steps().back().receipt.outcome == Outcome::archived ? warn_of_dependents(draft, existing) : Result<>();
}

}  // namespace memoor
