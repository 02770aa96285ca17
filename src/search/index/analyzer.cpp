#include "search/index/analyzer.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "search/index/lexicon.hpp"
#include "search/rank/weights.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

/// Marks where the case changes in `camelCase`, because case folding would hide that.
constexpr char kCaseBreak = '\x1f';
constexpr std::string_view kJoiners = "._-/:@";
constexpr size_t kMaxTermBytes = 120;

/// How a term came from the text.
enum class Role { word, part, stop_word };
using Emit = std::function<void(std::string term, Role role)>;

bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }

std::string mark_case_breaks(std::string_view text) {
  std::string marked;
  for (size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && is_upper(text[at])) {
      const bool ends_acronym =
          is_upper(text[at - 1]) && at + 2 < text.size() && is_lower(text[at + 1]) && is_lower(text[at + 2]);
      if (is_lower(text[at - 1]) || ends_acronym) marked += kCaseBreak;
    }
    marked += text[at] == '\\' ? '/' : text[at];
  }
  return marked;
}

bool is_unspaced(char32_t character) { return is_cjk(character) || character == U'ー'; }

bool is_letter(char32_t character) {
  return (U_GET_GC_MASK(static_cast<UChar32>(character)) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0 &&
         !is_unspaced(character);
}

/// The end of the run of characters from `offset` that `belongs` accepts.
size_t run_end(std::string_view text, size_t offset, bool (*belongs)(char32_t)) {
  for (size_t next = offset; next < text.size() && belongs(next_char(text, next));) offset = next;
  return offset;
}

/// The end of a word such as `kiln`, `getUser`, `v2.4.1` or `c++`; `begin` if none starts there.
size_t word_end(std::string_view text, size_t begin) {
  size_t end = run_end(text, begin, is_letter);
  if (end == begin) return end;
  while (end + 1 < text.size() &&
         (text[end] == kCaseBreak || (text[end] == '.' && is_digit(text[end - 1]) && is_digit(text[end + 1])))) {
    end = run_end(text, end + 1, is_letter);
  }
  if (is_lower(text[end - 1]) && text.substr(end).starts_with("++")) return end + 2;
  return end == begin + 1 && is_lower(text[begin]) && text.substr(end).starts_with('#') ? end + 1 : end;
}

std::string without_case_breaks(std::string_view text) {
  std::string joined(truncate(text, kMaxTermBytes));
  std::erase(joined, kCaseBreak);
  return joined;
}

/// The word, and its parts if it changes case or goes between letters and digits.
void emit_word(std::string_view word, const Emit& emit) {
  const std::string whole = without_case_breaks(word);
  emit(stem(whole), is_stop_word(whole) ? Role::stop_word : Role::word);
  const auto numeric = [](char byte) { return is_digit(byte) || byte == '.'; };
  for (size_t begin = 0, end = 1; end <= word.size(); ++end) {
    if (end < word.size() && word[end] != kCaseBreak && numeric(word[end]) == numeric(word[end - 1])) continue;
    const std::string part = without_case_breaks(word.substr(begin, end - begin));
    if (part.size() > 1 && part != whole && !is_stop_word(part)) emit(stem(part), Role::part);
    begin = end;
  }
}

/// Emits words joined as in `edge-proxy` or `srv/app.toml`, one by one and as a whole. Gives their end.
size_t emit_compound(std::string_view text, size_t begin, const Emit& emit) {
  const size_t first_end = word_end(text, begin);
  emit_word(text.substr(begin, first_end - begin), emit);
  size_t end = first_end;
  while (end < text.size() && kJoiners.contains(text[end])) {
    const size_t next_end = word_end(text, end + 1);
    if (next_end == end + 1) break;
    emit_word(text.substr(end + 1, next_end - end - 1), emit);
    end = next_end;
  }
  if (end != first_end) emit(without_case_breaks(text.substr(begin, end - begin)), Role::part);
  return end;
}

/// Walks normalised text. Runs of Chinese go to `emit_run`, since documents and questions treat them differently.
void scan(std::string_view text, const Emit& emit, void (*emit_run)(std::string_view, const Emit&)) {
  for (size_t offset = 0; offset < text.size();) {
    const size_t begin = offset;
    const char32_t character = next_char(text, offset);
    if (is_unspaced(character)) {
      offset = run_end(text, offset, is_unspaced);
      emit_run(text.substr(begin, offset - begin), emit);
    } else if (is_letter(character)) {
      offset = emit_compound(text, begin, emit);
    } else if (u_hasBinaryProperty(static_cast<UChar32>(character), UCHAR_EMOJI_PRESENTATION)) {
      emit(std::string(text.substr(begin, offset - begin)), Role::word);
    }
  }
}

std::vector<std::string> characters_of(std::string_view text) {
  std::vector<std::string> characters;
  for (size_t offset = 0; offset < text.size();) append_char(characters.emplace_back(), next_char(text, offset));
  return characters;
}

/// Documents are not segmented, so no word is lost to a wrong guess about where it ends.
void emit_characters_and_pairs(std::string_view run, const Emit& emit) {
  const std::vector<std::string> characters = characters_of(run);
  for (size_t at = 0; at < characters.size(); ++at) {
    if (at + 1 < characters.size()) emit(characters[at] + characters[at + 1], Role::word);
    emit(characters[at], Role::word);
  }
}

/// In a question, word segmentation decides which pairs of characters count as words and which only as parts.
void emit_segmented(std::string_view run, const Emit& emit) {
  std::string previous;
  bool previous_stops = true;
  for (const std::string_view word : segment(run)) {
    const std::vector<std::string> characters = characters_of(word);
    const bool stops = is_stop_word(word) || (characters.size() == 2 && is_stop_word(characters[0]) &&
                                              is_stop_word(characters[1]) && characters[0] == characters[1]);
    if (!previous.empty() && !(stops && previous_stops)) emit(previous + characters.front(), Role::part);
    for (size_t at = 0; at < characters.size() && !stops; ++at) {
      if (at > 0) emit(characters[at - 1] + characters[at], Role::word);
      emit(characters[at], characters.size() == 1 ? Role::word : Role::part);
    }
    previous = characters.back();
    previous_stops = stops;
  }
}

}  // namespace

