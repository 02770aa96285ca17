#include "text/markup.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor {
namespace {

/// Markup that runs from an opener to a closer, over any number of lines.
struct Enclosure {
  std::string_view opener, closer;
  /// Whether the opener counts only at the start of a line or of a list item.
  bool starts_line = false;
  /// Whether it holds code that someone has written down.
  bool is_kept = false;
};

constexpr auto kEnclosures = std::to_array<Enclosure>({
    {"<!--", "-->"},
    {"%%", "%%"},
    // Templater has no such tag, so this is ERB or the like.
    {"<%=", "%>", false, true},
    {"<%", "%>"},
    {"{{query ", "}}"},
    {"{{renderer ", "}}"},
    {"{{embed ", "}}"},
    {"<style", "</style>", true},
    {"<svg", "</svg>", true},
    {":LOGBOOK:", ":END:", true},
    {"#+BEGIN_QUERY", "#+END_QUERY", true},
    {"#+BEGIN_COMMENT", "#+END_COMMENT", true},
    {"#+BEGIN_SRC", "#+END_SRC", true, true},
});

/// Whether a plugin runs or draws a code block of this language, in place of showing it.
bool is_plugin_language(std::string_view info) {
  static const RE2 name(R"((?i)(?:dataview(?:js)?|datacore\w*|query|tasks|base|button|meta-bind[\w-]*|tracker|todoist|)"
                        R"(compressed-json|excalidraw|folder-overview|ccard|toc|table-of-contents|leaflet)(?:\s.*)?)");
  return RE2::FullMatch(info, name);
}

/// The line without the indentation, quotation marks and bullets at its start.
std::string_view without_lead(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t>-*+"), line.size()));
}

size_t indentation_of(std::string_view line) {
  const std::string_view space = line.substr(0, line.find_first_not_of(" \t"));
  return space.size() + 3 * static_cast<size_t>(std::ranges::count(space, '\t'));
}

bool starts_list_item(std::string_view line) {
  static const RE2 item(R"(^\s*(?:[-*+]|\d+[.)])(?:\s|$))");
  return RE2::PartialMatch(line, item);
}

/// The name of the property that a line sets as in `name:: value`, or an empty string.
std::string_view property_set_by(std::string_view line) {
  const std::string_view text = without_lead(line);
  const size_t end = text.find("::");
  const bool is_property = end != text.npos && !text.substr(0, end).contains(' ') && is_blank(text.substr(end + 2, 1));
  return is_property ? text.substr(0, end) : std::string_view();
}

/// Reads a note once from start to end, and copies all but its markup.
class MarkupFilter {
 public:
  explicit MarkupFilter(std::string_view text) : rest_(text) {}

  std::string run() && {
    while (!rest_.empty()) {
      const std::string_view line = next_line();
      if (!read_indented_code(line) && !read_code_block(line) && !read_property(line)) read_prose();
    }
    return std::move(kept_);
  }

 private:
  /// With its line end.
  std::string_view next_line() const { return rest_.substr(0, std::min(rest_.find('\n'), rest_.size() - 1) + 1); }

  void keep(size_t size) {
    kept_ += rest_.substr(0, size);
    rest_.remove_prefix(size);
  }

  bool read_indented_code(std::string_view line) {
    constexpr size_t kCodeIndentation = 4;
    const bool is_code =
        may_be_code_ && !is_in_list_ && indentation_of(line) >= kCodeIndentation && !starts_list_item(line);
    may_be_code_ = is_code || is_blank(line);
    if (is_code) {
      keep(line.size());
    } else if (starts_list_item(line)) {
      is_in_list_ = true;
      item_ = {kept_.size(), indentation_of(line)};
    } else if (!is_blank(line) && indentation_of(line) == 0) {
      is_in_list_ = false;
    }
    return is_code;
  }

  /// Outliners indent a block to any depth, so the fence is read after the line's lead.
  bool read_code_block(std::string_view line) {
    const auto fence = read_fence(without_lead(line));
    if (!fence) return false;
    const std::string_view start = rest_;
    bool is_closed = false;
    for (rest_.remove_prefix(line.size()); !rest_.empty() && !is_closed; rest_.remove_prefix(line.size())) {
      line = next_line();
      const auto closer = read_fence(without_lead(line));
      is_closed = closer && closer->can_close && closer->marks.starts_with(fence->marks);
    }
    if (!is_closed || !is_plugin_language(fence->info)) kept_ += start.substr(0, start.size() - rest_.size());
    return true;
  }

