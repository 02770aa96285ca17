#include "sync/forge.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <thread>

#include "history/commit_scan.hpp"
#include "http/message.hpp"
#include "record/secrets.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::sync {
namespace {

using namespace std::chrono_literals;

/// The most that Gitea gives by default.
constexpr size_t kPageSize = 50;
constexpr int kMaxPages = 100;

const Message kAdvice =
    msg("forge.check_settings", "Check `url`, `repository` and `token` under [forge], and the token's rights.");

Json body_of(const http::Reply& reply) { return parse_json(reply.body).value_or(Json()); }

std::optional<int64_t> number_in(const http::Reply& reply, std::string_view header) {
  const std::string_view text = http::find_header(reply.headers, header).value_or("");
  int64_t number = 0;
  const bool is_read = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return is_read ? std::optional(std::clamp<int64_t>(number, 0, UINT32_MAX)) : std::nullopt;
}

/// When to ask again, if the reply says that we ask too often.
std::optional<Instant> end_of_pause(const http::Reply& reply) {
  if (reply.status != 403 && reply.status != 429) return std::nullopt;
  if (const auto seconds = number_in(reply, "retry-after")) return now() + std::chrono::seconds(*seconds);
  if (const auto reset = number_in(reply, "x-ratelimit-reset");
      reset && number_in(reply, "x-ratelimit-remaining") == 0) {
    return Instant(std::chrono::seconds(*reset));
  }
  return reply.status == 429 || reply.body.contains("rate limit") ? std::optional(now() + 60s) : std::nullopt;
}

Result<PullRequest> read_pull(const Json& json) {
  const Json& head = member(json, "head");
  PullRequest pull{.number = static_cast<int64_t>(count_of(json, "number")), .head = text_of(head, "sha")};
  if (pull.number == 0)
    return fail(Code::upstream_failed, msg("forge.not_a_pull_request", "The forge's answer is no pull request."),
                kAdvice);
  if (member(json, "merged") == true || member(json, "merged_at").is_string()) {
    pull.state = PullRequest::State::merged;
    pull.merge = text_of(json, "merge_commit_sha");
  } else if (text_of(json, "state") == "closed") {
    pull.state = PullRequest::State::closed;
  }
  // A branch of a fork is never a proposal, since anyone can give it a proposal's name.
  const Json& source = member(member(head, "repo"), "id");
  if (!source.is_null() && source != member(member(member(json, "base"), "repo"), "id")) return pull;
  // Once the branch is deleted, Gitea has its name only in the label.
  const std::string prefix = short_branch_name(git::kPendingPrefix);
  for (const std::string& name : {text_of(head, "label"), text_of(head, "ref")}) {
    if (name.starts_with(prefix)) pull.transaction = name.substr(prefix.size());
  }
  return pull;
}

}  // namespace

Message Forge::describe(const http::Reply& reply) const {
  const Json body = body_of(reply);
  std::vector<std::string> causes = {text_of(body, "message")};
  // GitHub's message is only `Validation Failed`, and the cause is in this list.
  for (const Json& error : member(body, "errors")) {
    const std::string words = error.is_string() ? error.get<std::string>() : text_of(error, "message");
    causes.emplace_back(words.empty() ? trim(text_of(error, "field") + " " + text_of(error, "code")) : trim(words));
  }
  std::erase_if(causes, [&](const std::string& cause) { return cause.empty() || cause.contains(options_.token); });
  Message status = msg("forge.refused", "The forge answered with the status {}.", reply.status);
  if (causes.empty()) return status;
  std::string words(truncate(mask_secrets(join(causes, ": ")), 400));
  std::ranges::replace_if(words, [](unsigned char byte) { return byte < ' '; }, ' ');
  return msg("forge.gave_cause", "{} It says: \"{}\".", status, words);
}

Result<http::Reply> Forge::send(const char* method, const std::string& path, const Json& body,
                                std::initializer_list<int> expected) {
  const auto paused = [&] {
    return fail(Code::upstream_failed,
                msg("forge.paused", "The forge has asked for a pause until {}.", format_instant(not_before_)));
  };
  if (now() < not_before_) return paused();
  const bool is_github = api_->kind == Kind::github;
  http::Call call{.method = method,
                  .url = fmt("{}/repos/{}/pulls{}", api_->base, options_.repository, path),
                  .headers = {{"Authorization", fmt("{} {}", is_github ? "Bearer" : "token", options_.token)},
                              {"Accept", is_github ? "application/vnd.github+json" : "application/json"}},
                  .stop = stop_,
                  .timeout = 60s,
                  .limit = size_t{32} << 20};
  // Later versions of the API leave out the commit that merged a pull request.
  if (is_github) call.headers.emplace_back("X-GitHub-Api-Version", "2022-11-28");
  if (!body.is_null()) {
    call.headers.emplace_back("Content-Type", "application/json");
    call.body = dump(body);
  }
  http::Reply reply = TRY(client_.send(call));
  if (const auto end = end_of_pause(reply)) {
    not_before_ = std::min(*end, now() + 1h);
    return paused();
  }
  if (reply.status / 100 == 2 || std::ranges::contains(expected, reply.status)) return reply;
  return fail(Code::upstream_failed, describe(reply), reply.status < 500 ? kAdvice : Message());
}

