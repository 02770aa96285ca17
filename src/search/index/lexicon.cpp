#include "search/index/lexicon.hpp"

#include <unicode/normalizer2.h>
#include <unicode/translit.h>
#include <unicode/ubrk.h>
#include <unicode/utext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "search/index/fts5.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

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

constexpr char32_t kFirstHan = 0x4e00;
constexpr char32_t kLastHan = 0x9fff;

/// ICU takes microseconds a character, so each result is cached.
char32_t simplified(char32_t character) {
  static std::array<std::atomic<char32_t>, kLastHan - kFirstHan + 1> known;
  auto& answer = known[character - kFirstHan];
  if (answer == 0) {
    static Mutex mutex;  // Guards the converter, which is not thread-safe.
    const Lock lock(mutex);
    UErrorCode status = U_ZERO_ERROR;
    // Never freed, since other threads may still be searching while the program exits.
    static const auto* const kConverter = icu::Transliterator::createInstance("Hant-Hans", UTRANS_FORWARD, status);
    icu::UnicodeString text(static_cast<UChar32>(character));
    kConverter->transliterate(text);
    answer = static_cast<char32_t>(text.char32At(0));
  }
  return answer;
}

char32_t without_accents(char32_t letter) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString parts;
  const bool accented = icu::Normalizer2::getNFDInstance(status)->getDecomposition(static_cast<UChar32>(letter), parts);
  return accented ? static_cast<char32_t>(parts.char32At(0)) : letter;
}

}  // namespace

bool is_stop_word(std::string_view word) {
  static const auto kWords = [] {
    const auto words = split(kStopWords, ' ');
    return std::unordered_set(words.begin(), words.end());
  }();
  return kWords.contains(word);
}

std::string stem(std::string_view word) {
  if (!std::ranges::all_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; })) return std::string(word);
  thread_local const Porter porter;
  return porter.stem(base_form(word));
}

char32_t plain_form(char32_t character) {
  if (character >= kFirstHan && character <= kLastHan) return simplified(character);
  const bool latin = (character >= 0xc0 && character < 0x250) || (character >= 0x1e00 && character < 0x1f00);
  return latin ? without_accents(character) : character;
}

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

}  // namespace memoor::search
