#include "tidy/tidy.hpp"

#include "memory/visibility.hpp"
#include "record/submission.hpp"
#include "support/text.hpp"

namespace memoor::tidy {
namespace {

constexpr std::string_view kAction = "tidy the vault";
/// The limit on each text that a finding shows.
constexpr size_t kShownBytes = 4'000;

Result<Finding> show(vault::View& view, const access::Client& caller, Detection found) {
  for (StoredRecord& stored : found.records) {
    Memory& memory = found.finding.memories.emplace_back(TRY(to_memory(view, caller, std::move(stored))));
    std::string& text = memory.record.content;
    memory.truncated = text.size() > kShownBytes;
    text.resize(truncate(text, kShownBytes).size());
  }
  for (Finding::DependencyChange& change : found.finding.changes) {
    for (std::string* text : {&change.before, &change.after}) text->resize(truncate(*text, kShownBytes).size());
  }
  return std::move(found.finding);
}

}  // namespace

Result<Findings> Tidy::list(const access::Client& caller, const Result<FindingsRequest>& request) {
  TRY(require_role(caller, access::Role::owner, kAction));
  const PageRequest page = TRY(request).page;
  int64_t after = TRY(parse_cursor(page.cursor)).value_or(Cursor()).first, last_shown = 0;
  Detector detector(options_, reader_.now());
  Findings findings{.outdated = request->refresh && TRY(refresh())};
  // While the catalog is still reading files, a finding's records may only seem to be gone.
  const bool is_catalog_current = reader_.await_first_scan() && !reader_.vault().is_catching_up();
  std::vector<std::string> outdated;
  for (bool more = true; more;) {
    const auto batch = TRY(store_.findings(request->kind, after, page.limit + 1));
    more = batch.size() > page.limit;
    const auto view = TRY(reader_.snapshot());
    for (const StoredFinding& listed : batch) {
      after = listed.position;
      auto found = TRY(detector.recheck(*view, listed));
      if (!found) {
        outdated.push_back(listed.id);
      } else if (findings.page.items.size() < page.limit) {
        findings.page.items.push_back(TRY(show(*view, caller, *std::move(found))));
        last_shown = listed.position;
      } else {
        findings.page.next_cursor = format_cursor({last_shown, 0});
        more = false;
        break;
      }
    }
  }
  if (is_catalog_current) TRY(store_.drop(outdated));
  findings.checked_at = TRY(store_.time(TidyStore::kCheckedAt));
  findings.counts = TRY(store_.counts());
  return findings;
}

Result<size_t> Tidy::hash_inputs() {
  const size_t unembedded = engine_.health([](auto...) { return true; }).pending;
  const auto view = TRY(reader_.scanned_snapshot());
  // Facts also go stale with time alone.
  const auto hour = std::chrono::floor<std::chrono::hours>(view->now()).time_since_epoch().count();
  std::string inputs =
      fmt("{} {} {} {}", unembedded == 0, hour, dismissal_changes_.load(), TRY(view->history().count_pending("")));
  for (const auto& [key, stamp] : TRY(view->stamps())) inputs += fmt(" {}:{}", key, stamp);
  return std::hash<std::string>{}(inputs);
}

Result<bool> Tidy::refresh() {
  const size_t inputs = TRY(hash_inputs());
  if (inputs != scanned_inputs_) TRY(rescanner_.request());
  return inputs != scanned_inputs_;
}

Result<> Tidy::scan(const std::stop_token& stop) {
  const Lock lock(scan_mutex_);
  TRY(writer_.refresh());
  TRY(store_.save_recalls());
  const size_t inputs = TRY(hash_inputs());
  const auto findings = TRY(scan_vault(reader_, engine_, options_, store_, stop));
  TRY(store_.replace_findings(findings, reader_.now()));
  scanned_inputs_ = inputs;
  return {};
}

Result<Findings> Tidy::run(const access::Client& caller, const Result<FindingsRequest>& request) {
  TRY(require_role(caller, access::Role::owner, kAction));
  const bool may_draft = TRY(request).draft;
  TRY(scan());
  Drafts drafts = may_draft ? drafter_.draft(std::chrono::seconds(0), {}) : Drafts();
  const search::IndexState index = engine_.health([](auto...) { return true; }).state;
  Findings findings = TRY(list(caller, request));
  findings.drafts = std::move(drafts);
  findings.compared_by_meaning = index == search::IndexState::fresh;
  return findings;
}

Result<Detection> Tidy::find(std::string_view id) {
  if (const auto listed = TRY(store_.finding(id))) {
    TRY(writer_.refresh());
    const auto view = TRY(reader_.snapshot());
    if (auto found = TRY(Detector(options_, reader_.now()).recheck(*view, *listed))) return *std::move(found);
  }
  return fail(
      Code::not_found,
      msg("tidy.no_finding", "There is no finding {}. It may be settled, or its records may have changed.", quote(id)),
      msg("tidy.look_again", "`memoor tidy` looks again."));
}

Result<Receipts> Tidy::apply(const access::Client& caller, std::string_view id, const Result<ApplyRequest>& request) {
  TRY(require_role(caller, access::Role::owner, kAction));
  const bool dry_run = TRY(request).dry_run;
  const Finding finding = TRY(find(id)).finding;
  Receipts receipts;
  if (finding.proposal && dry_run) {
    receipts = {finding.proposal->id, TransactionStatus::preview, finding.proposal->revision, {}, true};
  } else if (finding.proposal) {
    const DecisionRequest rejection{{.reason = "It waited too long"}};
    receipts = TRY(decisions_.reject(caller, finding.proposal->id, rejection));
  } else {
    const Json body = {{"transactions", finding.transactions}, {"dry_run", dry_run}};
    receipts = TRY(writes_.submit(caller, read_submission({Form::transaction}, body)));
  }
  // A failure here is harmless: the change is saved, and the next `list` drops the finding.
  if (!dry_run) (void)store_.drop({finding.id});
  return receipts;
}

Result<> Tidy::dismiss(const access::Client& caller, std::string_view id) {
  return audit_.as_owner(caller, "DISMISS", kAction, [&]() -> Result<> {
    const Detection found = TRY(find(id));
    TRY(store_.dismiss(found.finding.id, found.dismissal_keys));
    ++dismissal_changes_;
    return {};
  });
}

Result<> Tidy::undo_dismissal(const access::Client& caller, std::string_view id) {
  return audit_.as_owner(caller, "UNDO", kAction, [&]() -> Result<> {
    if (!TRY(store_.undo_dismissal(id))) {
      return fail(Code::not_found, msg("tidy.not_dismissed", "The finding {} is not dismissed.", quote(id)));
    }
    ++dismissal_changes_;
    return {};
  });
}

}  // namespace memoor::tidy
