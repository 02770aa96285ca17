#include "embedding/service.hpp"

#include <re2/re2.h>

#include "http/client.hpp"
#include "http/message.hpp"
#include "support/crypto.hpp"
#include "support/fields.hpp"
#include "support/json.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

using namespace std::chrono_literals;
using Texts = std::span<const std::string_view>;
using Vectors = std::vector<Vector>;

/// A model is identified by its vectors for these sentences. The first is also sent with every request, so that a
/// change of model is noticed at once. Changing the sentences makes every user's index rebuild.
constexpr std::array<std::string_view, 3> kProbes = {"Model check 7: amber river, 青山绿水", "Which way is north?",
                                                     "今天下午三点有雨。"};

/// The lowest cosine between two vectors of one probe. One model varies a little, and two models give nearly 0.
constexpr double kSameModel = 0.98;

/// With the probe, 32: the most that several common servers accept.
constexpr size_t kBatch = 31;
constexpr size_t kMaxServiceTokens = 2048;
/// A refused text is not shortened below this, because its length cannot be the cause.
constexpr size_t kSafeTokens = 128;
constexpr size_t kMaxReplyBytes = 16 << 20;

std::unexpected<Error> bad_reply(const Message& fault) {
  return fail(
      Code::upstream_failed, msg("embedding.bad_reply", "The embedding service's reply {}.", fault),
      msg("embedding.check_compatible", "Check that `url` under [embedding] names an OpenAI-compatible service."));
}

/// The service's own message is left out, since it can quote the text or the key.
std::unexpected<Error> refusal(int status) {
  Message hint =
      msg("embedding.see_service_log", "Look at the service's own log. Writes and keyword search go on meanwhile.");
  if (status / 100 == 3 || status / 100 == 4)
    hint = msg("embedding.check_url", "Check `url` and `model` under [embedding].");
  if (status == 401 || status == 403) hint = msg("embedding.check_key", "Check `key` under [embedding].");
  if (status == 429)
    hint = msg("embedding.rate_limited", "The service is limiting calls, or the account is out of credit.");
  return fail(Code::upstream_failed, msg("embedding.refused", "The embedding service answered {}.", status), hint);
}

Result<Vector> parse_vector(const Json* list) {
  if (list == nullptr || !list->is_array() || !std::ranges::all_of(*list, &Json::is_number)) {
    return bad_reply(msg("embedding.not_numbers", "has an `embedding` that is not a list of numbers"));
  }
  auto vector = list->get<Vector>();
  if (!normalize(vector))
    return bad_reply(msg("embedding.bad_vector", "has a vector that is empty, zero or out of range"));
  return vector;
}

Result<Vectors> parse_vectors(const http::Reply& reply, size_t count) {
  if (reply.status != 200) return refusal(reply.status);
  const auto body = parse_json(reply.body);
  if (!body) return bad_reply(msg("embedding.not_json", "is not JSON"));
  const Json* data = Fields(*body).json("data");
  if (data == nullptr || !data->is_array()) return bad_reply(msg("embedding.no_data", "has no `data` list"));
  if (data->size() != count)
    return bad_reply(msg("embedding.wrong_count", "has {} vectors for {} texts", data->size(), count));
  Vectors vectors(count);
  for (size_t place = 0; place < count; ++place) {
    Fields item((*data)[place]);
    const size_t index = item.json("index") == nullptr ? place : item.integer("index", 0, INT32_MAX).value_or(count);
    if (index >= count || !vectors[index].empty())
      return bad_reply(msg("embedding.bad_index", "has an `index` that is wrong or repeated"));
    vectors[index] = TRY(parse_vector(item.json("embedding")));
  }
  if (!std::ranges::all_of(vectors, [&](const Vector& vector) { return vector.size() == vectors[0].size(); })) {
    return bad_reply(msg("embedding.mixed_sizes", "has vectors of different sizes"));
  }
  return vectors;
}

