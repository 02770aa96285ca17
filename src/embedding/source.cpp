#include "embedding/source.hpp"

#include <re2/re2.h>

#include <charconv>
#include <cstdio>
#include <utility>

#include "embedding/model.hpp"
#include "embedding/reranker.hpp"
#include "http/client.hpp"
#include "support/crypto.hpp"
#include "support/fields.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Kept beside a model's files. Its modification time says when they were last checked.
constexpr std::string_view kListingFile = "listing.json";

constexpr std::array kFiles = {kConfigFile, kPoolingFile,       kModulesFile,   kLengthFile,
                               kCaseFile,   kSentencePieceFile, kWordPieceFile, kWeightsFile};

/// Callers retry without end. Without this limit, a wrong file from a mirror would be downloaded again and again.
constexpr int kMaxWrongDownloads = 2;

struct HubFile {
  std::string_view name;
  uint64_t size = 0;
  /// The hub gives none for small files.
  std::string sha256;
};

/// The files to fetch, all from one commit.
struct Listing {
  std::string commit;
  std::vector<HubFile> files;

  bool has(std::string_view name) const { return std::ranges::contains(files, name, &HubFile::name); }
};

/// The models whose commit and checksums are compiled in.
std::optional<Listing> pinned_listing(std::string_view name) {
  const HubFile tokenizer_file{kSentencePieceFile, 5'069'051,
                               "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"};
  if (name == kDefaultModel) {
    return Listing{"d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
                   {{kConfigFile, 697, "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"},
                    {kPoolingFile, 191, "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca"},
                    tokenizer_file,
                    {kWeightsFile, 214'000'232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"}}};
  }
  if (name == kDefaultReranker) {
    return Listing{"1427fd652930e4ba29e8149678df786c240d8825",
                   {{kConfigFile, 891, "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77"},
                    tokenizer_file,
                    {kWeightsFile, 470'592'698, "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4"}}};
  }
  return std::nullopt;
}

std::optional<Listing> known_listing(const HubModel& model) {
  if (auto pinned = pinned_listing(model.name); pinned && pinned->commit == model.revision) return pinned;
  const auto text = read_file(model.folder() / kListingFile).value_or(std::nullopt);
  const Json saved = parse_json(text.value_or("")).value_or(Json::object());
  Fields fields(saved);
  Listing listing{fields.text("commit").value_or("")};
  for (const auto name : kFiles) {
    if (const Json* entry = fields.json(name)) {
      Fields file(*entry);
      listing.files.emplace_back(name, file.integer("size", 0, 1LL << 40).value_or(0),
                                 file.text("sha256").value_or(""));
    }
  }
  return listing.has(kWeightsFile) ? std::optional(listing) : std::nullopt;
}

Result<> save_listing(const Listing& listing, const Path& folder) {
  Json saved = {{"commit", listing.commit}};
  for (const auto& file : listing.files) saved[file.name] = {{"size", file.size}, {"sha256", file.sha256}};
  return write_file(folder / kListingFile, dump(saved, 2));
}

/// 0 for text that is no number.
uint64_t number_in(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// 0 for a missing file.
uint64_t size_on_disk(const Path& path) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  return error ? 0 : size;
}

using Stream = std::unique_ptr<FILE, decltype([](FILE* stream) { std::fclose(stream); })>;

bool is_intact(const Path& path, const HubFile& file) {
  const Stream stream(std::fopen(path.c_str(), "rbe"));
  if (!stream || size_on_disk(path) != file.size) return false;
  if (file.sha256.empty()) return true;
  Sha256 hash;
  std::string buffer(1 << 16, '\0');
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), stream.get())) {
    hash.add(std::string_view(buffer).substr(0, count));
  }
  return hash.finish() == file.sha256;
}

bool is_unchanged(const Path& folder, const HubFile& file) {
  std::error_code ignored;
  return size_on_disk(folder / file.name) == file.size &&
         fs::last_write_time(folder / file.name, ignored) <= fs::last_write_time(folder / kListingFile, ignored);
}

Path partial_path(const Path& folder, const HubFile& file) { return (folder / file.name) += ".partial"; }

/// Downloads a model's files while it holds the lock of the model's folder.
class Downloader {
 public:
  Downloader(const HubModel& model, const Progress& progress, const std::stop_token& stop)
      : model_(model), folder_(model.folder()), progress_(progress), stop_(stop) {}

  Result<> run() {
    TRY(make_folders(folder_));
    const Descriptor lock = TRY(lock_folder());
    auto listing = known_listing(model_);
    if (!listing) {
      // Saved at once, so that a later try carries on with the same commit.
      listing = TRY(list_files());
      TRY(save_listing(*listing, folder_));
    }
    for (const auto& file : listing->files) {
      if (!is_intact(folder_ / file.name, file)) TRY(download(listing->commit, file));
    }
    return save_listing(*listing, folder_);
  }

