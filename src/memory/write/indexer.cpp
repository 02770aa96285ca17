#include "memory/write/indexer.hpp"

#include <algorithm>
#include <ranges>

#include "memory/disclosure.hpp"

namespace memoor {
namespace {

constexpr size_t kDocumentsAtOnce = 500;

/// When a retired record stopped holding. One that was retired by hand may not say.
Result<Instant> end_of(vault::View& view, const vault::StoredRecord& stored) {
  const Record& record = stored.record;
  if (record.superseded_at) return record.superseded_at->instant;
  if (!record.superseded_by.empty()) {
    if (const auto next = TRY(view.find(record.superseded_by))) return next->record.starts().value_or(next->time);
  }
  return record.updated_at ? record.updated_at->instant : stored.time;
}

}  // namespace

Indexer::Indexer(vault::Vault& vault, search::Engine& engine) : view_(vault.view()), engine_(engine) {
  vault.listen([this](const vault::Delta& delta) { behind_ = behind_ || !apply(delta); });
}

Result<> Indexer::apply(const vault::Delta& delta) {
  std::vector<search::Document> documents;
  documents.reserve(delta.added.size());
  for (const auto& [key, stored] : delta.added) {
    std::optional<Instant> ends;
    if (is_retired(stored.record.status)) ends = TRY(end_of(view_, stored));
    // The index passes text on to embedding services and PostgreSQL, and a search must not confirm a guess.
    documents.push_back({{key, stored.stamp},
                         masked(stored.record),
                         stored.record.starts().value_or(stored.time),
                         ends,
                         stored.audience});
  }
  return engine_.apply(delta.removed, documents);
}

Result<> Indexer::catch_up() {
  if (!behind_) return {};
  std::vector<search::Identity> wanted, surplus, missing;
  for (const auto& [key, stamp] : TRY(view_.stamps())) wanted.push_back({key, stamp});
  const auto held = engine_.contents();
  std::ranges::set_difference(held, wanted, std::back_inserter(surplus));
  std::ranges::set_difference(wanted, held, std::back_inserter(missing));

  vault::Delta delta;
  for (const search::Identity& identity : surplus) delta.removed.push_back(identity.key);
  if (!surplus.empty()) TRY(apply(delta));
  for (const auto& some : missing | std::views::chunk(kDocumentsAtOnce)) {
    delta = {};
    for (const search::Identity& identity : some) {
      if (auto stored = TRY(view_.at(identity.key))) delta.added.emplace(identity.key, *std::move(stored));
    }
    TRY(apply(delta));
  }
  behind_ = false;
  return {};
}

}  // namespace memoor
