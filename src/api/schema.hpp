#pragma once

// A short way to write JSON Schema.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/json.hpp"

namespace memoor::api::schema {

struct Property {
  std::string name;
  Json schema;
  std::string description;
};
using Properties = std::vector<Property>;

Properties operator+(Properties first, const Properties& second);

Json text();
Json flag();
Json number();
Json count();
Json between(double least, double most);
Json count_between(int least, int most);
Json choice(std::span<const std::string_view> names);
Json list(Json item);
Json any_of(const std::vector<Json>& choices);
Json or_null(Json schema);

/// A `$ref` to one of the document's named schemas.
Json named(std::string_view name);
/// The keyed form of a message, for the member `NAME_keyed` beside its English text in `NAME`.
inline Json message() { return named("Message"); }

/// An object that a caller sends: other members are refused.
Json request(const Properties& properties, const std::vector<std::string>& required = {});

/// An object that Memoor sends. Later versions may add members. A name in both lists is required, and has the schema
/// that `sometimes` gives it.
Json reply(const Properties& always, const Properties& sometimes = {});

}  // namespace memoor::api::schema
