// What the service does by itself as time passes.

#include "memory/hand_edits.hpp"
#include "memory/inbox.hpp"
#include "memory/operations.hpp"
#include "memory/pipeline.hpp"
#include "memory/present.hpp"
#include "memory/purge.hpp"
#include "support/exceptions.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/sleep.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;
using vault::StoredRecord;

constexpr size_t kRecordsAtOnce = 1'000;

using Finder = std::function<Result<std::vector<StoredRecord>>(vault::View&)>;
using Action = std::function<Result<>(Draft&, const StoredRecord&)>;

/// What is found and may be touched. A record that the user is editing, or keeps out of Git, is left to them.
Result<std::vector<StoredRecord>> find_due(vault::View& view, const Finder& find) {
  std::vector<StoredRecord> due;
  for (StoredRecord& stored : TRY(find(view))) {
    const bool is_hand_kept =
        stored.repo == vault::RepoId::vault && view.policy().keeps_out_of_git(stored.record.privacy);
    if (!stored.version.fault && !is_hand_kept && TRY(view.history().provenance(stored)).committed)
      due.push_back(std::move(stored));
  }
  return due;
}

/// One transaction, which can be undone, for the records of one repository. The next round takes the other's.
Result<> sweep(Core& core, const char* operation, const Finder& find, const Action& act) {
  if (TRY(find_due(*TRY(core.vault->read()), find)).empty()) return {};
  access::Client upkeep = access::local_owner();
  upkeep.name = access::kUpkeepName;
  const auto plan = [&](Draft& draft) -> Result<> {
    for (const StoredRecord& stored : TRY(find_due(draft.view(), find))) {
      if (draft.can_touch(stored.repo) && draft.is_committed(stored)) TRY(act(draft, stored));
    }
    return {};
  };
  TRY(audited(core, upkeep, {operation}, land(core, upkeep, {.is_list = true, .plan = plan})));
  return {};
}

Result<> archive_expired(Core& core) {
  return sweep(
      core, "ARCHIVE", [](vault::View& view) { return view.expired(now(), kRecordsAtOnce); },
      [](Draft& draft, const StoredRecord& stored) {
        return archive(draft, stored, draft.caller().name, "It expired");
      });
}

Result<> finish_withdrawals(Core& core) {
  if (!TRY(vault::has_unfinished_withdrawal(*TRY(core.vault->read()))) || !TRY(can_commit(core))) return {};
  return core.writer->run([](vault::Vault& opened) { return opened.group().finish_withdrawals(); });
}

Result<> remove_sessions(Core& core, Instant before) {
  const vault::Selection old{.subset = vault::Selection::Subset::all,
                             .domains = {std::string(kSessionsDomain)},
                             .pinned = false,
                             .before = {{before, 0}},
                             .limit = kRecordsAtOnce};
  return sweep(
      core, "REMOVE", [&](vault::View& view) { return view.select(old); },
      [](Draft& draft, const StoredRecord& stored) -> Result<> {
        TRY(draft.remove(stored));
        draft
            .note(Operation::archive, Outcome::archived, &stored, nullptr, draft.caller().name,
                  "It is past its retention")
            .step.operation = "REMOVE";
        return {};
      });
}

Result<> enforce_retention(Core& core) {
  const Retention& retention = core.options.retention;
  const Instant time = now();
  if (retention.sessions) TRY(remove_sessions(core, time - *retention.sessions));
  if (retention.audit) TRY(core.audit->forget_before(time - *retention.audit));
  return core.writer->run([&](vault::Vault& vault) -> Result<> {
    if (retention.audit) TRY(vault.group().forget_audit(time - *retention.audit));
    if (!retention.rejected) return {};
    for (const auto& rejected :
         TRY(vault.view().history().transactions(vault::TransactionState::rejected, "", "", INT32_MAX))) {
      if (rejected.time < time - *retention.rejected) TRY(vault.group().forget_rejected(rejected));
    }
    return {};
  });
}

/// Often enough that nothing outstays its time by more than a small part of it.
std::chrono::seconds retention_period(const Retention& retention) {
  std::chrono::seconds period = 1h;
  for (const auto& span : {retention.sessions, retention.audit, retention.rejected}) {
    if (span) period = std::min(period, *span / 20);
  }
  return period;
}

}  // namespace

void keep_up(Core& core, const std::stop_token& stop) {
  struct Chore {
    Result<> (*run)(Core&);
    std::chrono::seconds period;
    std::chrono::steady_clock::time_point due;
  };
  std::array chores = {Chore{[](Core& all) { return Purge(all).resume(); }, 60s}, Chore{archive_expired, 3s},
                       Chore{finish_withdrawals, 3s}, Chore{save_rested_edits, 0s},
                       Chore{enforce_retention, retention_period(core.options.retention)}};
  while (interruptible_sleep(1s, stop)) {
    if (core.clashes->is_unfinished()) (void)core.clashes->advance(500ms);
    (void)catch_exceptions("Going through the inbox", [&]() -> Result<> {
      core.inbox->look();
      return {};
    });
    for (Chore& chore : chores) {
      const auto time = std::chrono::steady_clock::now();
      if (time < chore.due || core.registry->paused() || !core.writer->await_first_scan()) continue;
      const auto done = catch_exceptions("Upkeep", [&] { return chore.run(core); });
      chore.due = time + (done ? chore.period : 60s);
      if (!done) log(LogLevel::warning, fmt("Upkeep was put off for a minute ({}).", name_of(done.error().code)));
    }
  }
}

}  // namespace memoor
