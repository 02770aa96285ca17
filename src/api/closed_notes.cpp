#include "api/closed_notes.hpp"

#include "api/schema.hpp"
#include "memory/closed_notes.hpp"

namespace memoor::api {
namespace {

Result<http::Response> respond_with_places(const Result<std::vector<ClosedPlace>>& places) {
  Json body = {{"places", Json::array()}};
  for (const ClosedPlace& place : TRY(places)) body["places"].push_back(to_json(place));
  return http::json_response(body);
}

}  // namespace

Routes closed_notes_routes(const Service& service) {
  const ClosedNotes notes = service.closed_notes();
  const auto list = [=](Call& call) -> Result<http::Response> {
    TRY(call.refuse_fields());
    return respond_with_places(notes.list(call.caller));
  };
  const auto open = [=](Call& call) -> Result<http::Response> {
    return respond_with_places(notes.open(call.caller, TRY(call.fields())));
  };
  return {{"GET",
           "/v1/closed",
           list,
           {.name = "list_closed",
            .summary = "List the folders and pages that stay closed because they were private",
            .role = access::Role::owner,
            .reply = "ClosedPlaces"}},
          {"POST",
           "/v1/closed/open",
           open,
           {.name = "open_closed",
            .summary = "Give them the level that their headers and POLICY.md say",
            .role = access::Role::owner,
            .body = "Opening",
            .reply = "ClosedPlaces"}}};
}

void add_closed_notes_schemas(Json& all) {
  using namespace schema;
  all["Opening"] =
      request({{"paths", list(text()), "Folders and pages. `/` is the whole vault."}, {"dry_run", flag()}});
  all["ClosedPlaces"] =
      reply({{"places", list(reply({{"path", text(), "`POLICY.md` stands for its `commit_sensitive`."},
                                    {"privacy", choice(kPrivacyNames), "The highest level that is kept."},
                                    {"opens_to", choice(kPrivacyNames), "The lowest that opening gives."},
                                    {"records", count()},
                                    {"pages", list(text()), "The first few."}}))}});
}

}  // namespace memoor::api
