#include "api/site.hpp"

#include "access/oauth_protocol.hpp"
#include "http/message.hpp"
#include "support/text.hpp"

namespace memoor::api {

Site::Site(const ListenOptions& options)
    : public_url_(options.public_url.substr(0, options.public_url.find_last_not_of('/') + 1)),
      host_(options.host),
      port_(options.port.value_or(0)) {
  if (host_ == "0.0.0.0") host_ = "127.0.0.1";
  if (http::unbracket(host_) == "::") host_ = "::1";
}

std::string Site::url() const {
  if (port_ == 0) return "";
  return public_url_.empty() ? "http://" + http::authority(host_, port_) : public_url_;
}

// A browser sends what follows `#` to no server, so no proxy logs the code and no link preview uses it up.
std::string Site::sign_in_url(std::string_view code) const { return fmt("{}/#/sign-in/{}", url(), code); }

std::string Site::url_as_requested(const http::Request& request) const {
  std::string asked = fmt("http://{}", request.header("host").value_or(""));
  return access::canonical_resource(asked) == access::canonical_resource(url()) ? asked : url();
}

std::string Site::challenge(const http::Request& request) const {
  if (!request.path.starts_with(access::kDefaultResource) || url().empty()) return R"(Bearer realm="memoor")";
  const bool has_token = trim(request.header("authorization").value_or("")).contains(' ');
  return fmt(R"(Bearer {}resource_metadata="{}{}{}", scope="{}")", has_token ? R"(error="invalid_token", )" : "",
             url_as_requested(request), kResourceMetadataPath, access::kDefaultResource, kOAuthScope);
}

}  // namespace memoor::api
