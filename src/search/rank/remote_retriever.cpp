#include "search/rank/remote_retriever.hpp"

#include <algorithm>

#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

using postgres::Tables;

/// Raise it when the tables change.
constexpr int kPostgresVersion = 1;
constexpr size_t kNameLength = 16;

/// HNSW is used if the filter admits at least one passage in this many. Otherwise it would visit mostly excluded ones.
constexpr size_t kMaxHnswSparsity = 20;
/// While the HNSW index is being built, vector search is skipped for more passages than this. A scan would be too slow.
constexpr size_t kMaxExactScan = 200'000;

Result<std::string> new_name(const Path& file) {
  std::string name = random_name(kNameLength);
  TRY(write_file(file, name + '\n'));
  return name;
}

/// Reads a random name from a file. If the file holds no valid name, it writes a new one.
Result<std::string> name_in(const Path& file) {
  const std::string name(trim(TRY(read_file(file)).value_or("")));
  const bool is_valid =
      name.size() == kNameLength && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") == std::string::npos;
  return is_valid ? name : new_name(file);
}

/// The tables are created again whenever this text changes.
std::string generation_of(std::string_view name, const SharedCorpus& shared) {
  const Privacy ceiling = shared.read([](const Corpus& corpus) { return *corpus.remote_ceiling; });
  return fmt("{} {}.{} {}", name, kPostgresVersion, kTextVersion, std::to_underlying(ceiling));
}

}  // namespace

RemoteCandidates::RemoteCandidates(const Corpus& corpus, const FilteredPassages& admitted, Retrieved retrieved)
    : retrieved_(std::move(retrieved)), calibration_(corpus.calibration) {
  if (retrieved_.query_vector.empty()) return;
  const auto collect = [&](const PassageInfo& passage) {
    if (passage.slot != kNoVector) {
      vectors_.try_emplace(passage.id, std::from_range, corpus.vectors.at(passage.slot));
    } else if (corpus.is_remote(passage)) {
      missing_.push_back(passage.id);
    }
  };
  for (size_t index = 0; index < retrieved_.candidates.size(); ++index) collect(retrieved_.candidates[index]);
  for (const Position position : admitted.sample) {
    collect(corpus.passages[position]);
    sample_.push_back(corpus.passages[position].id);
  }
  std::ranges::sort(missing_);
}

const QuantizedVector* RemoteCandidates::vector_of(PassageId id) const {
  const auto found = vectors_.find(id);
  return found != vectors_.end() && found->second.size() == retrieved_.query_vector.size() ? &found->second : nullptr;
}

Signals RemoteCandidates::signals(const Corpus& corpus, const Question& question) {
  CandidateList& candidates = retrieved_.candidates;
  std::vector<uint32_t> targets;
  for (uint32_t index = 0; index < candidates.size(); ++index) {
    const QuantizedVector* vector = vector_of(candidates[index].id);
    candidates.set_slot(index, vector != nullptr ? table_.add(*vector) : kNoVector);
    if (vector != nullptr) targets.push_back(index);
  }
  std::vector<float> cosines(candidates.size());
  table_.cosines(retrieved_.query_vector, targets, cosines);
  retrieved_.cosines.assign(candidates.size(), std::nullopt);
  for (const uint32_t index : targets) retrieved_.cosines[index] = cosines[index];
  recompute_statistics();
  return {std::move(retrieved_), question, corpus.passages.partitions(), calibration_, table_};
}

/// The first stage saw only the local vectors. If every admitted passage is a candidate, the statistics of the cosines
/// are exact. Otherwise they are estimated from the sample.
void RemoteCandidates::recompute_statistics() {
  CorpusStatistics& statistics = retrieved_.statistics;
  statistics.cosine_count = statistics.cosine_sum = statistics.cosine_squares = 0;
  statistics.sample_sum.assign(retrieved_.query_vector.size(), 0);
  statistics.sample_vectors = 0;
  const auto count = [&](double cosine, double weight) {
    statistics.cosine_count += weight;
    statistics.cosine_sum += weight * cosine;
    statistics.cosine_squares += weight * cosine * cosine;
  };
  const bool is_exact = retrieved_.cosines.size() == statistics.passages;
  for (const std::optional<float>& cosine : retrieved_.cosines) {
    if (is_exact && cosine) count(*cosine, 1);
  }
  for (const PassageId id : sample_) {
    const QuantizedVector* codes = vector_of(id);
    if (codes == nullptr) continue;
    const std::vector<float> vector = dequantize(*codes);
    add_scaled(statistics.sample_sum, vector, 1);
    ++statistics.sample_vectors;
    const double weight = static_cast<double>(statistics.passages) / static_cast<double>(sample_.size());
    if (!is_exact) count(dot(vector, retrieved_.query_vector), weight);
  }
}

