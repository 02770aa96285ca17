#include "vault/link_index.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "record/links.hpp"

namespace memoor::vault {
namespace {

/// Per record. This bounds the work that a page full of links can cause.
constexpr size_t kMaxLinkedPages = 10'000;

std::string short_name(std::string_view name) { return std::string(last_segment(link_name(name))); }

}  // namespace

std::vector<std::string> wiki_names(const StoredRecord& stored) {
  std::vector<std::string> names;
  const auto add = [&](std::string_view text) {
    std::string name = short_name(text);
    if (!name.empty() && !std::ranges::contains(names, name)) names.push_back(std::move(name));
  };
  add(stored.record.id);
  add(stored.version.path);
  add(stored.record.title);
  std::ranges::for_each(stored.record.aliases, add);
  return names;
}

Result<> LinkIndex::add(const StoredRecord& stored) {
  if (!stored.proposal.empty()) return {};
  const auto insert = [&](std::string_view name, Use use) {
    return database_.run("INSERT OR IGNORE INTO names VALUES (?, ?, ?)", {digest_of(name), number_of(use), stored.key});
  };
  TRY(insert(stored.record.id, Use::id));
  for (const std::string& own : {stored.record.id, stored.version.path, stored.record.title}) {
    const std::string name = short_name(own);
    if (!name.empty() && name != stored.record.id) TRY(insert(name, Use::name));
  }
  for (const std::string& alias : stored.record.aliases) TRY(insert(short_name(alias), Use::alias));
  for (const auto page : pages_linked_in(stored.version.block) | std::views::take(kMaxLinkedPages))
    TRY(insert(short_name(page), Use::page));
  for (const Link& link : links_of(stored.record)) {
    TRY(link.relation == Relation::link ? insert(short_name(link.name), Use::wiki_link)
                                        : insert(link.name, Use::field));
  }
  return {};
}

Result<std::vector<Key>> LinkIndex::find(std::span<const std::pair<Digest, Use>> names, const RecordFilter& accepts,
                                         size_t limit) {
  // Sorted by "is retired", and then by the negated key.
  std::set<std::pair<bool, Key>> best;
  for (const auto& [name, use] : names) {
    TRY(database_.each(
        R"(SELECT key, retired, user_id, scope, domain, privacy FROM names CROSS JOIN records USING (key)
           WHERE name = ? AND use = ? AND NOT copy)",
        {name, number_of(use)}, [&](const sql::Row& row) {
          if (!accepts(row.view(2), row.view(3), row.view(4), static_cast<Privacy>(row.integer(5)))) return;
          best.emplace(row.integer(1) != 0, -row.integer(0));
          if (best.size() > limit) best.erase(std::prev(best.end()));
        }));
  }
  return std::ranges::to<std::vector>(best | std::views::values | std::views::transform(std::negate()));
}

Result<std::optional<Key>> LinkIndex::key_of(Digest id) {
  return find(std::array{std::pair(id, Use::id)}, [](auto&&...) { return true; }, 1).transform(first_of<Key>);
}

Result<std::vector<Key>> LinkIndex::keys_named(std::string_view name, const RecordFilter& accepts, size_t limit) {
  const Digest digest = digest_of(name);
  return find(std::array{std::pair(digest, Use::id), std::pair(digest, Use::name)}, accepts, limit);
}

Result<std::vector<Key>> LinkIndex::keys_with_alias(std::string_view name, const RecordFilter& accepts, size_t limit) {
  return find(std::array{std::pair(digest_of(name), Use::alias)}, accepts, limit);
}

Result<std::vector<Key>> LinkIndex::keys_referring_to(const StoredRecord& stored, ReferenceKind kind,
                                                      const RecordFilter& accepts, size_t limit) {
  std::vector names = {std::pair(digest_of(stored.record.id), Use::field)};
  if (kind == ReferenceKind::any) {
    for (const std::string& name : wiki_names(stored)) names.emplace_back(digest_of(name), Use::wiki_link);
  }
  return find(names, accepts, limit);
}

Result<bool> LinkIndex::has_link_to(std::string_view path) {
  const std::array names = {std::pair(digest_of(short_name(path)), Use::page)};
  return !TRY(find(names, [](auto&&...) { return true; }, 1)).empty();
}

}  // namespace memoor::vault
