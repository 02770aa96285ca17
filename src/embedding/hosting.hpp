#pragma once

// Where a model behind an address runs, and so what it may be sent.

#include <string>
#include <string_view>

#include "record/record.hpp"

namespace memoor::embedding {

/// The name without `:latest`. To Ollama, `NAME` and `NAME:latest` are one model.
std::string_view without_default_tag(std::string_view model);

/// Whether the name ends in `-cloud` or `:cloud`. An Ollama on this machine passes such a model's requests to its
/// cloud.
bool is_cloud_model(std::string_view model);

/// The ceiling in force for a model at `url` whose settings ask for `wanted`. Only one that runs on this machine keeps
/// `no-upload`. A cloud model then falls to `internal`, since that setting was chosen for the local ones beside it.
Privacy ceiling_for(const std::string& url, std::string_view model, Privacy wanted);

}  // namespace memoor::embedding
