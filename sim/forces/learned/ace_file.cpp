#include "sim/forces/learned/ace_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/core/errors.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"
#include "sim/base/vectors.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

constexpr int32_t ace_most_functions = 64;  ///< Of a radial basis, and of each degree.

/// One value of the file, which knows its name for an error's sake.
class AceValue {
 public:
  AceValue(const Document& value, std::string_view name) : value_(value), name_(name) {}

  [[noreturn]] void fail(const std::string& message) const {
    throw InputError(fmt::format("{}: {} {}", value_.origin, name_, message));
  }

  bool has(std::string_view key) const { return value_.find(key) != nullptr; }
  AceValue operator[](std::string_view key) const {
    if (!has(key)) fail(fmt::format("has no '{}'; is the file cut short?", key));
    return {*value_.find(key), key};
  }
  /// A key that Mote does not know might change the energy.
  void allow_only(std::initializer_list<std::string_view> known) const {
    for (const std::string& key : value_.keys) {
      if (std::ranges::count(known, key) == 0)
        fail(fmt::format("has the key {}, which is not supported", shown(key)));
    }
  }
  /// Returns a map's entry for an element, or for a pair of them.
  AceValue entry(const std::string& key) const { return {(*this)[key].value_, name_}; }

  const std::string& text() const {
    if (!value_.is_scalar()) fail("must be one value");
    return value_.scalar;
  }
  double number() const {
    const std::optional<double> found = parse_real(text());
    if (!found) fail(fmt::format("has {} in place of a number", shown(text())));
    return *found;
  }
  double number_within(double least, double most) const {
    if (number() < least || number() > most) fail(fmt::format("must be from {:g} to {:g}", least, most));
    return number();
  }
  int32_t integer(int64_t least, int64_t most) const {
    if (!parse_integer(text())) fail("must be a whole number");
    return static_cast<int32_t>(number_within(static_cast<double>(least), static_cast<double>(most)));
  }
  template <class Enum>
  Enum choice(const std::vector<std::string>& names) const {
    const auto found =
        std::ranges::find_if(names, [&](const std::string& name) { return same_name(name, text()); });
    if (found == names.end())
      fail(fmt::format("is {}, which is not supported; Mote has {}", shown(text()), fmt::join(names, ", ")));
    return static_cast<Enum>(found - names.begin());
  }

  /// Returns read(item) for each item of a list, which must be this long if that is given.
  template <class Read>
  auto list(std::optional<size_t> length, const Read& read) const {
    if (!value_.is_list()) fail("must be a list");
    if (length && *length != value_.items.size())
      fail(fmt::format("has {} values, and should have {}", value_.items.size(), *length));
    return mapped(value_.items,
                  [&](const Document& item) { return std::invoke(read, AceValue(item, name_)); });
  }
  std::vector<int32_t> integers(size_t length, int64_t least, int64_t most) const {
    return list(length, [&](const AceValue& item) { return item.integer(least, most); });
  }

 private:
  const Document& value_;
  std::string_view name_;
};

AceEmbedding read_embedding(const AceValue& given, double offset) {
  AceEmbedding embedding{
      .offset = offset,
      .densities = given["ndensity"].integer(1, ace_most_densities - 1),
      .is_shifted = given["npoti"].choice<bool>({"FinnisSinclair", "FinnisSinclairShiftedScaled"}),
      .core_end = given["rho_core_cutoff"].number(),
      .core_width = given["drho_core_cutoff"].number_within(0, 1e300)};
  const std::vector<double> values = given["FS_parameters"].list(std::nullopt, &AceValue::number);
  if (std::ssize(values) < int64_t{2} * embedding.densities)
    given["FS_parameters"].fail("must have a weight and a power for each density");
  for (size_t p = 0; p < static_cast<size_t>(embedding.densities); ++p) {
    embedding.weights.at(p + 1) = values[2 * p];
    embedding.powers.at(p + 1) = values[2 * p + 1];
    if (values[2 * p + 1] <= 0) given["FS_parameters"].fail("must have powers above zero");
  }
  return embedding;
}

