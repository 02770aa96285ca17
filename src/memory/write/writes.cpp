#include "memory/write/writes.hpp"

#include "memory/write/operations.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

AuditLabel label_of(const Result<Submission>& submission) {
  if (!submission || submission->is_list) return {"TRANSACTION"};
  const Transaction& only = submission->transactions.front();
  return {std::string(name_of(only.operation)), only.record_id};
}

Result<> draft_all(Draft& draft, const Submission& submission, std::span<const std::vector<Candidate>> candidates,
                   MergeMode mode) {
  for (size_t at = 0; const Transaction& transaction : submission.transactions) {
    auto drafted = transaction.operation == Operation::add ? draft_addition(draft, transaction, candidates[at], mode)
                                                           : draft_change(draft, transaction);
    ++at;
    if (!drafted && submission.is_list) {
      drafted.error().message = fmt("Item {} of {}: {}", at, candidates.size(), drafted.error().message);
    }
    TRY(drafted);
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
  return pipeline_.handle(caller, access::Role::propose, "write", label, submission, apply);
}

}  // namespace memoor