Result<> Forge::find_api() {
  if (options_.repository.empty() || options_.token.empty()) {
    return fail(Code::invalid_request,
                msg("forge.incomplete_settings", "[forge] needs `repository` and `token` besides `url`."));
  }
  const std::string& url = options_.url;
  const std::string host = TRY(http::origin_of(url)).host;
  std::vector<Api> guesses = {{Kind::gitea, url + "/api/v1"}, {Kind::github, url + "/api/v3"}, {Kind::github, url}};
  if (host == "github.com" || host == "api.github.com") guesses = {{Kind::github, "https://api.github.com"}};
  if (url.ends_with("/api/v3")) guesses = {{Kind::github, url}};
  if (url.ends_with("/api/v1")) guesses = {{Kind::gitea, url}};
  Result<> outcome =
      fail(Code::upstream_failed,
           msg("forge.no_repository", "The forge has no such repository, or hides it from the token."), kAdvice);
  for (Api& guess : guesses) {
    api_ = std::move(guess);
    const auto reply = send("GET", "?state=open&per_page=1&limit=1", Json(), {301, 302, 303, 404, 406});
    if (reply && body_of(*reply).is_array()) return {};
    if (!reply) outcome = std::unexpected(reply.error());
  }
  api_.reset();
  return outcome;
}

Result<std::map<int64_t, PullRequest>> Forge::list_open(const std::stop_token& stop) {
  stop_ = stop;
  if (!api_) TRY(find_api());
  std::map<int64_t, PullRequest> pulls;
  for (int page = 1; page <= kMaxPages; ++page) {
    const Json items =
        body_of(TRY(send("GET", fmt("?state=open&per_page={0}&limit={0}&page={1}", kPageSize, page), Json())));
    if (!items.is_array()) {
      return fail(Code::upstream_failed, msg("forge.not_a_list", "The forge's answer is no list of pull requests."),
                  kAdvice);
    }
    for (const Json& json : items) {
      const PullRequest pull = TRY(read_pull(json));
      if (!pull.transaction.empty()) pulls[pull.number] = pull;
    }
    if (items.size() < kPageSize) break;
  }
  return pulls;
}

Result<PullRequest> Forge::get(int64_t number) {
  const http::Reply reply = TRY(send("GET", fmt("/{}", number), Json(), {404, 410}));
  return reply.status == 200 ? read_pull(body_of(reply)) : PullRequest{number, PullRequest::State::closed};
}

Result<PullRequest> Forge::open(const std::string& transaction, const std::string& base, const PullRequestText& text) {
  const Json request = {{"title", text.title},
                        {"body", text.body},
                        {"head", short_branch_name(git::kPendingPrefix) + transaction},
                        {"base", base}};
  // Gitea learns of a new branch a moment after the push.
  for (int tries = 0; tries < 5; ++tries) {
    const http::Reply reply = TRY(send("POST", "", request, {404, 409, 422}));
    if (reply.status / 100 == 2) return read_pull(body_of(reply));
    if (reply.status != 404) {
      // The same statuses mean that another device has just opened it.
      const auto pulls = TRY(list_open(stop_));
      for (const PullRequest& pull : pulls | std::views::values) {
        if (pull.transaction == transaction) return pull;
      }
      return fail(Code::invalid_request,
                  msg("forge.not_opened", "No pull request was opened for {}. {}", transaction, describe(reply)),
                  msg("forge.review_here", "Memoor tries again. The proposal can also be decided in `memoor review`."));
    }
    std::this_thread::sleep_for(400ms);
  }
  return fail(Code::upstream_failed,
              msg("forge.no_branch", "The forge's repository lacks the branch that was pushed to the remote."),
              msg("forge.check_repository",
                  "Check that `repository` under [forge] is the one that `remote` under [sync] names."));
}

Result<> Forge::merge(const PullRequest& pull) {
  const bool is_github = api_->kind == Kind::github;
  http::Reply reply;
  // A forge that is still checking gives the same answer as one that found a conflict, or has the style turned off.
  for (auto pause = 100ms; const char* style : {"merge", "merge", "merge", "squash", "rebase", "merge"}) {
    const Json request = {{is_github ? "merge_method" : "Do", style},
                          {is_github ? "sha" : "head_commit_id", pull.head}};
    reply = TRY(send(is_github ? "PUT" : "POST", fmt("/{}/merge", pull.number), request, {403, 404, 405, 409, 422}));
    if (reply.status / 100 == 2) return {};
    if (reply.status != 405) break;
    std::this_thread::sleep_for(pause);
    pause *= 2;
  }
  const bool is_unmergeable = reply.status == 405 || reply.status == 409;
  return fail(is_unmergeable ? Code::revision_conflict : Code::invalid_request,
              msg("forge.not_merged", "Pull request {} was not merged, so it is closed and its change is pushed. {}",
                  pull.number, describe(reply)),
              is_unmergeable ? Message() : kAdvice);
}

Result<> Forge::edit(int64_t number, PullRequest::State state, const PullRequestText& text) {
  Json request = Json::object();
  if (state == PullRequest::State::closed) request["state"] = "closed";
  if (!text.title.empty()) request["title"] = text.title;
  if (!text.body.empty()) request["body"] = text.body;
  return send("PATCH", fmt("/{}", number), request).transform([](const http::Reply&) {});
}

}  // namespace memoor::sync
