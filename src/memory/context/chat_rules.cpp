#include "memory/context/chat_rules.hpp"

#include <algorithm>

#include "memory/disclosure.hpp"

namespace memoor {

access::Client as_model(access::Client caller) {
  if (!caller.is_owner()) return caller;
  caller.role = access::Role::write;
  caller.privacy = Privacy::internal;
  return caller;
}

ChatCaller::ChatCaller(const access::Client& client, Privacy ceiling)
    : writer(client), reader(reading_for_model(client)) {
  reader.privacy = std::min(reader.privacy, ceiling);
}

}  // namespace memoor