AceFile::Bond read_bond(const AceValue& given) {
  const auto optional = [&](std::string_view key) {
    return given.has(key) ? given[key].number_within(0, 100) : 0;
  };
  AceFile::Bond bond{
      .basis = given["radbasename"].choice<AceFile::Basis>({"ChebExpCos", "ChebPow", "SBessel"}),
      .terms = given["nradbasemax"].integer(0, ace_most_functions),
      .cutoff = given["rcut"].number_within(0, 100),
      .taper = given["dcut"].number_within(0, 100),
      .core_strength = given["prehc"].number(),
      .core_decay = given["lambdahc"].number(),
      .core_end = optional("rcut_in"),
      .core_width = optional("dcut_in")};
  const std::vector<double> parameters = given["radparameters"].list(std::nullopt, &AceValue::number);
  if (bond.basis != AceFile::Basis::bessel && (parameters.empty() || parameters[0] <= 0))
    given["radparameters"].fail("must begin with a number above zero");
  bond.lambda = parameters.empty() ? 0 : parameters[0];
  given.allow_only({"radbasename", "nradbasemax", "rcut", "dcut", "prehc", "lambdahc", "rcut_in", "dcut_in",
                    "radparameters", "inner_cutoff_type", "lmax", "nradmax", "radcoefficients"});
  if (given.has("inner_cutoff_type"))
    bond.core = given["inner_cutoff_type"].choice<AceFile::Core>({"density", "distance", "zbl"});
  const int32_t degrees = given["lmax"].integer(0, ace_most_degree) + 1;
  bond.coefficients = given["radcoefficients"].list(
      given["nradmax"].integer(0, ace_most_functions), [&](const AceValue& of_n) {
        return of_n.list(degrees,
                         [&](const AceValue& of_l) { return of_l.list(bond.terms, &AceValue::number); });
      });
  return bond;
}

AceFile::Function read_function(const AceValue& given, const AceFile& file, size_t center) {
  const size_t rank = given["rank"].integer(1, ace_most_rank);
  const size_t products = given["num_ms_combs"].integer(0, 10'000'000);
  const int32_t densities = file.embeddings[center].densities;
  given["mu0"].integer(static_cast<int64_t>(center), static_cast<int64_t>(center));
  given["ndensity"].integer(densities, densities);
  AceFile::Function function{given["mus"].integers(rank, 0, std::ssize(file.elements) - 1),
                             given["ns"].integers(rank, 1, ace_most_functions),
                             given["ls"].integers(rank, 0, rank == 1 ? 0 : ace_most_degree),
                             given["ms_combs"].integers(products * rank, -ace_most_degree, ace_most_degree),
                             given["ctildes"].list(products * densities, &AceValue::number)};
  for (size_t k = 0; k < rank; ++k) {
    const AceFile::Bond& bond = file.bond(center, function.elements[k]);
    if (--function.ns[k] >= (rank == 1 ? bond.terms : std::ssize(bond.coefficients)) ||
        (rank > 1 && function.ls[k] >= std::ssize(bond.coefficients[0])))
      given.fail("has an n or an l that is beyond its bond's radial functions");
  }
  for (size_t k = 0; k < function.ms.size(); ++k) {
    if (std::abs(function.ms[k]) > function.ls[k % rank])
      given["ms_combs"].fail("has an m that is beyond its l");
  }
  return function;
}

void check_cores(const AceFile& file, const std::string& name) {
  const auto has_zbl = [](const AceFile::Bond& bond) { return bond.core == AceFile::Core::zbl; };
  if (std::ranges::any_of(file.bonds, has_zbl) && !std::ranges::all_of(file.bonds, has_zbl))
    throw InputError(name + ": if one bond's inner_cutoff_type is zbl, all must be");
  for (const std::string& element : file.elements) {
    if (has_zbl(file.bonds.front()) && !element_named(element))
      throw InputError(
          fmt::format("{}: ZBL needs each element's number, and {} has none", name, shown(element)));
  }
}

}  // namespace

void read_potential(std::istream& input, const std::string& name, UnitSystem units, AceFile& file,
                    ParseYaml parse) {
  constexpr const char* conversion = "Convert it to a .yace file with pacemaker's tools";
  if (lowercase(std::filesystem::path(name).extension().string()) == ".ace")
    throw InputError(
        fmt::format("{} is in the older .ace format, which is not supported. {}", name, conversion));
  const Document document = parse(input, name);
  const AceValue root(document, "the file");
  if (root.has("species"))
    throw InputError(
        fmt::format("{} has the B basis that a fit writes, which is not supported. {}", name, conversion));
  if (!root.has("elements") || !root.has("embeddings"))
    throw InputError(name +
                     " is not a .yace file, which has the keys elements, embeddings, bonds and functions");

  file.units = {.name = name, .deck = units, .stated = UnitSystem::metal};
  file.elements = root["elements"].list(std::nullopt, &AceValue::text);
  const size_t count = file.elements.size();
  if (count == 0 || count > 100) root["elements"].fail("must have from 1 to 100 names");
  const std::vector<double> offsets = root["E0"].list(count, &AceValue::number);
  for (size_t center = 0; center < count; ++center) {
    file.embeddings.push_back(
        read_embedding(root["embeddings"].entry(std::to_string(center)), offsets[center]));
    for (size_t other = 0; other < count; ++other)
      file.bonds.push_back(read_bond(root["bonds"].entry(fmt::format("[{}, {}]", center, other))));
  }
  check_cores(file, name);
  for (size_t center = 0; center < count; ++center) {
    file.functions.push_back(
        root["functions"].entry(std::to_string(center)).list(std::nullopt, [&](const AceValue& given) {
          return read_function(given, file, center);
        }));
  }
}

}  // namespace mote
