#include "record/secrets.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>
#include <utility>

#include "record/secret_names.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr std::string_view kMaskStart = "[hidden secret ";
constexpr size_t kMaxKeyBlockBytes = 16'000;

/// Text that has the shape of a secret, and the text on each side of it.
struct SecretCandidate {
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

/// Whether a value only refers to a secret: a variable, a path, a call, a placeholder or a password manager's name.
bool is_secret_reference(std::string_view value) {
  static const RE2 reference(
      R"(^[$%<{\[(~/\\]|^\.\.?/|://|\*\*\*|\.\.\.|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^[A-Za-z_][\w.]*[(\[]|)"
      R"(^[a-z][a-z0-9_-]*(?:[/:][a-z][a-z0-9_.-]*)+$|^[A-Za-z_]+(?:\.[A-Za-z_]+)+$|)"
      R"((?i:^1password|xxxx|^your[-_]|redacted|placeholder|^(?:argon2|pbkdf2|sha-?\d|aes-?\d)|^\d+-?(?:char|digit|day)))");
  return RE2::PartialMatch(value, reference);
}

bool is_literal(const SecretCandidate& found) { return !is_secret_reference(found.value); }

/// Tells a key from a name such as `sk-learn-migration-notes`.
bool is_random(const SecretCandidate& found) {
  static const RE2 long_run("[A-Za-z0-9]{16}");
  return RE2::PartialMatch(found.value, long_run) || character_classes(found.value) == 3;
}

bool is_key(const SecretCandidate& found) {
  static const RE2 uuid("[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
  return is_literal(found) && (is_random(found) || RE2::FullMatch(found.value, uuid)) &&
         character_classes(found.value) > 1;
}

/// Sharing links have harmless parameters such as `share_token`, so in a URL only well-known token names count.
bool is_labelled_key(const SecretCandidate& found) {
  static const RE2 parameter(R"((?i)[?&;]([\w-]+?)[_-]?token=$)");
  static const RE2 credential("(?i)access|refresh|id|o?auth|api|private|bot|session|bearer|security|.*[_-]security");
  std::string kind;
  return is_key(found) && (!RE2::PartialMatch(found.before, parameter, &kind) || RE2::FullMatch(kind, credential));
}

bool is_url_password(const SecretCandidate& found) {
  static const RE2 placeholder("(?i)pass(?:word|wd)?|pwd?|secret|token|密码");
  return is_literal(found) && !RE2::FullMatch(found.value, placeholder);
}

/// After `password:`, a plain word such as `required` starts a description. After `=` or in quotes it is the password.
bool is_assigned_password(const SecretCandidate& found) {
  static const RE2 words("[A-Za-z]+(?:[-'/][A-Za-z]+)*"), as_code(R"((?:[=]|["'])$)");
  return is_literal(found) && (!RE2::FullMatch(found.value, words) || RE2::PartialMatch(found.before, as_code));
}

/// After `password is`, words and dates describe the password. Anything else is the password.
bool is_stated_password(const SecretCandidate& found) {
  static const RE2 description(
      R"((?i)\w+-[a-z]+ed|\d{4}[-/.]\d\d?[-/.]\d\d?|\d+[-+~]\d*|[*_]+[a-z]+[*_]*|[a-z]+[!:?*)]+)");
  static const RE2 mixed_case("[a-z]+[A-Z]+[a-z]+[A-Z].*");
  return !RE2::FullMatch(found.value, description) &&
         (is_assigned_password(found) || RE2::FullMatch(found.value, mixed_case));
}

/// In quotes after `password is`, several words with a number among them.
bool is_passphrase(const SecretCandidate& found) {
  static const RE2 shape(R"([\w!?-]+(?: [\w!?-]+)+)"),
      description(R"((?i).*\b(?:1password|char\w*|digits?|days?)\b.*)");
  return RE2::FullMatch(found.value, shape) && !RE2::FullMatch(found.value, description) &&
         std::ranges::any_of(found.value, is_digit);
}

/// For ambiguous wording. Accepts a long number or a word with several digits, but not an id or a file name.
bool has_password_shape(const SecretCandidate& found) {
  static const RE2 shape(R"([A-Za-z]{4,}\S*\d\d\S*|[A-Za-z]*\d{6,}[A-Za-z]*|\S*\d\S*[a-z]\S*\d\S*)");
  return is_literal(found) && RE2::FullMatch(found.value, shape) && !found.value.contains('-') &&
         !found.value.contains(".md");
}

/// The label must not be just the start of a longer word.
bool is_adjacent_password(const SecretCandidate& found) {
  return std::isalpha(static_cast<uint8_t>(found.before.back())) == 0 && has_password_shape(found);
}

/// For a value that is not next to its label. An e-mail address there is probably the account's name.
bool is_likely_password(const SecretCandidate& found) {
  static const RE2 address(R"(@\w+\.[a-z]{2})");
  return has_password_shape(found) && !RE2::PartialMatch(found.value, address);
}

/// Whether the digits are not part of a longer number or id, and have no harmless label such as `order`.
bool is_standalone_number(const SecretCandidate& found) {
  static const RE2 joined_before(R"((?:\d[.,]|[[:xdigit:]]{4}-|\w/|\+)$)"), joined_after(R"(^(?:-\w|\.\d))");
  static const RE2 label(
      R"((?i)(?:\b(?:order|invoice|tracking|ticket|serial|part|transaction|trace|build|imei|isbn|sku))"
      R"((?:[ _-]?(?:id|no\.?|number)){0,2}|订单号?|单号|流水号|序列号|快递)(?: is|是|为)?[ :#=-]*$)");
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

bool is_card(const SecretCandidate& found) {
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
  return is_standalone_number(found) && (is_number(digits) || (has_fifth_group && is_number(digits.substr(0, 16))));
}

/// Checks the last character by ISO 7064 MOD 11-2.
bool is_resident_id(const SecretCandidate& found) {
  int sum = 0;
  for (const char letter : found.value) {
    if (letter != ' ' && letter != '-') sum = (2 * sum + (is_digit(letter) ? letter - '0' : 10)) % 11;
  }
  return sum == 1 && is_standalone_number(found);
}

bool is_social_security_number(const SecretCandidate& found) {
  static const RE2 never_issued(R"((?:000|666|9\d\d)\d{6}|\d{3}00\d{4}|\d{5}0000)"), joined(R"(\d-$)");
  return !RE2::FullMatch(digits_of(found.value), never_issued) && !RE2::PartialMatch(found.before, joined) &&
         is_standalone_number(found);
}

/// How far a secret extends beyond the end of its pattern's match.
/// After a name and a slash, a path or a branch is likelier than a password, unless it has a capital and a digit.
bool is_login_password(const SecretCandidate& found) {
  static const RE2 capital("[A-Z]"), digit(R"(\d)"), path(R"(/|\.\w+$|^[A-Z]+-\d)");
  return RE2::PartialMatch(found.value, capital) && RE2::PartialMatch(found.value, digit) &&
         !RE2::PartialMatch(found.value, path) && is_likely_password(found);
}

enum class Extent { match, token, password, key_block };

struct SecretRule {
  std::string_view kind;
  /// Its first group is the secret.
  RE2 pattern;
  Extent extent = Extent::token;
  /// A further check on a match. Null if the pattern alone is enough.
  bool (*confirm)(const SecretCandidate&) = nullptr;
};

const auto& secret_rules() {
  constexpr std::string_view kPassword =
      R"((?i)(?:pas+(?:word|wrod|wd|phrase)|(?:_|\b)pwd?|_pass|passcode|密码|密碼|口令))";
  constexpr std::string_view kKey =
      R"((?i)(?:(?:api|access|secret|account|app|private)[ _-]?key|secret|token|密钥|令牌))";
  constexpr std::string_view kAssigned = R"(["'*`]*(?: ?\([^()\n]{1,24}\))? *(?::=|=>|::|[:=])(?:\*\* )? *["'`]?)";
  constexpr std::string_view kKeyStated = R"( *(?:is|是|为):? *["'`]?)";
  // As in `password for the router`.
  constexpr std::string_view kPasswordOwner = R"((?: (?:for|to|of|on|at)(?: [\w'.@-]+){1,4}?))";
  // Also `password has been changed to` and `密码改成了`.
  static const std::string stated =
      fmt(R"((?:(?:'|’)s|{}? (?:is(?: now| still)?|was|(?:\w+ ){{0,2}}(?:changed|set|reset) to)\b)"
          R"(| *我?(?:(?:现在|还|就|都)?[是为為]|(?:已经?)?(?:改|换|设|设置|重置)[成为]了?)):? *["'`“「]?)",
          kPasswordOwner);
  // Printable ASCII without quotes and separators, not ending in a sentence's punctuation.
  constexpr std::string_view kValue = R"(([!#-&(-+\--:<-_a-~]{5,}[!#-&*+\-/-9=-Z^_a-z~]))";
  static const std::array<SecretRule, 32> all = {{
      {"a private key",
       R"((-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d:|AGE-SECRET-KEY-1[0-9A-Z]{58}))",
       Extent::key_block},
      {"a Memoor token", R"(\b(mmr_[\w-]{40}))"},
      {"an AWS access key", R"(\b((?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16})\b)"},
      {"a GitHub token", R"(\b(gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{22}))"},
      {"a Slack token", R"(\b(x(?:ox[abeprs]|app)-\d[\w-]{10}|hooks\.slack\.com/services/T\w+/B\w+/\w{20}))"},
      {"a Google key", R"(\b(AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{30}))"},
      {"a Stripe key", R"(\b([sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9]{32}))"},
      {"an API key", R"(\b((?:sk-|glpat-|xai-|pplx-|tvly-|nvapi-|pypi-AgE|hvs\.)[\w-]{20,}))", Extent::token,
       is_random},
      {"an API key", R"(\b((?:hf|npm|gsk|r8|ntn|lin_api|dop_v1|shpat|sbp)_[A-Za-z0-9]{30}|SG\.[\w-]{22}\.[\w-]{43})"
                     R"(|LTAI[A-Za-z0-9]{12,20}\b|AKID[A-Za-z0-9]{32}\b|\d{8,10}:AA[\w-]{33}))"},
      {"a signed token", R"(\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16}))"},
      {"an access token", R"((?i)(?:\bbearer|authorization: *basic) +([\w.~+/-]{20,}))", Extent::token, is_key},
      {"an API key", fmt(R"({}(?:{}|{})([\w.+/-]{{16,}}))", kKey, kAssigned, kKeyStated), Extent::token,
       is_labelled_key},
      {"a password in a URL", R"(://[\w.%+-]*:([^\s/@?#,"[:^ascii:]]+)@[\w\[])", Extent::match, is_url_password},
      {"a password", fmt("{}{}{}", kPassword, kAssigned, kValue), Extent::password, is_assigned_password},
      {"a password", fmt("{}{}{}", kPassword, stated, kValue), Extent::password, is_stated_password},
      {"a password", fmt(R"({}{}["“「]([^"”」\n]{{6,60}})["”」])", kPassword, stated), Extent::match, is_passphrase},
      {"a password", fmt(R"({}(?: ?(?:->?|→|—+)|[* ]*\|)? *`?{})", kPassword, kValue), Extent::password,
       is_adjacent_password},
      {"a password", fmt(R"((?i)(?:{}{}|\bpass){}{})", kPassword, kPasswordOwner, kAssigned, kValue), Extent::password,
       is_likely_password},
      {"a password",
       fmt(R"((?i)\b(?:changed?|(?:re)?set|updated) (?:[\w']+ ){{0,3}}{}{}? to ["'`]?{})", kPassword, kPasswordOwner,
           kValue),
       Extent::password, is_likely_password},
      {"a password",
       fmt(R"((?:^|\s){}(?i: is (?:the|my|our) (?:\w+ ){{0,2}}| ?是(?:[\w ]|\p{{Han}}){{0,10}}?){}(?:\s*(?:$|[.,!。])| for\b))",
           kValue, kPassword),
       Extent::match, is_likely_password},
      {"a password", fmt(R"(\b(?:(?:mysql\w*|mariadb)(?: [^\n]*?)? -p|sshpass -p ?)["']?{})", kValue), Extent::password,
       is_likely_password},
      {"a password",
       fmt(R"(\b(?:curl(?: [^\n]*?)? (?:-u ?|--user[ =])["']?[\w.@-]+:|redis-cli(?: [^\n]*?)? -a ["']?){})", kValue),
       Extent::password, is_likely_password},
      // As in `login: admin / Winter2026!`.
      {"a password",
       fmt(R"((?i:\b(?:login|log in with|credentials|creds)\b(?: is| are)?|[账帐][号户](?:密码)?是?)[:： ]*[\w.@-]+ ?/ ?{})",
           kValue),
       Extent::password, is_login_password},
      // On the next line, as a list item or in a code block.
      {"a password", fmt(R"({}[*:]* *(?:\r?\n[ >]*(?:```\w*)?){{1,3}}[ *-]*{} *(?:\r?\n|$))", kPassword, kValue),
       Extent::password, is_adjacent_password},
      {"a password", R"((?im)^[ >*-]*pin::? *["']?(\d{4,8})["']? *\r?$)", Extent::match},
      {"a password", R"((?im)\| *pin *\| *(\d{4,8}) *\|)", Extent::match},
      {"a password",
       fmt(R"((?:\bPIN(?: code| number| ?码)?|(?i:\bpin (?:code|number)|passcode)|密码|密碼)(?:{}|{})(\d{{4,8}})(?:$|[^\w/:年-]))",
           kAssigned, stated),
       Extent::match},
      {"a Chinese resident id number",
       R"(\b([1-8][1-7]\d{4}[ -]?(?:19|20)\d\d ?(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])[ -]?\d{3}[\dXx])\b)", Extent::match,
       is_resident_id},
      {"a Chinese resident id number",
       R"((?i)(?:身份证|身份證|身份号|证件号|\b(?:id|identity|identification)[ -](?:card|number|no\b)|\b(?:national|resident) id))"
       R"([^\d\n]{0,16}(\d{6}[ -]?\d{8}[ -]?\d{3}[\dXx])\b)",
       Extent::match, is_standalone_number},
      {"a payment card number", R"(\b(\d{13,19}|\d{4}(?:[ -]\d{4}){3}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{4,5})\b)",
       Extent::match, is_card},
      {"a US Social Security number", R"(\b(\d{3}-\d\d-\d{4})\b)", Extent::match, is_social_security_number},
      {"a US Social Security number", R"((?i)\b(?:ssn|social security)\D{1,16}(\d{3} ?\d\d ?\d{4})\b)", Extent::match,
       is_social_security_number},
  }};
  return all;
}

