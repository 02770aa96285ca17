// The tools that read coding agents' kept turns.

#include "api/requests.hpp"
#include "mcp/methods.hpp"
#include "mcp/notes.hpp"
#include "sessions/past_work.hpp"

namespace memoor::mcp {

Result<Json> run_search_sessions(const Context& context, const Json& request) {
  const auto found =
      TRY(context.past_work.search(context.caller, TRY(api::parse_request(request, api::read_past_work))));
  Json result = result_with_notice();
  Json& notes = result["results"] = Json::array();
  for (const Memory& turn : found.turns) {
    Json note = brief_note(turn, TokenBudget(kResultTokens).share(found.turns.size(), 2 * kNoteTokens));
    for (const char* name : {"source", "status", "revision", "domain"}) note.erase(name);
    notes.push_back(std::move(note));
  }
  result["next"] = notes.empty()
                       ? "Nothing matches. Try other words, or `cross_scope` for the other projects."
                       : "These are old chats, not settled facts. `fetch` gives the whole of a truncated one.";
  if (found.index.state == search::IndexState::stale) result["index"] = fmt("stale: {}", found.index.detail);
  return result;
}

}  // namespace memoor::mcp
