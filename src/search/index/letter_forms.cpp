#include "search/index/letter_forms.hpp"

#include <unicode/coll.h>
#include <unicode/normalizer2.h>
#include <unicode/translit.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <unordered_map>

#include "support/mutex.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

constexpr char32_t kFirstHan = 0x4e00;
constexpr char32_t kLastHan = 0x9fff;

// ICU takes microseconds a character, so each result is cached. Its objects are never freed, since other threads may
// still be searching while the program exits.

icu::UnicodeString transliterated(char32_t character, const icu::Transliterator& converter) {
  static Mutex mutex;  // Guards the converters, which are not thread-safe.
  const Lock lock(mutex);
  icu::UnicodeString text(static_cast<UChar32>(character));
  converter.transliterate(text);
  return text;
}

const icu::Transliterator* make_converter(const char* name) {
  UErrorCode status = U_ZERO_ERROR;
  return icu::Transliterator::createInstance(name, UTRANS_FORWARD, status);
}

char32_t simplified(char32_t character) {
  static std::array<std::atomic<char32_t>, kLastHan - kFirstHan + 1> known;
  auto& answer = known[character - kFirstHan];
  if (answer == 0) {
    static const auto* const kConverter = make_converter("Hant-Hans");
    answer = static_cast<char32_t>(transliterated(character, *kConverter).char32At(0));
  }
  return answer;
}

/// Whether ICU's rules for searching take two texts for the same letters.
bool are_same_letters(const icu::UnicodeString& one, const icu::UnicodeString& other) {
  static const auto* const kCollator = [] {
    UErrorCode status = U_ZERO_ERROR;
    icu::Collator* collator = icu::Collator::createInstance("und@collation=search", status);
    collator->setStrength(icu::Collator::PRIMARY);
    return collator;
  }();
  UErrorCode status = U_ZERO_ERROR;
  return kCollator->compare(one, other, status) == UCOL_EQUAL;
}

struct LetterForm {
  std::string plain;
  /// Whether it is a letter of a script whose marks people leave out. In others, such as Thai, marks spell the word.
  bool takes_accents = false;
  /// Whether it is an accent if it follows such a letter.
  bool is_accent = false;
};

LetterForm find_form(char32_t character) {
  constexpr std::array kAccented = {USCRIPT_LATIN, USCRIPT_GREEK, USCRIPT_CYRILLIC, USCRIPT_ARABIC, USCRIPT_HEBREW};
  const auto code = static_cast<UChar32>(character);
  UErrorCode status = U_ZERO_ERROR;
  const UScriptCode script = uscript_getScript(code, &status);
  const bool is_mark = (U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_LM_MASK)) != 0;
  icu::UnicodeString text(code), parts;
  LetterForm form{.takes_accents = std::ranges::contains(kAccented, script),
                  .is_accent = is_mark && are_same_letters(text, {})};
  if (script == USCRIPT_LATIN) {
    // This also knows the letters that do not decompose, such as `ø`, `đ` and `ı`.
    static const auto* const kConverter = make_converter("Latin-ASCII");
    text = transliterated(character, *kConverter).foldCase();
  } else if (form.takes_accents && icu::Normalizer2::getNFDInstance(status)->getDecomposition(code, parts)) {
    if (const icu::UnicodeString base(parts.char32At(0)); are_same_letters(text, base)) text = base;
  }
  text.toUTF8String(form.plain);
  return form;
}

const LetterForm& form_of(char32_t character) {
  constexpr size_t kMaxCached = 4'000;
  thread_local std::unordered_map<char32_t, LetterForm> known;
  if (const auto found = known.find(character); found != known.end()) return found->second;
  if (known.size() == kMaxCached) known.clear();
  return known.emplace(character, find_form(character)).first->second;
}

}  // namespace

std::string plain_letters(std::string_view folded) {
  std::string plain;
  plain.reserve(folded.size());
  bool takes_accents = false;
  for (size_t offset = 0; offset < folded.size();) {
    const char32_t character = next_char(folded, offset);
    if (character < 0x80) {
      plain += static_cast<char>(character);
      takes_accents = true;
    } else if (character >= kFirstHan && character <= kLastHan) {
      append_char(plain, simplified(character));
      takes_accents = false;
    } else if (const LetterForm& form = form_of(character); !form.is_accent || !takes_accents) {
      plain += form.plain;
      takes_accents = form.takes_accents;
    }
  }
  return plain;
}

}  // namespace memoor::search
