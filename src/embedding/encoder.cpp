#include "embedding/encoder.hpp"

#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <bit>

#include "embedding/weights.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

constexpr const char* kStandard = "";
constexpr const char* kContributed = "com.microsoft";
constexpr const char* kInput = "input";

/// Without VNNI, x86 adds two products of a byte and a weight in 16 bits and saturates silently; 2 * 255 * 63 fits.
/// Every processor gets the same range, so that an index can move between machines.
constexpr float kMaxWeight = 63;

/// Fills `integers`, a step of `stride` apart, and gives the scale that restores the row.
float quantize(std::span<const float> row, int8_t* integers, size_t stride) {
  // Finite floats without their sign sort as their bits do, and integer loops are vectorised.
  int32_t largest = 0;
  for (const float weight : row) largest = std::max(largest, std::bit_cast<int32_t>(weight) & INT32_MAX);
  const float scale = std::max(std::bit_cast<float>(largest), 1e-20F) / kMaxWeight;
  for (size_t i = 0; i < row.size(); ++i) {
    integers[i * stride] = static_cast<int8_t>((row[i] / scale) + std::copysign(0.5F, row[i]));
  }
  return scale;
}

/// Writes the encoder's layers as an ONNX graph. Values in the graph are known by name.
class GraphBuilder {
 public:
  GraphBuilder(const Weights& weights, const ModelConfig& config) : weights_(weights), config_(config) {}

  /// The graph takes the tokens' summed embeddings and gives the states to average. Returns the output's name.
  Result<std::string> build(Ort::Model& model) {
    std::string states = TRY(norm({kInput}, "embeddings.LayerNorm"));
    for (size_t number = 0; number < config_.layers; ++number) states = TRY(layer(states, number));
    auto inputs = describe(kInput);
    auto outputs = describe(states);
    graph_.SetInputs(inputs);
    graph_.SetOutputs(outputs);
    model.AddGraph(graph_);
    return states;
  }

 private:
  Result<std::string> layer(const std::string& states, size_t number) {
    const std::string name = fmt("encoder.layer.{}.", number);
    const size_t width = config_.width;
    // If only the first token's state is used, the last layer need not work out the others.
    const bool first_only = config_.pooling == Pooling::first && number + 1 == config_.layers;
    const std::string wanted = first_only ? first_token(states) : states;

    const auto query = TRY(dense(wanted, name + "attention.self.query", width, width));
    const auto key = TRY(dense(states, name + "attention.self.key", width, width));
    const auto value = TRY(dense(states, name + "attention.self.value", width, width));
    auto mixed = node("MultiHeadAttention", kContributed, {query, key, value}, integer("num_heads", config_.heads));
    mixed = TRY(dense(mixed, name + "attention.output.dense", width, width));
    const auto attended = TRY(norm({mixed, wanted}, name + "attention.output.LayerNorm"));

    auto inner = TRY(dense(attended, name + "intermediate.dense", width, config_.inner_width));
    inner = TRY(dense(node("Gelu", kContributed, {inner}), name + "output.dense", config_.inner_width, width));
    return norm({inner, attended}, name + "output.LayerNorm");
  }

  std::string first_token(const std::string& states) {
    auto index = tensor<int64_t>({1});
    *index.GetTensorMutableData<int64_t>() = 0;
    return node("Gather", kStandard, {states, constant(index)}, integer("axis", 1));
  }

  Result<std::string> dense(const std::string& input, const std::string& name, size_t inputs, size_t outputs) {
    const auto stored = TRY(weights_.find(name + ".weight", outputs, inputs));
    auto matrix = tensor<int8_t>({inputs, outputs});
    auto scales = tensor<float>({outputs});
    std::vector<float> row(inputs);
    for (size_t output = 0; output < outputs; ++output) {
      TRY(weights_.read(stored, output, row));
      scales.GetTensorMutableData<float>()[output] =
          quantize(row, matrix.GetTensorMutableData<int8_t>() + output, outputs);
    }
    const auto bias = TRY(vector(name + ".bias", outputs));
    return node("DynamicQuantizeMatMul", kContributed, {input, constant(matrix), constant(scales), "", bias});
  }

  /// Normalises one input, or the sum of two.
  Result<std::string> norm(std::vector<std::string> inputs, const std::string& name) {
    const bool is_sum = inputs.size() == 2;
    for (const char* part : {".weight", ".bias"}) inputs.push_back(TRY(vector(name + part, config_.width)));
    return node(is_sum ? "SkipLayerNormalization" : "LayerNormalization", is_sum ? kContributed : kStandard, inputs,
                Ort::OpAttr("epsilon", &config_.epsilon, 1, ORT_OP_ATTR_FLOAT));
  }

  Result<std::string> vector(const std::string& name, size_t size) {
    const auto stored = TRY(weights_.find(name, 1, size));
    auto values = tensor<float>({size});
    TRY(weights_.read(stored, 0, {values.GetTensorMutableData<float>(), size}));
    return constant(values);
  }

  std::string node(const char* operation, const char* domain, const std::vector<std::string>& inputs,
                   std::optional<Ort::OpAttr> attribute = {}) {
    std::string name = new_name();
    std::vector<Ort::OpAttr> attributes;
    if (attribute) attributes.push_back(*std::move(attribute));
    Ort::Node added(operation, domain, name, inputs, {name}, attributes);
    graph_.AddNode(added);
    return name;
  }

  std::string constant(Ort::Value& value) {
    std::string name = new_name();
    graph_.AddInitializer(name, value, false);
    return name;
  }

