// Reading a page, and putting blocks into it or taking them out.

#include "record/page.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <unordered_map>

#include "record/git_exclusion.hpp"
#include "record/header.hpp"
#include "record/note_names.hpp"
#include "record/readable_text.hpp"
#include "record/starter.hpp"
#include "support/bad_characters.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor {
namespace {

/// A page's own front matter and prose, above its first record.
struct Preamble {
  ParsedHeader header;
  LineRange range;
  size_t body = 0;
};

class PageReader {
 public:
  /// Every record on the page is at least as private as `least`.
  PageReader(std::string_view path, std::string_view text, Privacy least)
      : path_(path),
        text_(text),
        lines_(split_lines(text)),
        conflicts_(find_conflicts(lines_)),
        hiding_fences_(find_header_hiding_fences(lines_)),
        least_(least) {}

  Page read() && {
    for (const LineRange& conflict : conflicts_) {
      report(conflict.first,
             msg("problem.conflict_in_records",
                 "Git has marked a conflict here. The records it touches are left out until it is resolved."));
    }
    const std::vector<Header> headers = find_headers(lines_);
    if (headers.empty() && has_prose(lines_)) add({}, {0, lines_.size()}, 0);
    if (!headers.empty()) read_preamble({.range = {0, headers.front().opener}});
    page_.entries.reserve(headers.size());
    for (size_t at = 0; at < headers.size(); ++at) {
      read_block(headers[at], at + 1 < headers.size() ? headers[at + 1].opener : lines_.size(), headers.size() == 1);
    }
    if (!page_.entries.empty()) add_preamble();
    std::ranges::stable_sort(page_.problems, {}, &Problem::line);
    page_.problems.erase(std::ranges::unique(page_.problems).begin(), page_.problems.end());
    return std::move(page_);
  }

 private:
  void report(size_t at, Message message) {
    page_.problems.push_back({std::string(path_), static_cast<int>(at + 1), std::move(message)});
  }

  bool in_conflict(LineRange range) const {
    const auto next = std::ranges::upper_bound(conflicts_, range.first, {}, &LineRange::last);
    return next != conflicts_.end() && next->first < range.last;
  }

  /// Looks for a header that is mistyped or hidden in a code block, and reports it. Without this check, the text of
  /// that record would be served as part of the record above.
  bool report_lost_header(LineRange range) {
    if (const auto fence = std::ranges::lower_bound(hiding_fences_, range.first);
        fence != hiding_fences_.end() && *fence < range.last) {
      report(
          *fence,
          msg("problem.open_fence",
              "This code fence seems to be left open, so that a record below it is taken for code. Until it is closed, "
              "the text around it counts as `no-upload`."));
      return true;
    }
    const Lines lines = range.of(lines_);
    const auto privacy_line = std::ranges::find_if(lines, asks_for_privacy);
    if (privacy_line == lines.end()) return false;
    report(
        range.first + static_cast<size_t>(privacy_line - lines.begin()),
        msg("problem.stray_privacy",
            "This `privacy` line is not in a header; check the dashes and code fences above it. Until that is mended, "
            "the text around it counts as `no-upload`."));
    return true;
  }

  void read_block(const Header& header, size_t last, bool alone) {
    ParsedHeader reading = read_header(path_, lines_, header, LineRange{header.body(), last}.of(lines_));
    const LineRange range{header.opener, last};
    if (!in_conflict(range)) page_.problems.append_range(reading.faults);

    if (!reading.record.id.empty()) return add(std::move(reading), range, header.body());
    const bool at_top = without_outer_blanks(lines_).data() == &lines_[header.opener];
    if (alone && at_top) return add(std::move(reading), range, header.body());
    if (header.has_id)
      return report(header.opener, msg("problem.no_id", "This record has no usable `id`, so it is left out."));
    // The page's own front matter. A privacy level there applies to every record on the page.
    if (reading.record.privacy > Privacy::internal) page_privacy_ = reading.record.privacy;
    read_preamble({std::move(reading), range, header.body()});
  }

  void read_preamble(Preamble preamble) {
    const LineRange prose{preamble.body, preamble.range.last};
    page_privacy_ = report_lost_header(prose) ? Privacy::no_upload
                                              : std::max(page_privacy_, privacy_of_properties(prose.of(lines_)));
    preamble_ = std::move(preamble);
  }

