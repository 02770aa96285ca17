#include "record/markdown.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "record/policy.hpp"
#include "record/yaml.hpp"
#include "support/names.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor {
namespace {

constexpr auto kNone = std::string_view::npos;

bool is_only(std::string_view line, std::string_view mark) { return line.starts_with(mark) && trim(line) == mark; }
bool is_rule(std::string_view line) { return is_only(line, "---"); }

bool is_conflict_marker(std::string_view line, std::string_view mark) {
  return line.starts_with(mark) && (line.size() == mark.size() || is_blank(line.substr(mark.size(), 1)));
}
bool opens_conflict(std::string_view line) { return is_conflict_marker(line, "<<<<<<<"); }
bool closes_conflict(std::string_view line) { return is_conflict_marker(line, ">>>>>>>"); }

/// The header that a `---` opens, if another `---` closes it before any paragraph of prose or code block.
std::optional<Header> closed_header(Lines lines, size_t opener) {
  bool has_blank = false, has_key = false, has_prose = false, has_id = false;
  for (size_t at = opener + 1; at < lines.size(); ++at) {
    const std::string_view line = lines[at];
    if (is_rule(line) || is_only(line, "...")) {
      const bool opens_next = has_blank && at + 1 < lines.size() && is_id_line(lines[at + 1]);
      if (opens_next || (has_prose && !has_key)) break;
      return Header{opener, {opener + 1, at}, true, has_id};
    }
    const YamlLine kind = kind_of_line(line);
    if (kind == YamlLine::prose && (has_blank || read_fence(line))) break;
    has_blank = has_blank || kind == YamlLine::blank;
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

/// Git marks conflicts inside code too, and a fence that was left open can turn a header's `privacy` line into code.
bool counts_inside_code(std::string_view line) {
  return opens_conflict(line) || closes_conflict(line) || asks_for_privacy(line);
}

/// Whether a word is one of `words`, in any case and perhaps with a typing mistake.
bool resembles(std::string_view typed, std::initializer_list<std::string_view> words) {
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
                       resembles(key, {"private", "privacy", "sensitive", "confidential", "私密", "隐私", "保密"}) &&
                       resembles(value, {"true", "yes", "private", "是", "私密"});
  return is_mark ? Privacy::sensitive : Privacy::open;
}

bool is_structure(std::string_view line) {
  return is_rule(line) || counts_inside_code(line) || read_fence(line) || privacy_of_line(line) != Privacy::open;
}

/// Whether a code block holds a record's header by accident. An example of a record is taken to be on purpose if all
/// fences are paired, and the header either starts the block or has no key that limits access.
bool hides_header(Lines lines, LineRange block, bool page_has_unpaired_fence) {
  static const RE2 access_key(R"re((?i)["']?(?:user[-_ ]id|scope|domain|privacy|private)["']?\s*:.*)re");
  const std::string_view opener = read_fence(lines[block.first])->marks;
  const Lines inside = LineRange{block.first + 1, block.last - 1}.of(lines);
  bool has_record = false, limits_access = false, is_unpaired = page_has_unpaired_fence;
  for (size_t at = 0; at < inside.size(); ++at) {
    const auto fence = read_fence(inside[at]);
    is_unpaired = is_unpaired || (fence && fence->marks.starts_with(opener));
    const auto header = is_rule(inside[at]) ? closed_header(inside, at) : std::nullopt;
    if (!header || !header->has_id) continue;
    has_record = true;
    limits_access = limits_access || std::ranges::any_of(header->yaml.of(inside),
                                                         [](auto line) { return RE2::FullMatch(line, access_key); });
  }
  return has_record && (is_unpaired || (limits_access && !is_rule(inside.front())));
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
    if (!opens && !closes && !is_only(lines[at], "=======")) continue;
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
  static const RE2 negative("(?i)|false|no?|off|0|none|null|~|public|internal|否|不|公开|[{<][{%].*");
  constexpr std::array<std::string_view, 1> kName = {"private"};
  const bool says_private = RE2::FullMatch(value, mark) || is_mistyped(value, "private");
  const Privacy named = says_private ? Privacy::sensitive : parse_privacy(value).value_or(Privacy::open);
  // Any value but a clear "no" may be a mistyped "yes".
  if (RE2::FullMatch(key, mark))
    return RE2::FullMatch(value, negative) ? Privacy::open : std::max(named, Privacy::sensitive);
  if (resembles(key, {"visibility", "可见性"})) return named >= Privacy::sensitive ? named : Privacy::open;
  const bool is_mark = (parse_flag(value) == true || is_mistyped(value, "true")) &&
                       (resembles(key, {"sensitive", "confidential"}) || closest_name(kName, key));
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

std::vector<size_t> find_header_hiding_fences(Lines lines) {
  const std::vector<LineRange> blocks = find_code_blocks(lines);
  // After one missing fence, every later fence is paired wrongly, and the last one has no partner.
  const auto is_closer = [](std::string_view line) { return read_fence(line).value_or(Fence()).can_close; };
  const bool has_unpaired = !blocks.empty() && std::ranges::any_of(lines.subspan(blocks.back().last), is_closer);
  std::vector<size_t> starts;
  for (const LineRange& block : blocks) {
    if (hides_header(lines, block, has_unpaired && !is_rule(lines[block.first + 1]))) starts.push_back(block.first);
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

std::string escape_content(std::string_view content, Fences fences) {
  const auto lines = split_at_line_ends(content);
  // The rest of the page is unknown here, so assume that it has an unpaired fence.
  const auto may_hide_header = [&](LineRange block) {
    return hides_header(lines, block, !is_rule(lines[block.first + 1]));
  };
  const bool keeps_fences = fences == Fences::keep && std::ranges::none_of(lines, counts_inside_code) &&
                            std::ranges::none_of(find_code_blocks(lines), may_hide_header);
  const std::vector<bool> fenced = keeps_fences ? fenced_lines(lines) : std::vector<bool>(lines.size());
  // Three dashes can open a header only at the top or above an `id:` line. Elsewhere they need no escape.
  const auto last_id = std::ranges::find_last_if(lines, is_id_line).begin();
  const size_t last_opener = last_id == lines.end() ? 0 : static_cast<size_t>(last_id - lines.begin());

  std::string escaped;
  escaped.reserve(content.size());
  for (size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = lines[at];
    const bool needs_escape = is_rule(line) ? at <= last_opener : is_structure(line) || is_escaped(line);
    if (at > 0) escaped += '\n';
    if (needs_escape && !fenced[at]) escaped += '\\';
    escaped += line;
  }
  return escaped;
}

std::string unescape_content(Lines lines) {
  if (std::ranges::none_of(lines, is_escaped)) return normalize_content(text_of(lines));
  const std::vector<bool> fenced = fenced_lines(lines);
  std::string content;
  for (size_t at = 0; at < lines.size(); ++at) {
    content.append(lines[at].substr(!fenced[at] && is_escaped(lines[at]) ? 1 : 0)).push_back('\n');
  }
  return normalize_content(content);
}

}  // namespace memoor
