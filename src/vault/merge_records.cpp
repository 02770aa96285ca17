// Merging a record that two devices have changed, field by field.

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

/// The edits that one side has made to records with an id.
std::map<std::string, Edit> edits_on(const std::map<std::string, FileVersions>& files, Text FileVersions::* side) {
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

/// Applies the other side's change to `value`. Gives false if the two sides made different changes.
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
std::optional<Record> merge_fields(const Record& base, Record newer, const Record& older) {
  // A device that archived or confirmed a record has not approved a new text that it never saw.
  for (const auto& [reviewer, other] : {std::pair<const Record*, const Record*>(&newer, &older), {&older, &newer}}) {
    const bool has_reviewed =
        reviewer->confidence != base.confidence || is_retired(reviewer->status) != is_retired(other->status);
    if (has_reviewed && other->content != base.content && other->content != reviewer->content &&
        (reviewer->confidence != other->confidence || is_retired(reviewer->status))) {
      return std::nullopt;
    }
  }
  if (!merge_value(base.content, newer.content, older.content)) {
    const auto joined = merge_text(base.content, newer.content, older.content, false);
    if (!joined) return std::nullopt;
    newer.content = normalize_content(*joined);
  }
  const bool is_history = is_retired(newer.status) && is_retired(older.status);
  bool agree = merge_value(base.other_fields, newer.other_fields, older.other_fields);
  for (const RecordField& field : kRecordFields) {
    const auto merge = [&](auto member) { return merge_value(base.*member, newer.*member, older.*member); };
    if (std::visit(merge, field.member)) continue;
    if (field.name == "privacy") {
      newer.privacy = std::max(newer.privacy, older.privacy);
    } else {
      agree = agree && (is_history || field.has(field_flag::kProvenance));
    }
  }
  return agree ? std::optional(std::move(newer)) : std::nullopt;
}

std::string block_for(const Version& version, const Record& record) {
  std::string block = rewrite_block(version.block, version.record, record);
  const auto read = find_version(version.path, block, record.id);
  return read && read->record.content == record.content ? block : render_block(record);
}

/// Replaces a record in a page with a block, or removes the record if there is no block.
void replace_record(Text& page, const Version& version, const Text& block) {
  const Page parsed = parse_page(version.path, *page);
  const auto entry = std::ranges::find(parsed.entries, version.record.id, [](auto& one) { return one.record.id; });
  if (entry == parsed.entries.end()) return;
  page = block ? replace_block(*page, *entry, *block) : remove_block(*page, *entry);
}

struct Candidate {
  const Version* version;
  /// The text of the version's page on the same side.
  Text* page;

  /// A live version outranks a retired one. Otherwise the later version wins.
  auto rank() const {
    const Record& record = version->record;
    const auto instant = [](const std::optional<Timestamp>& time) { return time ? time->instant : Instant::min(); };
    return std::pair(!is_retired(record.status), std::max(instant(record.updated_at), instant(record.recorded_at)));
  }
};

/// Merges two versions of a record. Gives true if they conflict and end as two live records.
bool reconcile(const std::optional<Version>& base, Candidate first, Candidate second) {
  if (first.rank() < second.rank()) std::swap(first, second);
  const Version &newer = *first.version, &older = *second.version;
  const bool is_same_page = newer.path == older.path;
  const auto merged = newer.fault || older.fault ? std::nullopt
                                                 : merge_fields(base ? base->record : Record{.id = newer.record.id},
                                                                newer.record, older.record);
  if (merged) {
    // If one side moved the record, the merged record goes to the new page.
    const bool is_moved = base ? newer.path == base->path : is_retired(merged->status);
    if (!is_same_page && is_moved) std::swap(first, second);
    const std::string block = block_for(*first.version, *merged);
    replace_record(*first.page, *first.version, block);
    replace_record(*second.page, *second.version, is_same_page ? Text(block) : std::nullopt);
    return false;
  }
  Record kept = newer.record, copy = older.record;
  kept.privacy = copy.privacy = std::max(kept.privacy, copy.privacy);
  copy.id += fmt("{}{}", kConflictSuffix, older.hash().substr(0, 6));
  const std::string block = block_for(newer, kept);
  replace_record(*first.page, newer, block);
  replace_record(*second.page, older, is_same_page ? Text(block) : std::nullopt);
  *second.page = append_block(**second.page, block_for(older, copy));
  return !is_retired(copy.status);
}

/// The conflict copies that an earlier merge made on one side, of texts that the other side has since replaced,
/// archived or removed.
std::vector<const Version*> outdated_copies(const std::map<std::string, Edit>& side,
                                            const std::map<std::string, Edit>& other) {
  std::vector<const Version*> outdated;
  for (const auto& [id, edit] : side) {
    if (edit.before || !edit.after || original_id(id) == id || other.contains(id)) continue;
    const auto origin = other.find(id.substr(0, id.rfind(kConflictSuffix)));
    if (origin == other.end() || !origin->second.before) continue;
    const auto holds_text = [&](const std::optional<Version>& version) {
      return version && version->record.content == edit.after->record.content && !is_retired(version->record.status);
    };
    // The other side may keep the text in a conflict copy too, whose id starts with the same text.
    const auto kept = std::ranges::subrange(origin, other.lower_bound(origin->first + "~")) | std::views::values;
    if (holds_text(edit.after) && holds_text(origin->second.before) &&
        std::ranges::none_of(kept, holds_text, &Edit::after)) {
      outdated.push_back(&*edit.after);
    }
  }
  return outdated;
}

}  // namespace

std::string original_id(std::string id) {
  static const RE2 mark(fmt("{}[0-9a-f]{{6}}", kConflictSuffix));
  if (id.contains(kConflictSuffix)) RE2::GlobalReplace(&id, mark, "");
  return id;
}

bool are_conflict_copies(const Record& one, const Record& other) {
  return one.id != other.id && original_id(one.id) == original_id(other.id);
}

size_t reconcile_records(std::map<std::string, FileVersions>& files) {
  const auto ours = edits_on(files, &FileVersions::ours);
  if (ours.empty()) return 0;
  size_t conflicts = 0;
  std::vector<Text*> touched;
  const auto theirs = edits_on(files, &FileVersions::theirs);
  const auto drop = [&](const Version& copy, Text& page) {
    replace_record(page, copy, std::nullopt);
    touched.push_back(&page);
  };
  for (const Version* copy : outdated_copies(ours, theirs)) drop(*copy, files[copy->path].ours);
  for (const Version* copy : outdated_copies(theirs, ours)) drop(*copy, files[copy->path].theirs);
  for (const auto& [id, their] : theirs) {
    const auto found = ours.find(id);
    if (found == ours.end()) continue;
    const Edit& our = found->second;
    if (!our.after || !their.after || our.after->same_as(*their.after)) continue;
    const Candidate first{&*our.after, &files[our.after->path].ours},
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
