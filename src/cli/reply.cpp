#include "cli/reply.hpp"

#include "cli/terminal.hpp"

namespace memoor::cli {
namespace {

Code code_named(std::string_view name) {
  for (int number = 0; number <= static_cast<int>(Code::unavailable); ++number) {
    if (name_of(static_cast<Code>(number)) == name) return static_cast<Code>(number);
  }
  return Code::upstream_failed;
}

}  // namespace

std::string cell(const Json& object, std::string_view name) { return sanitize_line(text_of(object, name)); }

Error error_in(const Json& reply) {
  const Json& body = member(reply, "error");
  Error error{code_named(text_of(body, "code")), text_of(body, "message"), text_of(body, "hint")};
  if (body.is_object()) {
    auto details = std::make_shared<Json>(body);
    details->erase("hint");
    error.details = std::move(details);
  }
  return error;
}

}  // namespace memoor::cli
