#include "record/markdown.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "record/policy.hpp"
#include "record/record.hpp"
#include "record/yaml.hpp"
#include "support/fields.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr auto kNone = std::string_view::npos;

bool is_alone(std::string_view line, std::string_view mark) { return line.starts_with(mark) && trim(line) == mark; }
bool is_rule(std::string_view line) { return is_alone(line, "---"); }

bool is_marker(std::string_view line, std::string_view mark) {
  return line.starts_with(mark) && (line.size() == mark.size() || is_blank(line.substr(mark.size(), 1)));
}
bool opens_conflict(std::string_view line) { return is_marker(line, "<<<<<<<"); }
bool closes_conflict(std::string_view line) { return is_marker(line, ">>>>>>>"); }

struct Fence {
  bool tildes = false;
  size_t length = 0;
  /// Only a fence with nothing else on its line can close another.
  bool bare = false;
};

/// A code fence, after at most three spaces or a list item's mark.
std::optional<Fence> fence_of(std::string_view line) {
  const size_t start = line.substr(0, 4).find_first_not_of(" -*+.)0123456789");
  if (start == kNone || (line[start] != '`' && line[start] != '~')) return std::nullopt;
  if (start > 0 && line[start - 1] != ' ') return std::nullopt;
  const bool tildes = line[start] == '~';
  const size_t stop = std::min(line.find_first_not_of(line[start], start), line.size());
  const std::string_view info = line.substr(stop);
  if (stop - start < 3 || (!tildes && info.contains('`'))) return std::nullopt;
  return Fence{tildes, stop - start, is_blank(info) && is_blank(line.substr(0, start))};
}

/// Each code block, fences included. A fence that nothing closes is ordinary text, so that it cannot hide the rest of
/// the page.
std::vector<LineRange> code_blocks(Lines lines) {
  // Going backwards first tells which fences are ever closed, without a search from each.
  std::vector<bool> closable(lines.size());
  std::array<size_t, 2> longest_closer{};
  for (size_t at = lines.size(); at-- > 0;) {
    const auto fence = fence_of(lines[at]);
    if (!fence) continue;
    size_t& longest = longest_closer[fence->tildes ? 1 : 0];
    closable[at] = longest >= fence->length;
    if (fence->bare) longest = std::max(longest, fence->length);
  }

  std::vector<LineRange> blocks;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (!closable[at]) continue;
    const Fence opener = *fence_of(lines[at]);
    const auto closes = [&](const std::optional<Fence>& fence) {
      return fence && fence->bare && fence->tildes == opener.tildes && fence->length >= opener.length;
    };
    const size_t first = at++;
    while (!closes(fence_of(lines[at]))) ++at;
    blocks.push_back({first, at + 1});
  }
  return blocks;
}

std::vector<bool> fenced_lines(Lines lines) {
  std::vector<bool> fenced(lines.size());
  for (const LineRange& block : code_blocks(lines)) {
    for (size_t at = block.first; at < block.last; ++at) fenced[at] = true;
  }
  return fenced;
}

/// The block that a `---` opens, if a later one closes it before any paragraph of prose or code block.
std::optional<Header> closed_header(Lines lines, size_t opener) {
  bool has_gap = false, has_key = false, has_prose = false, has_id = false;
  for (size_t at = opener + 1; at < lines.size(); ++at) {
    const std::string_view line = lines[at];
    if (is_rule(line) || is_alone(line, "...")) {
      const bool opens_next = has_gap && at + 1 < lines.size() && is_id_line(lines[at + 1]);
      if (opens_next || (has_prose && !has_key)) break;
      return Header{opener, {opener + 1, at}, true, has_id};
    }
    const YamlLine kind = kind_of_line(line);
    if (kind == YamlLine::prose && (has_gap || fence_of(line))) break;
    has_gap = has_gap || kind == YamlLine::blank;
    has_key = has_key || kind == YamlLine::key;
    has_prose = has_prose || kind == YamlLine::prose || line.starts_with("- ");
    has_id = has_id || is_id_line(line);
  }
  return std::nullopt;
}

