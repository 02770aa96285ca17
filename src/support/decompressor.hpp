#pragma once

#include <memory>
#include <span>

#include "support/error.hpp"

namespace memoor {

/// Unpacks one gzip or zstd stream, piece by piece.
class Decompressor {
 public:
  enum class Format { gzip, zstd };

  static std::unique_ptr<Decompressor> make(Format format);
  virtual ~Decompressor() = default;

  /// Takes bytes off the start of `input`, and gives how many it has put into `output`. That may be 0.
  virtual Result<size_t> unpack(std::string_view& input, std::span<char> output) = 0;
  /// Whether the input so far ends where a stream may end.
  virtual bool is_complete() const = 0;
};

/// The whole of a stream. More than `limit` unpacked bytes is `too_large`.
Result<std::string> decompress(Decompressor::Format format, std::string_view input, size_t limit);

}  // namespace memoor
