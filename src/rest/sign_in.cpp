#include "rest/sign_in.hpp"

#include "api/schema.hpp"
#include "api/throttle.hpp"
#include "support/format.hpp"

namespace memoor::api {
namespace {

using access::Role;
using Answer = Result<http::Response>;

/// The longest that browsers keep a cookie. The server decides when a sign-in ends.
constexpr std::chrono::seconds kCookieAge = std::chrono::days(400);

std::string cookie_start(const SignIns& sign_ins) { return fmt("memoor_{}=", sign_ins.mark()); }

/// An empty secret removes the cookie. Every port of a host is sent it, so its path keeps it from an OAuth client's
/// callback on loopback.
void set_cookie(Call& call, const SignIns& sign_ins, std::string_view secret) {
  const bool is_secure = call.request.header("origin").value_or("").starts_with("https:");
  call.exchange.add_header(
      "Set-Cookie", fmt("{}{}; Path=/v1; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_start(sign_ins), secret,
                        secret.empty() ? 0 : kCookieAge.count(), is_secure ? "; Secure" : ""));
}

/// Empty for a caller with no sign-in.
std::string current_id(const SignIns& sign_ins, const Call& call) {
  const auto current = sign_in_of(sign_ins, call.request);
  return current ? current->id : "";
}

Json describe(const access::SignIn& sign_in, std::string_view current) {
  Json json = to_json(sign_in);
  json["current"] = sign_in.id == current;
  return json;
}

Answer add_link(const SignIns& sign_ins, const Site& site, const Call& call) {
  TRY(call.refuse_fields());
  const auto link = TRY(sign_ins.add_link(call.caller));
  if (site.url().empty()) {
    return fail(Code::unavailable, "No server is running, so there is no page to sign in to.",
                "Start one with `memoor serve`, which prints a link.");
  }
  return http::json_response({{"url", site.sign_in_url(link.code)}, {"expires_at", format_instant(link.expires_at)}},
                             201);
}

Answer sign_in(const SignIns& sign_ins, Call& call) {
  const auto made = TRY(sign_ins.sign_in(TRY(call.fields())));
  // The new cookie takes the old one's place, which nobody could then sign out of.
  if (const std::string old = current_id(sign_ins, call); !old.empty()) {
    (void)sign_ins.revoke(access::local_owner(), old);
  }
  set_cookie(call, sign_ins, made.secret);
  call.exchange.add_header("Cache-Control", "no-store");
  return http::json_response(describe(made.sign_in, made.sign_in.id), 201);
}

Answer list_sign_ins(const SignIns& sign_ins, const Call& call) {
  TRY(call.refuse_fields());
  const std::string current = current_id(sign_ins, call);
  Json all = Json::array();
  for (const auto& one : TRY(sign_ins.list(call.caller))) all.push_back(describe(one, current));
  return http::json_response({{"sign_ins", std::move(all)}});
}

Answer revoke(const SignIns& sign_ins, Call& call) {
  TRY(call.refuse_fields());
  const std::string current = current_id(sign_ins, call);
  const std::string& id = call.parameters.at("id");
  const auto revoked = TRY(sign_ins.revoke(call.caller, id == "current" ? current : id));
  if (revoked.id == current) set_cookie(call, sign_ins, "");
  return http::json_response(describe(revoked, current));
}

}  // namespace

Result<access::SignIn> sign_in_of(const SignIns& sign_ins, const http::Request& request) {
  const std::string start = cookie_start(sign_ins);
  for (const std::string_view cookie : split(request.header("cookie").value_or(""), ';')) {
    if (trim(cookie).starts_with(start)) return sign_ins.authenticate(trim(cookie).substr(start.size()));
  }
  return sign_ins.authenticate("");
}

Routes sign_in_routes(SignIns sign_ins, const Site& site) {
  return {
      {.method = "POST",
       .path = "/v1/sign-in-links",
       .handle = [sign_ins, &site](Call& call) { return add_link(sign_ins, site, call); },
       .doc = {.name = "add_sign_in_link",
               .summary = "Make a link that signs one browser in as the owner",
               .role = Role::owner,
               .reply = "SignInLink",
               .statuses = {201}}},
      throttled(Counted::refusals, {.method = "POST",
                                    .path = "/v1/sign-ins",
                                    .handle = [sign_ins](Call& call) { return sign_in(sign_ins, call); },
                                    .doc = {.name = "sign_in",
                                            .summary = "Trade a link's code for a cookie",
                                            .body = "NewSignIn",
                                            .reply = "SignIn",
                                            .statuses = {201}},
                                    .credential = Credential::none,
                                    .body_limit = 4'096}),
      {.method = "GET",
       .path = "/v1/sign-ins",
       .handle = [sign_ins](Call& call) { return list_sign_ins(sign_ins, call); },
       .doc = {.name = "list_sign_ins",
               .summary = "List the browsers that are signed in",
               .role = Role::owner,
               .reply = "SignIns"}},
      {.method = "DELETE",
       .path = "/v1/sign-ins/{id}",
       .handle = [sign_ins](Call& call) { return revoke(sign_ins, call); },
       .doc = {.name = "revoke_sign_in",
               .summary = "Sign a browser out; the id `current` means the one that asks",
               .role = Role::owner,
               .reply = "SignIn"}},
  };
}

void add_sign_in_schemas(Json& all) {
  using namespace schema;
  all["SignInLink"] = reply({{"url", text(), "It works once, and ends in its code."}, {"expires_at", text()}});
  all["NewSignIn"] = request({{"code", text()}, {"name", text(), "How the owner knows this device."}}, {"code"});
  all["SignIn"] = reply({{"id", text()},
                         {"name", text()},
                         {"created_at", text()},
                         {"last_used_at", text()},
                         {"current", flag(), "Whether it is the browser that asks."}});
  all["SignIn"]["description"] = "Its cookie stands for the owner in requests with the header `X-Memoor-Page: 1`.";
  all["SignIns"] = reply({{"sign_ins", schema::list(named("SignIn"))}});
}

}  // namespace memoor::api