  bool read_property(std::string_view line) {
    const std::string_view name = property_set_by(line);
    if (name.empty() || !is_editor_property(name)) return false;
    rest_.remove_prefix(line.size());
    if (name != "template") return true;
    // In Logseq, the block that has this property is a template, with all that is nested in it.
    if (is_in_list_) kept_.resize(std::min(kept_.size(), item_.offset));
    const size_t depth = is_in_list_ ? item_.indentation : 0;
    while (!rest_.empty() &&
           (indentation_of(next_line()) > depth || is_editor_property(property_set_by(next_line())))) {
      rest_.remove_prefix(next_line().size());
    }
    return true;
  }

  /// Reads up to the next line end that is in no markup. A line that had nothing but markup is left out.
  void read_prose() {
    const size_t start = kept_.size(), size_before = rest_.size();
    keep(rest_.size() - without_lead(rest_).size());
    for (bool starts_line = true; !rest_.empty() && rest_.front() != '\n'; starts_line = false) {
      if (!read_code_span() && !read_enclosure(starts_line) && !read_block_id()) keep(1);
      keep(std::min(rest_.find_first_of("\n`<%{(^"), rest_.size()));
    }
    keep(std::min<size_t>(rest_.size(), 1));
    const bool has_lost = kept_.size() - start < size_before - rest_.size();
    if (has_lost && is_blank(without_lead(std::string_view(kept_).substr(start)))) kept_.resize(start);
  }

  bool read_code_span() {
    static const RE2 span("```[^\n]*?```|``[^\n]*?``|`[^`\n]+`|`+");
    static const RE2 inline_query(R"(^`(?:\$=|=\s*(?:this\.|\[\[|date\()))");
    std::string_view after = rest_;
    if (rest_.front() != '`' || !RE2::Consume(&after, span)) return false;
    if (!RE2::PartialMatch(rest_, inline_query)) keep(rest_.size() - after.size());
    rest_ = after;
    return true;
  }

  /// How far off the next `mark` is, at least `from`, or else the end. `known` keeps the place, since looking for the
  /// same one again and again would take quadratic time.
  size_t distance_to(std::string_view mark, size_t from, const char*& known) const {
    if (known == nullptr || known < rest_.data() + from)
      known = rest_.data() + std::min(rest_.find(mark, from), rest_.size());
    return static_cast<size_t>(known - rest_.data());
  }

  bool read_enclosure(bool starts_line) {
    const auto* found = std::ranges::find_if(kEnclosures, [&](const Enclosure& one) {
      return (starts_line || !one.starts_line) && rest_.starts_with(one.opener);
    });
    if (found == kEnclosures.end()) return false;
    const size_t end =
        distance_to(found->closer, found->opener.size(), closers_.at(static_cast<size_t>(found - kEnclosures.begin())));
    // What opens in the middle of a line must close in the same paragraph, or a stray `%%` would hide all that follows.
    if (end == rest_.size() || (!starts_line && distance_to("\n\n", 0, paragraph_end_) < end)) return false;
    if (found->is_kept) kept_ += rest_.substr(0, end + found->closer.size());
    rest_.remove_prefix(end + found->closer.size());
    return true;
  }

  /// Logseq's `((reference))` to a block, and Obsidian's `^id` at the end of one.
  bool read_block_id() {
    static const RE2 reference(R"(\(\([[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\)\))");
    static const RE2 id(R"((?m)\^[[:alnum:]-]{6,}$)");
    if (rest_.starts_with("((")) return RE2::Consume(&rest_, reference);
    return rest_.front() == '^' && is_blank(tail_of(kept_, 1)) && RE2::Consume(&rest_, id);
  }

