#include "gateway/sources.hpp"

#include <map>
#include <ranges>
#include <set>

#include "memory/read/graph.hpp"
#include "memory/visibility.hpp"
#include "support/json.hpp"

namespace memoor::gateway {
namespace {

Offer offer_of(Memory memory, Mark mark) {
  std::string stamp = stamp_of(memory);
  return {std::move(memory), mark, std::move(stamp)};
}

Result<std::optional<Memory>> find(Reads reads, const Party& party, const std::string& id) {
  auto memory = reads.get(party.reader, id);
  if (!memory && memory.error().code == Code::not_found) return std::nullopt;
  return TRY(std::move(memory));
}

bool holds(const std::optional<Memory>& memory) { return memory && holds_at(memory->record, now()); }

/// Each record that was told of, with its stamp when the model last learnt it.
std::map<std::string, std::string> stamps_in(const Given& given) {
  std::map<std::string, std::string> stamps;
  for (const Block& block : given.blocks) {
    for (const Line& line : block.lines) {
      if (!line.id.empty() && (!line.stamp.empty() || !stamps.contains(line.id))) stamps[line.id] = line.stamp;
    }
  }
  return stamps;
}

}  // namespace

Result<Changes> check_given(Reads reads, const Party& party, Given& given) {
  Changes changes;
  std::set<std::string> gone;
  const auto stamps = stamps_in(given);
  if (stamps.empty()) return changes;
  const auto ids = stamps | std::views::keys | std::ranges::to<std::vector>();
  auto found = TRY(reads.get_all(party.reader, ids));
  for (const auto& [id, stamp] : stamps) {
    auto memory = found.contains(id) ? std::optional(std::move(found[id])) : std::nullopt;
    if (!holds(memory)) {
      gone.insert(id);
      if (!stamp.empty()) changes.withdrawn.push_back(id);
      // A record that was superseded by hand goes on under another id.
      const std::string successor = memory ? memory->record.superseded_by : "";
      memory = successor.empty() ? std::nullopt : TRY(find(reads, party, successor));
    }
    if (holds(memory) && !stamp.empty() && stamp != stamp_of(*memory)) {
      changes.corrections.push_back(offer_of(*std::move(memory), Mark::correction));
    }
  }
  for (Block& block : given.blocks)
    std::erase_if(block.lines, [&](const Line& line) { return gone.contains(line.id); });
  std::erase_if(given.blocks, [](const Block& block) { return block.lines.empty(); });
  given.is_rebuilt = given.is_rebuilt || !gone.empty();
  return changes;
}

Result<std::vector<Offer>> pinned_preferences(Reads reads, const Party& party) {
  const Json request = party.asking({{"privacy", name_of(party.reader.privacy)}});
  std::vector<Offer> offers;
  for (Memory& memory : TRY(reads.pinned_preferences(party.reader, request))) {
    offers.push_back(offer_of(std::move(memory), Mark::pinned));
  }
  return offers;
}

Result<Recalled> recall_for(const Service& service, const Party& party, const std::string& query) {
  const Reads reads = service.reads();
  Recall recall =
      TRY(service.graph().recall(party.reader, party.asking({{"query", query}, {"reasons", true}}))).flattened();
  Recalled recalled{.revision = recall.revision, .index = recall.index.state};
  for (Memory& memory : recall.memories) {
    const auto names_it = [&](const auto& ids) { return std::ranges::contains(ids, memory.record.id); };
    const Mark mark = std::ranges::any_of(recall.conflicts, names_it) ? Mark::disputed : Mark::none;
    Offer offer = offer_of(std::move(memory), mark);
    if (offer.memory.truncated || !offer.memory.proposal.empty()) {
      const auto whole = TRY(find(reads, party, offer.memory.record.id));
      // A proposal to change a record would pass for that record.
      if (!whole || whole->proposal != offer.memory.proposal) continue;
      offer.stamp = stamp_of(*whole);
    }
    recalled.offers.push_back(std::move(offer));
  }
  return recalled;
}

}  // namespace memoor::gateway
