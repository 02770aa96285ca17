#pragma once

#include <map>
#include <span>
#include <string>

#include "platform/files.hpp"
#include "support/error.hpp"

namespace memoor::embedding {

/// A safetensors file, read a few rows at a time. It is not mapped: mapped pages count as the process's memory, and
/// the word table, nine tenths of the file, is used in scattered rows. Any thread may read.
class Weights {
 public:
  enum class Type { f32, f16, bf16 };

  /// Where a matrix lies in the file. A vector has one row.
  struct Tensor {
    Type type = Type::f32;
    size_t rows = 0;
    size_t columns = 0;
    uint64_t offset = 0;
  };

  static Result<Weights> open(const Path& path);

  /// Fails unless the tensor is there with this shape.
  Result<Tensor> find(const std::string& name, size_t rows, size_t columns) const;

  /// Fills `values` with whole rows, from `first_row` on.
  Result<> read(const Tensor& tensor, size_t first_row, std::span<float> values) const;

  /// A hash of the start of every tensor, which tells models apart without reading them whole.
  Result<std::string> fingerprint() const;

  const Path& path() const { return path_; }

 private:
  Result<> read_bytes(uint64_t offset, std::span<std::byte> bytes) const;
  Result<> read_header();

  Path path_;
  Descriptor file_;
  std::map<std::string, Tensor> tensors_;
};

}  // namespace memoor::embedding
