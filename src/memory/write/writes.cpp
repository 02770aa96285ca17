#include "memory/write/writes.hpp"

#include "memory/visibility.hpp"
#include "memory/write/nearest_receipts.hpp"
#include "memory/write/operations.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

AuditLabel label_of(const Result<Submission>& submission) {
  if (!submission || submission->is_list) return {"TRANSACTION"};
  const Transaction& only = submission->transactions.front();
  return {std::string(name_of(only.operation)), only.record_id};
}

/// The transaction with the whole id in place of each handle.
Result<Transaction> with_whole_ids(Draft& draft, Transaction transaction) {
  std::vector<std::string*> ids;
  if (transaction.operation != Operation::add) ids.push_back(&transaction.record_id);
  FieldChanges& fields = transaction.fields;
  for (auto* link : {&fields.supersedes, &fields.superseded_by}) {
    if (*link) ids.push_back(&**link);
  }
  for (auto* links : {&fields.depends_on, &fields.distinct_from}) {
    if (!*links) continue;
    for (std::string& id : **links) ids.push_back(&id);
  }
  for (std::string* id : ids) *id = TRY(resolve_handle(draft.view(), draft.caller(), *id));
  return transaction;
}

Result<> draft_all(Draft& draft, const Submission& submission, std::span<const std::vector<Candidate>> candidates,
                   MergeMode mode) {
  for (size_t at = 0; const Transaction& transaction : submission.transactions) {
    auto drafted = with_whole_ids(draft, transaction).and_then([&](const Transaction& whole) {
      return whole.operation == Operation::add ? draft_addition(draft, whole, candidates[at], mode)
                                               : draft_change(draft, whole);
    });
    ++at;
    if (!drafted && submission.is_list) {
      drafted.error().message = msg("common.item", "Item {} of {}: {}", at, candidates.size(), drafted.error().message);
    }
    TRY(drafted);
  }
  // Last, because a list may add a successor after it has named it.
  for (const Transaction& transaction : submission.transactions) {
    const std::string successor = transaction.fields.superseded_by.value_or("");
    if (transaction.operation == Operation::archive && !successor.empty()) {
      TRY(check_successor(draft, transaction.record_id, successor));
    }
  }
  return {};
}

}  // namespace

Result<Receipts> Writes::submit(const access::Client& caller, const Result<Submission>& submission,
                                AuditLabel label) const {
  if (label.operation.empty()) label = label_of(submission);
  const auto apply = [&](const Submission& checked) -> Result<Receipts> {
    for (const Transaction& one : checked.transactions) label.operations.emplace_back(name_of(one.operation));
    const Writer::Notice notice = writer_.expect_job();
    const auto candidates = TRY(find_candidates(reader_, engine_, options_.threshold, caller, checked));
    const auto plan = [&](Draft& draft) { return draft_all(draft, checked, candidates, options_.merge); };
    return pipeline_.apply(caller, {checked.key, checked.fingerprint, checked.dry_run, checked.is_list, plan});
  };
  Receipts receipts = TRY(pipeline_.handle(caller, access::Role::propose, "write", label, submission, apply));
  if (submission) add_nearest(reader_, engine_, caller, *submission, receipts);
  return receipts;
}

}  // namespace memoor
