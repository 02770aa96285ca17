#include "history/phrase_matcher.hpp"

#include <algorithm>

namespace memoor {
namespace {

constexpr size_t kByteValues = 256;

size_t pair_number(char first, char second) {
  return static_cast<uint8_t>(first) * kByteValues + static_cast<uint8_t>(second);
}

}  // namespace

PhraseMatcher::PhraseMatcher(const std::set<std::string>& texts) : starts_(kByteValues * kByteValues) {
  for (const std::string& text : texts) {
    if (text.empty()) continue;
    sorted_.push_back(text);
    std::fill_n(&starts_[pair_number(text[0], text[1])], text.size() == 1 ? kByteValues : 1, 1);
  }
}

bool PhraseMatcher::may_start(const char* at, const char* end) const {
  return starts_[pair_number(at[0], at + 1 < end ? at[1] : '\0')] != 0;
}

size_t PhraseMatcher::longest_starting(std::string_view text) const {
  // A phrase that is a prefix of the text is also a prefix of the last phrase that sorts no later than the text.
  while (!text.empty()) {
    const auto later = std::upper_bound(sorted_.begin(), sorted_.end(), text);
    if (later == sorted_.begin()) break;
    const std::string& closest = *std::prev(later);
    if (text.starts_with(closest)) return closest.size();
    text = {text.begin(), std::ranges::mismatch(text, closest).in1};
  }
  return 0;
}

size_t PhraseMatcher::first_in(std::string_view text) const {
  if (sorted_.empty()) return text.npos;
  for (const char *at = text.data(), *const end = at + text.size(); at < end; ++at) {
    if (may_start(at, end) && longest_starting({at, end}) > 0) return at - text.data();
  }
  return text.npos;
}

std::string PhraseMatcher::replace(std::string_view text, std::string_view by, const Extent& extent) const {
  if (sorted_.empty()) return std::string(text);
  std::string result;
  size_t done = 0;
  const char* const bytes = text.data();
  for (size_t at = 0, size = text.size(); at < size && done < size; ++at) {
    if (!may_start(bytes + at, bytes + size)) continue;
    size_t end = 0;
    for (size_t length = size - at; end == 0 && (length = longest_starting(text.substr(at, length))) > 0; --length) {
      end = extent ? extent(at, at + length) : at + length;
    }
    if (end <= done) continue;
    if (at >= done) result.append(text.substr(done, at - done)).append(by);
    done = end;
  }
  return result.append(text.substr(done));
}

}  // namespace memoor
