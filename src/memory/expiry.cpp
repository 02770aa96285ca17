#include "memory/expiry.hpp"

#include "support/text.hpp"

namespace memoor {
namespace {

bool has_expired(const Record& record, Instant time) { return record.expires().value_or(Instant::max()) <= time; }

}  // namespace

bool keeps_past_expiry(const Record& before, const Record& after, Instant time) {
  return !is_retired(after.status) && after.expire_at == before.expire_at && has_expired(after, time);
}

bool remove_past_expiries(std::span<vault::Edit> edits, Instant time) {
  bool has_removed = false;
  for (auto& [id, before, after] : edits) {
    if (!before || !after || !is_retired(before->record.status)) continue;
    if (!keeps_past_expiry(before->record, after->record, time)) continue;
    Record lasting = after->record;
    lasting.expire_at.reset();
    auto version = vault::find_version(after->path, rewrite_block(after->block, after->record, lasting), id);
    if (!version) continue;
    after = std::move(version);
    has_removed = true;
  }
  return has_removed;
}

void note_removed_expiry(const vault::Edit& edit, Instant time, Receipt& receipt) {
  if (!edit.before || !edit.after || edit.after->record.expire_at) return;
  const Record& before = edit.before->record;
  if (!before.expire_at || !has_expired(before, time)) return;
  receipt.removed_expiry = before.expire_at;
  receipt.notes.push_back(
      fmt("Its expiry, {}, had passed and is removed, so that it stays.", format_timestamp(*before.expire_at)));
}

}  // namespace memoor
