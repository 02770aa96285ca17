#include "gateway/options.hpp"

#include "embedding/service.hpp"
#include "http/message.hpp"
#include "platform/files.hpp"
#include "support/text.hpp"

namespace memoor::gateway {
namespace {

Result<> check_upstream(const Upstream& upstream) {
  if (!http::origin_of(upstream.base) || upstream.base.find_first_of("?#") != std::string::npos) {
    return fail(Code::invalid_request,
                msg("gateway.no_base", "[{}] needs a `base`: an address with no `?` or `#`.", upstream.name),
                msg("gateway.base_example", "For example: base = \"http://127.0.0.1:11434/v1\""));
  }
  if (embedding::ceiling_for(upstream.base, "", upstream.privacy) != upstream.privacy) {
    return fail(Code::invalid_request,
                msg("gateway.hosted_no_upload", "[{}] is not on this machine, so its `privacy` cannot be `no-upload`.",
                    upstream.name),
                msg("gateway.hosted_ceiling", "The highest ceiling for a hosted upstream is `sensitive`."));
  }
  return {};
}

bool names_model(const std::string& entry, const std::string& model) {
  return embedding::without_default_tag(entry) == embedding::without_default_tag(model);
}

bool fits_model(const std::string& pattern, const std::string& model) {
  const auto fits = [&](const std::string& name) { return matches_wildcard(pattern, name); };
  const std::string bare(embedding::without_default_tag(model));
  // `*:*` is for names that have a tag. With an implied tag it would match the models of every other service too.
  const bool implies_tag = !bare.contains(':') && !pattern.starts_with('*');
  return fits(model) || fits(bare) || (implies_tag && fits(bare + ":latest"));
}

}  // namespace

Privacy ceiling_of(const Upstream& upstream, const std::string& model) {
  const Privacy ceiling = embedding::ceiling_for(upstream.base, model, upstream.privacy);
  const auto names_cloud = [&](const std::string& entry) {
    return embedding::is_cloud_model(entry) && fits_model(entry, model);
  };
  const bool is_meant = !embedding::is_cloud_model(model) || std::ranges::any_of(upstream.models, names_cloud);
  return is_meant ? ceiling : std::min(ceiling, Privacy::internal);
}

Result<> check_options(const Options& options) {
  if (!options.enabled) return {};
  if (options.upstreams.empty()) {
    return fail(
        Code::invalid_request, msg("gateway.no_upstream", "--gateway needs a model service to relay to."),
        msg("gateway.set_backend",
            "Set MEMOOR_BACKEND_BASE, such as http://127.0.0.1:11434/v1, and MEMOOR_BACKEND_KEY if it has a key."));
  }
  for (const Upstream& upstream : options.upstreams) TRY(check_upstream(upstream));
  return {};
}

Result<const Upstream*> choose_upstream(const Options& options, const std::string& model) {
  const auto names = [&](const std::string& entry) { return names_model(entry, model); };
  const auto fits = [&](const std::string& pattern) { return fits_model(pattern, model); };
  const auto rank = [&](const Upstream& upstream) {
    if (upstream.models.empty()) return 1;
    if (model.empty()) return 0;
    return std::ranges::any_of(upstream.models, names) ? 3 : std::ranges::any_of(upstream.models, fits) ? 2 : 0;
  };
  const Upstream& best = *std::ranges::max_element(options.upstreams, {}, rank);
  if (model.empty() || rank(best) > 0) return &best;
  std::vector<std::string> served;
  for (const Upstream& upstream : options.upstreams) served.append_range(upstream.models);
  return fail(Code::not_found, msg("gateway.unknown_model", "No upstream serves the model {}.", quote(model)),
              msg("gateway.models", "The models are: {}.", join(served, ", ")));
}

const Upstream& ollama_upstream(const Options& options) {
  const auto named = std::ranges::find(options.upstreams, "upstreams.ollama", &Upstream::name);
  return named != options.upstreams.end() ? *named : *choose_upstream(options, "").value();
}

}  // namespace memoor::gateway
