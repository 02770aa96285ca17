#include "vault/merge.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "git/ancestry.hpp"
#include "record/field_table.hpp"
#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "record/starter.hpp"
#include "support/bad_characters.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

using List = std::vector<std::string>;
using Text = std::optional<std::string>;

/// The three versions of one file. A version is unset if that commit lacks the file.
struct FileVersions {
  Text base, ours, theirs;
};

// First the records that both devices have changed are merged, field by field.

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
  // Both versions follow a move to another project, so that they stay side by side.
  if (base && merge_value(base->record.scope, kept.scope, older.record.scope)) copy.scope = kept.scope;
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

/// Makes both sides agree on each record that both have changed, even if it lies on different pages. Gives the number
/// of conflicts.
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

// Then the files are merged one by one.

/// A page, split into its prose and its records.
struct PageParts {
  /// The text before the first record with an id, without the white space at its end.
  std::string prose;
  size_t records_begin = 0;
  std::vector<Version> records;
  /// The hash of each record, by id.
  std::map<std::string, std::string> hashes;
  /// The text between the records that belongs to none of them, because it could not be parsed.
  std::string unreadable;
  bool is_note = false;

  PageParts(const std::string& path, std::string_view text) : records_begin(text.size()) {
    size_t end = 0;
    for (PageEntry& entry : parse_page(path, text).entries) {
      is_note = entry.plain;
      if (is_note) continue;
      if (records.empty()) end = records_begin = entry.begin;
      unreadable += trim(text.substr(end, entry.begin - end));
      end = entry.end;
      const Version& version = records.emplace_back(version_of(path, text, std::move(entry)));
      hashes[version.record.id] = version.hash();
    }
    if (!records.empty()) unreadable += trim(text.substr(end));
    prose = with_line_ends(text.substr(0, records_begin), "\n");
    prose.erase(prose.find_last_not_of(" \t\n") + 1);
  }

  std::string hash_of(const std::string& id) const { return hashes.contains(id) ? hashes.at(id) : ""; }
};

/// Our page, with its prose merged with theirs. A side that deleted the page does not delete the prose, since the
/// page's header may be what keeps the remaining records private.
Text with_their_prose(const FileVersions& texts, const PageParts& base, const PageParts& ours,
                      const PageParts& theirs) {
  std::string page = texts.ours.value_or("");
  if (texts.ours && (!texts.theirs || theirs.prose == base.prose)) return page;
  const Text prose = texts.ours ? merge_text(base.prose, ours.prose, theirs.prose, true) : theirs.prose;
  if (!prose) return std::nullopt;
  const std::string_view gap = trim(*prose).empty() ? "" : ours.records.empty() ? "\n" : "\n\n";
  const std::string head = prose->substr(0, prose->find_last_not_of('\n') + 1).append(gap);
  return page.replace(0, ours.records_begin, with_line_ends(head, line_end_of(page)));
}

/// Merges a page record by record. Gives an empty text if no content is left. Gives nothing if the page is not a page
/// of records, or if the result would not parse as it was meant.
Text merge_page(const std::string& path, const FileVersions& texts) {
  const PageParts base(path, texts.base.value_or(""));
  const PageParts ours(path, texts.ours.value_or("")), theirs(path, texts.theirs.value_or(""));
  const auto is_edited_note = [&](const PageParts& side) { return side.is_note && side.prose != base.prose; };
  if ((ours.records.empty() && theirs.records.empty()) || is_edited_note(ours) || is_edited_note(theirs) ||
      (theirs.unreadable != base.unreadable && theirs.unreadable != ours.unreadable)) {
    return std::nullopt;
  }
  Text page = with_their_prose(texts, base, ours, theirs);
  if (!page) return std::nullopt;

  std::map<std::string, std::string> wanted;
  std::vector<Edit> edits;
  for (const Version& our : ours.records) {
    const std::string& id = our.record.id;
    if (!theirs.hashes.contains(id) && ours.hash_of(id) == base.hash_of(id)) {
      edits.emplace_back(id, our);
    } else {
      wanted[id] = our.record.content;
    }
  }
  for (const Version& their : theirs.records) {
    const std::string& id = their.record.id;
    const std::string was = base.hash_of(id), our_hash = ours.hash_of(id);
    if (theirs.hash_of(id) == was || theirs.hash_of(id) == our_hash) continue;
    if (!our_hash.empty() && our_hash != was) return std::nullopt;
    const auto our = std::ranges::find(ours.records, id, [](const Version& one) { return one.record.id; });
    edits.emplace_back(id, our == ours.records.end() ? std::nullopt : std::optional(*our), their);
    wanted[id] = their.record.content;
  }
  const auto files = files_for(edits, [&](const std::string&) -> Result<Text> { return page; });
  if (!files) return std::nullopt;
  if (!files->empty()) page = files->front().bytes.value_or("");

  const PageParts result(path, *page);
  const auto is_wanted = [&](const Version& one) { return wanted[one.record.id] == one.record.content; };
  if (result.records.size() != wanted.size() || !std::ranges::all_of(result.records, is_wanted)) return std::nullopt;
  const bool is_deleted = (!texts.ours || !texts.theirs) && wanted.empty() && result.prose == base.prose;
  return is_deleted ? "" : page;
}

/// Our lines, and then the lines that they added.
std::string merge_log(const FileVersions& texts) {
  const std::string old = texts.base.value_or("") + "\n" + *texts.ours;
  const auto known = std::ranges::to<std::set>(split(old, '\n'));
  std::string log = *texts.ours;
  for (const std::string_view line : split(*texts.theirs, '\n')) {
    if (!known.contains(line)) log += fmt("{}{}\n", log.empty() || log.ends_with('\n') ? "" : "\n", line);
  }
  return log;
}

