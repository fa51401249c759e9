#include "io/deck/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/deck/sections/key_path.hpp"
#include "io/deck/stated_cosmology.hpp"
#include "io/support/yaml.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

constexpr size_t max_variables = 64;

[[noreturn]] void fail(const Document& where, const std::string& message) {
  throw InputError(fmt::format("{}: {}", where.origin, message));
}

/// Returns the number of values, and a function that makes each from its index.
std::pair<int64_t, std::function<Document(int64_t)>> values_of_range(const Document& range,
                                                                     const std::string& key) {
  std::vector<double> numbers;
  for (const Document& item : range.items) numbers.push_back(parse_real(item.scalar).value_or(std::nan("")));
  if (numbers.size() == 2) numbers.push_back(1);
  const double count =
      numbers.size() == 3 ? std::floor((numbers[1] - numbers[0]) / numbers[2] + 1e-9) + 1 : 0;
  if (!range.is_list() || !(count >= 1)) {
    fail(range, key + ": expected [first, last] or [first, last, step], with a step that leads to the last");
  }
  if (count > max_jobs) fail(range, fmt::format("{}: a sweep may have at most {} jobs", key, max_jobs));
  // Rounding at the step's scale makes 0.1 + 2 * 0.1 the 0.3 that was meant.
  const int decimals = std::clamp(
      12 - static_cast<int>(
               std::floor(std::log10(std::abs(numbers[0]) + std::abs(numbers[1]) + std::abs(numbers[2])))),
      0, 330);
  return {static_cast<int64_t>(count), [numbers, decimals, origin = range.origin](int64_t index) {
            const double exact = numbers[0] + static_cast<double>(index) * numbers[2];
            const double value = parse_real(fmt::format("{:.{}f}", exact, decimals)).value_or(exact) + 0.0;
            return Document{Document::Kind::text, fmt::format("{}", value), {}, {}, origin};
          }};
}

/// Replaces each $name and ${name} in a deck; $$ is a dollar sign.
class Substitution {
 public:
  explicit Substitution(const Document& parameters) : parameters_(parameters) {}

  void apply(Document& node) {
    for (Document& item : node.items) apply(item);
    if (node.scalar.find('$') == std::string::npos) return;
    std::string_view rest = node.scalar;
    std::string text;
    for (size_t dollar = rest.find('$'); dollar != std::string_view::npos; dollar = rest.find('$')) {
      text += rest.substr(0, dollar);
      rest.remove_prefix(dollar + 1);
      if (rest.starts_with('$')) {
        text += '$';
        rest.remove_prefix(1);
        continue;
      }
      const Document& value = take_variable(rest, node);
      charge(value, node);
      if (!value.is_scalar()) {
        if (!text.empty() || !rest.empty()) {
          fail(node, "a variable that holds a list or keys must stand alone");
        }
        node = value;
        return;
      }
      text += value.scalar;
    }
    node.scalar = text.append(rest);
  }

  bool used(const std::string& name) const { return used_.contains(name); }

 private:
  const Document& take_variable(std::string_view& rest, const Document& node) {
    const bool braced = rest.starts_with('{');
    const auto ends_name = [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; };
    const size_t end = braced ? rest.find('}') : std::ranges::find_if(rest, ends_name) - rest.begin();
    if (end == std::string_view::npos) fail(node, "'${' is not closed");
    const std::string name(braced ? rest.substr(1, end - 1) : rest.substr(0, end));
    rest.remove_prefix(braced ? end + 1 : end);
    const auto found = std::ranges::find(parameters_.keys, name);
    if (found == parameters_.keys.end()) {
      fail(node,
           fmt::format("the sweep has no variable {}; {}", shown(name), suggestion(name, parameters_.keys)));
    }
    used_.insert(name);
    return parameters_.items[found - parameters_.keys.begin()];
  }

  /// A large value used many times is an alias bomb by another name.
  void charge(const Document& value, const Document& where) {
    constexpr size_t bytes_per_value = max_deck_bytes / max_deck_values;
    spent_ += bytes_per_value + value.scalar.size();
    for (const std::string& key : value.keys) spent_ += key.size();
    if (spent_ > max_deck_bytes) {
      fail(where,
           fmt::format("with its variables filled in, the deck has more than {} bytes", max_deck_bytes));
    }
    for (const Document& item : value.items) charge(item, where);
  }

  const Document& parameters_;
  std::set<std::string> used_;
  size_t spent_ = 0;
};

}  // namespace

