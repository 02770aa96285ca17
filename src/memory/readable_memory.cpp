#include "memory/readable_memory.hpp"

#include "memory/disclosure.hpp"
#include "record/readable_text.hpp"
#include "record/secrets.hpp"

namespace memoor {
namespace {

/// Gives whether some of the content was left out.
bool make_readable(Record& record) {
  const auto [text, is_partial] = readable_text(record);
  // Without the markup between them, a word such as `password` and its value may only now be seen as a secret.
  if (text != record.content) record.content = mask_secrets(text);
  return is_partial;
}

}  // namespace

Memory as_readable(Memory memory) {
  memory.truncated |= make_readable(memory.record);
  return memory;
}

std::string shown_properties(const Memory& memory) { return mask_secrets(properties_text(memory.record)); }

Record as_indexed(Record record) {
  // Secrets are masked, because the index sends text to embedding services and PostgreSQL, and because a search must
  // not confirm a guessed secret.
  record = masked(std::move(record));
  make_readable(record);
  return record;
}

}  // namespace memoor
