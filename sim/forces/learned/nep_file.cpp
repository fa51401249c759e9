#include "sim/forces/learned/nep_file.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/learned/nep/nep_functions.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"
#include "sim/parameters/potential_text.hpp"

namespace mote {
namespace {

class NepReader {
 public:
  NepReader(std::istream& input, const std::string& name, UnitSystem units, NepFile& file)
      : text_(input, name, units), file_(file) {}

  void read() {
    read_title();
    if (file_.repulsion) read_repulsion();
    read_cutoffs();
    read_sizes();
    read_numbers();
    if (text_.words_left() > 0 || text_.next())
      text_.lines.fail("the file has more numbers than its header calls for");
    file_.units = text_.units;
    file_.units.stated = UnitSystem::metal;
  }

 private:
  void read_title() {
    text_.need_line(1, "a line such as 'nep4 1 C'");
    const std::string kind = lowercase(text_.words[0]);
    if (!kind.starts_with("nep") || kind.size() < 4 || kind[3] < '3' || kind[3] > '5')
      text_.lines.fail(fmt::format("a model begins with nep3, nep4 or nep5, not {}", shown(text_.words[0])));
    version_ = kind[3] - '0';
    if (kind.substr(4) == "_zbl") {
      file_.repulsion = NepFile::Repulsion{};
    } else if (kind.size() > 4) {
      text_.lines.fail(fmt::format("{} is another kind of model, and only plain potentials are supported",
                                   shown(text_.words[0])));
    }
    if (text_.words.size() < 3 || whole(1, "the number of elements", 1, 118) + 2 != std::ssize(text_.words))
      text_.lines.fail("expected the number of elements, and that many symbols");
    for (const std::string_view word : std::span(text_.words).subspan(2)) {
      const std::optional<Element> element = element_in_any_case(word);
      if (!element) text_.lines.fail(fmt::format("{} is not an element", shown(word)));
      if (std::ranges::count(file_.elements, element->symbol) > 0)
        text_.lines.fail(fmt::format("{} is listed twice", shown(word)));
      file_.elements.emplace_back(element->symbol);
    }
  }

  void read_repulsion() {
    const size_t values = need_heading("zbl", 2, 3);
    NepFile::Repulsion& own = *file_.repulsion;
    own = {length(1, "the inner radius"), length(2, "the outer radius"),
           values == 3 ? length(3, "the factor") : 0};
    if (values == 3 && own.radius_factor == 0)
      text_.lines.fail("the factor must be above zero, or be left out");
    if (own.inner >= own.outer && own.inner > 0)
      text_.lines.fail("the inner radius must be below the outer one");
  }

  void read_cutoffs() {
    const size_t count = file_.elements.size();
    const size_t values = need_heading("cutoff", 4, std::max<size_t>(7, 2 * count + 2));
    const bool is_by_element = values == 2 * count + 2;
    if (values != 4 && values != 7 && !is_by_element)
      text_.lines.fail("expected two cutoffs, for all elements or for each, and two counts of neighbours");
    for (size_t element = 0; element < count; ++element) {
      size_t word = is_by_element ? 2 * element : 0;
      for (NepFile::Basis* basis : {&file_.radial, &file_.angular}) {
        if (basis->cutoffs.emplace_back(length(++word, "a cutoff")) < 0.01)
          text_.lines.fail("a cutoff must be at least 0.01");
      }
    }
    if (values == 7) {
      file_.radial.radius_factor = factor(5);
      file_.angular.radius_factor = factor(6);
      if ((file_.radial.radius_factor > 0) != (file_.angular.radius_factor > 0))
        text_.lines.fail("the radial and angular factors must both be above zero, or neither");
      if (file_.repulsion && factor(7) > 0) {
        file_.repulsion->radius_factor = factor(7);
        file_.repulsion->inner_share = 0.5;
      }
    }
    // Pairs that have their own radii take no factor.
    if (file_.repulsion && file_.repulsion->outer == 0) file_.repulsion->radius_factor = 0;
  }

