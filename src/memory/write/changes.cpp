// UPDATE, SUPERSEDE and ARCHIVE.

#include "memory/disclosure.hpp"
#include "memory/relations.hpp"
#include "memory/write/operations.hpp"
#include "record/field_changes.hpp"
#include "record/layout.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

std::string source_of(const Draft& draft, const Transaction& transaction) {
  return transaction.source.empty() ? draft.caller().name : transaction.source;
}

Result<std::string> dated_id(Draft& draft, const StoredRecord& held) {
  constexpr size_t kRoomForDate = 20;
  const std::string base = fmt("{}-{}", truncate(held.record.id, kMaxLineBytes - kRoomForDate), format_date(held.time));
  std::string id = base;
  // A record that changes many times in a day must not cost a look at each earlier version.
  for (int number = 2; TRY(draft.find(id)); ++number)
    id = fmt("{}-{}", base, number < 10 ? std::to_string(number) : random_name(4));
  return id;
}

/// Makes the version before the one just replaced point at that one's new id. Gives its id if it did.
Result<std::optional<std::string>> relink(Draft& draft, const StoredRecord& held, const std::string& copy_id) {
  const auto earlier = held.record.supersedes.empty() ? std::nullopt : TRY(draft.find(held.record.supersedes));
  if (!earlier || earlier->record.superseded_by != held.record.id || !draft.can_touch(earlier->repo) ||
      !is_retired(earlier->record.status) || !draft.caller().sees(earlier->record) ||
      !draft.check_changeable(*earlier)) {
    return std::nullopt;
  }
  Record linked = earlier->record;
  linked.superseded_by = copy_id;
  TRY(draft.change(*earlier, linked));
  return linked.id;
}

/// A record's level covers its earlier versions. Gives the ids of those that it raised.
Result<std::vector<std::string>> raise_earlier_versions(Draft& draft, const StoredRecord& held, Privacy level) {
  std::vector<std::string> raised;
  if (level <= held.record.privacy) return raised;
  std::set<std::string> met = {held.record.id};
  for (std::string id = held.record.supersedes; !id.empty() && met.insert(id).second;) {
    const auto earlier = TRY(draft.find(id));
    if (!earlier || !is_retired(earlier->record.status) || !draft.caller().sees(earlier->record)) break;
    Record after = earlier->record;
    after.privacy = level;
    const vault::RepoId side = std::max(earlier->repo, draft.side_for(after));
    if (earlier->record.privacy < level && draft.can_touch(side) && draft.check_changeable(*earlier)) {
      TRY(draft.change(*earlier, after));
      raised.push_back(id);
    }
    id = earlier->record.supersedes;
  }
  return raised;
}

/// The history of the record that lives on would still show an earlier version's text.
Result<> refuse_private_version(Draft& draft, const StoredRecord& held, const Record& after) {
  if (held.record.status != Status::superseded || after.privacy <= std::max(held.record.privacy, Privacy::internal))
    return {};
  const auto next = TRY(draft.find(held.record.superseded_by));
  if (!next || next->record.supersedes != held.record.id || next->record.privacy >= after.privacy) return {};
  return fail(Code::invalid_request,
              fmt("This is an earlier version of {}, and shares its level.", quote(next->record.id)),
              "Make the current record private, which covers all its versions.");
}

void note_misplaced(Draft::Line& line, const Transaction& transaction, const StoredRecord& held) {
  const std::string domain =
      transaction.target.empty() ? transaction.target_domain : domain_of_path(transaction.target);
  if ((transaction.target.empty() && domain.empty()) || transaction.target == held.version.path ||
      domain == held.record.domain) {
    return;
  }
  line.receipt.notes.push_back(
      fmt("The record was in {}, not where the request expected it.", quote(held.version.path)));
}

Result<> note_dependents(Draft& draft, const StoredRecord& held) {
  if (auto note = TRY(dependents_note(draft.view(), draft.caller(), held))) {
    draft.lines().back().receipt.notes.push_back(*std::move(note));
  }
  return {};
}

}  // namespace

Result<> supersede(Draft& draft, const StoredRecord& held, Record after, const Transaction& transaction) {
  const FieldChanges& named = transaction.fields;
  after.recorded_at = named.recorded_at.value_or(Timestamp{draft.time()});
  after.updated_at = named.updated_at;
  // These dated the old fact. Carried over, they would backdate the new one or expire it at once.
  const bool is_rewording = transaction.operation == Operation::add && transaction.on_similar == OnSimilar::automatic;
  if (!named.effective_at && !is_rewording) after.effective_at.reset();
  if (!named.expire_at && after.expires().value_or(Instant::max()) <= draft.time()) after.expire_at.reset();

  Record old = held.record;
  old.id = TRY(dated_id(draft, held));
  old.status = Status::superseded;
  old.privacy = std::max(old.privacy, after.privacy);
  old.superseded_by = held.record.id;
  old.superseded_at =
      after.effective_at != held.record.effective_at && after.effective_at ? after.effective_at : after.recorded_at;
  if (!old.recorded_at) old.recorded_at = Timestamp{held.time};
  after.supersedes = old.id;

  const StoredRecord changed = TRY(draft.change(held, after));
  TRY(draft.copy(held, old));
  const auto raised = TRY(raise_earlier_versions(draft, held, after.privacy));
  const auto relinked = TRY(relink(draft, held, old.id));
  Draft::Line& line =
      draft.note(transaction.operation, Outcome::superseded, &held, &changed, after.source, transaction.reason);
  line.step.others.push_back(old.id);
  line.step.others.append_range(raised);
  if (relinked && !std::ranges::contains(raised, *relinked)) line.step.others.push_back(*relinked);
  return is_rewording ? Result<>() : note_dependents(draft, held);
}

