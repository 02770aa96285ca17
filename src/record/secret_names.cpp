#include "record/secret_names.hpp"

namespace memoor {

Message secret_name(std::string_view kind) {
  if (kind.contains("password")) return msg("secret.password", "{}", kind);
  if (kind.contains("card number")) return msg("secret.card_number", "{}", kind);
  if (kind.ends_with("number")) return msg("secret.identity_number", "{}", kind);
  return msg("secret.key", "{}", kind);
}

}  // namespace memoor