/// Gives nothing if the two versions conflict.
Text merge_file(const std::string& path, const FileVersions& texts) {
  if (path.starts_with("audit/") && path.ends_with(".jsonl")) return merge_log(texts);
  const std::string &ours = *texts.ours, &theirs = *texts.theirs;
  const bool is_list = path == kIndexPath || path == kPolicyPath || path == ".gitignore" || path == ".gitattributes" ||
                       (is_record_path(path) && !has_prose(split_lines(ours)) && !has_prose(split_lines(theirs)));
  const Text merged = merge_text(texts.base.value_or(""), ours, theirs, is_list);
  // An editor's settings change all the time, and the editor would not use a conflict copy. Their version stays in the
  // history.
  return !merged && path.starts_with('.') && path.contains('/') ? ours : merged;
}

/// Their version as a conflict copy beside ours. Its records are marked as private if the new path alone would make
/// them less private.
git::File conflict_copy_of(const std::string& path, std::string text, const Policy& policy) {
  const std::string copy_path = conflict_copy_path(path, text);
  const Page page = is_record_path(path) ? parse_page(copy_path, text) : Page();
  for (const PageEntry& entry : page.entries | std::views::reverse) {
    Record raised = entry.record;
    raised.privacy = apply_policy(entry.record, path, policy).privacy;
    if (raised.privacy <= apply_policy(entry.record, copy_path, policy).privacy) continue;
    text = replace_block(text, entry, rewrite_block(entry.block(text), entry.record, raised));
  }
  return {copy_path, std::move(text)};
}

Result<Text> bytes_of(const git::Repository& repository, const git::Id& blob) {
  return blob.empty() ? Text() : Text(TRY(repository.blob(blob)));
}

/// Every file that they changed, and every page that we changed, since a record may have moved to such a page.
Result<std::map<std::string, FileVersions>> changed_files(const git::Repository& repository,
                                                          const MergeCommits& commits, const FileFilter& filter) {
  std::set<std::string> paths;
  for (git::Change& change : TRY(repository.changes(commits.base, commits.theirs)))
    paths.insert(std::move(change.path));
  for (git::Change& change : TRY(repository.changes(commits.base, commits.ours))) {
    if (is_record_path(change.path)) paths.insert(std::move(change.path));
  }
  std::map<std::string, FileVersions> files;
  for (const std::string& path : paths) {
    FileVersions& texts = files[path];
    texts.base = TRY(bytes_of(repository, TRY(repository.blob_at(commits.base, path))));
    texts.ours = TRY(bytes_of(repository, TRY(repository.blob_at(commits.ours, path))));
    texts.theirs = TRY(bytes_of(repository, TRY(repository.blob_at(commits.theirs, path))));
    if (!filter) continue;
    filter(path, texts.base);
    filter(path, texts.theirs);
  }
  // Two vaults that were set up separately both started from the starter files.
  for (auto& [path, text] : starter_files()) {
    const auto file = files.find(path);
    if (file != files.end() && !file->second.base && file->second.ours && file->second.theirs) file->second.base = text;
  }
  return files;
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

std::optional<std::string> merge_text(std::string_view base, std::string_view ours, std::string_view theirs,
                                      bool keep_both) {
  std::array<std::string, 3> plain;
  for (size_t at = 0; const std::string_view text : {base, ours, theirs}) {
    if (text.size() > kMaxPageBytes || is_unreadable(text)) return std::nullopt;
    std::string& lines = plain.at(at++) = with_line_ends(text, "\n");
    if (!lines.empty() && !lines.ends_with('\n')) lines += '\n';
  }
  const auto merged = git::merge_lines(plain[0], plain[1], plain[2], keep_both);
  return merged.transform([&](const std::string& text) { return with_line_ends(text, line_end_of(ours)); });
}

Result<MergeResult> merge_trees(const git::Repository& repository, const MergeCommits& commits, const Policy& policy,
                                const FileFilter& filter) {
  auto files = TRY(changed_files(repository, commits, filter));
  MergeResult merged{.conflicts = reconcile_records(files)};
  for (auto& [path, texts] : files) {
    Text text;
    if (texts.theirs == texts.base || texts.theirs == texts.ours) {
      text = std::move(texts.ours);
    } else if (texts.ours == texts.base) {
      text = std::move(texts.theirs);
    } else if (Text page = is_record_path(path) ? merge_page(path, texts) : std::nullopt) {
      if (!page->empty()) text = std::move(page);
    } else if (!texts.ours || !texts.theirs) {
      text = texts.ours ? texts.ours : texts.theirs;
    } else if (text = merge_file(path, texts); !text) {
      text = texts.ours;
      git::File copy = conflict_copy_of(path, *texts.theirs, policy);
      // The name comes from the text's hash, so an existing file of this name has already held this text.
      const bool is_there = files.contains(copy.path) || !TRY(repository.blob_at(commits.ours, copy.path)).empty();
      if (!is_there) merged.files.push_back(std::move(copy));
      ++merged.conflicts;
    }
    if (text.transform(git::blob_id).value_or("") != TRY(repository.blob_at(commits.ours, path))) {
      merged.files.push_back({path, std::move(text)});
    }
  }
  return merged;
}

std::string conflict_copy_path(const Path& path, const std::string& text) {
  return path.parent_path() / fmt("{}{}{}{}", truncate(path.stem().string(), 220), kConflictSuffix,
                                  git::blob_id(text).substr(0, 6), path.extension().string());
}

}  // namespace memoor::vault