/// Maps full-width forms and unusual spaces, hyphens and line ends to ASCII. The number of characters is unchanged.
std::string to_ascii_forms(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t offset = 0; offset < text.size();) {
    char32_t character = next_char(text, offset);
    if (character >= U'！' && character <= U'～') character -= U'！' - U'!';
    if (std::u32string_view(U"\t\u00a0\u2009\u202f\u3000").contains(character)) character = ' ';
    if (character >= U'\u2010' && character <= U'\u2013') character = '-';
    if (character == '\r' && !text.substr(offset).starts_with('\n')) character = '\n';
    append_char(plain, character);
  }
  return plain;
}

/// The end of a secret whose pattern matched from `start` to `end`.
size_t end_of_secret(Extent extent, std::string_view text, size_t start, size_t end) {
  static const RE2 token(R"((?:[\w.+/=~-]*[\w=])?)"), password(R"((?:[!#-&(-_a-~]*[\w!#-&*+/=@^~])?)");
  // A key may be quoted or indented, may have `\n` escapes for line ends, and may lack its last line.
  static const RE2 lines(R"((?:[^\r\n]*(?:[\r\n]+[ >]*(?:[\w+/=]{16,}|[\w-]+: [^\r\n]*))*(?:\r?\n[ >]*[\w+/]*=+)?))");
  const auto length_of = [&](const RE2& pattern) {
    absl::string_view match;
    return pattern.Match(text, end, text.size(), RE2::ANCHOR_START, &match, 1) ? match.size() : 0;
  };
  if (extent == Extent::match) return end;
  if (extent == Extent::token || text.substr(start).starts_with("AGE-")) return end + length_of(token);
  if (extent == Extent::key_block) {
    const size_t last_line = text.substr(end, kMaxKeyBlockBytes).find("-----END ");
    const size_t dashes = last_line == text.npos ? last_line : text.find("-----", end + last_line + 5);
    return dashes == text.npos ? end + length_of(lines) : dashes + 5;
  }
  // In quotes, a password may have spaces.
  const bool is_quoted = std::string_view("\"'`").contains(text[start - 1]);
  const size_t closer = is_quoted ? text.substr(end, 100).find_first_of(std::string{text[start - 1], '\n'}) : text.npos;
  return end + (closer != text.npos && text[end + closer] != '\n' ? closer : length_of(password));
}

