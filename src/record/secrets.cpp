#include "record/secrets.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// Text that has the shape of a secret, and what stands next to it.
struct Candidate {
  std::string_view before, value, after;
};

std::string digits_of(std::string_view text) {
  return text | std::views::filter(is_digit) | std::ranges::to<std::string>();
}

/// How many of these the text has: lower-case letters, capitals, digits.
int character_classes(std::string_view text) {
  const auto has = [&](char first, char last) {
    return std::ranges::any_of(text, [=](char letter) { return letter >= first && letter <= last; }) ? 1 : 0;
  };
  return has('a', 'z') + has('A', 'Z') + has('0', '9');
}

/// Whether a value says where a secret is, or stands in for one: a variable, a path, a call, a mask or a manager's
/// name.
bool is_pointer(std::string_view value) {
  static const RE2 pointer(
      R"(^[$%<{\[(~/\\]|^\.\.?/|://|\*\*\*|\.\.\.|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^[A-Za-z_][\w.]*[(\[]|)"
      R"(^[a-z][a-z0-9_-]*(?:[/:][a-z][a-z0-9_.-]*)+$|^[A-Za-z_]+(?:\.[A-Za-z_]+)+$|)"
      R"((?i:^1password|xxxx|^your[-_]|redacted|placeholder|^(?:argon2|pbkdf2|sha-?\d|aes-?\d)|^\d+-?(?:char|digit|day)))");
  return RE2::PartialMatch(value, pointer);
}

bool is_literal(const Candidate& found) { return !is_pointer(found.value); }

/// Tells a key from a name such as `sk-learn-migration-notes`.
bool is_random(const Candidate& found) {
  static const RE2 long_run("[A-Za-z0-9]{16}");
  return RE2::PartialMatch(found.value, long_run) || character_classes(found.value) == 3;
}

bool is_key(const Candidate& found) {
  static const RE2 uuid("[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
  return is_literal(found) && (is_random(found) || RE2::FullMatch(found.value, uuid)) &&
         character_classes(found.value) > 1;
}

bool is_url_password(const Candidate& found) {
  static const RE2 stand_in("(?i)pass(?:word|wd)?|pwd?|secret|token|密码");
  return is_literal(found) && !RE2::FullMatch(found.value, stand_in);
}

/// After `password:`, a plain word such as `required` starts a description. After `=` or in quotes it is the password.
bool is_assigned_password(const Candidate& found) {
  static const RE2 words("[A-Za-z]+(?:[-'/][A-Za-z]+)*"), as_code(R"((?:[=]|["'])$)");
  return is_literal(found) && (!RE2::FullMatch(found.value, words) || RE2::PartialMatch(found.before, as_code));
}

bool is_strong_password(const Candidate& found) { return is_literal(found) && character_classes(found.value) == 3; }

/// Whether digits are a number of their own, and not labelled as something harmless.
bool stands_alone(const Candidate& found) {
  static const RE2 joined_before(R"((?:\d[.,]|[[:xdigit:]]{4}-|\w/|\+)$)"), joined_after(R"(^(?:-\w|\.\d))");
  static const RE2 label(
      R"((?i)(?:\b(?:order|invoice|tracking|ticket|serial|part|transaction|trace|build|imei|isbn|sku))"
      R"((?:[ _-]?(?:id|no\.?|number))?|订单号?|单号|流水号|序列号|快递)(?: is|是|为)?[ :#=-]*$)");
  return !RE2::PartialMatch(found.before, joined_before) && !RE2::PartialMatch(found.after, joined_after) &&
         !RE2::PartialMatch(found.before, label);
}

bool passes_luhn(std::string_view digits) {
  int sum = 0;
  for (size_t place = 0; place < digits.size(); ++place) {
    const int term = (digits[digits.size() - 1 - place] - '0') * (place % 2 == 0 ? 1 : 2);
    sum += term / 10 + term % 10;
  }
  return sum % 10 == 0;
}

bool is_card(const Candidate& found) {
  // Visa, Mastercard, Mir, American Express, Diners Club, JCB, Discover and UnionPay, each at its own lengths.
  static const RE2 issued(R"(4\d{15}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}|35[2-8]\d{13})"
                          R"(|6(?:011|4[4-9]\d|5\d\d)\d{12}|62\d{14,17})");
  static const RE2 called_a_card(R"((?i)(?:(?:credit|debit|bank) card|visa|银行卡|信用卡|储蓄卡|借记卡)\D*$)");
  const auto is_number = [&](std::string_view digits) {
    return passes_luhn(digits) && (RE2::FullMatch(digits, issued) || RE2::PartialMatch(found.before, called_a_card));
  };
  const std::string digits = digits_of(found.value);
  // A fifth group may be the end of a long number, or a security code.
  const bool has_fifth_group = found.value.size() == digits.size() + 4;
  return stands_alone(found) && (is_number(digits) || (has_fifth_group && is_number(digits.substr(0, 16))));
}

/// Checks the last character by ISO 7064 MOD 11-2.
bool is_resident_id(const Candidate& found) {
  int sum = 0;
  for (const char letter : found.value) {
    if (letter != ' ' && letter != '-') sum = (2 * sum + (is_digit(letter) ? letter - '0' : 10)) % 11;
  }
  return sum == 1 && stands_alone(found);
}

bool is_social_security_number(const Candidate& found) {
  static const RE2 never_issued(R"((?:000|666|9\d\d)\d{6}|\d{3}00\d{4}|\d{5}0000)"), joined(R"(\d-$)");
  return !RE2::FullMatch(digits_of(found.value), never_issued) && !RE2::PartialMatch(found.before, joined) &&
         stands_alone(found);
}

struct Rule {
  std::string_view kind;
  /// Its first group is the secret.
  RE2 pattern;
  /// Null where the shape is proof enough.
  bool (*confirm)(const Candidate&) = nullptr;
};

const auto& rules() {
  constexpr std::string_view kPassword = R"((?i)(?:pass(?:word|wd|phrase)|(?:_|\b)pwd|_pass|密码|口令))";
  constexpr std::string_view kKey =
      R"((?i)(?:(?:api|access|secret|account|app|private)[ _-]?key|secret|token|密钥|令牌))";
  constexpr std::string_view kAssigned = R"(["'*`]* *(?::=|=>|[:=])(?:\*\* )? *["'`]?)";
  constexpr std::string_view kSaid = R"( *(?:is|是|为):? *["'`]?)";
  // Printable ASCII without quotes and separators, not ending in a sentence's punctuation.
  constexpr std::string_view kValue = R"(([!#-&(-+\--:<-_a-~]{5,}[!#-&*+\-/-9=-Z^_a-z~]))";
  static const std::array<Rule, 19> all = {
      Rule{
          "a private key",
          R"((-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d:|AGE-SECRET-KEY-1[0-9A-Z]{58}))"},
      Rule{"a Memoor token", R"(\b(mmr_[\w-]{40}))"},
      Rule{"an AWS access key", R"(\b((?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16})\b)"},
      Rule{"a GitHub token", R"(\b(gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{22}))"},
      Rule{"a Slack token", R"(\b(x(?:ox[abeprs]|app)-\d[\w-]{10}|hooks\.slack\.com/services/T\w+/B\w+/\w{20}))"},
      Rule{"a Google key", R"(\b(AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{30}))"},
      Rule{"a Stripe key", R"(\b([sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9]{32}))"},
      Rule{"an API key", R"(\b((?:sk-|glpat-|xai-|pplx-|tvly-|nvapi-|pypi-AgE|hvs\.)[\w-]{20,}))", is_random},
      Rule{"an API key", R"(\b((?:hf|npm|gsk|r8|ntn|lin_api|dop_v1|shpat|sbp)_[A-Za-z0-9]{30}|SG\.[\w-]{22}\.[\w-]{43})"
                         R"(|LTAI[A-Za-z0-9]{12,20}\b|AKID[A-Za-z0-9]{32}\b|\d{8,10}:AA[\w-]{33}))"},
      Rule{"a signed token", R"(\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16}))"},
      Rule{"an access token", R"((?i)(?:\bbearer|authorization: *basic) +([\w.~+/-]{20,}))", is_key},
      Rule{"an API key", fmt(R"({}(?:{}|{})([\w.+/-]{{16,}}))", kKey, kAssigned, kSaid), is_key},
      Rule{"a password in a URL", R"(://[\w.%+-]*:([^\s/@?#,"[:^ascii:]]+)@[\w\[])", is_url_password},
      Rule{"a password", fmt("{}{}{}", kPassword, kAssigned, kValue), is_assigned_password},
      Rule{"a password", fmt("{}{}{}", kPassword, kSaid, kValue), is_strong_password},
      Rule{"a Chinese resident id number",
           R"(\b([1-8][1-7]\d{4}[ -]?(?:19|20)\d\d ?(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])[ -]?\d{3}[\dXx])\b)",
           is_resident_id},
      Rule{"a payment card number", R"(\b(\d{13,19}|\d{4}(?:[ -]\d{4}){3}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{4,5})\b)",
           is_card},
      Rule{"a US Social Security number", R"(\b(\d{3}-\d\d-\d{4})\b)", is_social_security_number},
      Rule{"a US Social Security number", R"((?i)\b(?:ssn|social security)\D{1,16}(\d{3} ?\d\d ?\d{4})\b)",
           is_social_security_number},
  };
  return all;
}