  /// The text above the first record is a plain note, if it has anything to read.
  void add_preamble() {
    auto& [header, range, body] = preamble_;
    if (header.record.other_fields.empty() && !has_prose(LineRange{body, range.last}.of(lines_))) return;
    auto& entries = page_.entries;
    // What introduces nothing but private records is private too.
    const auto privacy_of = [](const PageEntry& entry) { return entry.record.privacy; };
    const Privacy lowest = privacy_of(*std::ranges::min_element(entries, {}, privacy_of));
    if (lowest > Privacy::internal) page_privacy_ = std::max(page_privacy_, lowest);
    add(std::move(header), range, body);
    if (!entries.back().plain) return;
    if (readable_text(entries.back().record).text.empty()) return entries.pop_back();
    std::ranges::rotate(entries, entries.end() - 1);
  }

  void add(ParsedHeader reading, LineRange range, size_t body) {
    if (in_conflict(range)) return;
    Record& record = reading.record;
    const bool plain = record.id.empty();
    if (plain) record.id = id_of_path(path_);

    const Lines block = without_outer_blanks(range.of(lines_));
    const int line = static_cast<int>(block.data() - lines_.data()) + 1;
    if (const auto [first, is_new] = first_lines_.try_emplace(record.id, line); !is_new) {
      return report(range.first,
                    msg("problem.id_at_line", "This record has the same `id` as the one at line {}, so it is left out.",
                        first->second));
    }
    record.content = unescape_content(LineRange{body, range.last}.of(lines_));
    if (plain) {
      record.content = without_starter_advice(std::move(record.content));
      read_page_properties(record);
      if (record.title.empty()) record.title = title_of_path(path_);
    }
    record.privacy = std::max(
        {record.privacy, least_, page_privacy_, privacy_of_properties(LineRange{body, range.last}.of(lines_))});
    if (report_lost_header({body, range.last})) {
      record.privacy = Privacy::no_upload;
      reading.faults.push_back(page_.problems.back());
    }

    const std::string_view bytes = text_of(block);
    const auto begin = static_cast<size_t>(bytes.data() - text_.data());
    PageEntry& entry = page_.entries.emplace_back(std::move(record), begin, begin + bytes.size(), line, plain);
    if (!reading.faults.empty()) entry.fault = reading.faults.front();
  }

  std::string_view path_;
  std::string_view text_;
  std::vector<std::string_view> lines_;
  std::vector<LineRange> conflicts_;
  std::vector<size_t> hiding_fences_;
  std::unordered_map<std::string, int> first_lines_;
  Privacy least_;
  Privacy page_privacy_ = Privacy::open;
  Preamble preamble_;
  Page page_;
};

/// The block as it must be written after `above`. If `above` has an unclosed code fence, a fence in the block would
/// close it and turn the block's header into code. In that case the block's fences are escaped.
std::string fit_block(std::string_view above, std::string_view block, std::string_view line_end) {
  const bool at_risk = may_have_fence(block) && has_unclosed_fence(split_lines(above));
  if (!at_risk) return with_line_ends(block, line_end);
  const auto lines = split_at_line_ends(block);
  const auto headers = find_headers(lines);
  const Lines body = without_outer_blanks(Lines(lines).subspan(headers.empty() ? 0 : headers.front().body()));
  if (body.empty()) return with_line_ends(block, line_end);
  const std::string head(block.begin(), body.front().begin());
  return with_line_ends(head + escape_content(unescape_content(body), Fences::escape), line_end);
}

/// Whether there is nothing but white space and a byte order mark.
bool is_empty_page(std::string_view page) {
  const std::string_view core = trim(page);
  return core.empty() || core == "\uFEFF";
}

/// A bad character must not hide a mark of privacy.
Privacy privacy_behind_replacements(std::string_view text) {
  if (!text.contains(kReplacementCharacter)) return Privacy::open;
  static const RE2 replacement(kReplacementCharacter), lost_key(R"((?i)\S*\x{FFFD}\S*: +(?:true|yes)\s*)");
  Privacy level = Privacy::open;
  for (const std::string_view line : split_lines(text)) {
    if (!line.contains(kReplacementCharacter)) continue;
    if (RE2::FullMatch(line, lost_key)) level = std::max(level, Privacy::sensitive);
    for (const char* stand_in : {"", " "}) {
      std::string guess(line);
      RE2::GlobalReplace(&guess, replacement, stand_in);
      level = std::max(level, highest_privacy_marker(guess));
    }
  }
  return level;
}

Page read_good_text(std::string_view path, std::string_view text) {
  return PageReader(path, text, privacy_behind_replacements(text)).read();
}

/// Reads a repaired copy, which has the same lines, and gives the positions of the blocks in the text itself.
Page read_text_with_bad_characters(std::string_view path, std::string_view text, int first_bad_line) {
  const std::string repaired = repair_text(std::string(text));
  Page page = read_good_text(path, repaired);
  const auto lines = split_lines(text);
  for (PageEntry& entry : page.entries) {
    const std::string_view block =
        text_of(Lines(lines).subspan(entry.line - 1, split_at_line_ends(entry.block(repaired)).size()));
    entry.begin = static_cast<size_t>(block.data() - text.data());
    entry.end = entry.begin + block.size();
  }
  page.problems.push_back({std::string(path), first_bad_line, kBadCharacterNotice});
  return page;
}

}  // namespace

