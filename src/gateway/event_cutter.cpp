#include "gateway/event_cutter.hpp"

#include "support/text.hpp"

namespace memoor::gateway {
namespace {

/// An event can carry a whole image. Past this it is passed on in pieces.
constexpr size_t kMaxHeldBytes = 16 * 1024 * 1024;

}  // namespace

std::string EventCutter::take(std::string_view piece) {
  const size_t from = held_.size() - std::min<size_t>(held_.size(), 2);
  held_ += piece;
  const std::string_view held = held_;
  size_t cut = 0;
  for (const std::string_view blank_line : {"\n\n", "\n\r\n", "\r\r"}) {
    const size_t at = held.substr(from).rfind(blank_line);
    if (at != held.npos) cut = std::max(cut, from + at + blank_line.size());
  }
  // Pass on whole comment lines, and the blank line after a comment that was passed on earlier.
  while (cut < held.size() && std::string_view(":\r\n").contains(held[cut])) {
    const size_t end = held.find('\n', std::max(cut, from));
    if (end == held.npos) break;
    cut = end + 1;
  }
  if (held.size() > kMaxHeldBytes) cut = held.size();
  std::string whole = held_.substr(0, cut);
  held_.erase(0, cut);
  return whole;
}

std::string_view first_data(std::string_view events) {
  constexpr std::string_view kField = "data:";
  for (const std::string_view line : split(events, '\n')) {
    if (line.starts_with(kField)) return trim(line.substr(kField.size()));
  }
  return {};
}

}  // namespace memoor::gateway
