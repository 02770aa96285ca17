#include "http/client.hpp"

#include <curl/curl.h>

#include <array>

#include "platform/socket_path.hpp"
#include "support/version.hpp"

namespace memoor::http {
namespace {

/// Why a call failed, in the words of curl or of the system. The usual causes have keys of their own.
Message cause_of(CURLcode code, int os_error) {
  if (code == CURLE_COULDNT_CONNECT && os_error != 0) return system_message({os_error, std::generic_category()});
  const std::string_view text = curl_easy_strerror(code);
  switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY: return msg("system.unknown_host", "{}", text);
    case CURLE_COULDNT_CONNECT: return msg("system.no_network", "{}", text);
    case CURLE_OPERATION_TIMEDOUT: return msg("system.timed_out", "{}", text);
    case CURLE_PEER_FAILED_VERIFICATION: return msg("system.untrusted_certificate", "{}", text);
    default: return verbatim(text);
  }
}

using Clock = std::chrono::steady_clock;

constexpr int kMaxRedirects = 10;
constexpr std::array<std::string_view, 4> kCrossOriginHeaders = {"accept", "accept-encoding", "range", "user-agent"};

template <class T, auto release>
using Owned = std::unique_ptr<T, decltype([](T* owned) { release(owned); })>;
using HeaderList = Owned<curl_slist, curl_slist_free_all>;

bool is_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return c > ' ' && c < 127 && !std::string_view("\"(),/:;<=>?@[\\]{}").contains(c);
  });
}

Result<HeaderList> header_list(const Headers& headers) {
  // Without this, curl waits for `100 Continue` before it sends a large body.
  HeaderList list(curl_slist_append(nullptr, "Expect:"));
  for (const auto& [name, value] : headers) {
    if (!is_token(name))
      return fail(Code::invalid_request,
                  msg("call.bad_header_name", "A header's name has a character that HTTP forbids."));
    if (value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      return fail(Code::invalid_request,
                  msg("call.bad_header_value", "The value of the {} header holds a line break or a null.", name));
    }
    curl_slist_append(list.get(), (value.empty() ? name + ";" : fmt("{}: {}", name, value)).c_str());
  }
  return list;
}

/// curl's built-in certificate file is in the toolchain, which an installed program does not have.
std::optional<std::string> certificates_file() {
  for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    if (auto file = get_env(name)) return file;
  }
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::error_code ignored; std::filesystem::exists(file, ignored)) return file;
  }
  return std::nullopt;
}

void choose_certificates(CURL* easy) {
  static const auto file = certificates_file();
  if (file) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, file->c_str());
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, file->c_str());
  }
  if (const auto folder = get_env("SSL_CERT_DIR")) {
    curl_easy_setopt(easy, CURLOPT_CAPATH, folder->c_str());
    curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, folder->c_str());
  }
}

void choose_route(CURL* easy, const SocketPath& socket, const Origin& origin) {
  if (!socket.path.empty()) curl_easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, socket.path.c_str());
  // curl finds a kept connection by its path, and the same alias may lead to another socket next time.
  if (socket.alias) curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
  if (!socket.path.empty() || is_loopback(origin.host)) {
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
  } else if (const auto proxy = get_env("HTTP_PROXY"); proxy && origin.scheme == "http" && !get_env("http_proxy")) {
    // curl reads every other proxy variable itself.
    curl_easy_setopt(easy, CURLOPT_PROXY, proxy->c_str());
  }
}

void choose_method(CURL* easy, const Call& call) {
  if (call.method == "HEAD") {
    curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    return;
  }
  if (!call.body.empty() || (call.method != "GET" && call.method != "DELETE")) {
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, call.body.data());
  }
  curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, call.method.c_str());
}

/// One request and its reply.
class Transfer {
 public:
  Transfer(CURLM* multi, const Call& call, const Origin& origin) : multi_(multi), call_(call), origin_(origin) {}
  Transfer(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

  Result<Reply> run(Clock::time_point deadline) {
    headers_ = TRY(header_list(call_.headers));
    socket_ = TRY(SocketPath::of(call_.socket));
    configure();
    curl_multi_add_handle(multi_, easy_.get());
    const CURLcode code = TRY(wait(deadline));
    TRY(state_);
    if (code != CURLE_OK) return failure(code);
    read_head();
    return std::move(reply_);
  }

  /// Where the reply redirects to, or null.
  const char* redirect() const { return info<const char*>(CURLINFO_REDIRECT_URL); }

 private:
  void configure() {
    CURL* easy = easy_.get();
    curl_easy_setopt(easy, CURLOPT_URL, call_.url.c_str());
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(easy, CURLOPT_USERAGENT, fmt("memoor/{}", version()).c_str());
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(
        easy, CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t count, void* self) -> size_t {
          auto& transfer = *static_cast<Transfer*>(self);
          transfer.state_ = transfer.take({bytes, count});
          return transfer.state_ ? count : CURL_WRITEFUNC_ERROR;
        });
    choose_method(easy, call_);
    choose_route(easy, socket_, origin_);
    choose_certificates(easy);
  }

