#include "memory/relations.hpp"

#include <algorithm>

#include "memory/visibility.hpp"
#include "record/layout.hpp"
#include "support/text.hpp"
#include "text/wording.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// How many records with the same name are considered as the target of a wiki link.
constexpr size_t kMaxSameName = 20;
constexpr size_t kMaxSuccessors = 20;
constexpr size_t kMaxNamedDependents = 5;

vault::RecordFilter visibility_filter(const access::Client& caller) {
  return [&caller](std::string_view user, std::string_view scope, std::string_view domain, Privacy privacy) {
    return caller.sees(user, scope, domain, privacy);
  };
}

bool is_evidence(const StoredRecord& stored) {
  return stored.record.domain == "sources" || domain_of_path(stored.version.path) == "sources";
}

/// A name with folders in it must be the end of the record's path, or its id or title in full.
bool has_name(const StoredRecord& stored, const std::string& name) {
  const Record& record = stored.record;
  return link_name(record.id) == name || link_name(record.title) == name ||
         ("/" + link_name(stored.version.path)).ends_with("/" + name);
}

bool has_alias(const StoredRecord& stored, const std::string& name) {
  return std::ranges::contains(stored.record.aliases, name, link_name);
}

Result<std::optional<StoredRecord>> target_of(vault::View& view, const access::Client& caller, const Record& from,
                                              const Link& link) {
  auto targets = TRY(targets_of(view, caller, from, link));
  if (targets.empty() || targets[0].record.id == from.id) return std::nullopt;
  if (targets.size() > 1 && targets[0].version.path == targets[1].version.path) return std::nullopt;
  return std::move(targets.front());
}

Result<std::vector<LinkedRecord>> follow(vault::View& view, const access::Client& caller, const Record& record,
                                         const std::vector<Link>& links) {
  std::vector<LinkedRecord> found;
  for (const Link& link : links) {
    if (auto target = TRY(target_of(view, caller, record, link))) found.push_back({link.relation, *std::move(target)});
  }
  return found;
}

Result<std::vector<LinkedRecord>> follow_back(vault::View& view, const access::Client& caller,
                                              const StoredRecord& stored, vault::ReferenceKind kind, size_t limit) {
  const std::vector<std::string> names = vault::wiki_names(stored);
  std::vector<LinkedRecord> found;
  // A link with one of the record's names may lead elsewhere, so only those that lead here count towards the limit.
  for (const vault::Key key : TRY(view.links().keys_referring_to(stored, kind, visibility_filter(caller), SIZE_MAX))) {
    if (limit == 0) break;
    const size_t known = found.size();
    const auto other = TRY(if_visible(view, caller, TRY(view.at(key))));
    if (!other) continue;
    for (const Link& link : links_of(other->record)) {
      if (is_retired(other->record.status) && link.relation < Relation::supersedes) continue;
      bool points_here = link.name == stored.record.id && (link.relation != Relation::source || is_evidence(stored));
      if (link.relation == Relation::link) {
        if (!std::ranges::contains(names, last_segment(link_name(link.name)))) continue;
        const auto target = TRY(target_of(view, caller, other->record, link));
        points_here = target && target->record.id == stored.record.id;
      }
      if (points_here) found.push_back({link.relation, *other});
    }
    if (found.size() > known) --limit;
  }
  return found;
}

}  // namespace

Instant last_updated_at(const StoredRecord& stored) {
  return std::max(stored.time, stored.record.updated_at.value_or(Timestamp{stored.time}).instant);
}

Result<std::vector<StoredRecord>> targets_of(vault::View& view, const access::Client& caller, const Record& from,
                                             const Link& link) {
  std::vector<StoredRecord> targets;
  auto exact = TRY(if_visible(view, caller, TRY(view.find(link.name))));
  if (link.relation != Relation::link) {
    if (exact && (link.relation != Relation::source || is_evidence(*exact))) targets.push_back(*std::move(exact));
    return targets;
  }
  if (exact && exact->record.user_id == from.user_id) return std::vector{*std::move(exact)};

  const std::string name = link_name(link.name);
  const auto admits = [&](std::string_view user, std::string_view scope, std::string_view domain, Privacy privacy) {
    return user == from.user_id && caller.sees(user, scope, domain, privacy);
  };
  const auto add = [&](const Result<std::vector<vault::Key>>& keys, const auto& answers_to) -> Result<> {
    for (const vault::Key key : TRY(keys)) {
      auto named = TRY(if_visible(view, caller, TRY(view.at(key))));
      if (named && answers_to(*named, name)) targets.push_back(*std::move(named));
    }
    return {};
  };
  TRY(add(view.links().keys_named(last_segment(name), admits, kMaxSameName), has_name));
  if (targets.empty()) TRY(add(view.links().keys_with_alias(last_segment(name), admits, kMaxSameName), has_alias));
  std::ranges::stable_sort(targets, {}, [&](const StoredRecord& one) {
    return std::tuple(is_retired(one.record.status), one.record.scope != from.scope, one.version.path.size());
  });
  return targets;
}