bool same_model(const Vector& a, const Vector& b) { return a.size() == b.size() && dot(a, b) >= kSameModel; }

std::string to_bytes(const Vectors& probes) {
  std::string bytes;
  for (const Vector& probe : probes) {
    bytes.append(reinterpret_cast<const char*>(probe.data()), std::span(probe).size_bytes());
  }
  return bytes;
}

Vectors from_bytes(std::string_view bytes) {
  Vectors probes(kProbes.size(), Vector(bytes.size() / kProbes.size() / sizeof(float)));
  for (Vector& probe : probes) {
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(probe.data()), std::span(probe).size_bytes()));
  }
  return probes;
}

class ServiceEmbedder final : public Embedder {
 public:
  ServiceEmbedder(Options options, std::string url) : options_(std::move(options)), url_(std::move(url)) {}

  Result<> load(std::stop_token stop) override {
    const auto reply = TRY(post(kProbes, Urgency::background, stop));
    const Vectors probes = TRY(parse_vectors(reply, kProbes.size()));
    const Lock lock(mutex_);
    if (std::ranges::equal(probes, probes_, same_model)) return {};
    const std::string address = sha256(url_ + "\n" + options_.model);
    probes_ = first_seen(probes, cache_folder() / "services" / address.substr(0, 32));
    key_ = fmt("{}@{}", options_.model.empty() ? "service" : options_.model,
               sha256(address + to_bytes(probes_)).substr(0, 16));
    return {};
  }

  bool needs_download() const override { return false; }

  std::string key() const override {
    const Lock lock(mutex_);
    return key_;
  }

  /// A service never gets `no-upload` text, because even a loopback address may be a tunnel.
  Privacy ceiling() const override {
    return std::min(ceiling_for(url_, options_.model, options_.privacy), Privacy::sensitive);
  }

  Result<Vectors> embed(std::span<const std::string> texts, Urgency urgency, std::stop_token stop) override {
    Job job{urgency, stop, expected_probe()};
    if (job.probe.empty())
      return fail(Code::unavailable, msg("embedding.not_reached", "The embedding service has not been reached yet."));
    std::vector<std::string_view> sent;
    // Some services refuse an empty text.
    for (const auto& text : texts) sent.push_back(text.empty() ? " " : truncate_tokens(text, kMaxServiceTokens));
    for (size_t start = 0; start < sent.size(); start += kBatch) {
      TRY(embed_batch(Texts(sent).subspan(start, std::min(kBatch, sent.size() - start)), job));
    }
    return std::move(job.vectors);
  }

 private:
  struct Job {
    Urgency urgency;
    std::stop_token stop;
    Vector probe;
    Vectors vectors;
  };

  Vector expected_probe() const {
    const Lock lock(mutex_);
    return probes_.empty() ? Vector() : probes_[0];
  }

  /// Gives the probe vectors that were first saved for this model, so that noise does not change the key at a restart.
  /// Losing the file costs at most a rebuild of the vectors.
  static Vectors first_seen(const Vectors& probes, const Path& file) {
    Vectors saved = from_bytes(read_file(file, kMaxReplyBytes).value_or(std::nullopt).value_or(""));
    if (std::ranges::equal(probes, saved, same_model)) return saved;
    if (make_folders(file.parent_path())) std::ignore = write_file(file, to_bytes(probes), Sync::no);
    return probes;
  }