  std::string_view rest_;
  std::string kept_;
  /// The last list item, by where it starts in `kept_`.
  struct Item {
    size_t offset = 0, indentation = 0;
  } item_;
  bool is_in_list_ = false;
  bool may_be_code_ = true;
  std::array<const char*, kEnclosures.size()> closers_{};
  const char* paragraph_end_ = nullptr;
};

bool is_base64_digit(char byte) {
  return is_digit(byte) || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '+' || byte == '/' ||
         byte == '=';
}

/// The end of the run of base64's digits at `begin`. It goes on over lines that hold nothing else.
size_t base64_end(std::string_view text, size_t begin) {
  constexpr size_t kShortestLine = 60;
  const auto run_end = [&](size_t from) {
    return static_cast<size_t>(std::ranges::find_if_not(text.substr(from), is_base64_digit) - text.begin());
  };
  size_t end = run_end(begin);
  while (end - begin >= kShortestLine && text.substr(end).starts_with('\n')) {
    begin = std::min(text.find_first_not_of("\n \t", end), text.size());
    const size_t next = run_end(begin);
    if (next - begin < kShortestLine && (next == begin || text[next - 1] != '=')) break;
    end = next;
  }
  return end;
}

/// Paths and identifiers have few capitals, and hashes have letters of one case.
bool looks_encoded(std::string_view run) {
  const auto capitals = static_cast<size_t>(std::ranges::count_if(run, [](char c) { return c >= 'A' && c <= 'Z'; }));
  return 4 * capitals >= run.size() && std::ranges::any_of(run, [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

bool is_editor_property(std::string_view name) {
  static const RE2 known(
      // Obsidian, its plugins, and site generators.
      R"((?i)css-?class(?:es)?|obsidian\w+|publish|permalink|slug|share_(?:link|updated)|uu?id|guid|sticker|)"
      R"((?:note)?icon(?:color)?|banner(?:[-_]\w+)?|(?:dg|sr|excalidraw|kanban|mindmap|ls|hl|query)-[\w-]+|)"
      R"(dgPassFrontmatter|sidebar_\w+|nav_order|)"
      // Logseq.
      R"(id|collapsed|heading|background-color|filters|public|exclude-from-graph-view|logseq\.[\w.-]+|)"
      R"(template(?:-including-parent)?|(?:created|updated)-at|card-(?:last-\w+|repeats|ease-factor|next-schedule))");
  return RE2::FullMatch(name, known);
}

std::string without_markup(std::string_view text) {
  static const RE2 blank_lines(R"(\n{3,})");
  std::string kept = MarkupFilter(text).run();
  if (kept.size() < text.size()) RE2::GlobalReplace(&kept, blank_lines, "\n\n");
  return kept;
}

std::string without_link_targets(std::string_view text) {
  // The groups are what is kept: a code span, or the words of a link.
  static const RE2 link(
      R"((`[^`\n]+`))"
      R"(|!\[\[[^\[\]\n]+\.[[:alpha:]][[:alnum:]]{1,9}(?:[|#][^\[\]\n]*)?\]\])"
      R"(|!?\[([^\[\]\n]*)\]\((?:[^()\n/.:#]*[/.:#](?:[^()\n]|\([^()\n]*\))*)\))"
      R"(|(?m:^ {0,3}\[[^\]\n^]+\]: +\S*[/.:]\S*(?: +".*")?$)|\{:height \d+, :width \d+\})"
      R"(|</?(?:a|img|iframe|video|audio|source|span|div|font|mark|p|br|center|t[dhr]|table)(?:\s[^<>]*=[^<>]*)?\s*/?>)");
  if (text.find_first_of("[<") == text.npos) return std::string(text);
  std::string kept;
  auto done = text.begin();
  for (const std::string_view piece : split_around_code(text)) {
    std::string prose(piece);
    // The second pass is for an image inside a link.
    if (RE2::GlobalReplace(&prose, link, R"(\1\2)") > 0) RE2::GlobalReplace(&prose, link, R"(\1\2)");
    kept.append(done, piece.begin()).append(prose);
    done = piece.end();
  }
  return kept;
}

std::string without_encoded_data(std::string text, size_t shortest) {
  static const RE2 uri(R"re(\bdata:\w+/[\w.+-]+(?:;[\w=.-]+)*,[^\s)"'>`]{32,})re");
  if (text.contains("data:")) RE2::GlobalReplace(&text, uri, "data:…");
  if (text.size() < shortest) return text;
  std::string kept;
  size_t done = 0;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = base64_end(text, begin);
    if (end - begin < shortest || !looks_encoded(std::string_view(text).substr(begin, end - begin))) continue;
    kept.append(text, done, begin - done).append("…");
    done = end;
  }
  if (done == 0) return text;
  return kept.append(text, done);
}

}  // namespace memoor
