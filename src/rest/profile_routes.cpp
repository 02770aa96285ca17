// The route that shows the profile. A record is taken in or out by changing its `in_profile`.

#include "api/schema.hpp"
#include "memory/context/profile.hpp"
#include "rest/routes.hpp"
#include "support/text.hpp"

namespace memoor::rest {
namespace {

ContextSubject read_profile_query(Fields& fields) {
  ContextSubject subject;
  subject.scope = api::read_scope(fields, "scope");
  subject.user_id = api::read_text(fields, "user_id");
  subject.privacy = fields.choice<Privacy>("privacy").value_or(subject.privacy);
  return subject;
}

Json profile_json(const ChosenProfile& profile, const std::vector<Memory>& taken_out) {
  Json entries = Json::array();
  for (const ProfileEntry& entry : profile.entries) {
    entries.push_back({{"reason", name_of(entry.reason)}, {"memory", to_json(entry.memory)}});
  }
  const std::string text = profile.text();
  return {{"scope", or_null(profile.scope)}, {"enabled", profile.is_on},      {"text", text},
          {"tokens", estimate_tokens(text)}, {"entries", std::move(entries)}, {"omitted", list_of(profile.omitted)},
          {"taken_out", list_of(taken_out)}};
}

}  // namespace

void add_profile_routes(RouteList& list, const Profile& profile) {
  list.add("GET", "/v1/profile",
           {.name = "get_profile",
            .summary = "Give the profile that every chat starts with",
            .query = "ProfileQuery",
            .reply = "Profile"},
           [&](const JsonCall& call) -> Answer {
             const ContextSubject subject = TRY(api::parse_request(call.fields, read_profile_query));
             const ChosenProfile chosen = TRY(profile.choose(call.caller, subject));
             const std::vector<Memory> taken_out = TRY(profile.taken_out(call.caller, subject));
             return http::json_response(profile_json(chosen, taken_out));
           });
}

void add_profile_schemas(Json& all) {
  using namespace api::schema;
  all["ProfileQuery"] = request({{"scope", text(), "A project, whose records follow those of `user` and `global`."},
                                 {"user_id", text(), "Whose profile it is; by default `local-user`."},
                                 {"privacy", choice(kPrivacyNames), "The ceiling; by default `internal`."}});
  const Json entry = reply({{"reason", choice(kProfileReasonNames), "Why it is there."}, {"memory", named("Memory")}});
  all["Profile"] = reply({{"scope", api::schema::or_null(text())},
                          {"enabled", flag(), "False if the owner has turned it off for this client."},
                          {"text", text(), "The entries, fenced as past notes. Empty if there are none."},
                          {"tokens", count(), "An estimate for `text`."},
                          {"entries", list(entry), "In the order of `text`."},
                          {"omitted", list(named("Memory")), "Pinned or taken in, but there was no room."},
                          {"taken_out", list(named("Memory")), "For an owner: those with `in_profile: never`."}});
}

}  // namespace memoor::rest
