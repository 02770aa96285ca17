#include "search/index/analyzer.hpp"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "search/index/fts5.hpp"
#include "search/index/letter_forms.hpp"
#include "search/rank/parameters.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }

// Stop words, stemming and segmentation for English and Chinese. All text given to these is already case-folded.

constexpr std::string_view kStopWords =
    "a about after again all also am an and any anything are aren as at be because been before being both but by can "
    "could couldn did didn do does doesn doing don done during each either else for from had hadn has hasn have haven "
    "having he her here hers herself him himself his how i if in into is isn it its itself just let ll m me might "
    "mine more most much must my myself no nor not now of on once only or other our ours re s shall she should "
    "shouldn so some something such t than that the their theirs them themselves then there these they this those to "
    "too us ve very was wasn we were weren what when where whether which while who whom whose why will with would "
    "wouldn you your yours yourself "
    "bye cheers goodbye hello hey hi ok okay please sorry tell thank thanks yeah yes "
    "的 地 得 了 着 过 吗 呢 吧 啊 呀 嘛 哦 嗯 哈 啦 是 在 有 和 与 及 或 而 但 就 都 也 还 又 再 很 把 被 给 对 从 向 "
    "为 以 于 之 其 所 "
    "我 你 您 他 她 它 这 那 哪 谁 啥 几 个 些 请 帮 要 会 能 想 让 不 没 好 一 中 里 时 等 来 去 做 "
    "我们 你们 他们 她们 它们 咱们 自己 我的 你的 他的 她的 我是 你是 我在 我有 我要 我想 我能 帮我 给我 这个 那个 "
    "这些 那些 这样 那样 "
    "这里 那里 这是 什么 为什么 怎么 怎样 怎么样 如何 为何 哪个 哪些 哪里 哪儿 哪位 哪种 哪一 多少 几个 是否 是不是 "
    "有没有 没有 不是 时候 "
    "可以 能否 应该 一下 一个 一些 一般 以及 或者 还是 但是 因为 所以 如果 然后 关于 已经 就是 的是 都是 是在 是谁 "
    "告诉 请问 "
    "你好 您好 嗨 哈哈 好的 谢谢 多谢 感谢 再见 拜拜 麻烦";

// Each entry is a base form and then its irregular ones. Forms that are common words of their own are left out.
constexpr std::string_view kIrregularForms =
    "become became,begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,"
    "child children,choose chose chosen,come came,draw drew drawn,drink drank drunk,drive drove driven,"
    "eat ate eaten,fall fell fallen,feed fed,feel felt,fight fought,find found,fly flew flown,foot feet,"
    "forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go went gone goes,grow grew grown,"
    "hear heard,hide hid hidden,hold held,keep kept,know knew known,lead led,learn learnt,lend lent,lose lost,"
    "make made,man men,mean meant,meet met,mouse mice,pay paid,ride rode ridden,run ran,say said,see saw seen,"
    "seek sought,sell sold,send sent,sing sang sung,sit sat,sleep slept,speak spoke spoken,spend spent,"
    "stand stood,steal stole stolen,swim swam,take took taken,teach taught,think thought,throw threw thrown,"
    "tooth teeth,understand understood,wake woke,wear wore worn,win won,woman women,write wrote written";

std::string_view base_form(std::string_view word) {
  static const auto kBases = [] {
    std::unordered_map<std::string_view, std::string_view> bases;
    for (const std::string_view entry : split(kIrregularForms, ',')) {
      const auto forms = split(entry, ' ');
      for (const std::string_view form : forms) bases.emplace(form, forms.front());
    }
    return bases;
  }();
  const auto found = kBases.find(word);
  return found == kBases.end() ? word : found->second;
}

/// SQLite's Porter stemmer, which can only be reached through a connection.
class Porter {
 public:
  Porter() {
    sqlite3_open(":memory:", &connection_);
    fts5_api* api = fts5_of(connection_);
    void* context = nullptr;
    const char* splitter = "ascii";
    api->xFindTokenizer(api, "porter", &context, &methods_);
    methods_.xCreate(context, &splitter, 1, &tokenizer_);
  }
  Porter(const Porter&) = delete;
  ~Porter() {
    methods_.xDelete(tokenizer_);
    sqlite3_close(connection_);
  }

