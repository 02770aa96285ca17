#include "record/secret_check.hpp"

#include "record/secrets.hpp"
#include "support/format.hpp"
#include "support/json.hpp"

namespace memoor {
namespace {

Result<> refuse_secrets_in(std::string_view name, const Json& value) {
  if (name == "old_value" || name == "expected_revision") return {};
  if (value.is_string()) return refuse_secret(name, value.get_ref<const std::string&>());
  if (value.is_number_integer()) return refuse_secret(name, dump(value));
  if (!value.is_structured()) return {};
  for (auto member = value.begin(); member != value.end(); ++member) {
    TRY(refuse_secrets_in(value.is_object() ? member.key() : name, *member));
  }
  return {};
}

}  // namespace

Result<> refuse_secret(std::string_view name, std::string_view text) {
  const auto secret = find_secret(text);
  if (!secret) return {};
  return fail(Code::secret_detected, fmt("`{}` holds {}, so nothing was saved.", name, secret->kind),
              "Store a pointer in its place, such as where the secret is kept.");
}

Result<> refuse_secrets(const Json& request, std::string_view key) {
  TRY(refuse_secrets_in("request", request));
  return refuse_secret("Idempotency-Key", key);
}

}  // namespace memoor