Page parse_page(std::string_view path, std::string_view text) {
  const auto line = first_unreadable_line(text);
  if (line && is_unreadable(text)) {
    return {{},
            {{std::string(path), *line,
              msg("problem.not_utf8", "The file is not UTF-8 text, so it is left out. Save it as UTF-8.")}}};
  }
  Page page = line ? read_text_with_bad_characters(path, text, *line) : read_good_text(path, text);
  if (!is_utf8(path)) {
    const Problem& problem = page.problems.emplace_back(
        std::string(path), 1,
        msg("problem.bad_name", "The file's name is not UTF-8, so it is neither changed nor committed. Rename it."));
    for (PageEntry& entry : page.entries) entry.fault = entry.fault.value_or(problem);
  }
  return page;
}

std::string block_hash(std::string_view block) {
  return sha256(repair_text(with_line_ends(block, "\n"))).substr(0, 40);
}

std::string prepend_block(std::string_view page, std::string_view block) {
  if (is_empty_page(page)) return append_block(page, block);
  const size_t top = page.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  return std::string(page).insert(top, with_line_ends(fmt("{}\n\n", block), line_end_of(page)));
}

std::string append_block(std::string_view page, std::string_view block) {
  const std::string_view line_end = line_end_of(page);
  std::string result(page);
  if (!is_empty_page(page)) {
    const std::string_view tail = page.substr(page.find_last_not_of(" \t\r\n") + 1);
    auto ends = std::ranges::count(with_line_ends(tail, "\n"), '\n');
    if (!page.ends_with('\n') && !page.ends_with('\r')) ends = std::min<ptrdiff_t>(ends, 1);
    for (; ends < 2; ++ends) result += line_end;
  } else if (page.ends_with(' ') || page.ends_with('\t')) {
    result += line_end;
  }
  return result.append(fit_block(page, block, line_end)).append(line_end);
}

std::string replace_block(std::string_view page, const PageEntry& entry, std::string_view block) {
  const std::string_view above = page.substr(0, entry.begin);
  return std::string(above).append(fit_block(above, block, line_end_of(page))).append(page.substr(entry.end));
}

std::string remove_block(std::string_view page, const PageEntry& entry) {
  std::string result(page.substr(0, entry.begin));
  const std::string_view below = trim(page.substr(entry.end));
  // A mark above the first record covers the whole page, so it must outlast the text that held it.
  if (entry.plain && !below.empty() && entry.record.privacy > Privacy::internal)
    result += with_line_ends(fmt("---\nprivacy: {}\n---\n\n", name_of(entry.record.privacy)), line_end_of(page));
  if (!below.empty()) return result.append(below.begin(), page.end());
  if (is_empty_page(result)) return {};
  // When the last block is removed, so are the blank lines before it.
  const size_t line_end = result.find_first_of("\r\n", result.find_last_not_of(" \t\r\n"));
  result.resize(line_end + line_end_of(std::string_view(result).substr(line_end)).size());
  return result;
}

}  // namespace memoor