  /// Services do not announce their limits, so a request refused as too large is halved until it passes.
  Result<> embed_batch(Texts texts, Job& job) {
    std::vector<std::string_view> input(texts.begin(), texts.end());
    input.push_back(kProbes[0]);
    const auto reply = TRY(post(input, job.urgency, job.stop));
    if (reply.status == 400 || reply.status == 413 || reply.status == 422) {
      if (texts.size() > 1) {
        TRY(embed_batch(texts.first(texts.size() / 2), job));
        return embed_batch(texts.subspan(texts.size() / 2), job);
      }
      if (const size_t tokens = estimate_tokens(texts[0]); tokens > kSafeTokens) {
        return embed_batch(std::array{truncate_tokens(texts[0], tokens / 2)}, job);
      }
    }
    Vectors vectors = TRY(parse_vectors(reply, input.size()));
    if (!same_model(vectors.back(), job.probe)) {
      return fail(Code::upstream_failed, msg("embedding.model_changed", "The embedding service has changed its model."),
                  msg("embedding.vectors_remade", "The vectors will be made again with the new one."));
    }
    std::move(vectors.begin(), vectors.end() - 1, std::back_inserter(job.vectors));
    return {};
  }

  Result<http::Reply> post(Texts texts, Urgency urgency, const std::stop_token& stop) {
    Json body = {{"input", texts}};
    if (!options_.model.empty()) body["model"] = options_.model;
    const auto time = urgency == Urgency::interactive ? 3s : 120s;
    http::Call call{.method = "POST",
                    .url = url_,
                    .headers = {{"Content-Type", "application/json"}},
                    .body = dump(body),
                    .stall_timeout = time,
                    .stop = stop,
                    .timeout = time,
                    .limit = kMaxReplyBytes};
    if (!options_.key.empty()) call.headers.emplace_back("Authorization", fmt("Bearer {}", trim(options_.key)));
    auto client = take_client();
    auto reply = client->send(call);
    const Lock lock(mutex_);
    idle_clients_.push_back(std::move(client));
    if (!reply)
      reply.error().message =
          msg("embedding.no_answer", "The embedding service did not answer. {}", reply.error().message);
    return reply;
  }

  /// A client serves one thread at a time, and is kept for its open connection.
  std::unique_ptr<http::Client> take_client() {
    const Lock lock(mutex_);
    if (idle_clients_.empty()) return std::make_unique<http::Client>();
    auto client = std::move(idle_clients_.back());
    idle_clients_.pop_back();
    return client;
  }

  const Options options_;
  const std::string url_;
  mutable Mutex mutex_;
  Vectors probes_ GUARDED_BY(mutex_);
  std::string key_ GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<http::Client>> idle_clients_ GUARDED_BY(mutex_);
};

}  // namespace

std::string_view without_default_tag(std::string_view model) {
  constexpr std::string_view kTag = ":latest";
  return ascii_lower(model).ends_with(kTag) ? model.substr(0, model.size() - kTag.size()) : model;
}

bool is_cloud_model(std::string_view model) {
  const std::string name = ascii_lower(without_default_tag(trim(model)));
  return name.ends_with("-cloud") || name.ends_with(":cloud");
}

Privacy ceiling_for(const std::string& url, std::string_view model, Privacy wanted) {
  if (wanted != Privacy::no_upload) return wanted;
  if (is_cloud_model(model)) return Privacy::internal;
  const auto origin = http::origin_of(url);
  return origin && http::is_loopback(origin->host) ? wanted : Privacy::sensitive;
}

Result<std::string> embeddings_url(std::string_view configured) {
  std::string origin, path, query;
  if (!RE2::FullMatch(trim(configured), R"(((?i:https?)://[^/?#\s]+)([^?#\s]*?)/*(\?[^#\s]*)?)", &origin, &path,
                      &query)) {
    return fail(Code::invalid_request,
                msg("embedding.bad_url", "`url` under [embedding] is not an http:// or https:// address."),
                msg("embedding.give_url", "Give one such as http://127.0.0.1:11434/v1."));
  }
  return (path.ends_with("/embeddings") ? origin + path : http::service_url(origin + path, "embeddings")) + query;
}

Result<std::unique_ptr<Embedder>> make_service_embedder(const Options& options) {
  auto url = TRY(embeddings_url(options.url));
  return std::make_unique<ServiceEmbedder>(options, std::move(url));
}

}  // namespace memoor::embedding
