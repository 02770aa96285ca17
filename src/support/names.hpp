#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace memoor {

/// An enum whose values have public names. It declares `names_of(E)` beside itself, giving them in order.
template <class E>
concept Named = requires(E value) { std::span<const std::string_view>(names_of(value)); };

template <Named E>
std::string_view name_of(E value) {
  return names_of(value)[static_cast<size_t>(value)];
}

/// The position of `text` among `names`, ignoring ASCII case, outer spaces, and whether words join with `-` or `_`.
std::optional<size_t> find_name(std::span<const std::string_view> names, std::string_view text);

template <Named E>
std::optional<E> parse_name(std::string_view text) {
  return find_name(names_of(E{}), text).transform([](size_t position) { return static_cast<E>(position); });
}

/// Whether two words of four or more ASCII letters start alike, and differ by one letter or by the order of two.
bool is_mistyped(std::string_view typed, std::string_view word);

/// The name that `text` is most likely a misspelling or a variant of, if any is close.
std::optional<std::string_view> closest_name(std::span<const std::string_view> names, std::string_view text);

}  // namespace memoor
