#include "api/route.hpp"

#include "http/message.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::api {

Result<Json> Call::fields() const {
  Json query = TRY(http::parse_query(request.query));
  if (request.method == "GET" || request.method == "HEAD") {
    // Forms send the filters that were left blank. In a write, a blank `dry_run` or `scope` is a mistake to refuse.
    const Json blank = "";
    for (auto field = query.begin(); field != query.end();) {
      field = *field == blank ? query.erase(field) : std::next(field);
    }
  }
  if (trim(body).empty()) return query;
  Json sent = TRY(parse_json(body));
  // Nothing in the address is ignored: `?dry_run=true` must not end in a real write.
  for (auto field = query.begin(); field != query.end(); ++field) {
    if (!sent.is_object() || sent.contains(field.key())) {
      return fail(Code::invalid_request,
                  msg("api.field_in_address", "{} in the address cannot be added to this body.", quote(field.key())),
                  msg("api.send_fields_once", "Send each field once, in a JSON object."));
    }
    sent[field.key()] = std::move(*field);
  }
  return sent;
}

std::string plain_path(const Route& route) {
  std::string path = route.path;
  if (const size_t at = path.find(kWildcardEnd); at != std::string::npos) path.replace(at, kWildcardEnd.size(), "}");
  return path;
}

}  // namespace memoor::api