/// Adds up to `most` of the secrets that one rule finds.
void add_matches(const SecretRule& rule, std::string_view text, size_t most, std::vector<SecretFinding>& findings) {
  constexpr size_t kContext = 40;
  std::array<absl::string_view, 2> groups;
  for (size_t offset = 0;
       most > 0 && rule.pattern.Match(text, offset, text.size(), RE2::UNANCHORED, groups.data(), 2);) {
    const size_t start = groups[1].data() - text.data(), back = std::min(start, kContext);
    offset = start + groups[1].size();
    const SecretCandidate found{text.substr(start - back, back), groups[1], text.substr(offset, kContext)};
    const bool is_blanked_out = found.value.contains("xxxx") || found.value.contains("XXXX");
    if (is_blanked_out || (rule.confirm != nullptr && !rule.confirm(found))) continue;
    offset = end_of_secret(rule.extent, text, start, offset);
    findings.push_back({rule.kind, start, offset - start});
    --most;
  }
}

/// Adds the cells of Markdown table columns that have a heading such as `Password`.
void add_table_cells(std::string_view text, std::vector<SecretFinding>& findings) {
  static const RE2 heading(
      R"((?i)[\w *]*(?:pass(?:word|code|phrase)s?|\bpwd?|\bpin|密码|密碼|口令)[ *]*|[^ -~]{0,6}密码)");
  static const RE2 value(R"([ `]*([!-_a-~]{4,})[ `]*)"), rule("[-:]+");
  if (!text.contains('|')) return;
  std::vector<size_t> columns;
  bool is_in_table = false;
  for (const std::string_view line : split(text, '\n')) {
    const auto cells = split(line, '|');
    const bool is_header = !std::exchange(is_in_table, cells.size() > 1);
    if (is_header) columns.clear();
    for (size_t at = 0; is_in_table && at < cells.size(); ++at) {
      std::string_view cell = trim(cells[at]);
      if (is_header && RE2::FullMatch(cell, heading)) columns.push_back(at);
      if (is_header || !std::ranges::binary_search(columns, at) || !RE2::FullMatch(cell, value, &cell)) continue;
      if (RE2::FullMatch(cell, rule) || !is_stated_password({.value = cell})) continue;
      findings.push_back({"a password", static_cast<size_t>(cell.data() - text.data()), cell.size()});
    }
  }
}

