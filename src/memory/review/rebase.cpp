#include "memory/review/rebase.hpp"

#include <algorithm>

#include "memory/summaries.hpp"
#include "memory/write/operations.hpp"
#include "record/field_table.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/merge.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

/// Takes the edits of a record's steps out of the proposal, and gives the record's own.
std::optional<vault::Edit> take_edits(vault::TransactionBody& body, const std::string& id) {
  const auto own = std::ranges::find(body.edits, id, &vault::Edit::id);
  if (own == body.edits.end()) return std::nullopt;
  vault::Edit edit = *own;
  std::set<std::string> ids = {id};
  for (vault::Step& step : body.metadata.steps) {
    if (step.id == id) ids.insert_range(std::exchange(step.others, {}));
  }
  std::erase_if(body.edits, [&](const vault::Edit& one) { return ids.contains(one.id); });
  return edit;
}

void discard_steps(vault::TransactionBody& body, const std::string& id) {
  for (vault::Step& step : body.metadata.steps) {
    if (step.id == id) step = {step.operation, "", std::string(name_of(Outcome::discarded))};
  }
}

/// One record as the proposal found it, as the proposal would leave it, and as it is now.
struct Sides {
  const Record &base, &proposed, &now;
};

std::string rebased_text(const Sides& sides) {
  const std::string &base = sides.base.content, &proposed = sides.proposed.content, &now = sides.now.content;
  if (proposed == base || proposed == now) return now;
  if (proposed.starts_with(base + "\n\n") && now != base) return now + proposed.substr(base.size());
  return normalize_content(vault::merge_text(base, proposed, now, false).value_or(proposed));
}

template <class T>
T rebased_value(const T&, const T& proposed, const T&) {
  return proposed;
}

FieldChanges::List rebased_value(const FieldChanges::List& base, const FieldChanges::List& proposed,
                                 const FieldChanges::List& now) {
  FieldChanges::List items = now;
  std::erase_if(
      items, [&](auto& item) { return std::ranges::contains(base, item) && !std::ranges::contains(proposed, item); });
  for (const std::string& item : proposed) {
    if (!std::ranges::contains(base, item) && !std::ranges::contains(items, item)) items.push_back(item);
  }
  return items;
}

Privacy rebased_value(Privacy base, Privacy proposed, Privacy now) {
  return now > base ? std::max(now, proposed) : proposed;
}

FieldChanges rebased_fields(const Sides& sides) {
  FieldChanges changes;
  const auto carry = [&]<class Value, class Change>(Value Record::* member,
                                                    std::optional<Change> FieldChanges::* change) {
    if constexpr (std::same_as<Value, Change>) {
      if (sides.proposed.*member != sides.base.*member)
        changes.*change = rebased_value(sides.base.*member, sides.proposed.*member, sides.now.*member);
    }
  };
  for (const RecordField& field : kRecordFields) {
    if (field.change) std::visit(carry, field.member, *field.change);
  }
  return changes;
}

/// A proposal stores its edits and not its request. This is the request that makes the same change today.
Transaction rebased_request(const Sides& sides, const vault::Step& step, Instant time) {
  const auto& [base, proposed, now] = sides;
  Transaction request{
      .operation = Operation::update, .record_id = now.id, .source = step.source, .reason = step.reason};
  FieldChanges& fields = request.fields;
  if (is_retired(proposed.status) && !is_retired(base.status)) {
    request.operation = Operation::archive;
    fields.superseded_by = proposed.superseded_by;
    return request;
  }
  request.content = rebased_text(sides);
  fields = rebased_fields(sides);
  if (proposed.supersedes != base.supersedes && step.outcome == name_of(Outcome::superseded)) {
    // That names the copy of the version that the proposal found.
    fields.supersedes.reset();
    fields.effective_at.emplace(proposed.effective_at);
    if (!is_retired(now.status)) request.operation = Operation::supersede;
  } else if (proposed.recorded_at != base.recorded_at) {
    fields.recorded_at = proposed.recorded_at;
  }
  if (is_retired(proposed.status)) return request;
  // Otherwise the change would be saved and never recalled.
  if (is_retired(now.status)) fields.status = proposed.status;
  if (!fields.expire_at && now.expires().value_or(Instant::max()) <= time) fields.expire_at.emplace();
  return request;
}

