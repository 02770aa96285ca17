#include "sessions/turn_access.hpp"

#include "support/text.hpp"

namespace memoor::sessions {

Result<bool> TurnAccess::may_see_record(const std::string& id) {
  if (const auto known = records_.find(id); known != records_.end()) return known->second;
  auto versions = TRY(view_.proposals_for(id));
  if (auto stored = TRY(view_.check_against_file(TRY(view_.find(id))))) versions.push_back(*std::move(stored));
  const bool sees_all = std::ranges::all_of(versions, [&](const auto& one) { return reader_.sees(one.record); });
  // The ledger also knows the records that were private when they were deleted.
  return records_[id] = sees_all && TRY(view_.ledger().level_of(id)) <= reader_.privacy;
}

Result<int64_t> TurnAccess::first_closed_turn(int64_t session) {
  if (const auto known = sessions_.find(session); known != sessions_.end()) return known->second;
  int64_t first = INT64_MAX;
  for (const auto& [record, turn] : TRY(store_.given_to(session))) {
    if (turn < first && !TRY(may_see_record(record))) first = turn;
  }
  return sessions_[session] = first;
}

Result<bool> TurnAccess::admits(const Turn& turn) {
  if (!reader_.sees(turn.user_id, turn.scope, kSessionsDomain, turn.privacy)) return false;
  if (turn.id >= TRY(first_closed_turn(turn.session))) return false;
  // A turn that quotes a private record is closed too. A quotation often follows a colon, as in `Remember: …`.
  const std::string text = fmt("{}\n{}", turn.prompt, turn.reply);
  vault::Version quoting{.record = {.id = as_memory({.id = turn.id}).record.id, .user_id = turn.user_id}};
  quoting.record.content = fmt("{}\n{}", text, replace_chars(text, U":：", U"\n。"));
  return TRY(view_.ledger().kept_level(quoting, vault::PrivacyLedger::Evidence::text)) <= reader_.privacy;
}

}  // namespace memoor::sessions