 private:
  Result<Descriptor> lock_folder() {
    for (; !stop_.stop_requested(); std::this_thread::sleep_for(100ms)) {
      if (auto lock = TRY(try_lock_file(folder_ / ".lock"))) return *std::move(lock);
      for (const auto& file : known_listing(model_).value_or(Listing()).files) {
        if (const uint64_t done = size_on_disk(partial_path(folder_, file))) report(file, done);
      }
    }
    return fail(Code::unavailable, msg("model.download_stopped", "The download of the model was stopped."));
  }

  Result<Listing> list_files() {
    // The architecture is checked first, so that no large file is fetched in vain.
    http::Call call = request(model_.revision, kConfigFile);
    call.limit = 1 << 20;
    const auto config = TRY(send(call));
    if (config.status != 200) return refusal(config.status, kConfigFile);
    TRY(parse_config(config.body, model_.name));

    Listing listing{model_.revision};
    for (const auto name : kFiles) TRY(add_if_offered(name, listing));
    if (!listing.has(kWeightsFile))
      return unsupported(model_.name, msg("model.lacks_file", "it has no {}", kWeightsFile));
    if (!listing.has(kSentencePieceFile) && !listing.has(kWordPieceFile)) {
      return unsupported(model_.name,
                         msg("model.lacks_tokenizer", "it has neither {} nor {}", kSentencePieceFile, kWordPieceFile));
    }
    return listing;
  }

  Result<> add_if_offered(std::string_view name, Listing& listing) {
    http::Call call = request(listing.commit, name);
    call.method = "HEAD";
    const auto reply = TRY(send(call));
    if (reply.status == 404) return {};
    if (reply.status != 200) return refusal(reply.status, name);
    // The hub names the commit and the checksum while it redirects to the store that has the file.
    const http::Headers& hub = reply.redirect_headers.empty() ? reply.headers : reply.redirect_headers;
    const auto tag = http::find_header(hub, "X-Linked-Etag").value_or(http::find_header(hub, "ETag").value_or(""));
    HubFile file{name, number_in(http::find_header(reply.headers, "Content-Length").value_or(""))};
    if (file.size == 0)
      return fail(Code::upstream_failed, msg("model.no_size", "The model hub gave no size for {}.", name));
    RE2::FullMatch(tag, R"re((?:W/)?"?([0-9a-f]{64})"?)re", &file.sha256);
    RE2::FullMatch(http::find_header(hub, "X-Repo-Commit").value_or(""), "([0-9a-f]{40})", &listing.commit);
    listing.files.push_back(file);
    return {};
  }

  Result<> download(const std::string& commit, const HubFile& file) {
    const Path partial = partial_path(folder_, file);
    TRY(make_folders(partial.parent_path()));
    std::error_code error;
    // A damaged file of the right size would be taken for a cached one.
    fs::remove(folder_ / file.name, error);
    // A partial file from an earlier try may be damaged, so a resumed download that fails its checksum is tried again.
    for (int tries = size_on_disk(partial) > 0 ? 2 : 1; tries > 0; --tries) {
      TRY(transfer_rest(commit, file));
      if (is_intact(partial, file)) {
        TRY(sync_path(partial));
        fs::rename(partial, folder_ / file.name, error);
        return error ? file_error("write", folder_ / file.name, error) : Result<>();
      }
      fs::remove(partial, error);
    }
    return fail(
        Code::unreadable_file,
        msg("model.bad_checksum", "The download of {} does not match its checksum, and was thrown away.", file.name),
        msg("model.fetch_again",
            "A mirror in HF_ENDPOINT or a proxy may be serving something else. `memoor model fetch` tries again."));
  }

  /// Resumes after a broken transfer, for as long as each try makes progress.
  Result<> transfer_rest(const std::string& commit, const HubFile& file) {
    const Path partial = partial_path(folder_, file);
    for (uint64_t done = size_on_disk(partial); done < file.size;) {
      auto outcome = transfer(commit, file, done);
      const bool advanced = size_on_disk(partial) > done;
      if (outcome || !advanced || outcome.error().code != Code::upstream_failed) return outcome;
      done = size_on_disk(partial);
    }
    return {};
  }

  Result<> transfer(const std::string& commit, const HubFile& file, uint64_t done) {
    const Path partial = partial_path(folder_, file);
    Stream stream;
    http::Call call = request(commit, file.name);
    if (done > 0) call.headers.emplace_back("Range", fmt("bytes={}-", done));
    call.begin = [&](const http::Reply& head) -> Result<> {
      // A server may ignore the range and send everything.
      if (head.status != 206) done = 0;
      stream.reset(std::fopen(partial.c_str(), done > 0 ? "abe" : "wbe"));
      return stream ? Result<>() : file_error("write", partial);
    };
    call.receive = [&](int, std::string_view piece) -> Result<> {
      if (std::fwrite(piece.data(), piece.size(), 1, stream.get()) != 1 || std::fflush(stream.get()) != 0) {
        return file_error("write", partial);
      }
      done += piece.size();
      if (done > file.size)
        return fail(Code::upstream_failed, msg("model.too_much", "The model hub sent too much for {}.", file.name));
      report(file, done);
      return {};
    };
    call.limit = 1 << 20;
    report(file, done);
    const auto reply = TRY(send(call));
    return reply.status / 100 == 2 ? Result<>() : refusal(reply.status, file.name);
  }

