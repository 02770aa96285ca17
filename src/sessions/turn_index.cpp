#include "sessions/turn_index.hpp"

#include <algorithm>

#include "support/token_budget.hpp"

namespace memoor::sessions {
namespace {

/// Of a prompt, and of a reply. The middle of a longer one is mostly a pasted log.
constexpr size_t kMaxIndexedBytes = 12'000;
constexpr size_t kTurnsInBatch = 200;

}  // namespace

std::string TurnIndex::indexed_text(const Turn& turn) {
  return as_memory({.prompt = head_and_tail(turn.prompt, kMaxIndexedBytes),
                    .reply = head_and_tail(turn.reply, kMaxIndexedBytes)})
      .record.content;
}

Result<search::Engine*> TurnIndex::updated_engine() {
  const Lock lock(mutex_);
  const uint64_t changes = store_.changes();
  if (changes == indexed_changes_) return engine_.get();
  std::vector<search::Identity> kept = TRY(store_.revisions());
  std::error_code ignored;
  if (!engine_ && (!kept.empty() || exists(folder_, ignored))) {
    TRY(make_folders(folder_));
    engine_ = TRY(search::Engine::open(folder_, {}, embedder_));
  }
  if (engine_) {
    std::ranges::sort(kept);
    const std::vector<search::Identity> indexed = engine_->contents();
    std::vector<search::Key> removed;
    for (const search::Identity& one : indexed) {
      if (!std::ranges::binary_search(kept, one)) removed.push_back(one.key);
    }
    std::vector<search::Document> added;
    for (const search::Identity& one : kept) {
      if (std::ranges::binary_search(indexed, one)) continue;
      for (const Turn& turn : TRY(store_.turns({.revision = one.key}, 1))) {
        added.emplace_back(one, as_memory(turn).record, turn.time).record.content = indexed_text(turn);
      }
      if (added.size() == kTurnsInBatch) TRY(engine_->apply(std::exchange(removed, {}), std::exchange(added, {})));
    }
    TRY(engine_->apply(removed, added));
  }
  indexed_changes_ = changes;
  return engine_.get();
}

Result<> TurnIndex::catch_up() {
  TRY(updated_engine());
  return {};
}

Result<> TurnIndex::erase_removed() {
  search::Engine* engine = TRY(updated_engine());
  return engine != nullptr ? engine->erase_removed() : Result<>();
}

Result<search::Results> TurnIndex::search(const search::Query& query) {
  search::Engine* engine = TRY(updated_engine());
  return engine != nullptr ? engine->search(query) : search::Results{.health = {search::IndexState::fresh}};
}

}  // namespace memoor::sessions
