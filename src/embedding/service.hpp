#pragma once

// Models behind an address: what they may be sent, and the embedder that calls one.

#include <memory>
#include <string>
#include <string_view>

#include "embedding/embedder.hpp"
#include "record/record.hpp"

namespace memoor::embedding {

/// The name without `:latest`. To Ollama, `NAME` and `NAME:latest` are one model.
std::string_view without_default_tag(std::string_view model);

/// Whether the name ends in `-cloud` or `:cloud`. An Ollama on this machine passes such a model's requests to its
/// cloud.
bool is_cloud_model(std::string_view model);

/// The privacy ceiling for a model at `url` whose settings ask for `wanted`. Only a model on this machine keeps
/// `no-upload`. For a cloud model it becomes `internal`, since the setting was meant for local models.
Privacy ceiling_for(const std::string& url, std::string_view model, Privacy wanted);

/// The address to post to, from one given with or without `/v1` and `/embeddings`.
Result<std::string> embeddings_url(std::string_view configured);

/// An embedder that calls the OpenAI-compatible service at `options.url`.
Result<std::unique_ptr<Embedder>> make_service_embedder(const Options& options);

}  // namespace memoor::embedding