/// Sorts findings, and joins those that overlap.
std::vector<SecretFinding> merge_overlaps(std::vector<SecretFinding> findings) {
  std::ranges::stable_sort(findings, {}, &SecretFinding::offset);
  std::vector<SecretFinding> joined;
  for (const SecretFinding& next : findings) {
    if (joined.empty() || next.offset >= joined.back().offset + joined.back().length) joined.push_back(next);
    joined.back().length = std::max(joined.back().length, next.offset + next.length - joined.back().offset);
  }
  return joined;
}

/// The secrets in text order, with up to `most` from each rule.
std::vector<SecretFinding> find_secrets(std::string_view text, size_t most = SIZE_MAX) {
  const std::string plain = to_ascii_forms(text);
  std::vector<SecretFinding> findings;
  for (const SecretRule& rule : secret_rules()) add_matches(rule, plain, most, findings);
  add_table_cells(plain, findings);
  findings = merge_overlaps(std::move(findings));

  size_t in_plain = 0, in_text = 0;
  const auto original_offset = [&](size_t position) {
    for (; in_plain < position; next_char(plain, in_plain)) next_char(text, in_text);
    return in_text;
  };
  for (SecretFinding& finding : findings) {
    const size_t end = finding.offset + finding.length;
    finding.offset = original_offset(finding.offset);
    finding.length = original_offset(end) - finding.offset;
  }
  return findings;
}

