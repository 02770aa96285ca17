// The routes for notes that stay closed because they once were private.

#include "api/schema.hpp"
#include "memory/review/closed_notes.hpp"
#include "rest/routes.hpp"
#include "support/text.hpp"

namespace memoor::rest {
namespace {

Answer respond_with_places(const Result<std::vector<ClosedPlace>>& places) {
  Json all = Json::array();
  for (const ClosedPlace& place : TRY(places)) {
    all.push_back({{"path", place.path},
                   {"privacy", name_of(place.privacy)},
                   {"opens_to", name_of(place.opens_to)},
                   {"records", place.records},
                   {"pages", place.pages}});
  }
  return http::json_response({{"places", std::move(all)}});
}

OpenRequest parse_opening(const JsonCall& call) {
  Fields fields(api::or_empty(call.fields));
  OpenRequest request{.dry_run = fields.flag("dry_run").value_or(false)};
  // Not `Fields::list`, which splits at commas, since a path may have commas in it.
  const Json* paths = fields.json("paths");
  const auto is_path = [](const Json& one) {
    return one.is_string() && !trim(one.get_ref<const std::string&>()).empty();
  };
  if (paths == nullptr || !paths->is_array() || paths->empty() || !std::all_of(paths->begin(), paths->end(), is_path)) {
    fields.reject("paths", msg("expected.paths", "a list of folders and pages"),
                  msg("request.whole_vault", "`/` is the whole vault."));
  } else {
    paths->get_to(request.paths);
  }
  request.parsed = fields.finish();
  return request;
}

}  // namespace

void add_closed_routes(RouteList& list, const ClosedNotes& notes) {
  list.add("GET", "/v1/closed",
           {.name = "list_closed",
            .summary = "List the folders and pages that stay closed because they were private",
            .role = Role::owner,
            .reply = "ClosedPlaces"},
           [&](const JsonCall& call) { return respond_with_places(notes.list(call.caller)); });
  list.add("POST", "/v1/closed/open",
           {.name = "open_closed",
            .summary = "Give them the level that their headers and POLICY.md say",
            .role = Role::owner,
            .body = "Opening",
            .reply = "ClosedPlaces"},
           [&](const JsonCall& call) { return respond_with_places(notes.open(call.caller, parse_opening(call))); });
}

void add_closed_notes_schemas(Json& all) {
  using namespace api::schema;
  all["Opening"] =
      request({{"paths", list(text()), "Folders and pages. `/` is the whole vault."}, {"dry_run", flag()}});
  all["ClosedPlaces"] =
      reply({{"places", list(reply({{"path", text(), "`POLICY.md` stands for its `commit_sensitive`."},
                                    {"privacy", choice(kPrivacyNames), "The highest level that is kept."},
                                    {"opens_to", choice(kPrivacyNames), "The lowest that opening gives."},
                                    {"records", count()},
                                    {"pages", list(text()), "The first few."}}))}});
}

}  // namespace memoor::rest
