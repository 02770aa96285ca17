#include "tidy/tidy.hpp"

#include <algorithm>

#include "access/as_owner.hpp"
#include "memory/requests.hpp"
#include "memory/visibility.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "tidy/tidier.hpp"

namespace memoor {
namespace {

constexpr std::string_view kAction = "tidy the vault";
/// Of each text that a finding shows.
constexpr size_t kShownBytes = 4'000;

struct Window {
  std::optional<FindingKind> kind;
  size_t limit = 0;
  int64_t after = 0;
};

Window read_page(Fields& fields) { return {fields.choice<FindingKind>("kind"), read_page_size(fields)}; }

Result<Finding> show(vault::View& view, const access::Client& caller, tidy::Case found) {
  for (vault::StoredRecord& stored : found.records) {
    Memory& memory = found.finding.memories.emplace_back(TRY(present(view, caller, std::move(stored))));
    std::string& text = memory.record.content;
    memory.truncated = text.size() > kShownBytes;
    text.resize(truncate(text, kShownBytes).size());
  }
  for (Finding::Shift& shift : found.finding.changes) {
    for (std::string* text : {&shift.before, &shift.after}) text->resize(truncate(*text, kShownBytes).size());
  }
  return std::move(found.finding);
}

Result<Findings> list_page(Core& core, const access::Client& caller, Window page) {
  tidy::Ledger& ledger = core.tidier->ledger();
  tidy::Inspector inspector(core.options.tidy);
  Findings findings;
  // While files are being read, a finding's records may only seem to be gone.
  const bool is_settled = core.writer->await_first_scan() && !core.vault->is_catching_up();
  std::vector<std::string> lapsed;
  int64_t last_shown = 0;
  for (bool more = true; more;) {
    const auto entries = TRY(ledger.findings(page.kind, page.after, page.limit + 1));
    more = entries.size() > page.limit;
    const auto view = TRY(core.vault->read());
    for (const tidy::Entry& entry : entries) {
      page.after = entry.position;
      auto found = TRY(inspector.recheck(*view, entry));
      if (!found) {
        lapsed.push_back(entry.id);
      } else if (findings.page.items.size() < page.limit) {
        findings.page.items.push_back(TRY(show(*view, caller, *std::move(found))));
        last_shown = entry.position;
      } else {
        findings.page.next_cursor = write_cursor({last_shown, 0});
        more = false;
        break;
      }
    }
  }
  if (is_settled) TRY(ledger.drop(lapsed));
  findings.checked_at = TRY(ledger.time(tidy::Ledger::kCheckedAt));
  findings.counts = TRY(ledger.counts());
  return findings;
}

Result<tidy::Case> open_case(Core& core, std::string_view id) {
  const auto entry = TRY(core.tidier->ledger().finding(id));
  std::optional<tidy::Case> found;
  if (entry) {
    TRY(core.tidier->await_vault());
    const auto view = TRY(core.vault->read());
    found = TRY(tidy::Inspector(core.options.tidy).recheck(*view, *entry));
  }
  if (found) return *std::move(found);
  return fail(Code::not_found,
              fmt("There is no finding {}. It may be settled, or its records may have changed.", quote(id)),
              "`memoor tidy` looks again.");
}

Json json_of(const Finding& finding) {
  Json json;
  json["id"] = finding.id;
  json["kind"] = name_of(finding.kind);
  json["summary"] = finding.summary;
  json["remedy"] = finding.remedy;
  json["memories"] = Json::array();
  for (const Memory& memory : finding.memories) json["memories"].push_back(to_json(memory));
  json["transactions"] = finding.transactions;
  if (finding.proposal) json["proposal"] = to_json(*finding.proposal);
  if (!finding.links.empty()) json["links"] = finding.links;
  for (const Finding::Shift& shift : finding.changes) {
    Json& change = json["changes"].emplace_back();
    change["id"] = shift.id;
    change["before"] = shift.before;
    change["after"] = shift.after.empty() ? Json() : Json(shift.after);
  }
  return json;
}

}  // namespace

Tidy Service::tidy() const { return Tidy(*core_); }

Result<Findings> Tidy::list(const access::Client& caller, const Json& request) const {
  TRY(require_role(caller, access::Role::owner, kAction));
  Fields fields(or_empty(request));
  Window page = read_page(fields);
  page.after = read_cursor(fields).value_or(Cursor()).first;
  TRY(fields.finish());
  return list_page(core_, caller, page);
}

Result<Findings> Tidy::run(const access::Client& caller, const Json& request) const {
  TRY(require_role(caller, access::Role::owner, kAction));
  Fields fields(or_empty(request));
  const Window page = read_page(fields);
  const bool may_draft = fields.flag("draft").value_or(true);
  TRY(fields.finish());
  TRY(core_.tidier->look());
  auto drafts = may_draft ? core_.tidier->draft(std::chrono::seconds(0)) : Findings::Drafts();
  const search::IndexState index = core_.engine->health([](auto...) { return true; }).state;
  Findings findings = TRY(list_page(core_, caller, page));
  findings.drafts = std::move(drafts);
  findings.compared_by_meaning = index == search::IndexState::fresh;
  return findings;
}

Result<Receipts> Tidy::apply(const access::Client& caller, std::string_view id, const Json& request) const {
  TRY(require_role(caller, access::Role::owner, kAction));
  Fields fields(or_empty(request));
  const bool dry_run = fields.flag("dry_run").value_or(false);
  TRY(fields.finish());
  const Finding finding = TRY(open_case(core_, id)).finding;
  Receipts receipts;
  Json body;
  if (finding.proposal && dry_run) {
    receipts = {finding.proposal->id, TransactionStatus::preview, finding.proposal->revision, {}, true};
  } else if (finding.proposal) {
    body["reason"] = "It waited too long";
    receipts = TRY(Review(core_).reject(caller, finding.proposal->id, body));
  } else {
    body["transactions"] = finding.transactions;
    body["dry_run"] = dry_run;
    receipts = TRY(Writes(core_).submit(caller, {Form::transaction}, body));
  }
  // The change is saved whatever becomes of this, and the next list drops the finding too.
  if (!dry_run) (void)core_.tidier->ledger().drop({finding.id});
  return receipts;
}

Result<> Tidy::dismiss(const access::Client& caller, std::string_view id) const {
  return as_owner(core_, caller, "DISMISS", "", kAction, [&]() -> Result<> {
    const tidy::Case found = TRY(open_case(core_, id));
    return core_.tidier->ledger().dismiss(found.finding.id, found.marks);
  });
}

bool Tidy::listens_to(const access::Client& reader) const {
  const ChatOptions& chat = core_.options.chat;
  return chat.sort_conversations && reader.role >= access::Role::propose && tidy::privacy_of(reader) <= chat.privacy;
}

void Tidy::overhear(Talk talk) const {
  if (listens_to(talk.reader)) core_.tidier->talks().hold(std::move(talk));
}

Json to_json(const Findings& findings) {
  Json json;
  json["checked_at"] = findings.checked_at ? Json(format_instant(*findings.checked_at)) : Json();
  for (size_t at = 0; at < findings.counts.size(); ++at) json["counts"][kFindingKindNames[at]] = findings.counts[at];
  json["findings"] = Json::array();
  for (const Finding& finding : findings.page.items) json["findings"].push_back(json_of(finding));
  json["next_cursor"] = findings.page.next_cursor.empty() ? Json() : Json(findings.page.next_cursor);
  if (findings.drafts) {
    json["proposals"] = findings.drafts->proposals;
    json["notes"] = findings.drafts->notes;
    json["compared_by_meaning"] = findings.compared_by_meaning;
  }
  return json;
}

}  // namespace memoor
