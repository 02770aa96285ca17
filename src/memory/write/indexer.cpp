#include "memory/write/indexer.hpp"

#include <algorithm>
#include <ranges>

#include "memory/readable_memory.hpp"
#include "record/readable_text.hpp"

namespace memoor {
namespace {

constexpr size_t kDocumentsAtOnce = 500;

/// When a retired record stopped being true. A record that was retired by hand may not say, so this is an estimate.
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
    Record record = as_indexed(stored.record);
    if (!has_substance(searchable_text(record, record.content))) continue;
    documents.push_back(
        {{key, stored.stamp}, std::move(record), stored.record.starts().value_or(stored.time), ends, stored.audience});
  }
  return engine_.apply(delta.removed, documents);
}

Result<> Indexer::catch_up() {
  if (!behind_) return {};
  std::vector<search::Identity> wanted, surplus, missing;
  for (const auto& [key, stamp] : TRY(view_.stamps())) wanted.push_back({key, stamp});
  const auto indexed = engine_.contents();
  std::ranges::set_difference(indexed, wanted, std::back_inserter(surplus));
  std::ranges::set_difference(wanted, indexed, std::back_inserter(missing));

  vault::Delta delta;
  for (const search::Identity& identity : surplus) delta.removed.push_back(identity.key);
  if (!surplus.empty()) TRY(apply(delta));
  for (size_t first = 0; first < missing.size(); first += kDocumentsAtOnce) {
    delta = {};
    for (const search::Identity& identity : std::span(missing).subspan(first) | std::views::take(kDocumentsAtOnce)) {
      if (auto stored = TRY(view_.at(identity.key))) delta.added.emplace(identity.key, *std::move(stored));
    }
    TRY(apply(delta));
  }
  behind_ = false;
  return {};
}

}  // namespace memoor
