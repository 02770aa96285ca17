#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "record/record.hpp"
#include "support/error.hpp"

namespace memoor::embedding {

inline constexpr std::string_view kDefaultModel = "ibm-granite/granite-embedding-107m-multilingual";

/// Of length 1, so that a dot product is a cosine.
using Vector = std::vector<float>;

inline double dot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Scales a vector to length 1. Gives false if it has no direction.
[[nodiscard]] inline bool normalize(std::span<float> vector) {
  const double length = std::sqrt(dot(vector, vector));
  if (!std::isnormal(length)) return false;
  for (float& value : vector) value = static_cast<float>(value / length);
  return true;
}

/// Reports the progress of a download. `total` is 0 if unknown.
using Progress = std::function<void(std::string_view file, uint64_t done, uint64_t total)>;

/// The `[embedding]` settings.
struct Options {
  /// A hub name, a folder or `none`; with `url`, the name to ask that service for. Empty means the default.
  std::string model;
  /// An OpenAI-compatible service to use instead.
  std::string url;
  std::string key;
  /// The most private text that the service may be sent.
  Privacy privacy = Privacy::internal;
  Progress progress;
};

/// Whether someone is waiting for the vectors. If so, a service gets only a few seconds to answer.
enum class Urgency { interactive, background };

/// Turns text into vectors. After `load` has succeeded, any thread may call anything.
class Embedder {
 public:
  virtual ~Embedder() = default;

  /// Fetches and loads what is needed, which can take minutes. May be called again after a failure.
  virtual Result<> load(std::stop_token stop) = 0;

  /// Whether `load` has to download first.
  virtual bool needs_download() const = 0;

  /// Names the model, once loaded. Vectors made under different keys must never be compared. A service can change its
  /// model unannounced: `load` may be called again to check, and then gives a new key.
  virtual std::string key() const = 0;

  /// Text above this level must not be passed to `embed`. Known before `load`.
  virtual Privacy ceiling() const = 0;

  /// One vector for each text, in order. Text past the model's length is cut off.
  virtual Result<std::vector<Vector>> embed(std::span<const std::string> texts, Urgency urgency,
                                            std::stop_token stop) = 0;
};

/// Does no slow work. Gives null for the model `none`.
Result<std::unique_ptr<Embedder>> make_embedder(const Options& options);

/// Downloads the model if it is not yet in the cache, and gives its folder.
Result<std::string> fetch_model(const Options& options, std::stop_token stop = {});

}  // namespace memoor::embedding