  std::string stem(std::string_view word) const {
    std::string result;
    methods_.xTokenize(tokenizer_, &result, FTS5_TOKENIZE_DOCUMENT, word.data(), static_cast<int>(word.size()),
                       [](void* target, int, const char* token, int size, int, int) {
                         static_cast<std::string*>(target)->assign(token, static_cast<size_t>(size));
                         return SQLITE_OK;
                       });
    return result;
  }

 private:
  sqlite3* connection_ = nullptr;
  fts5_tokenizer methods_{};
  Fts5Tokenizer* tokenizer_ = nullptr;
};

/// Whether a word says nothing about a question's topic: grammar, question words and pleasantries.
bool is_stop_word(std::string_view word) {
  static const auto kWords = std::ranges::to<std::unordered_set>(split(kStopWords, ' '));
  return kWords.contains(word);
}

/// One form for an English word's inflections, irregular ones included. Other words come back as they are.
std::string stem(std::string_view word) {
  if (!std::ranges::all_of(word, is_lower)) return std::string(word);
  thread_local const Porter porter;
  return porter.stem(base_form(word));
}

/// Divides a run of Chinese, Japanese or Korean characters into words.
std::vector<std::string_view> segment(std::string_view run) {
  UErrorCode status = U_ZERO_ERROR;
  thread_local const icu::LocalUBreakIteratorPointer breaks(ubrk_open(UBRK_WORD, "zh", nullptr, 0, &status));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length is passed too.
  const icu::LocalUTextPointer text(utext_openUTF8(nullptr, run.data(), std::ssize(run), &status));
  ubrk_setUText(breaks.getAlias(), text.getAlias(), &status);
  std::vector<std::string_view> words;
  for (int32_t begin = 0, end = 0; (end = ubrk_next(breaks.getAlias())) != UBRK_DONE; begin = end) {
    words.push_back(run.substr(static_cast<size_t>(begin), static_cast<size_t>(end - begin)));
  }
  return words;
}

// Cutting a text into terms.

/// Marks where the case changes in `camelCase`, because case folding would hide that.
constexpr char kCaseBreak = '\x1f';
constexpr std::string_view kJoiners = "._-/:@";
constexpr size_t kMaxTermBytes = 120;

/// How a term came from the text.
enum class Role { word, part, stop_word };
using Emit = std::function<void(std::string term, Role role)>;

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

bool is_ascii(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char byte) { return byte >= 0x80; });
}

/// The terms of the words that have accents. `mẹ` and `thé` are no stop words, although `me` and `the` are.
std::unordered_set<std::string> accented_terms(std::string_view text) {
  std::unordered_set<std::string> terms;
  if (is_ascii(text)) return terms;
  const auto keep = [&](const std::string& word, Role) {
    if (!is_ascii(word)) terms.insert(stem(plain_letters(word)));
  };
  scan(fold(text), keep, [](std::string_view, const Emit&) {});
  return terms;
}

}  // namespace

std::string normalize(std::string_view text) {
  const std::string marked = mark_case_breaks(text);
  return is_ascii(marked) ? ascii_lower(marked) : plain_letters(fold(marked));
}

std::vector<std::string> index_terms(std::string_view text) {
  std::vector<std::string> terms;
  scan(normalize(text), [&](std::string term, Role) { terms.push_back(std::move(term)); }, emit_characters_and_pairs);
  return terms;
}

bool is_mostly_chinese(std::string_view text) {
  // One such character says about as much as three letters.
  int balance = 0;
  for (size_t offset = 0; offset < text.size();) {
    const char32_t character = next_char(text, offset);
    balance += is_unspaced(character) ? 3 : is_letter(character) ? -1 : 0;
  }
  return balance > 0;
}

std::vector<QueryTerm> query_terms(std::string_view text) { return query_terms(text, text); }

std::vector<QueryTerm> query_terms(std::string_view text, std::string_view typed) {
  std::vector<QueryTerm> terms;
  std::unordered_map<std::string, size_t> positions;
  const std::unordered_set<std::string> accented = accented_terms(typed);
  const auto keep = [&](std::string term, Role role) {
    if (role == Role::stop_word && !accented.contains(term)) return;
    const auto [position, is_new] = positions.emplace(term, terms.size());
    if (is_new) terms.push_back({std::move(term), kWordPartWeight, false});
    if (role != Role::part) terms[position->second] = {position->first, 1, true};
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
