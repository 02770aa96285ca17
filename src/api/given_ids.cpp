#include "api/given_ids.hpp"

#include "memory/results.hpp"
#include "sessions/turn.hpp"

namespace memoor::api {
namespace {

bool holds_text(const Json& object) {
  if (object.contains("content") || object.contains("text")) return true;
  // The diff of an addition has only what the client sent.
  const auto outcome = parse_name<Outcome>(text_of(object, "outcome"));
  return outcome && outcome != Outcome::added && !text_of(object, "diff").empty();
}

void collect_given(const Json& value, access::GivenIds& given) {
  const Json& id = member(value, "id");
  if (id.is_string() && holds_text(value)) {
    const auto& name = id.get_ref<const std::string&>();
    if (!name.starts_with(sessions::kTurnIdPrefix)) given.add(name);
  }
  if (!value.is_structured()) return;
  for (const Json& part : value) collect_given(part, given);
}

}  // namespace

access::GivenIds ids_given_in(const Json& reply) {
  access::GivenIds given;
  collect_given(reply, given);
  return given;
}

}  // namespace memoor::api
