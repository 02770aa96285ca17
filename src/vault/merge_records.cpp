// What becomes of a record that two devices changed.

#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "record/field_table.hpp"
#include "record/layout.hpp"
#include "support/format.hpp"
#include "vault/merge.hpp"

namespace memoor::vault {
namespace {

using List = std::vector<std::string>;
using Text = std::optional<std::string>;

/// These only say how a version came about, so the newer one's will do.
constexpr auto kBookkeeping =
    std::to_array<std::string_view>({"recorded_at", "updated_at", "superseded_at", "supersedes", "superseded_by",
                                     "source", "client", "source_client", "model", "session_at"});

/// The records with an id that one side changed, added or moved, and what they were.
std::map<std::string, Edit> edits_on(const std::map<std::string, Texts>& files, Text Texts::* side) {
  std::map<std::string, Edit> edits;
  for (const auto& [path, texts] : files) {
    if (!is_record_path(path) || texts.*side == texts.base) continue;
    std::map<std::string, Version> old;
    for (Version& version : versions_in(path, texts.base.value_or(""))) old[version.record.id] = version;
    for (Version& version : versions_in(path, (texts.*side).value_or(""))) {
      const std::string id = version.record.id;
      if (const auto before = old.find(id); before != old.end() && before->second.same_as(version)) {
        old.erase(before);
      } else if (!version.plain) {
        edits[id].after = std::move(version);
      }
    }
    for (auto& [id, version] : old) edits[id].before = std::move(version);
  }
  return edits;
}

/// Brings the other side's change into `value`. False if each side made its own.
template <class T>
bool merge_value(const T& base, T& value, const T& other) {
  if (value == base) value = other;
  return other == base || other == value;
}

bool merge_value(const List& base, List& value, const List& other) {
  std::erase_if(value,
                [&](auto& item) { return std::ranges::contains(base, item) && !std::ranges::contains(other, item); });
  for (const std::string& item : other) {
    if (!std::ranges::contains(base, item) && !std::ranges::contains(value, item)) value.push_back(item);
  }
  return true;
}

/// One record with the changes of both, unless they contradict each other.
std::optional<Record> blend(const Record& base, Record newer, const Record& older) {
  // Archiving or confirming a text says nothing about another that the device had not seen.
  for (const auto& [judge, other] : {std::pair<const Record*, const Record*>(&newer, &older), {&older, &newer}}) {
    const bool has_judged =
        judge->confidence != base.confidence || is_retired(judge->status) != is_retired(other->status);
    if (has_judged && other->content != base.content && other->content != judge->content &&
        (judge->confidence != other->confidence || is_retired(judge->status))) {
      return std::nullopt;
    }
  }
  if (!merge_value(base.content, newer.content, older.content)) {
    const auto joined = merge_text(base.content, newer.content, older.content, false);
    if (!joined) return std::nullopt;
    newer.content = tidy_content(*joined);
  }
  const bool is_history = is_retired(newer.status) && is_retired(older.status);
  bool agree = merge_value(base.other_fields, newer.other_fields, older.other_fields);
  for (const HeaderField& field : kHeaderFields) {
    const auto merge = [&](auto member) { return merge_value(base.*member, newer.*member, older.*member); };
    if (std::visit(merge, field.member)) continue;
    if (field.name == "privacy") {
      newer.privacy = std::max(newer.privacy, older.privacy);
    } else {
      agree = agree && (is_history || std::ranges::contains(kBookkeeping, field.name));
    }
  }
  return agree ? std::optional(std::move(newer)) : std::nullopt;
}

std::string block_for(const Version& version, const Record& record) {
  std::string block = rewrite_block(version.block, version.record, record);
  const auto read = find_version(version.path, block, record.id);
  return read && read->record.content == record.content ? block : render_block(record);
}

/// Puts a block in the place of a record, or with none removes it.
void put(Text& page, const Version& version, const Text& block) {
  const Page parsed = parse_page(version.path, *page);
  const auto entry = std::ranges::find(parsed.entries, version.record.id, [](auto& one) { return one.record.id; });
  if (entry == parsed.entries.end()) return;
  page = block ? replace_block(*page, *entry, *block) : remove_block(*page, *entry);
}

struct Claim {
  const Version* version;
  /// Its side's text of its page.
  Text* page;

