#include "support/message.hpp"

#include "support/json.hpp"

namespace memoor {
namespace {

Json json_of_argument(const Message* message) { return message->empty() ? Json("") : message->keyed(); }
Json json_of_argument(const auto& value) { return value; }

}  // namespace

Message::Message(std::string text, std::string_view key, std::string_view format,
                 std::initializer_list<Argument> arguments)
    : std::string(std::move(text)) {
  Json json = {{"key", key}, {"format", format}, {"args", Json::array()}};
  for (const Argument& argument : arguments) {
    json["args"].push_back(std::visit([](auto value) { return json_of_argument(value); }, argument.value));
  }
  keyed_ = std::make_shared<const Json>(std::move(json));
}

Json Message::keyed() const { return keyed_ ? *keyed_ : Json(); }

Message Message::from_member(const Json& object, const std::string& name) {
  Message message = verbatim(text_of(object, name));
  if (const Json& form = member(object, name + "_keyed"); form.is_object()) {
    message.keyed_ = std::make_shared<const Json>(form);
  }
  return message;
}

std::string Message::serialize() const { return empty() ? "" : dump({{"text", *this}, {"text_keyed", keyed()}}); }

Message Message::deserialize(const std::string& stored) {
  const auto json = parse_json(stored);
  return json ? from_member(*json, "text") : verbatim(stored);
}

Message verbatim(std::string_view text) { return text.empty() ? Message() : msg("common.verbatim", "{}", text); }

Message concatenate(const Message& first, const Message& second) {
  if (first.empty() || second.empty()) return first.empty() ? second : first;
  return msg("common.sentences", "{} {}", first, second);
}

Json keyed(std::span<const Message> messages) {
  Json all = Json::array();
  for (const Message& message : messages) all.push_back(message.keyed());
  return all;
}

}  // namespace memoor