/// The secrets, and every repeat of the first few. A repeat may lack the label by which the secret was found.
std::vector<SecretFinding> spans_to_mask(std::string_view text) {
  constexpr size_t kMaxSearchedForRepeats = 32;
  std::vector<SecretFinding> spans = find_secrets(text);
  for (size_t index = std::min(spans.size(), kMaxSearchedForRepeats); index-- > 0;) {
    const std::string_view secret = text.substr(spans[index].offset, spans[index].length);
    for (size_t at = text.find(secret); at != text.npos; at = text.find(secret, at + secret.size())) {
      spans.push_back({{}, at, secret.size()});
    }
  }
  return merge_overlaps(std::move(spans));
}

Result<> refuse_secrets_in(std::string_view name, const Json& value) {
  if (name == "old_value" || name == "expected_revision") return {};
  if (value.is_string()) return refuse_secret(name, value.get_ref<const std::string&>());
  if (value.is_number_integer()) return refuse_secret(name, dump(value));
  if (!value.is_structured()) return {};
  for (auto member = value.begin(); member != value.end(); ++member) {
    TRY(refuse_secrets_in(value.is_object() ? member.key() : name, *member));
  }
  return {};
}

}  // namespace

std::optional<SecretFinding> find_secret(std::string_view text) {
  const auto findings = find_secrets(text, 1);
  return findings.empty() ? std::nullopt : std::optional(findings.front());
}

