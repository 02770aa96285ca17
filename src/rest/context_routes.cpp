// The route that packs notes into one text for a model.

#include "memory/context/context_packer.hpp"
#include "rest/routes.hpp"
#include "support/text.hpp"

namespace memoor::rest {
namespace {

ContextRequest read_context_request(Fields& fields) {
  ContextRequest request;
  request.scope = api::read_scope(fields, "scope");
  request.query = api::read_text(fields, "query");
  request.is_message = fields.flag("is_message").value_or(false);
  request.domains = api::read_domains(fields, "domains");
  request.max_tokens = fields.integer("max_tokens", 1, 100'000).value_or(request.max_tokens);
  request.instructions = fields.flag("instructions").value_or(false);
  request.privacy = fields.choice<Privacy>("privacy").value_or(request.privacy);
  request.user_id = api::read_text(fields, "user_id");
  return request;
}

}  // namespace

void add_context_routes(RouteList& list, const ContextPacker& packer) {
  list.add("POST", "/v1/context",
           {.name = "get_context",
            .summary = "Pack notes into a text for a model",
            .body = "ContextRequest",
            .reply = "ContextPack"},
           [&](const JsonCall& call) -> Answer {
             const ContextRequest request = TRY(api::parse_request(call.fields, read_context_request));
             const ContextPack pack = TRY(packer.pack(call.caller, request));
             return http::json_response({{"revision", pack.revision},
                                         {"scope", or_null(pack.scope)},
                                         {"text", pack.text},
                                         {"tokens", estimate_tokens(pack.text)},
                                         {"memories", list_of(pack.memories)},
                                         {"omitted", pack.omitted},
                                         {"scope_hints", pack.scope_hints}});
           });
}

}  // namespace memoor::rest
