#include "support/crypto.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>

namespace memoor {

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  if (EVP_DigestInit_ex(context_.get(), algorithm, nullptr) != 1) std::abort();
}

void Sha256::add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

std::string Sha256::finish() {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr);
  std::string hex;
  for (const unsigned char byte : digest) hex += {kDigits[byte >> 4], kDigits[byte & 15]};
  return hex;
}

std::string sha256(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.finish();
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int length =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  // The library counts padding as bytes.
  const int padding = text.ends_with("==") ? 2 : static_cast<int>(text.ends_with('='));
  if (length < padding) return std::nullopt;
  bytes.resize(length - padding);
  return bytes;
}

std::string random_name(size_t length) {
  std::string name(length, '\0');
  // Going on without randomness would hand out guessable tokens.
  if (RAND_bytes(reinterpret_cast<unsigned char*>(name.data()), static_cast<int>(length)) != 1) std::abort();
  for (char& letter : name) letter = kRandomNameAlphabet[letter & 31];
  return name;
}

}  // namespace memoor
