#pragma once

#include <string>
#include <vector>

#include "record/record.hpp"

namespace memoor::gateway {

/// Where the first turn's notes go.
enum class Placement { system, user };
inline constexpr std::array<std::string_view, 2> kPlacementNames = {"system", "user"};
constexpr const auto& names_of(Placement) { return kPlacementNames; }

/// A service that runs models.
struct Upstream {
  /// Its table in the settings: `backend` or `upstreams.NAME`.
  std::string name;
  std::string base;
  std::string key;
  /// The highest privacy level that it is sent. `ceiling_of` may lower this for a model.
  Privacy privacy = Privacy::internal;
  /// Names, in which `*` stands for any text. Empty takes the models that no other upstream names.
  std::vector<std::string> models;
  Placement placement = Placement::system;
};

struct Options {
  bool enabled = false;
  std::vector<Upstream> upstreams;
};

/// Refuses a gateway that has no upstream, or one that is incomplete or unsafe.
Result<> check_options(const Options& options);

/// The highest privacy level that this model is sent through the upstream. A cloud model gets more than `internal` only
/// from an entry in `models` that itself ends in `-cloud` or `:cloud`: other entries may be meant for local models.
Privacy ceiling_of(const Upstream& upstream, const std::string& model);

/// The upstream that names the model exactly, else by a pattern, else one that names none. A request with no model goes
/// to an upstream that names none, or else to the first upstream.
Result<const Upstream*> choose_upstream(const Options& options, const std::string& model);

/// For Ollama's routes that name no model: the upstream called `ollama`, or else the one that any such request goes to.
const Upstream& ollama_upstream(const Options& options);

}  // namespace memoor::gateway