/// For a record that has been deleted, or a new one whose id has been taken.
Result<> add_anew(Draft& draft, Record record, bool is_id_taken, const vault::Step& step) {
  record.privacy = std::max(record.privacy, TRY(draft.view().ledger().level_of(record.id)));
  // The preview and the approval must choose the same id.
  if (is_id_taken) record.id += "-" + text_key(record.content).substr(0, 6);
  if (TRY(draft.find(record.id))) record.id += "-" + random_name(4);
  if (!TRY(draft.find(record.supersedes))) record.supersedes.clear();
  const vault::StoredRecord stored =
      TRY(draft.create(record, "", record.title.empty() ? record.content : record.title));
  return draft.add_step(Operation::add, Outcome::added, nullptr, &stored, step.source, step.reason);
}

/// Gives false if nothing is left to do, because the proposal retires a record that has been deleted.
Result<bool> draft_again(Draft& draft, const vault::Edit& edit, const vault::Step& step, bool is_text_final) {
  const auto now = TRY(draft.find(edit.id));
  if (!edit.after || (!now && is_retired(edit.after->record.status))) return false;
  const Record proposed = TRY(with_kept_level(draft.view(), *edit.after, Privacy::open));
  if (!now || !edit.before) {
    TRY(add_anew(draft, proposed, now.has_value(), step));
    return true;
  }
  const Record base = TRY(with_kept_level(draft.view(), *edit.before, Privacy::open));
  Transaction request = rebased_request({base, proposed, now->record}, step, draft.time());
  if (is_text_final) request.content = proposed.content;
  TRY(draft_change(draft, request));
  return true;
}

/// The step that says what the proposal does to a record. Of several, one that supersedes it counts.
vault::Step& main_step(vault::TransactionBody& body, const std::string& id) {
  return *std::ranges::max_element(body.metadata.steps, {}, [&](const vault::Step& step) {
    return std::tuple(step.id == id, step.outcome == name_of(Outcome::superseded),
                      step.outcome != name_of(Outcome::duplicate));
  });
}

}  // namespace

Result<> leave_out(vault::TransactionBody& body, const std::string& id) {
  if (!std::ranges::contains(body.metadata.steps, id, &vault::Step::id) || !take_edits(body, id)) {
    return fail(Code::invalid_request,
                msg("review.not_in_transaction", "The transaction does not change the record {}.", quote(id)));
  }
  discard_steps(body, id);
  return {};
}

Result<std::string> revision_of_records(vault::Vault& vault, const vault::TransactionBody& body) {
  std::string state = body.commit.id;
  for (const vault::Edit& edit : body.edits) {
    const auto now = TRY(vault.current(edit.id));
    state += now ? fmt("\n{} {} {}", now->version.hash(), name_of(now->record.privacy), now->version.path) : "\n";
  }
  return sha256(state).substr(0, 40);
}

Result<vault::RepoId> rebase(vault::Vault& vault, const access::Client& owner, vault::RepoId repo,
                             vault::TransactionBody& body, const std::map<std::string, std::string>& final_texts) {
  // The records name the proposal's author, as they would after a plain approval.
  access::Client author = owner;
  author.name = body.metadata.client;
  Draft draft(vault, author, vault.now());
  for (const std::string& id : TRY(stale_subjects(vault.view(), body))) {
    const auto edit = take_edits(body, id);
    if (!edit) continue;
    vault::Step& step = main_step(body, id);
    if (TRY(draft_again(draft, *edit, step, final_texts.contains(id)))) {
      auto related = std::move(step.related);
      step = draft.steps().back().metadata;
      step.related = std::move(related);
    } else {
      discard_steps(body, id);
    }
  }
  if (draft.edits().empty()) return repo;
  if (draft.repo() != repo && !body.edits.empty()) {
    return fail(
        Code::invalid_request,
        msg("review.one_is_private", "One of the records has been made private, and cannot change with the others."),
        msg("review.leave_it_out", "Leave it out, and change it afterwards."));
  }
  body.edits.append_range(draft.edits());
  return draft.repo();
}

}  // namespace memoor