/// The keys that follow a `---` directly, when the line that should close them is missing.
std::optional<Header> unclosed_header(Lines lines, size_t opener) {
  // Under a line of text, three dashes make a heading.
  if (opener > 0 && !is_blank(lines[opener - 1])) return std::nullopt;
  const Lines rest = lines.subspan(opener + 1);
  const auto stop = std::ranges::find_if(
      rest, [](std::string_view line) { return is_blank(line) || kind_of_line(line) == YamlLine::prose; });
  const Lines yaml(rest.begin(), stop);
  if (!std::ranges::contains(yaml, YamlLine::key, kind_of_line)) return std::nullopt;
  return Header{opener, {opener + 1, opener + 1 + yaml.size()}, false, std::ranges::any_of(yaml, is_id_line)};
}

/// Lines that count even in a code block: Git marks conflicts there too, and a fence left open can swallow a header.
bool pierces_fences(std::string_view line) {
  return opens_conflict(line) || closes_conflict(line) || asks_for_privacy(line);
}

/// Whether a word is one of these, or nearly.
bool is_typed_as(std::string_view typed, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return ascii_lower(typed) == word || is_mistyped(typed, word); });
}

Privacy privacy_of_line(std::string_view line) {
  static const RE2 logseq(R"re([\s*-]*([^\s:]+):: *["'\[]*([^\s"'\[\]]+)["'\]]*\s*)re");
  static const RE2 yaml(R"re(\s*["']?(\pL+)["']?\s*[:：]\s*["']?(\pL+)["']?\s*(?:#.*)?)re");
  std::string_view key, value;
  if (line.size() >= 200) return Privacy::open;
  if (RE2::FullMatch(line, logseq, &key, &value)) return privacy_of_property(key, value);
  // With one colon it may be ordinary prose, such as `- Private: yes` in a list of a room's features.
  const bool is_mark = RE2::FullMatch(line, yaml, &key, &value) &&
                       is_typed_as(key, {"private", "privacy", "sensitive", "confidential", "私密", "隐私", "保密"}) &&
                       is_typed_as(value, {"true", "yes", "private", "是", "私密"});
  return is_mark ? Privacy::sensitive : Privacy::open;
}

bool is_structure(std::string_view line) {
  return is_rule(line) || pierces_fences(line) || fence_of(line) || privacy_of_line(line) != Privacy::open;
}

/// Whether a code block holds a record's header by accident. One that shows a record on purpose starts with the header
/// or says nothing of who may see it, and leaves no fence unpaired.
bool is_runaway(Lines lines, LineRange block, bool leaves_fence_open) {
  static const RE2 guard(R"re((?i)["']?(?:user[-_ ]id|scope|domain|privacy|private)["']?\s*:.*)re");
  const Fence opener = *fence_of(lines[block.first]);
  const Lines inside = LineRange{block.first + 1, block.last - 1}.of(lines);
  bool has_record = false, has_guard = false, is_unpaired = leaves_fence_open;
  for (size_t at = 0; at < inside.size(); ++at) {
    const auto fence = fence_of(inside[at]);
    is_unpaired = is_unpaired || (fence && fence->tildes == opener.tildes && fence->length >= opener.length);
    const auto header = is_rule(inside[at]) ? closed_header(inside, at) : std::nullopt;
    if (!header || !header->has_id) continue;
    has_record = true;
    has_guard = has_guard ||
                std::ranges::any_of(header->yaml.of(inside), [](auto line) { return RE2::FullMatch(line, guard); });
  }
  return has_record && (is_unpaired || (has_guard && !is_rule(inside.front())));
}

bool is_escaped(std::string_view line) {
  const size_t backslashes = line.find_first_not_of('\\');
  return backslashes > 0 && backslashes != kNone && is_structure(line.substr(backslashes));
}

bool is_heading(std::string_view text) {
  const size_t level = text.find_first_not_of('#');
  return text.starts_with('#') && (level == kNone || is_blank(text.substr(level, 1)));
}

}  // namespace

