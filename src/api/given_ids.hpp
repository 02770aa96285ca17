#pragma once

#include "access/read_log.hpp"
#include "support/json.hpp"

namespace memoor::api {

/// The records whose text is in a reply of REST or MCP. It reads the reply itself, so that no route can forget to
/// report one: a record is any object with an `id` and a `content`, a `text`, or the `diff` of a change.
access::GivenIds ids_given_in(const Json& reply);

}  // namespace memoor::api