  Result<CURLcode> wait(Clock::time_point deadline) {
    const std::stop_callback wake(call_.stop, [this] { curl_multi_wakeup(multi_); });
    auto last_byte = Clock::now();
    for (curl_off_t moved = 0; !call_.stop.stop_requested();) {
      int count = 0;
      if (curl_multi_perform(multi_, &count) != CURLM_OK) return CURLE_FAILED_INIT;
      if (const CURLMsg* done = curl_multi_info_read(multi_, &count)) return done->data.result;
      if (const curl_off_t total = bytes_moved(); std::exchange(moved, total) != total) last_byte = Clock::now();
      const auto left = std::min(deadline, last_byte + call_.stall_timeout) - Clock::now();
      const int64_t milliseconds = std::chrono::ceil<std::chrono::milliseconds>(left).count();
      if (milliseconds <= 0) return CURLE_OPERATION_TIMEDOUT;
      curl_multi_poll(multi_, nullptr, 0, static_cast<int>(std::min<int64_t>(milliseconds, 60'000)), nullptr);
    }
    return fail(Code::unavailable, msg("call.stopped", "The call to {} was stopped.", origin_.name()));
  }

  template <class T>
  T info(CURLINFO which) const {
    T value{};
    curl_easy_getinfo(easy_.get(), which, &value);
    return value;
  }

  curl_off_t bytes_moved() const {
    return info<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T) + info<curl_off_t>(CURLINFO_SIZE_UPLOAD_T) +
           info<long>(CURLINFO_HEADER_SIZE);
  }

  /// Reads the status and the headers. Gives false if they have been read already.
  bool read_head() {
    if (reply_.status != 0) return false;
    reply_.status = static_cast<int>(info<long>(CURLINFO_RESPONSE_CODE));
    for (curl_header* header = nullptr; (header = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, header));) {
      reply_.headers.emplace_back(header->name, header->value);
    }
    return true;
  }

  Result<> take(std::string_view piece) {
    const bool first = read_head();
    if (reply_.status / 100 == 2) {
      if (first && call_.begin) TRY(call_.begin(reply_));
      if (call_.receive) return call_.receive(reply_.status, piece);
    }
    if (piece.size() > call_.limit - reply_.body.size()) {
      return fail(Code::upstream_failed,
                  msg("call.reply_too_large", "The reply from {} is over {} bytes.", origin_.name(), call_.limit));
    }
    reply_.body += piece;
    return {};
  }

  /// curl's detailed message is left out, since it can quote a URL or a proxy with its password.
  std::unexpected<Error> failure(CURLcode code) const {
    const Message cause = cause_of(code, static_cast<int>(info<long>(CURLINFO_OS_ERRNO)));
    const bool certificate = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    const std::string peer = call_.socket.empty() ? origin_.name() : call_.socket.string();
    return fail(Code::upstream_failed,
                info<long>(CURLINFO_USED_PROXY) != 0
                    ? msg("call.failed_through_proxy", "The call to {} through the proxy failed: {}.", peer, cause)
                    : msg("call.failed", "The call to {} failed: {}.", peer, cause),
                certificate ? msg("call.name_certificates",
                                  "If your network has its own certificate authority, name its file in SSL_CERT_FILE.")
                            : Message());
  }

  CURLM* multi_;
  const Call& call_;
  const Origin& origin_;
  HeaderList headers_;
  SocketPath socket_;
  Owned<CURL, curl_easy_cleanup> easy_{curl_easy_init()};
  Reply reply_;
  Result<> state_;
};

/// The call to make after a redirect. curl's own redirects would drop only Authorization and Cookie, and leak API keys.
Result<Call> redirected(Call call, const Origin& from, int status, std::string url) {
  const auto to = origin_of(url);
  if (status != 307 && status != 308 && call.method != "HEAD") {
    call.method = "GET";
    call.body.clear();
  }
  if (!to || (from.scheme == "https" && to->scheme != "https") || (*to != from && !call.body.empty())) {
    return fail(Code::upstream_failed,
                msg("call.unsafe_redirect", "{} redirected to an address that is not safe to follow.", from.name()));
  }
  if (*to != from) {
    call.socket.clear();
    std::erase_if(call.headers, [](const auto& header) {
      return !std::ranges::contains(kCrossOriginHeaders, ascii_lower(header.first));
    });
  }
  call.url = std::move(url);
  return call;
}

}  // namespace

Client::Client() : multi_(nullptr, [](void* multi) { curl_multi_cleanup(multi); }) {
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  multi_.reset(curl_multi_init());
  // A stopped call must not wait for a name lookup.
  curl_multi_setopt(multi_.get(), CURLMOPT_QUICK_EXIT, 1L);
}

Result<Reply> Client::send(const Call& call) {
  if (!is_token(call.method))
    return fail(Code::invalid_request, msg("call.bad_method", "The method has a character that HTTP forbids."));
  const auto deadline = call.timeout.count() > 0 ? Clock::now() + call.timeout : Clock::time_point::max();
  std::optional<Call> next;
  Headers redirect_headers;
  for (int hop = 0;; ++hop) {
    const Call& current = next ? *next : call;
    const Origin origin = TRY(origin_of(current.url));
    Transfer transfer(multi_.get(), current, origin);
    Reply reply = TRY(transfer.run(deadline));
    const char* url = transfer.redirect();
    if (url == nullptr || !call.follow_redirects) {
      reply.redirect_headers = std::move(redirect_headers);
      return reply;
    }
    redirect_headers.append_range(reply.headers);
    if (hop == kMaxRedirects)
      return fail(Code::upstream_failed,
                  msg("call.too_many_redirects", "{} redirected too many times.", origin.name()));
    next = TRY(redirected(current, origin, reply.status, url));
  }
}

}  // namespace memoor::http