Result<std::vector<LinkedRecord>> outgoing_links(vault::View& view, const access::Client& caller,
                                                 const Record& record) {
  return follow(view, caller, record, links_of(record));
}

Result<std::vector<LinkedRecord>> dependencies_of(vault::View& view, const access::Client& caller,
                                                  const Record& record) {
  std::vector<Link> links = links_of(record);
  std::erase_if(links, [](const Link& link) { return !is_dependency(link.relation); });
  return follow(view, caller, record, links);
}

Result<std::vector<LinkedRecord>> incoming_links(vault::View& view, const access::Client& caller,
                                                 const StoredRecord& stored, size_t limit) {
  return follow_back(view, caller, stored, vault::ReferenceKind::any, limit);
}

Result<std::optional<StoredRecord>> live_version_of(vault::View& view, const access::Client& caller,
                                                    StoredRecord stored) {
  std::optional<StoredRecord> version = std::move(stored);
  for (size_t step = 0; version && step < kMaxSuccessors; ++step) {
    if (is_live_at(version->record, view.now())) return version;
    if (version->record.superseded_by.empty()) break;
    version = TRY(if_visible(view, caller, TRY(view.find(version->record.superseded_by))));
  }
  return std::nullopt;
}

bool may_name_successor(const StoredRecord& stored, const StoredRecord& successor) {
  return successor.repo <= stored.repo && successor.record.privacy <= stored.record.privacy;
}

Result<std::vector<StoredRecord>> predecessors_of(vault::View& view, const access::Client& caller,
                                                  const StoredRecord& stored, size_t limit) {
  std::vector<StoredRecord> found;
  for (LinkedRecord& linked : TRY(incoming_links(view, caller, stored, limit))) {
    if (linked.relation == Relation::superseded_by && is_retired(linked.other.record.status)) {
      found.push_back(std::move(linked.other));
    }
  }
  std::ranges::sort(found, std::greater(), [](const StoredRecord& one) { return std::pair(one.time, one.key); });
  return found;
}

Result<std::optional<std::string>> text_before_change(vault::View& view, const StoredRecord& stored,
                                                      const LinkedRecord& reason) {
  const Instant time = view.now();
  const Record& dependency = reason.other.record;
  if (!is_dependency(reason.relation) || !stored.proposal.empty() || !is_live_at(stored.record, time))
    return std::nullopt;
  if (reason.relation == Relation::depends_on && is_retired(dependency.status)) return dependency.content;

  std::optional<Record> earlier;
  if (const auto version = TRY(view.history().version_known_to(stored, reason.other))) {
    earlier = apply_policy(version->record, version->path, view.policy());
    if (is_retired(dependency.status) && !is_retired(earlier->status)) return std::move(earlier->content);
  } else if (!dependency.supersedes.empty() && reason.other.time > last_updated_at(stored) &&
             reason.other.time <= time) {
    // If both were committed together, only their dates show which came first.
    earlier = TRY(view.find(dependency.supersedes)).transform([](const StoredRecord& older) { return older.record; });
  }
  if (!earlier || same_words(earlier->content, dependency.content)) return std::nullopt;
  return std::move(earlier->content);
}

Result<std::optional<std::string>> dependents_note(vault::View& view, const access::Client& caller,
                                                   const StoredRecord& stored) {
  std::vector<std::string> ids;
  for (const LinkedRecord& linked :
       TRY(follow_back(view, caller, stored, vault::ReferenceKind::field, kMaxNamedDependents + 1))) {
    const std::string id = quote(linked.other.record.id);
    if (is_dependency(linked.relation) && !std::ranges::contains(ids, id)) ids.push_back(id);
  }
  if (ids.empty()) return std::nullopt;
  if (ids.size() > kMaxNamedDependents) ids.back() = "and more";
  return fmt("Check what rests on it, which may no longer hold: {}.", join(ids, ", "));
}

}  // namespace memoor
