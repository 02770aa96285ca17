#include "embedding/weights.hpp"

#include <bit>

#include "embedding/model.hpp"
#include "support/crypto.hpp"
#include "support/fields.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr uint64_t kMaxHeaderBytes = 8 << 20;

size_t size_of(Weights::Type type) { return type == Weights::Type::f32 ? 4 : 2; }

/// Empty unless `list` holds only whole numbers up to `max`.
std::vector<uint64_t> whole_numbers(const Json* list, uint64_t max) {
  std::vector<uint64_t> numbers;
  if (list == nullptr || !list->is_array()) return {};
  for (const Json& item : *list) {
    if (!item.is_number_unsigned() || item.get<uint64_t>() > max) return {};
    numbers.push_back(item.get<uint64_t>());
  }
  return numbers;
}

std::optional<Weights::Type> type_named(const std::optional<std::string>& name) {
  if (name == "F32") return Weights::Type::f32;
  if (name == "F16") return Weights::Type::f16;
  if (name == "BF16") return Weights::Type::bf16;
  return std::nullopt;
}

/// A model saved with a task head has its encoder's tensors under the architecture's name.
std::string without_prefix(const std::string& name) {
  return name.starts_with("bert.") || name.starts_with("roberta.") ? name.substr(name.find('.') + 1) : name;
}

float widen_bf16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }
float widen_f16(uint16_t bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }

/// Looks at every value's exponent without stopping early, so that the loop is vectorised.
bool all_finite(std::span<const float> values) {
  constexpr uint32_t kExponent = 0x7f80'0000;
  uint32_t faults = 0;
  for (const float value : values) faults += (std::bit_cast<uint32_t>(value) & kExponent) == kExponent ? 1 : 0;
  return faults == 0;
}

}  // namespace

Result<Weights> Weights::open(const Path& path) {
  if (std::error_code error; !exists(path, error) && !error) {
    return unsupported(path.parent_path(), msg("model.lacks_file", "it has no {}", kWeightsFile));
  }
  Weights weights;
  weights.path_ = path;
  weights.file_ = TRY(open_for_reading(path));
  TRY(weights.read_header());
  return weights;
}

Result<> Weights::read_header() {
  uint64_t length = 0;
  TRY(read_bytes(0, std::as_writable_bytes(std::span(&length, 1))));
  if (length > kMaxHeaderBytes)
    return damaged(path_, msg("model.not_safetensors", "it is not a safetensors file (a Git LFS pointer, perhaps)"));
  std::string text(length, '\0');
  TRY(read_bytes(sizeof length, std::as_writable_bytes(std::span(text))));
  const auto header = parse_json(text);
  if (!header || !header->is_object())
    return damaged(path_, msg("model.bad_header", "its header is not a JSON object"));

  const uint64_t start = sizeof length + length;
  const uint64_t data_bytes = TRY(file_status(path_)).size - start;
  for (const auto& [name, entry] : header->items()) {
    Fields fields(entry);
    const auto type = type_named(fields.text("dtype"));
    const auto shape = whole_numbers(fields.json("shape"), INT32_MAX);
    if (!type || shape.empty() || shape.size() > 2) continue;
    Tensor tensor{*type, shape.size() == 2 ? shape.front() : 1, shape.back()};
    const auto range = whole_numbers(fields.json("data_offsets"), data_bytes);
    if (range.size() != 2 || range[0] > range[1] ||
        range[1] - range[0] != tensor.rows * tensor.columns * size_of(*type)) {
      return damaged(path_, msg("model.bad_layout", "it is cut short, or its header is wrong"));
    }
    tensor.offset = start + range[0];
    tensors_[without_prefix(name)] = tensor;
  }
  return {};
}

Result<Weights::Tensor> Weights::find(const std::string& name, size_t rows, size_t columns) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end())
    return unsupported(path_, msg("model.lacks_tensor", "it has no floating-point tensor {}", name));
  if (found->second.rows != rows || found->second.columns != columns) {
    return damaged(path_, msg("model.wrong_shape", "{} is not {} by {}, as {} says", name, rows, columns, kConfigFile));
  }
  return found->second;
}

Result<> Weights::read(const Tensor& tensor, size_t first_row, std::span<float> values) const {
  const uint64_t offset = tensor.offset + (first_row * tensor.columns * size_of(tensor.type));
  if (tensor.type == Type::f32) {
    TRY(read_bytes(offset, std::as_writable_bytes(values)));
  } else {
    std::vector<uint16_t> halves(values.size());
    TRY(read_bytes(offset, std::as_writable_bytes(std::span(halves))));
    if (tensor.type == Type::bf16) std::ranges::transform(halves, values.begin(), widen_bf16);
    if (tensor.type == Type::f16) std::ranges::transform(halves, values.begin(), widen_f16);
  }
  if (!all_finite(values)) return damaged(path_, msg("model.bad_weight", "it holds a weight that is not a number"));
  return {};
}

Result<std::string> Weights::fingerprint() const {
  Sha256 hash;
  for (const auto& [name, tensor] : tensors_) {
    std::string sample(std::min<size_t>(4096, tensor.rows * tensor.columns * size_of(tensor.type)), '\0');
    TRY(read_bytes(tensor.offset, std::as_writable_bytes(std::span(sample))));
    hash.add(name);
    hash.add(sample);
  }
  return hash.finish();
}

Result<> Weights::read_bytes(uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const size_t count =
        TRY(read_some(file_.get(), path_, {reinterpret_cast<char*>(bytes.data()), bytes.size()}, offset));
    if (count == 0) return damaged(path_, msg("model.cut_short", "it is cut short"));
    bytes = bytes.subspan(count);
    offset += count;
  }
  return {};
}

}  // namespace memoor::embedding