  std::string new_name() { return fmt("v{}", names_++); }

  std::vector<Ort::ValueInfo> describe(const std::string& states) const {
    const Ort::TensorTypeAndShapeInfo shape(ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
                                            {1, -1, static_cast<int64_t>(config_.width)});
    std::vector<Ort::ValueInfo> description;
    description.emplace_back(states, Ort::TypeInfo::CreateTensorInfo(shape.GetConst()).GetConst());
    return description;
  }

  static Ort::OpAttr integer(const char* name, size_t value) {
    const auto wide = static_cast<int64_t>(value);
    return {name, &wide, 1, ORT_OP_ATTR_INT};
  }

  template <class T>
  static Ort::Value tensor(std::initializer_list<size_t> sizes) {
    const std::vector<int64_t> shape(sizes.begin(), sizes.end());
    return Ort::Value::CreateTensor<T>(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size());
  }

  const Weights& weights_;
  const ModelConfig& config_;
  Ort::Graph graph_;
  size_t names_ = 0;
};

Ort::SessionOptions session_options() {
  Ort::SessionOptions options;
  // Whole texts on separate threads are quicker than one text on several, and leave no pool to spin.
  options.SetIntraOpNumThreads(1);
  // Both would keep the memory that the longest text needed.
  options.DisableCpuMemArena();
  options.DisableMemPattern();
  options.SetGraphOptimizationLevel(ORT_DISABLE_ALL);
  return options;
}

std::unexpected<Error> runtime_failure(const Ort::Exception& error) {
  return fail(Code::internal, msg("model.run_failed", "ONNX Runtime could not run the model: {}", error.what()));
}

class OnnxEncoder final : public Encoder {
 public:
  OnnxEncoder(Weights weights, const ModelConfig& config) : weights_(std::move(weights)), config_(config) {}

  Result<> build() {
    environment_.DisableTelemetryEvents();
    const size_t width = config_.width;
    words_ = TRY(weights_.find("embeddings.word_embeddings.weight", config_.vocabulary, width));
    positions_ = TRY(weights_.find("embeddings.position_embeddings.weight", config_.positions, width));
    const auto types = TRY(weights_.find("embeddings.token_type_embeddings.weight", config_.token_types, width));
    types_.resize(std::min(config_.token_types, 2UZ) * width);
    TRY(weights_.read(types, 0, types_));
    Ort::Model model({{kStandard, 17}, {kContributed, 1}});
    output_ = TRY(GraphBuilder(weights_, config_).build(model));
    session_ = Ort::Session(environment_, model, session_options());
    return {};
  }

  Result<Vector> encode(const Tokens& tokens) const override {
    Vector vector = TRY(encode_pair(tokens, tokens.size()));
    if (!normalize(vector)) return damaged(weights_.path(), msg("model.no_vector", "its weights give no vector"));
    return vector;
  }

  Result<Vector> encode_pair(const Tokens& tokens, size_t second) const override try {
    auto embedded = TRY(look_up(tokens, second));
    const std::array<int64_t, 3> shape{1, std::ssize(tokens), static_cast<int64_t>(config_.width)};
    const auto input = Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault),
                                                embedded.data(), embedded.size(), shape.data(), shape.size());
    const char* output = output_.c_str();
    const auto states = session_.Run(Ort::RunOptions(), &kInput, &input, 1, &output, 1);
    return pool({states[0].GetTensorData<float>(), states[0].GetTensorTypeAndShapeInfo().GetElementCount()});
  } catch (const Ort::Exception& error) {
    return runtime_failure(error);
  }

  Result<std::string> fingerprint() const override { return weights_.fingerprint(); }

 private:
  /// For each token, the sum of its word, position and type rows.
  Result<std::vector<float>> look_up(const Tokens& tokens, size_t second) const {
    const size_t width = config_.width;
    std::vector<float> sums(tokens.size() * width);
    TRY(weights_.read(positions_, config_.first_position, sums));
    std::vector<float> word(width);
    for (size_t place = 0; place < tokens.size(); ++place) {
      TRY(weights_.read(words_, tokens[place], word));
      const size_t type = place < second ? 0 : types_.size() - width;
      for (size_t i = 0; i < width; ++i) sums[(place * width) + i] += word[i] + types_[type + i];
    }
    return sums;
  }

  Vector pool(std::span<const float> states) const {
    Vector sum(config_.width);
    for (; !states.empty(); states = states.subspan(sum.size())) {
      std::ranges::transform(sum, states, sum.begin(), std::plus());
    }
    return sum;
  }

  Weights weights_;
  ModelConfig config_;
  Weights::Tensor words_;
  Weights::Tensor positions_;
  /// The rows for a first text and, if the model has one, for a second.
  std::vector<float> types_;
  std::string output_;
  Ort::Env environment_{ORT_LOGGING_LEVEL_FATAL, "memoor"};
  /// `Run` is safe to call from many threads, though not declared const.
  mutable Ort::Session session_{nullptr};
};

}  // namespace

Result<std::unique_ptr<Encoder>> Encoder::load(const Path& folder, const ModelConfig& config) try {
  auto weights = TRY(Weights::open(folder / kWeightsFile));
  auto encoder = std::make_unique<OnnxEncoder>(std::move(weights), config);
  TRY(encoder->build());
  return encoder;
} catch (const Ort::Exception& error) {
  return runtime_failure(error);
}

}  // namespace memoor::embedding
