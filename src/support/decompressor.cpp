#include "support/decompressor.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <array>

#include "support/text.hpp"

namespace memoor {
namespace {

class GzipDecompressor final : public Decompressor {
 public:
  /// Adding 16 to the window's bits selects gzip's header.
  GzipDecompressor() { inflateInit2(&stream_, 16 + MAX_WBITS); }
  GzipDecompressor(const GzipDecompressor&) = delete;
  ~GzipDecompressor() override { inflateEnd(&stream_); }

  Result<size_t> unpack(std::string_view& input, std::span<char> output) override {
    if (has_ended_ && !input.empty()) inflateReset(&stream_);
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status < 0 && status != Z_BUF_ERROR)
      return fail(Code::invalid_request, msg("unpack.bad_gzip", "It is not valid gzip."));
    has_ended_ = status == Z_STREAM_END;
    input.remove_prefix(input.size() - stream_.avail_in);
    return output.size() - stream_.avail_out;
  }
  bool is_complete() const override { return has_ended_; }

 private:
  z_stream stream_{};
  bool has_ended_ = false;
};

class ZstdDecompressor final : public Decompressor {
 public:
  Result<size_t> unpack(std::string_view& input, std::span<char> output) override {
    if (has_ended_ && input.empty()) return 0;
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) return fail(Code::invalid_request, msg("unpack.bad_zstd", "It is not valid zstd."));
    has_ended_ = status == 0;
    input.remove_prefix(from.pos);
    return to.pos;
  }
  bool is_complete() const override { return has_ended_; }

 private:
  std::unique_ptr<ZSTD_DStream, size_t (*)(ZSTD_DStream*)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<Decompressor> Decompressor::make(Format format) {
  if (format == Format::gzip) return std::make_unique<GzipDecompressor>();
  return std::make_unique<ZstdDecompressor>();
}

Result<std::string> decompress(Decompressor::Format format, std::string_view input, size_t limit) {
  const auto decompressor = Decompressor::make(format);
  std::string whole;
  for (std::array<char, 65'536> buffer{}; !input.empty() || !decompressor->is_complete();) {
    const bool had_input = !input.empty();
    const size_t count = TRY(decompressor->unpack(input, buffer));
    if (count == 0 && !had_input) return fail(Code::invalid_request, msg("unpack.cut_short", "It is cut short."));
    if (whole.size() + count > limit)
      return fail(Code::too_large, msg("unpack.too_large", "It unpacks to more than {} bytes.", limit));
    whole.append(buffer.data(), count);
  }
  return whole;
}

}  // namespace memoor