  http::Call request(const std::string& revision, std::string_view file) const {
    std::string endpoint = get_env("HF_ENDPOINT").value_or("https://huggingface.co");
    while (endpoint.ends_with('/')) endpoint.pop_back();
    http::Call call{.url = fmt("{}/{}/resolve/{}/{}", endpoint, model_.name, revision, file),
                    .headers = {{"Accept-Encoding", "identity"}},
                    .follow_redirects = true,
                    .stop = stop_};
    if (const auto token = get_env("HF_TOKEN")) {
      call.headers.emplace_back("Authorization", fmt("Bearer {}", trim(*token)));
    }
    const uint64_t seconds = number_in(get_env("HF_HUB_DOWNLOAD_TIMEOUT").value_or(""));
    call.stall_timeout = std::chrono::seconds(seconds > 0 ? std::min<uint64_t>(seconds, 86'400) : 60);
    return call;
  }

  Result<http::Reply> send(const http::Call& call) {
    return client_.send(call).transform_error([&](Error error) {
      error.message = msg("model.fetch_failed", "Could not fetch the model {}. {}", model_.name, error.message);
      if (error.hint.empty()) {
        error.hint =
            msg("model.check_network_or_folder",
                "Check the network, name a mirror in HF_ENDPOINT, or set `model` under [embedding] to a folder.");
      }
      return error;
    });
  }

  std::unexpected<Error> refusal(int status, std::string_view file) const {
    const bool denied = status == 401 || status == 403 || status == 404;
    return fail(Code::upstream_failed,
                msg("model.hub_refused", "The model hub answered {} for {} of {}.", status, file, model_.name),
                denied ? msg("model.check_name",
                             "Check the model's name and HF_ENDPOINT. A private or gated model needs HF_TOKEN.")
                       : msg("model.try_mirror", "Try again later, or name a mirror in HF_ENDPOINT."));
  }

  void report(const HubFile& file, uint64_t done) const {
    if (progress_) progress_(file.name, done, file.size);
  }

  const HubModel& model_;
  Path folder_;
  const Progress& progress_;
  std::stop_token stop_;
  http::Client client_;
};

}  // namespace

std::optional<HubModel> HubModel::parse(std::string_view text) {
  HubModel model;
  if (!RE2::FullMatch(text, R"((\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?)", &model.name, &model.revision)) {
    return std::nullopt;
  }
  if (model.revision.empty()) model.revision = pinned_listing(model.name).value_or(Listing{"main"}).commit;
  return model;
}

Path HubModel::folder() const { return cache_folder() / "models" / name / revision; }

bool HubModel::is_cached() const {
  const auto listing = known_listing(*this);
  return listing && std::ranges::all_of(listing->files, [&](const HubFile& file) {
           return size_on_disk(folder() / file.name) == file.size;
         });
}

Result<> HubModel::fetch(Recheck recheck, const Progress& progress, const std::stop_token& stop) const {
  const auto listing = known_listing(*this);
  const auto all = [&](const auto& test) { return listing && std::ranges::all_of(listing->files, test); };
  if (recheck == Recheck::changed && all([&](const HubFile& file) { return is_unchanged(folder(), file); })) return {};
  if (is_cached() && all([&](const HubFile& file) { return is_intact(folder() / file.name, file); })) {
    // In a folder that cannot be written, the next start merely checks again.
    std::ignore = save_listing(*listing, folder());
    return {};
  }
  return Downloader(*this, progress, stop).run();
}

Source::Source(const std::string& model, Progress progress)
    : progress_(std::move(progress)),
      folder_(model.starts_with("~/") ? get_env("HOME").value_or("~") + model.substr(1) : model) {
  if (model == kDefaultModel || model == kDefaultReranker || !has_folder()) hub_ = HubModel::parse(model);
  std::error_code ignored;
  folder_ = hub_ ? hub_->folder() : absolute(folder_, ignored);
}

Result<Path> Source::obtain(HubModel::Recheck recheck, const std::stop_token& stop) {
  if (wrong_downloads_ >= kMaxWrongDownloads && needs_download()) return std::unexpected(last_wrong_download_);
  if (const Result<> fetched = hub_ ? hub_->fetch(recheck, progress_, stop) : Result<>(); !fetched) {
    if (fetched.error().code == Code::unreadable_file) {
      ++wrong_downloads_;
      last_wrong_download_ = fetched.error();
    }
    return std::unexpected(fetched.error());
  }
  if (has_folder()) return folder_;
  return fail(Code::not_found, msg("model.no_folder", "There is no model folder {}.", folder_.string()),
              msg("model.set_folder",
                  "Set `model` under [embedding] to a folder, to a hub name such as owner/name, or to none."));
}

bool Source::has_folder() const {
  std::error_code ignored;
  return is_directory(folder_, ignored);
}

}  // namespace memoor::embedding
