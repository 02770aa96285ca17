#include "vault/fingerprint.hpp"

#include <re2/re2.h>

#include "record/markdown.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

constexpr size_t kShortestSentence = 8;

std::string letters_of(std::string_view text) {
  std::string letters = ascii_lower(text);
  std::erase_if(letters, [](char byte) {
    return static_cast<uint8_t>(byte) < 0x80 && !is_digit(byte) && (byte < 'a' || byte > 'z');
  });
  return letters;
}

}  // namespace

Digest digest_of(std::string_view text) { return std::stoll(sha256(text).substr(0, 15), nullptr, 16); }

Fingerprint fingerprint_of(const Record& record) {
  static const RE2 sentence("([^.!?;。！？；]+)"), heading(R"(#+\s.*)");
  // A note may be all properties.
  const std::string& text = record.content.empty() ? record.other_fields : record.content;
  Fingerprint fingerprint;
  if (const std::string all = letters_of(text); !all.empty())
    fingerprint.whole = digest_of(record.user_id + "\n\n" + all);
  for (std::string_view line : split_at_line_ends(text)) {
    if (RE2::FullMatch(line, heading)) continue;
    for (std::string_view next; RE2::FindAndConsume(&line, sentence, &next);) {
      const std::string letters = letters_of(next);
      if (letters.size() >= kShortestSentence)
        fingerprint.sentences[digest_of(record.user_id + "\n" + letters)] = letters.size();
    }
  }
  return fingerprint;
}

}  // namespace memoor::vault
