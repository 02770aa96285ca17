// The profile is a tool and a resource, because clients cut or ignore a server's instructions.

#include "access/read_log.hpp"
#include "api/requests.hpp"
#include "mcp/methods.hpp"
#include "memory/context/profile.hpp"

namespace memoor::mcp {

Result<Json> run_profile(const Context& context, const Json& request) {
  const auto read_subject = [&](Fields& fields) {
    return ContextSubject{api::read_scope(fields, "scope"), api::read_text(fields, "user_id"), context.caller.privacy};
  };
  const ContextSubject subject = TRY(api::parse_request(request, read_subject));
  const ChosenProfile profile = TRY(context.profile.choose(context.caller, subject));
  access::GivenIds given;
  for (const ProfileEntry& entry : profile.entries) given.profile.push_back(entry.memory.record.id);
  context.read_log.add(context.caller, access::ReadKind::profile, given, profile.scope);
  return Json{
      {"profile", profile.text()},
      {"next", !profile.is_on            ? "The user has turned the profile off for this client."
               : profile.entries.empty() ? "The profile is empty. Call `search` for what the memory holds."
                                         : "The memory holds more: call `search` for it. `fetch` takes a note's id."}};
}

}  // namespace memoor::mcp