Sweep::Sweep(std::istream& text, const std::filesystem::path& path, std::span<const std::string> overrides)
    : source_(read_deck_source(text, path, overrides)), folder_(path.parent_path()) {
  Document* given = source_.find("sweep");
  if (given == nullptr || given->is_null()) return;
  const Document sweep = std::exchange(*given, {.origin = given->origin});
  read_variables(sweep);
  written_variables_ = to_json(sweep);

  const Document first = parameters(0);
  Substitution trial(first);
  Document copy = source_;
  trial.apply(copy);
  for (size_t index = 0; index < variables_.size(); ++index) {
    Variable& variable = variables_[index];
    // Using $seed in a file name must not keep it from being the seed.
    const bool is_seed =
        variable.name == "seed" && source_.scalar_at({"seed"}).find('$') == std::string::npos;
    variable.sets_key = is_seed || !trial.used(variable.name);
    for (const std::string& assignment : overrides) {
      if (!variable.sets_key || !assignment.starts_with(variable.name + "=")) continue;
      throw InputError(fmt::format("--set {}: the sweep sets this key; change it with --set sweep.{}",
                                   assignment, assignment));
    }
    if (variable.sets_key && variable.name != "seed" && variable.name.find('.') == std::string::npos) {
      fail(sweep.items[index], fmt::format("sweep.{0}: the deck never uses ${0}", variable.name));
    }
  }
}

Sweep Sweep::load(const std::filesystem::path& path, std::span<const std::string> overrides) {
  std::ifstream text = open_input(path);
  return {text, path, overrides};
}

void Sweep::read_variables(const Document& sweep) {
  if (!sweep.is_map() || sweep.items.empty() || sweep.items.size() > max_variables) {
    fail(sweep,
         fmt::format("sweep: expected 1 to {} variables, like {{T: [1.0, 0.8], seed: {{range: [1, 16]}}}}",
                     max_variables));
  }
  for (size_t index = 0; index < sweep.items.size(); ++index) {
    const std::string& name = sweep.keys[index];
    const Document& given = sweep.items[index];
    if (!is_plain_text(name) || std::ranges::count(sweep.keys, name) > 1) {
      fail(given, fmt::format("sweep: the name {} is repeated, or is not plain text", shown(name)));
    }
    const Document* range = given.items.size() == 1 ? given.find("range") : nullptr;
    // A single value is a list of one, so that --set sweep.T=0.5 narrows a sweep.
    const std::vector<Document> values = given.is_scalar() ? std::vector{given} : given.items;
    Variable variable{name, std::ssize(values), [values](int64_t which) { return values[which]; }};
    if (range != nullptr)
      std::tie(variable.count, variable.value) = values_of_range(*range, "sweep." + name + ".range");
    if (variable.count == 0 || (given.is_map() && range == nullptr)) {
      fail(given, fmt::format("sweep.{}: expected a list of values, or {{range: [first, last]}}", name));
    }
    jobs_ *= variable.count;
    if (jobs_ > max_jobs) fail(sweep, fmt::format("sweep: a sweep may have at most {} jobs", max_jobs));
    variables_.push_back(std::move(variable));
  }
}

std::string Sweep::physics() const {
  Document physics = source_;
  if (Document* output = physics.find("output")) *output = {};
  return to_json(physics);
}

Document Sweep::parameters(int64_t job) const {
  Document result = Document::map();
  int64_t stride = jobs_;
  for (const Variable& variable : variables_) {
    stride /= variable.count;
    result.add(variable.name, variable.value(job / stride % variable.count));
  }
  return result;
}

Deck Sweep::deck(std::optional<int64_t> job) const {
  if (!has_variables()) {
    if (job.value_or(0) != 0) {
      throw InputError(fmt::format("--job {}: the deck has no sweep, so its only job is 0", *job));
    }
    return {with_stated_cosmology(source_, folder_), folder_};
  }
  if (!job || *job < 0 || *job >= jobs_) {
    throw InputError(fmt::format("the deck is a sweep of {} jobs: pass --job with a number from 0 to {}",
                                 jobs_, jobs_ - 1));
  }
  const Document values = parameters(*job);
  Document source = source_;
  Substitution(values).apply(source);
  for (size_t index = 0; index < variables_.size(); ++index) {
    if (variables_[index].sets_key) set_key(source, variables_[index].name, values.items[index]);
  }
  return {with_stated_cosmology(std::move(source), folder_), folder_};
}

}  // namespace mote
