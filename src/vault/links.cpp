#include "vault/links.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "git/damage.hpp"
#include "record/links.hpp"

namespace memoor::vault {
namespace {

/// What a row says of its record: that this is its id, or a name of it; or that it has such an id in a field, or such
/// a name in its text.
enum class Use : uint8_t { id, name, field, wiki_link };

/// Retired records last, and otherwise the newest first.
using Ranked = std::set<std::pair<bool, Key>>;

Result<> collect(View& view, Digest name, Use use, const Admits& admits, size_t limit, Ranked& found) {
  return view.database().each(
      R"(SELECT key, retired, user_id, scope, domain, privacy FROM names CROSS JOIN records USING (key)
         WHERE name = ? AND use = ? AND NOT copy)",
      {name, number_of(use)}, [&](const sql::Row& row) {
        if (!admits(row.view(2), row.view(3), row.view(4), static_cast<Privacy>(row.integer(5)))) return;
        found.emplace(row.integer(1) != 0, -row.integer(0));
        if (found.size() > limit) found.erase(std::prev(found.end()));
      });
}

std::vector<Key> keys_of(const Ranked& found) {
  std::vector<Key> keys;
  for (const auto& [retired, negated] : found) keys.push_back(-negated);
  return keys;
}

}  // namespace

std::vector<std::string> wiki_names(const Stored& stored) {
  std::vector<std::string> names;
  const auto add = [&](std::string_view text) {
    std::string name(last_segment(link_name(text)));
    if (!name.empty() && !std::ranges::contains(names, name)) names.push_back(std::move(name));
  };
  add(stored.record.id);
  add(stored.version.path);
  add(stored.record.title);
  std::ranges::for_each(stored.record.aliases, add);
  return names;
}

Result<> enter_names(sql::Database& database, const Stored& stored) {
  if (!stored.proposal.empty()) return {};
  const auto enter = [&](std::string_view name, Use use) {
    return database.run("INSERT OR IGNORE INTO names VALUES (?, ?, ?)", {digest_of(name), number_of(use), stored.key});
  };
  TRY(enter(stored.record.id, Use::id));
  for (const std::string& name : wiki_names(stored)) {
    if (name != stored.record.id) TRY(enter(name, Use::name));
  }
  for (const Link& link : links_of(stored.record)) {
    TRY(link.relation == Relation::link ? enter(last_segment(link_name(link.name)), Use::wiki_link)
                                        : enter(link.name, Use::field));
  }
  return {};
}

Result<std::optional<Stored>> find_by_digest(View& view, Digest id) {
  Ranked found;
  TRY(collect(view, id, Use::id, [](auto&&...) { return true; }, 1, found));
  if (found.empty()) return std::nullopt;
  return view.at(keys_of(found).front());
}

Result<std::vector<Key>> keys_named(View& view, std::string_view name, const Admits& admits, size_t limit) {
  Ranked found;
  for (const Use use : {Use::id, Use::name}) TRY(collect(view, digest_of(name), use, admits, limit, found));
  return keys_of(found);
}

Result<std::vector<Key>> keys_referring_to(View& view, const Stored& stored, Referring how, const Admits& admits,
                                           size_t limit) {
  Ranked found;
  TRY(collect(view, digest_of(stored.record.id), Use::field, admits, limit, found));
  if (how == Referring::by_field) return keys_of(found);
  for (const std::string& name : wiki_names(stored)) {
    TRY(collect(view, digest_of(name), Use::wiki_link, admits, limit, found));
  }
  return keys_of(found);
}

Result<std::vector<std::string>> bare_pages(View& view) {
  return view.database().all(
      "SELECT path FROM files WHERE NOT EXISTS (SELECT 1 FROM records WHERE side = files.side AND path = files.path)",
      {}, [](const sql::Row& row) { return row.text(0); });
}

Result<std::optional<Version>> version_known_to(View& view, const Stored& reader, const Stored& stored) {
  struct Place {
    Side side;
    git::Id commit;
    std::string path, hash;
  };
  // The two repositories share no history, so between them time decides.
  const auto place = TRY(view.database().one(
      R"(WITH last AS (SELECT sequence, side, time, hash FROM versions JOIN commits USING (sequence)
                       WHERE versions.id = ?1 ORDER BY versions.sequence DESC LIMIT 1)
         SELECT commits.side, commits.id, path, versions.hash FROM last, versions JOIN commits
           ON commits.sequence = versions.sequence
         WHERE versions.id = ?3 AND last.hash = ?2 AND versions.hash != ''
           AND iif(commits.side = last.side, commits.sequence <= last.sequence, commits.time <= last.time)
         ORDER BY versions.sequence DESC LIMIT 1)",
      {reader.record.id, reader.version.hash(), stored.record.id}, [](const sql::Row& row) {
        return Place{static_cast<Side>(row.integer(0)), row.text(1), row.text(2), row.text(3)};
      }));
  if (!place || (place->hash == stored.version.hash() && place->path == stored.version.path)) return std::nullopt;
  const git::Repository* git = TRY(view.repository(place->side));
  const git::Id blob = TRY(git::empty_if_damaged(git->blob_at(place->commit, place->path)));
  return find_version(place->path, TRY(git::empty_if_damaged(git->blob(blob))), stored.record.id);
}

}  // namespace memoor::vault
