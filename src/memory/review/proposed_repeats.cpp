// A proposal keeps its edits and not its request, so what the client chose is read back from the record.

#include "memory/review/proposed_repeats.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "memory/write/repeats.hpp"
#include "record/layout.hpp"

namespace memoor {
namespace {

Choices choices_in(const vault::Version& version, Instant proposed, MergeMode mode) {
  static const RE2 made_up_id("[mi]-[0-9a-z]{12}");
  const Record& record = version.record;
  const bool is_own_file =
      Path(version.path).stem().string().starts_with(file_stem(record.title.empty() ? record.content : record.title));
  const bool is_dated_now =
      record.recorded_at && std::chrono::abs(proposed - record.recorded_at->instant) < std::chrono::minutes(1);
  return {.id = RE2::FullMatch(record.id, made_up_id) ? "" : record.id,
          .page = is_own_file ? "" : version.path,
          .is_dated = !is_dated_now,
          .keeps_variants = mode == MergeMode::off};
}

/// Whether the rest of the proposal could do without the record.
bool stands_alone(const vault::TransactionBody& body, const std::string& id) {
  return std::ranges::none_of(body.edits, [&](const vault::Edit& edit) {
    return edit.id != id && edit.after && edit.after->block.contains(id);
  });
}

}  // namespace

Result<> settle_repeats(vault::Vault& vault, access::Registry& registry, MergeMode merge,
                        const vault::TransactionInfo& proposal, vault::TransactionBody& body) {
  // The fact must stay in its author's sight. The inbox and upkeep are not in the registry.
  const access::Client author =
      registry.named(proposal.client).value_or(access::Client{proposal.client, access::Role::propose});
  Draft draft(vault, author, vault.now());
  for (vault::Step& step : body.metadata.steps) {
    if (step.outcome != name_of(Outcome::added) || !step.others.empty()) continue;
    const auto edit = std::ranges::find(body.edits, step.id, &vault::Edit::id);
    if (edit == body.edits.end() || edit->before || !edit->after) continue;
    const Record record = apply_policy(edit->after->record, edit->after->path, draft.policy());
    const auto twin = TRY(find_duplicate(draft, record, choices_in(*edit->after, body.commit.time, merge), {}, false));
    if (!twin || !draft.check_changeable(*twin)) continue;
    // A private repeat takes a committed record along to the private store, but one commit cannot go the other way.
    if (std::max(twin->repo, draft.side_for(record)) != proposal.repo) continue;
    // One that the proposal lists as related was there already, and was to stay.
    if (std::ranges::contains(step.related | std::views::keys, twin->record.id)) continue;
    const bool is_changed_too = std::ranges::contains(body.edits, twin->record.id, &vault::Edit::id);
    if (twin->record.id != record.id && (is_changed_too || !stands_alone(body, record.id))) continue;
    TRY(draft_repeat(draft, *twin, record, {.source = step.source, .reason = step.reason}));
    body.edits.erase(edit);
    const vault::Step settled = step = draft.lines().back().step;
    for (vault::Step& other : body.metadata.steps) {
      if (other.id != record.id) continue;
      other.id = settled.id;
      other.path = settled.path;
    }
  }
  body.edits.append_range(draft.edits());
  return {};
}

}  // namespace memoor
