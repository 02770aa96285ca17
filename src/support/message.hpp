#pragma once

#include <nlohmann/json_fwd.hpp>

#include <concepts>
#include <initializer_list>
#include <memory>
#include <variant>

#include "support/text.hpp"

namespace memoor {

/// A message's English text, with the key and arguments by which an app words it in another language. Make one with
/// `msg`, and read it as the string that it is. Only the empty message has no key.
class Message : public std::string {
 public:
  /// A value for a `{}`. It borrows, so it lives only as long as the call that it is passed to.
  struct Argument {
    Argument(const Message& message) : value(&message) {}
    Argument(const std::string& text) : value(text) {}
    Argument(std::string_view text) : value(text) {}
    Argument(const char* text) : value(std::string_view(text)) {}
    Argument(std::integral auto number) : value(static_cast<int64_t>(number)) {}
    Argument(double number) : value(number) {}

    std::variant<const Message*, std::string_view, int64_t, double> value;
  };

  Message() = default;
  Message(std::string text, std::string_view key, std::string_view format, std::initializer_list<Argument> arguments);

#ifdef MEMOOR_KEYLESS_MESSAGES
  /// Only the commands and the tests may do without keys, since no app shows what they say.
  Message(std::string text) : std::string(std::move(text)) {}
  Message(std::string_view text) : std::string(text) {}
  Message(const char* text) : std::string(text) {}
#endif

  /// `{"key", "format", "args"}`, or null for the empty message. An argument that is a message has the same form.
  nlohmann::ordered_json keyed() const;

  /// Reads back the members `NAME` and `NAME_keyed`. A text with no keyed form is taken verbatim.
  static Message from_member(const nlohmann::ordered_json& object, const std::string& name);

  /// For a database's column. The empty message is the empty string, and any other text is read verbatim.
  std::string serialize() const;
  static Message deserialize(const std::string& stored);

 private:
#ifndef MEMOOR_KEYLESS_MESSAGES
  // These would change the text and not the key. Make a message that has this one as an argument instead.
  using std::string::append, std::string::clear, std::string::insert, std::string::operator+=;
#endif

  std::shared_ptr<const nlohmann::ordered_json> keyed_;
};

/// The key is public, and is written as `area.name` in a literal, where a test finds it. Two calls with the same key
/// have the same format. Every key needs a row in web/src/lib/messages/.
template <class... Args>
Message msg(std::string_view key, std::format_string<const Args&...> format, const Args&... arguments) {
  return {fmt(format, arguments...), key, format.get(), {Message::Argument(arguments)...}};
}

/// Text from outside, such as Git's output, which no app can translate.
Message verbatim(std::string_view text);

/// One sentence after the other. Either may be empty.
Message concatenate(const Message& first, const Message& second);

/// The keyed form of each, as a JSON list.
nlohmann::ordered_json keyed(std::span<const Message> messages);

}  // namespace memoor

template <>
struct std::formatter<memoor::Message> : std::formatter<std::string_view> {};