std::string normalize(std::string_view text) {
  const std::string folded = fold(mark_case_breaks(text));
  std::string plain;
  for (size_t offset = 0; offset < folded.size();) append_char(plain, plain_form(next_char(folded, offset)));
  return plain;
}

std::vector<std::string> index_terms(std::string_view text) {
  std::vector<std::string> terms;
  scan(normalize(text), [&](std::string term, Role) { terms.push_back(std::move(term)); }, emit_characters_and_pairs);
  return terms;
}

std::vector<QueryTerm> query_terms(std::string_view text) {
  std::vector<QueryTerm> terms;
  std::unordered_map<std::string, size_t> positions;
  const auto keep = [&](std::string term, Role role) {
    if (role == Role::stop_word) return;
    const auto [position, is_new] = positions.emplace(term, terms.size());
    if (is_new) terms.push_back({std::move(term), kWordPartWeight, false});
    if (role == Role::word) {
      terms[position->second].weight = 1;
      terms[position->second].is_word = true;
    }
  };
  scan(normalize(text), keep, emit_segmented);
  return terms;
}

double overlap(const std::vector<QueryTerm>& first, const std::vector<QueryTerm>& second) {
  // The same characters can be segmented differently, so a word counts as shared if the other has it in any role.
  double words = 0;
  double shared = 0;
  for (const auto& [own, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    std::unordered_set<std::string_view> present;
    for (const QueryTerm& term : *other) present.insert(term.text);
    for (const QueryTerm& term : *own) {
      words += term.is_word ? 1 : 0;
      shared += term.is_word && present.contains(term.text) ? 1 : 0;
    }
  }
  return words == 0 ? 0 : shared / words;
}

}  // namespace memoor::search
