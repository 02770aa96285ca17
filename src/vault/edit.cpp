#include "vault/edit.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "git/work_tree.hpp"
#include "record/layout.hpp"
#include "support/bad_characters.hpp"
#include "support/text.hpp"
#include "text/lines.hpp"

namespace memoor::vault {
namespace {

/// The edits of one page. A record that moves is removed from one page and added to another.
struct PageEdits {
  std::string path;
  /// By id: the version that the page must have now, and the version that replaces it, if any.
  std::map<std::string, std::pair<const Version*, const Version*>> changed;
  std::vector<const Version*> added;
  /// If the first added record has moved here, the page that it came from.
  std::string origin;
};

std::vector<PageEdits> by_page(std::span<const Edit> edits) {
  std::vector<PageEdits> pages;
  std::map<std::string, size_t> positions;
  const auto page = [&](const std::string& path) -> PageEdits& {
    const auto [position, is_new] = positions.try_emplace(path, pages.size());
    return is_new ? pages.emplace_back(path) : pages[position->second];
  };
  for (const Edit& edit : edits) {
    const bool stays = edit.before && edit.after && edit.before->path == edit.after->path;
    if (edit.before) page(edit.before->path).changed[edit.id] = {&*edit.before, stays ? &*edit.after : nullptr};
    if (!edit.after || stays) continue;
    PageEdits& target = page(edit.after->path);
    if (target.added.empty() && edit.before) target.origin = edit.before->path;
    target.added.push_back(&*edit.after);
  }
  return pages;
}

std::unexpected<Error> unwritable(const std::string& path, const Message& cause) {
  return fail(Code::unreadable_file,
              msg("vault.cannot_change", "The page {} cannot be changed safely: {}", quote(path), cause),
              msg("vault.mend_page", "Mend the file by hand, or write to another page."));
}

/// Checks that a page holds exactly these contents, by id.
Result<> check_contents(const std::string& path, std::string_view text, std::map<std::string, std::string> wanted) {
  bool same = true;
  for (const PageEntry& entry : parse_page(path, text).entries) {
    const auto expected = wanted.extract(entry.record.id);
    // The page's own prose is a plain note, which can come or go with the records below it.
    same = same && (expected ? expected.mapped() == entry.record.content : entry.plain);
  }
  if (same && wanted.empty()) return {};
  return unwritable(path, msg("vault.would_not_read_back", "its records would not read back as they were meant."));
}

Result<std::string> edit_page(const PageEdits& edits, std::string text) {
  if (is_unreadable(text)) return unwritable(edits.path, msg("vault.page_not_utf8", "it is not UTF-8 text."));
  const Page page = parse_page(edits.path, text);
  std::map<std::string, std::string> wanted;
  size_t found = 0;
  for (const PageEntry& entry : page.entries | std::views::reverse) {
    const auto change = edits.changed.find(entry.record.id);
    if (change == edits.changed.end()) {
      if (!entry.plain) wanted[entry.record.id] = entry.record.content;
      continue;
    }
    const auto [before, after] = change->second;
    if (block_hash(entry.block(text)) == before->hash()) ++found;
    text = after ? replace_block(text, entry, after->block) : remove_block(text, entry);
    if (after) wanted[entry.record.id] = after->record.content;
  }
  if (found != edits.changed.size()) {
    return fail(Code::revision_conflict,
                msg("vault.edited_meanwhile", "The page {} was edited during the write.", quote(edits.path)),
                msg("vault.read_again", "Read the record again."));
  }
  for (const Version* version : edits.added) {
    text = version->plain ? prepend_block(text, version->block) : append_block(text, version->block);
    wanted[version->record.id] = version->record.content;
  }
  if (text.size() > kMaxPageBytes) {
    return fail(Code::too_large,
                msg("vault.page_too_large", "The page {} would be larger than 8 MiB.", quote(edits.path)),
                msg("vault.leave_out_target", "Leave out `target`, so that each record gets a file of its own."));
  }
  TRY(check_contents(edits.path, text, std::move(wanted)));
  return text;
}

}  // namespace

Version version_of(const std::string& path, std::string_view page, PageEntry entry) {
  return {path,
          repair_text(std::string(entry.block(page))),
          std::move(entry.record),
          entry.plain,
          std::move(entry.fault),
          entry.line};
}

std::vector<Version> versions_in(const std::string& path, std::string_view page) {
  std::vector<Version> versions;
  if (page.empty() || page.size() > kMaxPageBytes) return versions;
  for (PageEntry& entry : parse_page(path, page).entries) versions.push_back(version_of(path, page, std::move(entry)));
  return versions;
}

std::optional<Version> find_version(const std::string& path, std::string_view page, std::string_view id) {
  for (Version& version : versions_in(path, page)) {
    if (version.record.id == id) return std::move(version);
  }
  return std::nullopt;
}

bool is_plain_note(const std::string& path, std::string_view page) {
  const auto entries = parse_page(path, page).entries;
  return entries.size() == 1 && entries.front().plain;
}

Result<std::vector<Edit>> edits_of(const git::Repository& repository, const git::Commit& commit) {
  std::vector<Edit> edits;
  std::map<std::string, size_t> positions;
  // A removal from one page and an addition to another are one move. Copies of an id get an edit each.
  const auto add_version = [&](Version version, std::optional<Version> Edit::* side) {
    const auto [position, is_new] = positions.try_emplace(version.record.id, edits.size());
    Edit& edit =
        is_new || edits[position->second].*side ? edits.emplace_back(version.record.id) : edits[position->second];
    edit.*side = std::move(version);
  };
  for (const git::Change& change : TRY(repository.changes(commit.parent, commit.id))) {
    if (!is_record_path(change.path) || !is_utf8(change.path)) continue;
    std::map<std::string, Version> old;
    for (Version& version : versions_in(change.path, TRY(repository.blob(change.before)))) {
      old.emplace(std::string(version.record.id), std::move(version));
    }
    for (Version& version : versions_in(change.path, TRY(repository.blob(change.after)))) {
      const auto before = old.find(version.record.id);
      if (before != old.end() && (before->second.block == version.block || before->second.same_as(version))) {
        old.erase(before);
      } else {
        add_version(std::move(version), &Edit::after);
      }
    }
    for (auto& [id, version] : old) add_version(std::move(version), &Edit::before);
  }
  return edits;
}

Result<std::vector<git::File>> files_for(std::span<const Edit> edits, const ReadPage& read) {
  std::vector<git::File> files;
  for (const PageEdits& page : by_page(edits)) {
    const auto before = TRY(read(page.path));
    std::string text = TRY(edit_page(page, before.value_or("")));
    if (!before && !page.added.empty()) {
      // A new file gets the line ends and the byte order mark that its first record had.
      const std::string model = page.origin.empty() ? page.added.front()->block : TRY(read(page.origin)).value_or("");
      text = fmt("{}{}", model.starts_with(kByteOrderMark) ? kByteOrderMark : "",
                 with_line_ends(text, line_end_of(model)));
    }
    files.push_back({page.path, text.empty() ? std::nullopt : std::optional(std::move(text))});
  }
  std::set<std::string_view> folders;
  for (const git::File& file : files) {
    for (auto folder = git::folder_of(file.path); !folder.empty(); folder = git::folder_of(folder))
      folders.insert(folder);
  }
  for (const git::File& file : files) {
    if (!folders.contains(file.path)) continue;
    return fail(Code::invalid_request,
                msg("vault.page_and_folder", "{} cannot be both a page and a folder.", quote(file.path)));
  }
  return files;
}

std::string diff_of(const Edit& edit) {
  const auto name = [](std::string_view side, const std::optional<Version>& version) {
    return version ? fmt("{}/{}", side, version->path) : "/dev/null";
  };
  const auto lines = [](const std::optional<Version>& version) {
    std::string text = version ? version->block + "\n" : "";
    std::erase(text, '\r');
    return text;
  };
  return fmt("--- {}\n+++ {}\n{}", name("a", edit.before), name("b", edit.after),
             git::diff_hunks(lines(edit.before), lines(edit.after)));
}

}  // namespace memoor::vault
