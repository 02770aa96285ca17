#include "memory/write/maintenance.hpp"

#include "memory/write/operations.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr size_t kRecordsAtOnce = 1'000;

/// The found records that Memoor may change. It skips those that the user is editing or keeps out of Git.
Result<std::vector<StoredRecord>> find_due(vault::View& view, const auto& find) {
  std::vector<StoredRecord> due;
  for (StoredRecord& stored : TRY(find(view))) {
    const bool is_hand_kept =
        stored.repo == vault::RepoId::vault && view.policy().keeps_out_of_git(stored.record.privacy);
    if (!stored.version.fault && !is_hand_kept && TRY(view.history().provenance(stored)).committed)
      due.push_back(std::move(stored));
  }
  return due;
}

}  // namespace

std::chrono::seconds Retention::period() const {
  std::chrono::seconds shortest = std::chrono::hours(1);
  for (const auto& span : {sessions, audit, rejected, reads}) {
    if (span) shortest = std::min(shortest, *span / 20);
  }
  return shortest;
}

Result<> Maintenance::sweep(const char* operation, const Finder& find, const Action& act) const {
  if (TRY(find_due(*TRY(reader_.snapshot()), find)).empty()) return {};
  access::Client upkeep = access::local_owner();
  upkeep.name = access::kUpkeepName;
  const auto plan = [&](Draft& draft) -> Result<> {
    for (const StoredRecord& stored : TRY(find_due(draft.view(), find))) {
      if (draft.can_write_to(stored.repo) && draft.is_committed(stored)) TRY(act(draft, stored));
    }
    return {};
  };
  TRY(pipeline_.audited(upkeep, {operation}, pipeline_.apply(upkeep, {.is_list = true, .plan = plan})));
  return {};
}

Result<> Maintenance::archive_expired() const {
  return sweep(
      "ARCHIVE", [](vault::View& view) { return view.expired(view.now(), kRecordsAtOnce); },
      [](Draft& draft, const StoredRecord& stored) {
        return archive(draft, stored, draft.caller().name, "It expired");
      });
}

Result<> Maintenance::finish_withdrawals() const {
  if (!TRY(vault::has_unfinished_withdrawal(*TRY(reader_.snapshot()))) || !TRY(hand_edits_.can_commit())) return {};
  return writer_.run([](vault::Vault& opened) { return opened.group().finish_withdrawals(); });
}

Result<> Maintenance::remove_sessions(Instant before) const {
  const vault::Selection old{.subset = vault::Selection::Subset::all,
                             .domains = {std::string(kSessionsDomain)},
                             .pinned = false,
                             .before = {{before, 0}},
                             .limit = kRecordsAtOnce};
  return sweep(
      "REMOVE", [&](vault::View& view) { return view.select(old); },
      [](Draft& draft, const StoredRecord& stored) -> Result<> {
        TRY(draft.remove(stored));
        TRY(draft.add_step(Operation::archive, Outcome::archived, &stored, nullptr, draft.caller().name,
                           "It is past its retention"));
        draft.steps().back().metadata.operation = "REMOVE";
        return {};
      });
}

Result<> Maintenance::enforce(const Retention& retention) const {
  const Instant time = reader_.now();
  if (retention.sessions) TRY(remove_sessions(time - *retention.sessions));
  if (retention.audit) TRY(audit_.forget_before(time - *retention.audit));
  return writer_.run([&](vault::Vault& vault) -> Result<> {
    if (retention.audit) TRY(vault.group().forget_audit(time - *retention.audit));
    if (!retention.rejected) return {};
    for (const auto& rejected :
         TRY(vault.view().history().transactions(vault::TransactionState::rejected, "", "", INT32_MAX))) {
      if (rejected.time < time - *retention.rejected) TRY(vault.group().forget_rejected(rejected));
    }
    return {};
  });
}

}  // namespace memoor
