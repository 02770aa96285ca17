// Each key leaves out what one rule of paraphrase.cpp or clash.cpp lets differ.

#include <algorithm>

#include "support/text.hpp"
#include "text/wording.hpp"
#include "text/wording/lexicon.hpp"
#include "text/wording_keys.hpp"

namespace memoor {
namespace {

using wording::Phrase;
using wording::Role;
using wording::Term;
using Use = WordingKey::Use;

/// A text with more values than this is keyed by its last ones.
constexpr size_t kMaxValues = 6;
/// How many terms at the end of a statement an attribute's value, and the word after it, can take.
constexpr size_t kLongestEnding = 5;

enum class KeyRule : uint8_t { words, denial, value, ending, terms };

uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>{}(text); }

uint64_t joined(uint64_t first, uint64_t second) {
  const uint64_t mixed = (first ^ (first >> 31) ^ second) * 0x9E37'79B9'7F4A'7C15 + first;
  return mixed ^ (mixed >> 29);
}

uint64_t joined(uint64_t hash, Phrase terms) {
  for (const Term& term : terms) hash = joined(hash, hash_of(term.key));
  return hash;
}

uint64_t in_any_order(Phrase terms) {
  uint64_t sum = 0;
  for (const Term& term : terms) sum += hash_of(term.key);
  return sum;
}

uint64_t without_denial(uint64_t hash, Phrase claim) {
  for (const Term& term : claim) {
    const bool denies = term.role == Role::negation || term.key == "must" || term.key == "can";
    if (!denies) hash = joined(hash, wording::has_opposite(term.key) ? 0 : hash_of(term.key));
  }
  return hash;
}

/// Whether what starts at this term may be the value of something that has only one.
bool opens_value(Phrase claim, size_t at) {
  const auto leads = [](const Term& term) {
    return term.role == Role::attribute || term.key == "live" || term.key == "based" || term.key == "hosted" ||
           term.key == "surname" || term.key == "work";
  };
  return claim[at].link == wording::Link::be ||
         std::ranges::any_of(claim.first(at).last(std::min<size_t>(at, 4)), leads);
}

}  // namespace

std::vector<WordingKey> wording_keys(std::string_view text, uint64_t seed) {
  const auto under = [&](KeyRule rule) { return joined(seed, static_cast<uint64_t>(rule) + 1); };
  text = trim(text);
  std::vector<WordingKey> keys = {{joined(under(KeyRule::words), hash_of(folded_words(text)))}};
  const wording::Terms terms = text.size() <= wording::kLongestStatement ? wording::read_terms(text) : wording::Terms();
  if (terms.empty()) return keys;
  keys.push_back({joined(under(KeyRule::terms), in_any_order(terms))});

  const wording::Terms held = wording::claim_of(terms);
  const Phrase claim = held;
  keys.push_back({without_denial(under(KeyRule::denial), claim), Use::clash});
  if (wording::tells_of_event(claim)) return keys;
  for (size_t end = claim.size(), values = 0; end > 0 && values < kMaxValues;) {
    size_t start = end;
    while (start > 0 && claim[start - 1].is_value()) --start;
    if (start < end) {
      keys.push_back(
          {joined(joined(joined(under(KeyRule::value), claim.first(start)), 0), claim.subspan(end)), Use::clash});
      ++values;
    }
    end = std::min(start, end - 1);
  }
  const bool is_announced = wording::has(terms, Role::change);
  for (size_t at = std::max(claim.size(), kLongestEnding + 1) - kLongestEnding; at < claim.size(); ++at) {
    keys.push_back({joined(under(KeyRule::ending), claim.first(at)),
                    is_announced || opens_value(claim, at) ? Use::clash : Use::clash_if_older});
  }
  return keys;
}

}  // namespace memoor
