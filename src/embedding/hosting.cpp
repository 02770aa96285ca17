#include "embedding/hosting.hpp"

#include "http/address.hpp"
#include "support/text.hpp"

namespace memoor::embedding {

std::string_view without_default_tag(std::string_view model) {
  constexpr std::string_view kTag = ":latest";
  return ascii_lower(model).ends_with(kTag) ? model.substr(0, model.size() - kTag.size()) : model;
}

bool is_cloud_model(std::string_view model) {
  const std::string name = ascii_lower(without_default_tag(trim(model)));
  return name.ends_with("-cloud") || name.ends_with(":cloud");
}

Privacy ceiling_for(const std::string& url, std::string_view model, Privacy wanted) {
  if (wanted != Privacy::no_upload) return wanted;
  if (is_cloud_model(model)) return Privacy::internal;
  const auto origin = http::origin_of(url);
  return origin && http::is_loopback(origin->host) ? wanted : Privacy::sensitive;
}

}  // namespace memoor::embedding