/// What to ask the database for one request.
struct RemoteRetriever::Plan {
  postgres::SqlFilter filter;
  /// The plan holds for this version of the corpus.
  uint64_t version = 0;
  /// False if the database lacks some of the admitted passages.
  bool fetches_postings = false;
  /// Unset if no vector search is needed.
  std::optional<Tables::Search> vector_search;
};

Result<std::unique_ptr<RemoteRetriever>> RemoteRetriever::open(const postgres::Options& options, const Path& folder,
                                                               const Local& local) {
  TRY(postgres::check_url(options.url));
  const postgres::Location location{options.url, "memoor_" + TRY(name_in(options.schema_file))};
  const Path file = folder / "postgres-generation";
  std::string generation = generation_of(TRY(name_in(file)), local.corpus);
  return std::unique_ptr<RemoteRetriever>(new RemoteRetriever(location, file, std::move(generation), local));
}

Result<std::unique_ptr<RemoteCandidates>> RemoteRetriever::find(const RetrievalRequest& request) {
  const std::optional<SyncState> state = mirror_.catch_up();
  if (!state) return nullptr;
  const Plan plan = local_.corpus.read([&](const Corpus& corpus) { return make_plan(corpus, request, *state); });
  RemoteMatches matches;
  const auto fetch_matches = [&](Tables& tables) -> Result<> {
    if (plan.fetches_postings) {
      matches.postings = TRY(tables.postings(request.question.terms, kMaxPartPostings + 1, plan.filter));
    }
    if (!plan.vector_search) return {};
    const QuantizedVector vector = quantize(request.vector->vector);
    matches.nearest = TRY(tables.nearest(vector, kKeptByRemoteCosine, plan.filter, *plan.vector_search));
    return {};
  };
  if (!plan.filter.partitions.empty() && !read(*state, fetch_matches)) return nullptr;

  const auto choose = [&](const Corpus& corpus) -> Result<std::unique_ptr<RemoteCandidates>> {
    if (plan.version != corpus.version) matches.postings.reset();
    const auto admitted = local_.filters.get(corpus, request.filter);
    Retrieved retrieved = TRY(retrieve(corpus, *admitted, local_.texts, request, matches));
    return std::make_unique<RemoteCandidates>(corpus, *admitted, std::move(retrieved));
  };
  auto candidates = TRY(local_.corpus.read(choose));
  if (!candidates->missing().empty() && request.vector->model == state->model) {
    read(*state, [&](Tables& tables) -> Result<> {
      candidates->supply(TRY(tables.vectors(candidates->missing())));
      return {};
    });
  }
  return candidates;
}

RemoteRetriever::Plan RemoteRetriever::make_plan(const Corpus& corpus, const RetrievalRequest& request,
                                                 const SyncState& state) {
  const auto admitted = local_.filters.get(corpus, request.filter);
  const size_t count = admitted->size();
  Plan plan{{.filter = request.filter}, corpus.version, count == 0 || admitted->last_id() <= state.terms_to};
  if (request.vector && request.vector->model == state.model && count > kMaxRankedInFull &&
      (state.has_hnsw || count <= kMaxExactScan)) {
    plan.vector_search =
        count * kMaxHnswSparsity >= corpus.passages.all().size() ? Tables::Search::hnsw : Tables::Search::exact;
  }
  const Lock lock(mutex_);
  for (size_t at = 0; const Partition& partition : corpus.passages.partitions()) {
    if (at == partition_keys_.size()) partition_keys_.push_back(postgres::key_of(partition));
    if (admitted->used_partitions[at] && partition.privacy > corpus.remote_ceiling) {
      plan.fetches_postings = false;
    } else if (admitted->used_partitions[at]) {
      plan.filter.partitions.push_back(partition_keys_[at]);
    }
    ++at;
  }
  return plan;
}

bool RemoteRetriever::read(const SyncState& state, const std::function<Result<>(Tables&)>& work) {
  if (!free_connections_.try_acquire_for(std::chrono::seconds(5))) {
    mirror_.suspend({Code::unavailable, msg("postgres.too_slow", "PostgreSQL does not keep up with the searches.")});
    return false;
  }
  std::optional<Tables> tables;
  Lock lock(mutex_);
  if (std::exchange(session_, state.session) != state.session) idle_.clear();
  if (!idle_.empty()) {
    tables = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  const Result<> done = [&]() -> Result<> {
    if (!tables) tables = TRY(Tables::for_reading(location_));
    return work(*tables);
  }();
  if (done) {
    lock.lock();
    if (session_ == state.session) idle_.push_back(*std::move(tables));
    lock.unlock();
  } else {
    mirror_.suspend(done.error());
  }
  free_connections_.release();
  return done.has_value();
}

Result<> RemoteRetriever::erase_removed() {
  return mirror_.recreate_tables(generation_of(TRY(new_name(generation_file_)), local_.corpus));
}

}  // namespace memoor::search
