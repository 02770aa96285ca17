#include "embedding/model.hpp"

#include "support/fields.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

constexpr size_t kMaxFileBytes = 64 << 20;

/// Longer input costs memory and time out of proportion, and long notes are searched in passages anyway.
constexpr size_t kMaxTokens = 512;

Result<Json> parse_settings(std::string_view text, const Path& file, Json::value_t type = Json::value_t::object) {
  auto settings = parse_json(text);
  if (!settings || settings->type() != type)
    return damaged(file, msg("model.bad_json", "it is not the JSON that belongs there"));
  return settings;
}

/// A missing file reads as one that sets nothing.
Result<Json> optional_settings(const Path& file, Json::value_t type = Json::value_t::object) {
  const auto text = TRY(read_file(file, kMaxFileBytes));
  return text ? parse_settings(*text, file, type) : Json(type);
}

Result<> check_architecture(Fields& fields, const Path& file) {
  const auto type = fields.text("model_type").value_or("");
  if (type != "bert" && type != "xlm-roberta")
    return unsupported(file, msg("model.architecture", "its architecture is {}", quote(type)));
  for (const auto& [name, usual] : {std::pair{"hidden_act", "gelu"}, {"position_embedding_type", "absolute"}}) {
    const auto value = fields.text(name).value_or(usual);
    if (value != usual) return unsupported(file, msg("model.setting", "its `{}` is {}", name, quote(value)));
  }
  return {};
}

/// A step such as a dense layer after pooling cannot be skipped: the vectors would be another model's.
Result<> check_modules(const Path& file) {
  const Json modules = TRY(optional_settings(file, Json::value_t::array));
  for (const Json& module : modules) {
    const auto type = Fields(module).text("type").value_or("");
    if (!type.ends_with(".Transformer") && !type.ends_with(".Pooling") && !type.ends_with(".Normalize")) {
      return unsupported(file, msg("model.module", "it needs the module {}", quote(type)));
    }
  }
  return {};
}

Result<Pooling> read_pooling(const Path& file) {
  const Json settings = TRY(optional_settings(file));
  std::vector<std::string> modes;
  for (const auto& [name, value] : settings.items()) {
    if (name.starts_with("pooling_mode_") && value == true) modes.push_back(name.substr(name.find("mode_") + 5));
    if (name == "pooling_mode" && value.is_string()) modes.push_back(value.get<std::string>());
  }
  const std::string mode = join(modes, " and ");
  if (mode == "cls_token" || mode == "cls") return Pooling::first;
  if (mode == "mean_tokens" || mode == "mean" || mode.empty()) return Pooling::mean;
  return unsupported(file, msg("model.pooling", "its pooling is {}", quote(mode)));
}

}  // namespace

Result<ModelConfig> parse_config(std::string_view text, const Path& file) {
  const Json settings = TRY(parse_settings(text, file));
  Fields fields(settings);
  TRY(check_architecture(fields, file));
  const auto size = [&](std::string_view name, int64_t most) -> Result<size_t> {
    if (const auto value = fields.integer(name, 1, most)) return *value;
    return damaged(file, msg("model.bad_number", "`{}` is not a number from 1 to {}", name, most));
  };
  ModelConfig config;
  config.width = TRY(size("hidden_size", 4096));
  config.inner_width = TRY(size("intermediate_size", 16'384));
  config.heads = TRY(size("num_attention_heads", 256));
  config.layers = TRY(size("num_hidden_layers", 64));
  config.vocabulary = TRY(size("vocab_size", 4'000'000));
  config.token_types = TRY(size("type_vocab_size", 256));
  config.positions = TRY(size("max_position_embeddings", 1'000'000));
  config.epsilon = static_cast<float>(fields.number("layer_norm_eps", 0, 1).value_or(1e-12));
  if (fields.text("model_type") == "xlm-roberta") {
    config.first_position = fields.integer("pad_token_id", 0, 255).value_or(1) + 1;
  }
  if (config.width % config.heads != 0 || config.positions < config.first_position + 3) {
    return damaged(file, msg("model.sizes_disagree", "its sizes do not fit together"));
  }
  config.max_tokens = std::min(kMaxTokens, config.positions - config.first_position);
  return config;
}

Result<ModelConfig> read_config(const Path& folder) {
  ModelConfig config = TRY(parse_config(TRY(read_model_file(folder / kConfigFile)), folder / kConfigFile));
  TRY(check_modules(folder / kModulesFile));
  config.pooling = TRY(read_pooling(folder / kPoolingFile));
  const Json length = TRY(optional_settings(folder / kLengthFile));
  const auto trained_length = Fields(length).integer("max_seq_length", 3, static_cast<int64_t>(config.max_tokens));
  config.max_tokens = trained_length.value_or(config.max_tokens);
  const Json tokenizer = TRY(optional_settings(folder / kCaseFile));
  config.uncased = Fields(tokenizer).flag("do_lower_case").value_or(true);
  return config;
}

Result<std::string> read_model_file(const Path& file) {
  auto text = TRY(read_file(file, kMaxFileBytes));
  if (!text) return unsupported(file.parent_path(), msg("model.lacks_file", "it has no {}", file.filename().string()));
  return *std::move(text);
}

std::unexpected<Error> damaged(const Path& file, const Message& fault) {
  return fail(
      Code::unreadable_file, msg("model.damaged", "The model file {} is damaged: {}.", file.string(), fault),
      msg("model.copy_again", "Copy the file again, or run `memoor model fetch` if the model came from the hub."));
}

std::unexpected<Error> unsupported(const Path& where, const Message& reason) {
  return fail(
      Code::invalid_request, msg("model.unsupported", "The model at {} is not supported: {}.", where.string(), reason),
      msg("model.choose_supported",
          "Choose a BERT or XLM-RoBERTa model with config.json, model.safetensors and either "
          "sentencepiece.bpe.model or vocab.txt, or serve this one elsewhere and set `url` under [embedding]."));
}

}  // namespace memoor::embedding