/// The text with full-width letters, digits and signs, and unusual spaces and hyphens, as ASCII. One character for one.
std::string narrow(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t offset = 0; offset < text.size();) {
    char32_t character = next_char(text, offset);
    if (character >= U'！' && character <= U'～') character -= U'！' - U'!';
    if (std::u32string_view(U"\t\u00a0\u2009\u202f\u3000").contains(character)) character = ' ';
    if (character >= U'\u2010' && character <= U'\u2013') character = '-';
    append_char(plain, character);
  }
  return plain;
}

/// Where a position in `narrow(text)` is in `text`.
size_t original_offset(std::string_view text, std::string_view plain, size_t position) {
  size_t offset = 0;
  for (size_t walked = 0; walked < position; next_char(plain, walked)) next_char(text, offset);
  return offset;
}

std::optional<size_t> first_match(const Rule& rule, std::string_view text) {
  constexpr size_t kContext = 40;
  std::array<absl::string_view, 2> groups;
  for (size_t offset = 0; rule.pattern.Match(text, offset, text.size(), RE2::UNANCHORED, groups.data(), 2);) {
    const size_t start = groups[1].data() - text.data(), back = std::min(start, kContext);
    offset = start + groups[1].size();
    const Candidate found{text.substr(start - back, back), groups[1], text.substr(offset, kContext)};
    if (rule.confirm == nullptr || rule.confirm(found)) return start;
  }
  return std::nullopt;
}

}  // namespace

std::optional<SecretFinding> find_secret(std::string_view text) {
  const std::string plain = narrow(text);
  std::optional<SecretFinding> first;
  for (const Rule& rule : rules()) {
    const auto start = first_match(rule, plain);
    if (start && (!first || *start < first->offset)) first = SecretFinding{rule.kind, *start};
  }
  if (first) first->offset = original_offset(text, plain, first->offset);
  return first;
}

}  // namespace memoor