  void read_sizes() {
    constexpr int most_order = nep_most_terms - 1;
    need_heading("n_max", 2, 2);
    file_.radial.functions = whole(1, "n_max", 0, most_order) + 1;
    file_.angular.functions = whole(2, "n_max", 0, most_order) + 1;
    need_heading("basis_size", 2, 2);
    file_.radial.terms = whole(1, "basis_size", 0, most_order) + 1;
    file_.angular.terms = whole(2, "basis_size", 0, most_order) + 1;
    const size_t values = need_heading("l_max", 3, 7);
    file_.degrees = whole(1, "l_max", 0, 8);
    file_.has_four_body = is_on(2);
    file_.has_five_body = is_on(3);
    for (size_t word = 4; word <= values; ++word) {
      if (is_on(word)) text_.lines.fail("the further descriptors of four bodies are not supported");
    }
    need_heading("ann", 2, 2);
    file_.neurons = whole(1, "the number of neurons", 1, 1000);
    if (text_.lines.integer(text_.words[2], "the second layer's size") != 0)
      text_.lines.fail("a second hidden layer is not supported");
  }

  void read_numbers() {
    const auto elements = std::ssize(file_.elements);
    for (int64_t element = 0; element < (version_ == 3 ? 1 : elements); ++element) {
      file_.networks.push_back({text_.numbers(int64_t{file_.neurons} * file_.descriptors(), "the weights"),
                                text_.numbers(file_.neurons, "the biases"),
                                text_.numbers(file_.neurons, "the weights"),
                                version_ == 5 ? text_.numbers(1, "the biases")[0] : 0});
    }
    file_.bias = text_.numbers(1, "the biases")[0];
    for (NepFile::Basis* basis : {&file_.radial, &file_.angular})
      basis->coefficients =
          text_.numbers(elements * elements * basis->functions * basis->terms, "the coefficients");
    file_.scales = text_.numbers(file_.descriptors(), "the descriptors' scales");
    for (int64_t pair = 0;
         file_.repulsion && file_.repulsion->outer == 0 && pair < elements * (elements + 1) / 2; ++pair) {
      const std::vector<double> own = text_.numbers(10, "the ZBL constants");
      if (!(own[0] >= 0 && own[0] < own[1] && own[1] <= longest))
        text_.lines.fail(fmt::format("a pair's two ZBL radii must rise, from 0 to at most {}", longest));
      file_.repulsion->by_pair.insert(file_.repulsion->by_pair.end(), own.begin(), own.end());
    }
  }

  /// Returns the number of values.
  size_t need_heading(const std::string& key, size_t fewest, size_t most) {
    text_.need_line(1, fmt::format("the line '{}'", key));
    if (lowercase(text_.words[0]) != key)
      text_.lines.fail(fmt::format("expected the line '{}', not {}", key, shown(text_.words[0])));
    const size_t values = text_.words.size() - 1;
    if (values < fewest || values > most)
      text_.lines.fail(fmt::format("'{}' cannot have {} values", key, values));
    return values;
  }

  int whole(size_t word, const char* what, int least, int most) const {
    const int64_t value = text_.lines.integer(text_.words[word], what);
    if (value < least || value > most)
      text_.lines.fail(fmt::format("{} must be from {} to {}", what, least, most));
    return static_cast<int>(value);
  }

  bool is_on(size_t word) const { return whole(word, "a switch", 0, 8) != 0; }

  /// Older files have -1 for a factor that is not in use.
  double factor(size_t word) const {
    return text_.lines.real(text_.words[word], "a factor") < 0 ? 0 : length(word, "a factor");
  }

  double length(size_t word, const char* what) const {
    const double value = text_.lines.real(text_.words[word], what);
    if (!(value >= 0 && value <= longest))
      text_.lines.fail(fmt::format("{} must be from 0 to {}", what, longest));
    return value;
  }

  static constexpr double longest = 100;

  PotentialText text_;
  NepFile& file_;
  int version_ = 0;
};

}  // namespace

void read_potential(std::istream& input, const std::string& name, UnitSystem units, NepFile& file) {
  NepReader(input, name, units, file).read();
}

}  // namespace mote
