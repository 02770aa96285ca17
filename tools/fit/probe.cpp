// Gives fit.py the terms and vectors of texts, and the signals that the real engine measures. It reads one JSON request
// a line, and writes one JSON reply a line. probe.py describes the requests. Its argument is a folder to work in.

#include <fstream>
#include <iostream>
#include <thread>

#include "search/engine.hpp"
#include "search/index/analyzer.hpp"
#include "search/index/calibration.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

void write_floats(std::ostream& file, std::span<const float> values) {
  file.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
}

/// The default model's vectors. They are kept in a file, since a fit asks for most texts many times.
class VectorCache {
 public:
  explicit VectorCache(const Path& folder) {
    must(model_->load({}).transform([] { return true; }));
    dimensions_ = must(model_->embed(std::array<std::string, 1>{"a"}, {}, {})).front().size();
    const Path path = folder / fmt("vectors-{:x}", static_cast<uint64_t>(hash_of(model_->key())));
    std::ifstream saved(path, std::ios::binary);
    embedding::Vector vector(dimensions_);
    const auto bytes = static_cast<std::streamsize>(vector.size() * sizeof(float));
    for (Hash hash = 0;
         saved.read(reinterpret_cast<char*>(&hash), sizeof hash).read(reinterpret_cast<char*>(vector.data()), bytes);) {
      vectors_[hash] = vector;
    }
    file_.open(path, std::ios::binary | std::ios::app);
  }

  std::vector<embedding::Vector> embed(std::span<const std::string> texts) {
    const Lock lock(mutex_);
    std::vector<std::string> missing;
    for (const std::string& text : texts) {
      if (!vectors_.contains(hash_of(text))) missing.push_back(text);
    }
    for (size_t at = 0; const embedding::Vector& vector : must(model_->embed(missing, {}, {}))) {
      const Hash hash = hash_of(missing[at++]);
      vectors_[hash] = vector;
      write_floats(file_.write(reinterpret_cast<const char*>(&hash), sizeof hash), vector);
    }
    file_.flush();
    std::vector<embedding::Vector> found;
    for (const std::string& text : texts) found.push_back(vectors_.at(hash_of(text)));
    return found;
  }

 private:
  const std::unique_ptr<embedding::Embedder> model_ = must(embedding::make_embedder({}));
  size_t dimensions_ = 0;
  Mutex mutex_;
  std::unordered_map<Hash, embedding::Vector> vectors_;
  std::ofstream file_;
};

/// Under any name but the default model's, the engine takes the vectors for those of another model.
class CachedEmbedder final : public embedding::Embedder {
 public:
  CachedEmbedder(VectorCache& cache, std::string_view name) : cache_(cache), name_(name) {}

  Result<> load(std::stop_token) override { return {}; }
  bool needs_download() const override { return false; }
  std::string key() const override { return fmt("{}@cached", name_); }
  Privacy ceiling() const override { return Privacy::no_upload; }
  Result<std::vector<embedding::Vector>> embed(std::span<const std::string> texts, embedding::Urgency,
                                               std::stop_token) override {
    return cache_.embed(texts);
  }

 private:
  VectorCache& cache_;
  std::string_view name_;
};

class Probe {
 public:
  explicit Probe(const Path& folder) : folder_(folder), cache_(folder) {}

  Json answer(const Json& request) { return request.contains("texts") ? analyze(request) : observe(request); }

 private:
  Json analyze(const Json& request) {
    const auto texts = request["texts"].get<std::vector<std::string>>();
    std::ofstream file(folder_ / "vectors.f32", std::ios::binary);
    for (const embedding::Vector& vector : cache_.embed(texts)) write_floats(file, vector);
    std::vector<QuantizedVector> reference;
    for (const embedding::Vector& vector : cache_.embed(reference_sentences())) reference.push_back(quantize(vector));
    Json reply = {{"model", embedding::kDefaultModel}, {"centre", calibrate(0, reference).centre}};
    for (const std::string& text : texts) reply["terms"].push_back(index_terms(text));
    return reply;
  }

  Json observe(const Json& request) {
    const std::string weights = must(read_file(request["weights"].get<std::string>())).value_or("");
    Models models(weights);
    Json reply = {{"signals", Json::object()}};
    std::map<Network, std::ofstream> files;
    float question = -1;
    // The linker's thread calls it too, but has finished before the first question is asked.
    models.observer = [&](Network network, std::span<const Signal> signals, Key subject, Key other) {
      std::ofstream& file = files[network];
      if (!file.is_open()) {
        file.open(folder_ / fmt("{}.f32", name_of(network)), std::ios::binary);
        for (const Signal& signal : signals) reply["signals"][name_of(network)].push_back(signal.name);
      }
      write_floats(file, std::array{question, static_cast<float>(subject - 1), static_cast<float>(other - 1)});
      for (const Signal& signal : signals) write_floats(file, {&signal.value, 1});
    };

    std::filesystem::remove_all(folder_ / "index");
    std::filesystem::create_directories(folder_ / "index");
    const std::string_view name = request["portable"].get<bool>() ? "another" : embedding::kDefaultModel;
    const auto engine =
        must(Engine::open(folder_ / "index", {}, std::make_unique<CachedEmbedder>(cache_, name), nullptr, models));
    load(*engine, request["records"]);
    for (const Json& asked : request["questions"]) {
      ++question;
      must(engine->search(query_of(asked, request["now"])));
    }
    return reply;
  }

  static Instant instant_of(const Json& seconds) { return Instant(std::chrono::seconds(seconds.get<int64_t>())); }

  static void load(Engine& engine, const Json& records) {
    std::vector<Document> documents;
    for (const Json& record : records) {
      documents.push_back({{std::ssize(documents) + 1},
                           {.content = record["content"], .source = record["source"], .scope = record["scope"]},
                           instant_of(record["time"])});
    }
    must(engine.apply({}, documents).transform([] { return true; }));
    while (engine.health([](auto...) { return true; }).state != IndexState::fresh) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  static Query query_of(const Json& asked, const Json& now) {
    Query query{.text = asked["text"], .filter = {.now = instant_of(now)}, .context = asked["context"]};
    if (!asked["scopes"].empty()) query.filter.scopes = asked["scopes"].get<std::set<std::string>>();
    query.lowered_scopes = asked["lowered"].get<std::set<std::string>>();
    return query;
  }

  Path folder_;
  VectorCache cache_;
};

}  // namespace
}  // namespace memoor::search

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("Usage: fit_probe FOLDER");
  memoor::search::Probe probe(arguments[1]);
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << probe.answer(memoor::Json::parse(line)) << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
