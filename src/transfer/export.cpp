// What an export holds.

#include <algorithm>

#include "memory/context/pack_text.hpp"
#include "memory/core.hpp"
#include "memory/disclosure.hpp"
#include "memory/requests.hpp"
#include "record/field_table.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "transfer/transfer.hpp"

namespace memoor {
namespace {

constexpr int kNotesAtOnce = 500;

std::string exported_note(Memory memory) {
  Record& record = memory.record;
  if (!record.title.empty()) record.content = fmt("**{}**\n{}", record.title, record.content);
  return pack_note(memory, {});
}

Result<> write_page(const Reads& reads, const access::Client& reader, Json filter, const std::string& domain,
                    const PackFrame& frame, const Transfer::Write& write) {
  filter["domain"] = domain;
  std::string text = fmt("# Memory: {}\n\n{}", domain, frame.opening);
  bool has_notes = false;
  for (bool more = true; more;) {
    auto listing = TRY(reads.list(reader, filter));
    for (Memory& memory : listing.items) text += exported_note(std::move(memory));
    has_notes = has_notes || !listing.items.empty();
    if (has_notes) TRY(write(std::exchange(text, {})));
    more = !listing.next_cursor.empty();
    filter["cursor"] = listing.next_cursor;
  }
  return has_notes ? write(frame.closing + "\n") : Result<>();
}

}  // namespace

Transfer Service::transfer() const { return Transfer(*core_); }

Json exported(const Memory& memory) {
  Json line = to_json(memory);
  if (memory.record.other_fields.empty()) return line;
  const Json shown = to_json(memory.record), others = other_fields_of(memory.record);
  line.erase(kShadowedFields);
  for (auto other = others.begin(); other != others.end(); ++other) {
    const std::string& key = other.key();
    if (!shown.contains(key) || key == "content" || key == kShadowedFields) line[kShadowedFields][key] = *other;
  }
  return line;
}

Result<> Transfer::export_pages(const access::Client& caller, const Json& request, const Write& write) const {
  Json filter = or_empty(request);
  Fields fields(or_empty(request));
  for (const char* name : {"scope", "status", "user_id", "client", "kind", "pinned"}) fields.json(name);
  access::Client reader = reading_for_model(caller);
  reader.privacy = std::min(caller.privacy, fields.choice<Privacy>("privacy").value_or(Privacy::internal));
  const auto wanted = read_domains(fields, "domain");
  const auto scope = read_scope(fields, "scope");
  TRY(fields.finish());
  filter.emplace("user_id", caller.user.empty() ? kDefaultUser : std::string_view(caller.user));

  const Reads reads(core_);
  // A wrong filter is refused even where there is no page to write.
  filter["limit"] = 1;
  TRY(reads.list(reader, filter));
  filter["limit"] = kNotesAtOnce;
  const git::Id revision = TRY(TRY(core_.read())->history().head(vault::RepoId::vault));
  const PackFrame frame = pack_frame(revision, scope.value_or(""), {});
  for (const Domain& domain : TRY(reads.domains(reader))) {
    if (wanted.empty() ? domain.name == kSessionsDomain : !std::ranges::contains(wanted, domain.name)) continue;
    TRY(write_page(reads, reader, filter, domain.name, frame, write));
  }
  return {};
}

}  // namespace memoor
