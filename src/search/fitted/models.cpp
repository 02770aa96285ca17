#include "search/fitted/models.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "search/index/vector_table.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

constexpr std::string_view kBiasRow = "<bias>";

/// Removes the first word and its space from the line.
std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return word;
}

int take_integer(std::string_view& line) {
  const std::string_view word = take_word(line);
  int value = 0;
  std::from_chars(word.data(), word.data() + word.size(), value);
  return value;
}

void rectify(std::span<float> values) {
  for (float& value : values) value = std::max(value, 0.0F);
}

}  // namespace

float log_odds_of(float probability) {
  const float bounded = std::clamp(probability, 0.002F, 0.998F);
  return std::log(bounded / (1 - bounded));
}

// `! MODEL VERSION` names the fit, and `@ NAME COLUMNS DIVISOR` starts a table. Any other line is a row: its name, and
// then integers to divide by the divisor.
Models::Models(std::string_view text) {
  Table* current = nullptr;
  float divisor = 1;
  for (std::string_view line : split(text, '\n')) {
    const std::string_view name = take_word(line);
    if (name == "!") {
      embedding_model_ = take_word(line);
      version_ = take_integer(line);
    } else if (name == "@") {
      current = &tables_[take_word(line)];
      current->columns = static_cast<size_t>(take_integer(line));
      divisor = static_cast<float>(take_integer(line));
    } else if (!name.empty() && current != nullptr) {
      current->row_numbers.emplace(name, current->rows());
      for (size_t column = 0; column < current->columns; ++column) {
        current->values.push_back(static_cast<float>(take_integer(line)) / divisor);
      }
    }
  }
}

void Models::Table::add(std::string_view name, float scale, std::span<float> sums) const {
  if (const auto found = row_numbers.find(name); found != row_numbers.end())
    add_scaled(sums, row(found->second), scale);
}

std::vector<float> Models::Table::combine(std::span<const float> scales) const {
  std::vector<float> sums(columns);
  for (size_t number = 0; number < std::min(rows(), scales.size()); ++number) {
    if (scales[number] != 0) add_scaled(sums, row(number), scales[number]);
  }
  return sums;
}

const Models::Table& Models::table(std::string_view name) const {
  static const Table kEmpty;
  const auto found = tables_.find(name);
  return found == tables_.end() ? kEmpty : found->second;
}

std::vector<float> Models::classify(std::string_view name, size_t classes, std::span<const std::string> terms,
                                    std::span<const float> vector) const {
  std::vector<std::string_view> distinct(terms.begin(), terms.end());
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());

  // A term has one weight for each class beside a vector, and then one for each class without.
  const Table& by_term = table(fmt("{}.terms", name));
  std::vector<float> sums(2 * classes);
  by_term.add(kBiasRow, 1, sums);
  const float share = 1 / std::sqrt(static_cast<float>(distinct.size() + 2));
  for (const std::string_view term : distinct) by_term.add(term, share, sums);
  sums.erase(sums.begin(), sums.begin() + static_cast<std::ptrdiff_t>(vector.empty() ? classes : 0));
  sums.resize(classes);
  if (!vector.empty()) add_scaled(sums, table(fmt("{}.vector", name)).combine(vector), 1);

  const float highest = std::ranges::max(sums);
  for (float& sum : sums) sum = std::exp(sum - highest);
  const float total = std::reduce(sums.begin(), sums.end());
  for (float& sum : sums) sum /= total;
  return sums;
}

Roles Models::roles(std::span<const std::string> terms, std::span<const float> vector) const {
  return Roles::of(classify("role", Roles::kCount, terms, vector));
}

MessageKinds Models::message_kinds(std::span<const std::string> terms, std::span<const float> vector) const {
  return MessageKinds::of(classify("message", MessageKinds::kCount, terms, vector));
}

float Models::announces_change(std::span<const std::string> terms, std::span<const float> vector) const {
  return classify("change", 2, terms, vector).front();
}

KeepRequest Models::keep_request(std::span<const std::string> terms, std::span<const float> vector) const {
  const std::vector<float> kinds = classify("request", 3, terms, vector);
  return {kinds[0], kinds[1]};
}

std::vector<float> Models::associate(std::span<const float> centred) const {
  std::vector<float> moved = table("association.output").combine(table("association.hidden").combine(centred));
  add_scaled(moved, centred, 1);
  return moved;
}

// One hidden layer. The last unit is not rectified, which makes it a linear term.
float Models::log_odds(Network network, std::span<const Signal> signals, Key subject, Key other) const {
  if (observer) observer(network, signals, subject, other);
  const Table& weights = table(name_of(network));
  if (weights.columns == 0) return 0;
  std::vector<float> units(weights.columns);
  std::vector<float> output(weights.columns);
  weights.add(kBiasRow, 1, units);
  weights.add("<output>", 1, output);
  for (const auto& [name, value] : signals) {
    if (value != 0) weights.add(name, value, units);
  }
  rectify(std::span(units).first(units.size() - 1));
  return dot(units, output);
}

}  // namespace memoor::search
