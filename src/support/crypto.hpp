#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace memoor {

/// The letters of a `random_name`.
inline constexpr std::string_view kRandomNameAlphabet = "0123456789abcdefghjkmnpqrstvwxyz";

/// SHA-256 of input that comes in pieces.
class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);
  /// The digest in lower-case hex. Call it once.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);

/// With padding, and no line breaks.
std::string base64(std::string_view bytes);
/// Gives nothing if the text is not padded base64.
std::optional<std::string> decode_base64(std::string_view text);

/// Unguessable lower-case letters and digits, five bits to a character, with none that look alike.
std::string random_name(size_t length);

}  // namespace memoor
