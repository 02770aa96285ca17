#include "memory/listing.hpp"

#include <charconv>

#include "memory/visibility.hpp"
#include "support/text.hpp"

namespace memoor {

std::string format_cursor(Cursor cursor) { return fmt("{}_{}", cursor.first, cursor.second); }

Result<std::optional<Cursor>> parse_cursor(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto number = [](std::string_view digits) {
    int64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  };
  const auto parts = split(text, '_');
  const Cursor cursor(number(parts.front()), number(parts.back()));
  if (format_cursor(cursor) != text) return unknown_cursor();
  return cursor;
}

std::string format_offset(size_t offset) { return format_cursor({static_cast<int64_t>(offset), 0}); }

Result<size_t> parse_offset(std::string_view cursor) {
  const auto [offset, rest] = TRY(parse_cursor(cursor)).value_or(Cursor());
  if (offset < 0 || offset > INT32_MAX || rest != 0) return unknown_cursor();
  return static_cast<size_t>(offset);
}

std::unexpected<Error> unknown_cursor() {
  return fail(Code::invalid_request,
              msg("request.bad_cursor", "`cursor` must be the `next_cursor` of an earlier reply."));
}

std::optional<vault::Selection> selection_for(const access::Client& caller, const MemoryFilter& filter, Instant time) {
  vault::Selection selection = selection_for(caller, time);
  selection.client = filter.client;
  if (!filter.scope.empty()) {
    if (!caller.allows_scope(filter.scope)) return std::nullopt;
    selection.scopes = {filter.scope};
  }
  if (!filter.user_id.empty()) {
    if (!caller.allows_user(filter.user_id)) return std::nullopt;
    selection.user_id = filter.user_id;
  }
  if (!filter.domains.empty()) {
    selection.domains = filter.domains;
    std::erase_if(selection.domains, [&](const std::string& domain) { return !caller.allows_domain(domain); });
    if (selection.domains.empty()) return std::nullopt;
  }
  return selection;
}

access::Client with_ceiling(access::Client caller, std::optional<Privacy> privacy) {
  caller.privacy = std::min(caller.privacy, privacy.value_or(caller.privacy));
  return caller;
}

}  // namespace memoor
