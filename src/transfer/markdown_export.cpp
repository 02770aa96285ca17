#include "transfer/markdown_export.hpp"

#include <algorithm>
#include <utility>

#include "memory/context/note_format.hpp"
#include "memory/disclosure.hpp"
#include "support/text.hpp"

namespace memoor {

Result<> export_markdown(const Reads& reads, const access::Client& caller, ListRequest request,
                         const PieceWriter& write) {
  constexpr size_t kNotesAtOnce = 500;
  access::Client reader = reading_for_model(caller);
  reader.privacy = std::min(caller.privacy, request.privacy.value_or(Privacy::internal));
  // This fails while the vault is still being scanned, when the list of domains could be incomplete.
  request.page = {.limit = 1};
  TRY(reads.list(reader, request));

  const std::string revision = TRY(reads.revision());
  const std::string opening = export_opening(revision, request.filter.scope);
  const std::vector<std::string> wanted = request.filter.domains;
  for (const Domain& domain : TRY(reads.domains(reader))) {
    if (wanted.empty() ? domain.name == kSessionsDomain : !std::ranges::contains(wanted, domain.name)) continue;
    request.filter.domains = {domain.name};
    request.page = {.limit = kNotesAtOnce};
    std::string text = fmt("# Memory: {}\n\n{}", domain.name, opening);
    bool has_notes = false;
    do {
      auto listing = TRY(reads.list(reader, request));
      for (Memory& memory : listing.items) {
        Record& record = memory.record;
        if (!record.title.empty()) record.content = fmt("**{}**\n{}", record.title, record.content);
        text += export_note(memory);
        has_notes = true;
      }
      if (has_notes) TRY(write(std::exchange(text, {}), listing.items));
      request.page.cursor = listing.next_cursor;
    } while (!request.page.cursor.empty());
    if (has_notes) TRY(write(fmt("{}\n", kExportClosing), {}));
  }
  return {};
}

}  // namespace memoor