std::string mask_secrets(std::string_view text) {
  std::string masked;
  size_t done = 0;
  for (size_t number = 0; const SecretFinding& span : spans_to_mask(text)) {
    masked += fmt("{}{}{}]", text.substr(done, span.offset - done), kMaskStart, ++number);
    done = span.offset + span.length;
  }
  return masked.append(text.substr(done));
}

bool has_mask(std::string_view text) { return text.contains(kMaskStart); }

std::optional<std::string> restore_secrets(std::string_view edited, std::string_view original) {
  static const RE2 mask(fmt(R"({}(\d{{1,6}})\])", RE2::QuoteMeta(kMaskStart)));
  const auto secrets = has_mask(edited) ? spans_to_mask(original) : std::vector<SecretFinding>();
  std::string restored;
  std::vector<SecretFinding> placed;
  std::array<absl::string_view, 2> groups;
  size_t done = 0;
  for (size_t at = 0; mask.Match(edited, at, edited.size(), RE2::UNANCHORED, groups.data(), 2);) {
    const size_t start = groups[0].data() - edited.data(), number = std::stoul(std::string(groups[1]));
    at = start + groups[0].size();
    if (number == 0 || number > secrets.size()) continue;
    const SecretFinding& secret = secrets[number - 1];
    restored.append(edited.substr(done, start - done));
    placed.push_back({{}, restored.size(), secret.length});
    restored.append(original.substr(secret.offset, secret.length));
    done = at;
  }
  restored.append(edited.substr(done));

  const auto found = placed.empty() ? placed : spans_to_mask(restored);
  const auto is_masked = [&](const SecretFinding& secret) {
    const auto after = std::ranges::upper_bound(found, secret.offset, {}, &SecretFinding::offset);
    return after != found.begin() && after[-1].offset + after[-1].length >= secret.offset + secret.length;
  };
  return std::ranges::all_of(placed, is_masked) ? std::optional(std::move(restored)) : std::nullopt;
}

Result<> refuse_secret(std::string_view name, std::string_view text) {
  const auto secret = find_secret(text);
  if (!secret) return {};
  return fail(Code::secret_detected,
              msg("field.holds_secret", "`{}` holds {}, so nothing was saved.", name, secret_name(secret->kind)),
              msg("field.store_pointer", "Store a pointer in its place, such as where the secret is kept."));
}

Result<> refuse_secrets(const Json& request, std::string_view key) {
  TRY(refuse_secrets_in("request", request));
  return refuse_secret("Idempotency-Key", key);
}

}  // namespace memoor