std::vector<std::string_view> split_at_line_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const auto* const stop = std::ranges::find_if(text, [](char byte) { return byte == '\n' || byte == '\r'; });
    text.remove_prefix(lines.emplace_back(text.begin(), stop).size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  }
  return lines;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return split_at_line_ends(text);
}

std::string_view text_of(Lines lines) {
  return lines.empty() ? std::string_view() : std::string_view(lines.front().begin(), lines.back().end());
}

bool is_blank(std::string_view line) { return trim(line).empty(); }

Lines without_outer_blanks(Lines lines) {
  while (!lines.empty() && is_blank(lines.front())) lines = lines.subspan(1);
  while (!lines.empty() && is_blank(lines.back())) lines = lines.first(lines.size() - 1);
  return lines;
}

std::string_view line_end_of(std::string_view text) {
  const size_t at = text.find_first_of("\r\n");
  if (at == kNone || text[at] == '\n') return "\n";
  return text.substr(at).starts_with("\r\n") ? "\r\n" : "\r";
}

std::string with_line_ends(std::string_view text, std::string_view line_end) {
  std::string result;
  result.reserve(text.size());
  for (char previous = 0; const char byte : text) {
    if (byte != '\r' && byte != '\n') {
      result += byte;
    } else if (byte == '\r' || previous != '\r') {
      result += line_end;
    }
    previous = byte;
  }
  return result;
}

std::optional<int> first_unreadable_line(std::string_view text) {
  const size_t good = std::min(valid_utf8_length(text), text.find('\0'));
  if (good == text.size()) return std::nullopt;
  return static_cast<int>(split_at_line_ends(text.substr(0, good + 1)).size());
}

std::vector<Header> find_headers(Lines lines) {
  const std::vector<bool> fenced = fenced_lines(lines);
  const auto top = static_cast<size_t>(std::ranges::find_if_not(lines, is_blank) - lines.begin());
  std::vector<Header> headers;
  for (size_t at = top; at < lines.size(); ++at) {
    if (fenced[at] || !is_rule(lines[at])) continue;
    const auto header = closed_header(lines, at).or_else([&] { return unclosed_header(lines, at); });
    if (!header || (!header->has_id && at != top)) continue;
    headers.push_back(*header);
    at = header->body() - 1;
  }
  return headers;
}

std::vector<LineRange> find_conflicts(Lines lines) {
  std::vector<LineRange> conflicts;
  bool open = false;
  size_t divider = kNone;
  for (size_t at = 0; at < lines.size(); ++at) {
    const bool opens = opens_conflict(lines[at]), closes = closes_conflict(lines[at]);
    if (!opens && !closes && !is_alone(lines[at], "=======")) continue;
    if (open && !opens) {
      conflicts.back().last = at + 1;
    } else if (opens || closes) {
      conflicts.push_back({opens ? at : std::min(divider, at), at + 1});
    }
    open = opens || (open && !closes);
    divider = opens || closes ? kNone : at;
  }
  return conflicts;
}