Result<> update(Draft& draft, const StoredRecord& held, Record after, const Transaction& transaction, Outcome outcome) {
  const std::string source = source_of(draft, transaction);
  if (after == held.record) {
    Draft::Line& line = draft.note(transaction.operation, Outcome::duplicate, &held, &held, source, transaction.reason);
    if (held.key != 0) line.receipt.revision = TRY(draft.view().history().provenance(held)).revision;
    if (draft.is_private(held)) line.step = {line.step.operation, "", line.step.outcome};
    return {};
  }
  if (is_retired(held.record.status) && !is_retired(after.status)) {
    after.superseded_by.clear();
    after.superseded_at.reset();
  }
  // For an archived record this is when it was archived.
  if (!is_retired(after.status)) after.updated_at = transaction.fields.updated_at.value_or(Timestamp{draft.time()});
  TRY(refuse_private_version(draft, held, after));
  const StoredRecord changed = TRY(draft.change(held, after));
  auto raised = TRY(raise_earlier_versions(draft, held, after.privacy));
  Draft::Line& line = draft.note(transaction.operation, outcome, &held, &changed, source, transaction.reason);
  line.step.others = std::move(raised);
  if (held.repo == vault::RepoId::private_store && after.privacy < held.record.privacy) {
    line.receipt.notes.emplace_back("The record stays in the private store on this machine, with its history.");
  }
  return {};
}

Result<> archive(Draft& draft, const StoredRecord& held, const std::string& source, const std::string& reason,
                 const std::string& successor) {
  if (is_retired(held.record.status)) {
    TRY(update(draft, held, held.record, {.operation = Operation::archive, .source = source, .reason = reason},
               Outcome::archived));
    draft.lines().back().receipt.notes.push_back(fmt("The record was already {}.", name_of(held.record.status)));
    return {};
  }
  Record after = held.record;
  after.status = Status::archived;
  if (!successor.empty()) after.superseded_by = successor;
  after.updated_at = Timestamp{draft.time()};
  if (!after.recorded_at) after.recorded_at = Timestamp{held.time};
  const StoredRecord changed = TRY(draft.change(held, after));
  draft.note(Operation::archive, Outcome::archived, &held, &changed, source, reason)
      .receipt.notes.emplace_back(
          "Once archived it is no longer recalled, but `superseded/` and Git history still hold its text. The owner "
          "can "
          "remove that with `memoor purge`.");
  return {};
}

Result<> draft_change(Draft& draft, const Transaction& transaction) {
  const StoredRecord held = TRY(draft.open(transaction.record_id, transaction.expected_revision));
  Record after = TRY(apply_to_disclosed(draft.view(), draft.caller(), held.record, transaction, draft.time()));
  const bool names_only_source = !transaction.content && !transaction.new_value && transaction.fields == FieldChanges{};
  const bool supplies_source =
      held.record.source.empty() && transaction.fields == FieldChanges{.updated_at = transaction.fields.updated_at};
  const bool is_new_claim = after.content != held.record.content || after.confidence != held.record.confidence;
  // A new tag or expiry says nothing about where the fact came from.
  if (is_new_claim || names_only_source || supplies_source) {
    after.source = source_of(draft, transaction);
    after.client = draft.caller().name;
  }

  if (transaction.operation == Operation::archive) {
    TRY(archive(draft, held, source_of(draft, transaction), transaction.reason, after.superseded_by));
  } else if (transaction.operation == Operation::update || after.content == held.record.content) {
    TRY(update(draft, held, std::move(after), transaction, Outcome::updated));
  } else if (is_retired(held.record.status)) {
    return fail(
        Code::invalid_request,
        fmt("The record {} is {}, so there is nothing to supersede.", quote(held.record.id),
            name_of(held.record.status)),
        held.record.superseded_by.empty() ? "ADD the new fact." : "Follow its `superseded_by` to the current record.");
  } else {
    TRY(supersede(draft, held, std::move(after), transaction));
  }
  note_misplaced(draft.lines().back(), transaction, held);
  return draft.lines().back().receipt.outcome == Outcome::archived ? note_dependents(draft, held) : Result<>();
}

}  // namespace memoor
