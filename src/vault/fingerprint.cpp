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

/// The letters of each sentence, outside headings and marks such as `private:: true`.
std::vector<std::string> sentence_letters(std::string_view text) {
  static const RE2 sentence("([^.!?;。！？；]+)"), heading(R"(#+\s.*)");
  std::vector<std::string> sentences;
  for (std::string_view line : split_at_line_ends(text)) {
    if (RE2::FullMatch(line, heading) || privacy_of_properties({&line, 1}) != Privacy::open) continue;
    for (std::string_view next; RE2::FindAndConsume(&line, sentence, &next);) {
      if (std::string letters = letters_of(next); !letters.empty()) sentences.push_back(std::move(letters));
    }
  }
  return sentences;
}

}  // namespace

Digest digest_of(std::string_view text) { return std::stoll(sha256(text).substr(0, 15), nullptr, 16); }

Fingerprint fingerprint_of(const Record& record) {
  // A note may consist only of properties.
  const std::string& text = record.content.empty() ? record.other_fields : record.content;
  Fingerprint fingerprint;
  if (const std::string all = letters_of(text); !all.empty())
    fingerprint.whole = digest_of(record.user_id + "\n\n" + all);
  const std::vector<std::string> sentences = sentence_letters(text);
  const auto is_short = [](const std::string& letters) { return letters.size() < kShortestSentence; };
  for (size_t at = 0; at < sentences.size(); ++at) {
    // A short sentence, such as a word in a list, is distinctive only together with the short sentences after it.
    std::string letters = sentences[at];
    for (size_t next = at + 1; is_short(letters) && next < sentences.size() && is_short(sentences[next]); ++next) {
      letters += sentences[next];
    }
    if (!is_short(letters)) fingerprint.sentences[digest_of(record.user_id + "\n" + letters)] = sentences[at].size();
  }
  return fingerprint;
}

}  // namespace memoor::vault