bool asks_for_privacy(std::string_view line) {
  static const RE2 setting(
      R"re((?i)[\s-]*["']?privacy["']?\s*[:：=]\s*["']?(?:sensitive|no[-_ ]upload)["']?\s*(?:#.*)?)re");
  const size_t start = line.find_first_not_of(" \t-\"'");
  return start != kNone && (line[start] == 'p' || line[start] == 'P') && RE2::FullMatch(line, setting);
}

Privacy privacy_of_property(std::string_view key, std::string_view value) {
  static const RE2 mark("(?i)private|privacy|私密|私有|隐私|保密");
  static const RE2 denial("(?i)|false|no?|off|0|none|null|~|public|internal|否|不|公开|[{<][{%].*");
  constexpr std::array<std::string_view, 1> kName = {"private"};
  const bool says_private = RE2::FullMatch(value, mark) || is_mistyped(value, "private");
  const Privacy named = says_private ? Privacy::sensitive : parse_privacy(value).value_or(Privacy::open);
  // Whatever is not a clear no may be a mistyped yes.
  if (RE2::FullMatch(key, mark))
    return RE2::FullMatch(value, denial) ? Privacy::open : std::max(named, Privacy::sensitive);
  if (is_typed_as(key, {"visibility", "可见性"})) return named >= Privacy::sensitive ? named : Privacy::open;
  const bool is_mark = (parse_flag(value) == true || is_mistyped(value, "true")) &&
                       (is_typed_as(key, {"sensitive", "confidential"}) || closest_name(kName, key));
  return is_mark ? Privacy::sensitive : Privacy::open;
}

Privacy privacy_of_properties(Lines lines) {
  Privacy level = Privacy::open;
  std::vector<bool> fenced;
  for (size_t at = 0; at < lines.size(); ++at) {
    const Privacy asked = privacy_of_line(lines[at]);
    if (asked <= level) continue;
    if (fenced.empty()) fenced = fenced_lines(lines);
    if (!fenced[at]) level = asked;
  }
  return level;
}

std::vector<size_t> find_runaway_fences(Lines lines) {
  const std::vector<LineRange> blocks = code_blocks(lines);
  // Once a fence is paired with the wrong one, so are those after it, and the last is left over.
  const auto is_bare_fence = [](std::string_view line) { return fence_of(line).value_or(Fence()).bare; };
  const bool is_left_over = !blocks.empty() && std::ranges::any_of(lines.subspan(blocks.back().last), is_bare_fence);
  std::vector<size_t> starts;
  for (const LineRange& block : blocks) {
    if (is_runaway(lines, block, is_left_over && !is_rule(lines[block.first + 1]))) starts.push_back(block.first);
  }
  return starts;
}

bool has_prose(Lines lines) {
  for (std::string_view rest = trim(text_of(lines)); !rest.empty(); rest = trim(rest)) {
    if (rest.starts_with("<!--")) {
      const size_t stop = rest.find("-->");
      if (stop == kNone) return true;
      rest.remove_prefix(stop + 3);
    } else if (is_heading(rest)) {
      rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
    } else {
      return true;
    }
  }
  return false;
}

bool has_unclosed_fence(Lines lines) {
  const std::vector<bool> fenced = fenced_lines(lines);
  for (size_t at = 0; at < lines.size(); ++at) {
    if (!fenced[at] && fence_of(lines[at])) return true;
  }
  return false;
}

std::string escape_content(std::string_view content, Fences fences) {
  const auto lines = split_at_line_ends(content);
  // What stands below on the page is not known here, so the worst is assumed.
  const auto could_pass_for_runaway = [&](LineRange block) {
    return is_runaway(lines, block, !is_rule(lines[block.first + 1]));
  };
  const bool keeps_fences = fences == Fences::keep && std::ranges::none_of(lines, pierces_fences) &&
                            std::ranges::none_of(code_blocks(lines), could_pass_for_runaway);
  const std::vector<bool> fenced = keeps_fences ? fenced_lines(lines) : std::vector<bool>(lines.size());
  // Three dashes can open a header only at the top or above an `id:` line. The others stay the rules they are.
  const auto last_id = std::ranges::find_last_if(lines, is_id_line).begin();
  const size_t last_opener = last_id == lines.end() ? 0 : static_cast<size_t>(last_id - lines.begin());

  std::string escaped;
  escaped.reserve(content.size());
  for (size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = lines[at];
    const bool misleads = is_rule(line) ? at <= last_opener : is_structure(line) || is_escaped(line);
    if (at > 0) escaped += '\n';
    if (misleads && !fenced[at]) escaped += '\\';
    escaped += line;
  }
  return escaped;
}

std::string unescape_content(Lines lines) {
  if (std::ranges::none_of(lines, is_escaped)) return tidy_content(text_of(lines));
  const std::vector<bool> fenced = fenced_lines(lines);
  std::string content;
  for (size_t at = 0; at < lines.size(); ++at) {
    content.append(lines[at].substr(!fenced[at] && is_escaped(lines[at]) ? 1 : 0)).push_back('\n');
  }
  return tidy_content(content);
}

}  // namespace memoor
