// Submitting transactions.

#include "memory/operations.hpp"
#include "memory/pipeline.hpp"
#include "memory/repeats.hpp"
#include "memory/requests.hpp"
#include "record/submission.hpp"
#include "support/format.hpp"
#include "support/json.hpp"

namespace memoor {
namespace {

/// What a request was after, as far as can be told without trusting it.
Audited describe(const Envelope& envelope, const Json& body) {
  const auto member = [&](const char* name) {
    const auto found = body.find(name);
    return found != body.end() && found->is_string() ? found->get<std::string>() : "";
  };
  switch (envelope.form) {
    case Form::memory:
    case Form::batch: return {"ADD"};
    case Form::patch: return {"UPDATE", envelope.record_id};
    case Form::removal: return {"ARCHIVE", envelope.record_id};
    default: break;
  }
  const auto operation = parse_name<Operation>(member("operation"));
  return {operation ? std::string(name_of(*operation)) : "TRANSACTION", member("record_id")};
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

Result<Receipts> Writes::submit(const access::Client& caller, const Envelope& envelope, const Json& body) const {
  Audited what = describe(envelope, body);
  auto result = [&]() -> Result<Receipts> {
    TRY(require_role(caller, access::Role::propose, "write"));
    const Submission submission = TRY(read_submission(envelope, body));
    TRY(refuse_secrets(body));
    TRY(refuse_secret("Idempotency-Key", envelope.key));
    for (const Transaction& one : submission.transactions) what.operations.emplace_back(name_of(one.operation));
    const Writer::Notice notice = core_.writer->expect_job();
    const auto candidates = TRY(find_candidates(core_, caller, submission));
    return land(core_, caller,
                {submission.key, submission.fingerprint, submission.dry_run, submission.is_list,
                 [&](Draft& draft) { return draft_all(draft, submission, candidates, core_.options.merge); }});
  }();
  return audited(core_, caller, what, std::move(result));
}

}  // namespace memoor
