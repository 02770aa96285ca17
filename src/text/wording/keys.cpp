// Each key hashes a statement without the part that may differ under one rule of paraphrase.cpp or clash.cpp.

#include "support/text.hpp"
#include "text/wording.hpp"
#include "text/wording/lexicon.hpp"
#include "text/wording/term_reader.hpp"

namespace memoor {
namespace {

using wording::Phrase, wording::TermType, wording::Term;
using Use = WordingKey::Use;

/// A text with more values than this is keyed by its last ones.
constexpr size_t kMaxValues = 6;
/// The most terms that an attribute's value and the word after it can take at the end of a statement.
constexpr size_t kLongestEnding = 5;

enum class KeyRule : uint8_t { words, negation, value, ending, terms };

uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>{}(text); }

uint64_t combine(uint64_t first, uint64_t second) {
  const uint64_t mixed = (first ^ (first >> 31) ^ second) * 0x9E37'79B9'7F4A'7C15 + first;
  return mixed ^ (mixed >> 29);
}

uint64_t combine(uint64_t hash, Phrase terms) {
  for (const Term& term : terms) hash = combine(hash, hash_of(term.key));
  return hash;
}

uint64_t unordered_hash(Phrase terms) {
  uint64_t sum = 0;
  for (const Term& term : terms) sum += hash_of(term.key);
  return sum;
}

uint64_t hash_without_negation(uint64_t hash, Phrase claim) {
  for (const Term& term : claim) {
    const bool negates = term.type == TermType::negation || term.key == "must" || term.key == "can";
    if (!negates) hash = combine(hash, wording::has_opposite(term.key) ? 0 : hash_of(term.key));
  }
  return hash;
}

/// Whether the value of a single-valued attribute may start at this term.
bool may_start_value(Phrase claim, size_t at) {
  const auto introduces_value = [](const Term& term) {
    return term.type == TermType::attribute || term.key == "live" || term.key == "based" || term.key == "hosted" ||
           term.key == "surname" || term.key == "work";
  };
  return claim[at].connector == wording::Connector::be ||
         std::ranges::any_of(claim.first(at).last(std::min<size_t>(at, 4)), introduces_value);
}

}  // namespace

std::vector<WordingKey> wording_keys(std::string_view text, uint64_t seed) {
  const auto seed_for = [&](KeyRule rule) { return combine(seed, static_cast<uint64_t>(rule) + 1); };
  text = trim(text);
  std::vector<WordingKey> keys = {{combine(seed_for(KeyRule::words), hash_of(folded_words(text)))}};
  const wording::Terms terms = text.size() <= wording::kLongestStatement ? wording::read_terms(text) : wording::Terms();
  if (terms.empty()) return keys;
  keys.push_back({combine(seed_for(KeyRule::terms), unordered_hash(terms))});

  const wording::Terms claim_terms = wording::claim_of(terms);
  const Phrase claim = claim_terms;
  keys.push_back({hash_without_negation(seed_for(KeyRule::negation), claim), Use::clash});
  if (wording::is_past_event(claim)) return keys;
  for (size_t end = claim.size(), values = 0; end > 0 && values < kMaxValues;) {
    size_t start = end;
    while (start > 0 && claim[start - 1].is_value()) --start;
    if (start < end) {
      keys.push_back(
          {combine(combine(combine(seed_for(KeyRule::value), claim.first(start)), 0), claim.subspan(end)), Use::clash});
      ++values;
    }
    end = std::min(start, end - 1);
  }
  const bool is_announced = wording::has(terms, TermType::change);
  for (size_t at = std::max(claim.size(), kLongestEnding + 1) - kLongestEnding; at < claim.size(); ++at) {
    keys.push_back({combine(seed_for(KeyRule::ending), claim.first(at)),
                    is_announced || may_start_value(claim, at) ? Use::clash : Use::clash_if_older});
  }
  return keys;
}

}  // namespace memoor