  /// A live version goes before a retired one, and then the later one.
  auto rank() const {
    const Record& record = version->record;
    const auto instant = [](const std::optional<Timestamp>& time) { return time ? time->instant : Instant::min(); };
    return std::pair(!is_retired(record.status), std::max(instant(record.updated_at), instant(record.recorded_at)));
  }
};

/// Gives whether it ends as two live records.
bool reconcile(const std::optional<Version>& base, Claim first, Claim second) {
  if (first.rank() < second.rank()) std::swap(first, second);
  const Version &newer = *first.version, &older = *second.version;
  const bool is_same_page = newer.path == older.path;
  const auto blended = newer.fault || older.fault
                           ? std::nullopt
                           : blend(base ? base->record : Record{.id = newer.record.id}, newer.record, older.record);
  if (blended) {
    // It goes where the side that moved it has put it.
    const bool is_moved = base ? newer.path == base->path : is_retired(blended->status);
    if (!is_same_page && is_moved) std::swap(first, second);
    const std::string block = block_for(*first.version, *blended);
    put(*first.page, *first.version, block);
    put(*second.page, *second.version, is_same_page ? Text(block) : std::nullopt);
    return false;
  }
  Record kept = newer.record, rival = older.record;
  kept.privacy = rival.privacy = std::max(kept.privacy, rival.privacy);
  rival.id += fmt("{}{}", kRivalMark, older.hash().substr(0, 6));
  const std::string block = block_for(newer, kept);
  put(*first.page, newer, block);
  put(*second.page, older, is_same_page ? Text(block) : std::nullopt);
  *second.page = append_block(**second.page, block_for(older, rival));
  return !is_retired(rival.status);
}

/// The rivals that a merge on one side made of texts which the other side has since replaced, archived or removed.
std::vector<const Version*> outdated_rivals(const std::map<std::string, Edit>& side,
                                            const std::map<std::string, Edit>& other) {
  std::vector<const Version*> outdated;
  for (const auto& [id, edit] : side) {
    if (edit.before || !edit.after || contested_id(id) == id || other.contains(id)) continue;
    const auto origin = other.find(id.substr(0, id.rfind(kRivalMark)));
    if (origin == other.end() || !origin->second.before) continue;
    const auto holds_text = [&](const std::optional<Version>& version) {
      return version && version->record.content == edit.after->record.content && !is_retired(version->record.status);
    };
    // The other side may have made a rival of it too, under an id that starts the same.
    const auto kept = std::ranges::subrange(origin, other.lower_bound(origin->first + "~")) | std::views::values;
    if (holds_text(edit.after) && holds_text(origin->second.before) &&
        std::ranges::none_of(kept, holds_text, &Edit::after)) {
      outdated.push_back(&*edit.after);
    }
  }
  return outdated;
}

}  // namespace

std::string contested_id(std::string id) {
  static const RE2 mark(fmt("{}[0-9a-f]{{6}}", kRivalMark));
  if (id.contains(kRivalMark)) RE2::GlobalReplace(&id, mark, "");
  return id;
}

bool are_rivals(const Record& one, const Record& other) {
  return one.id != other.id && contested_id(one.id) == contested_id(other.id);
}

size_t reconcile_records(std::map<std::string, Texts>& files) {
  const auto ours = edits_on(files, &Texts::ours);
  if (ours.empty()) return 0;
  size_t conflicts = 0;
  std::vector<Text*> touched;
  const auto theirs = edits_on(files, &Texts::theirs);
  const auto drop = [&](const Version& rival, Text& page) {
    put(page, rival, std::nullopt);
    touched.push_back(&page);
  };
  for (const Version* rival : outdated_rivals(ours, theirs)) drop(*rival, files[rival->path].ours);
  for (const Version* rival : outdated_rivals(theirs, ours)) drop(*rival, files[rival->path].theirs);
  for (const auto& [id, their] : theirs) {
    const auto found = ours.find(id);
    if (found == ours.end()) continue;
    const Edit& our = found->second;
    if (!our.after || !their.after || our.after->same_as(*their.after)) continue;
    const Claim first{&*our.after, &files[our.after->path].ours},
        second{&*their.after, &files[their.after->path].theirs};
    if (reconcile(our.before, first, second)) ++conflicts;
    touched.insert(touched.end(), {first.page, second.page});
  }
  for (Text* page : touched) {
    if (*page == "") page->reset();
  }
  return conflicts;
}

}  // namespace memoor::vault
