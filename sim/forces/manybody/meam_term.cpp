#include <fmt/format.h>

#include "sim/base/names.hpp"
#include "sim/forces/manybody/center_term.hpp"
#include "sim/forces/manybody/meam_model.hpp"
#include "sim/forces/term/kind_bases.hpp"

namespace mote {
namespace {

struct MeamConfig {
  PotentialFile<MeamLibrary> library;
  std::optional<PotentialFile<MeamParameters>> file;
  std::optional<std::vector<std::string>> library_elements;
  Named<std::string> elements;
};

void declare(Section& s, MeamConfig& c) {
  s.key("library", c.library, "The library of elements, in LAMMPS's format.").required();
  s.key("file", c.file, "The parameter file.").otherwise("LAMMPS's defaults");
  s.key("library_elements", c.library_elements,
        "The library's entries that the parameter file numbers 1, 2 and so on.")
      .otherwise("all, if that file numbers none");
  declare_elements(s, c.elements);
}

std::vector<const MeamLibrary::Entry*> listed_entries(const MeamConfig& config, const MeamLibrary& library,
                                                      std::span<const MeamParameters::Line> lines) {
  const std::vector<std::string> known = mapped(library.entries, &MeamLibrary::Entry::name);
  const auto has_indices = [](const MeamParameters::Line& line) { return !line.indices.empty(); };
  if (!config.library_elements && known.size() > 1 && std::ranges::any_of(lines, has_indices))
    throw InputError(
        "the parameter file numbers its elements, so list their names here, in that order, as "
        "LAMMPS's pair_coeff does between the two files");
  const std::vector<std::string> names = config.library_elements.value_or(known);
  if (names.empty()) throw InputError("list at least one element");
  return mapped(names, [&](const std::string& name) {
    const auto found = std::ranges::find(library.entries, name, &MeamLibrary::Entry::name);
    if (found == library.entries.end())
      throw InputError(
          fmt::format("the library has no element {}; {}", shown(name), suggestion(name, known)));
    if (config.library_elements && std::ranges::count(names, name) > 1)
      throw InputError(fmt::format("{} is listed twice", name));
    return &*found;
  });
}

/// The part of the two files that one system needs.
struct MeamChoice {
  MeamChoice(const MeamConfig& config, const System& system)
      : library(*with_key("forces.meam.library", [&] { return &config.library.contents(); })),
        energy_unit(with_key("forces.meam.library", [&] { return library.units.energy_unit(std::nullopt); })),
        lines(with_key("forces.meam.file",
                       [&] { return config.file ? config.file->contents().lines : decltype(lines){}; })),
        listed(
            with_key("forces.meam.library_elements", [&] { return listed_entries(config, library, lines); })),
        names(mapped(listed, &MeamLibrary::Entry::name)),
        map(with_key("forces.meam.elements", [&] { return map_elements(config.elements, names, system); })),
        model(with_key("forces.meam",
                       [&] { return MeamModel(listed, MeamSettings(lines, listed.size()), map.used); })) {
    const std::optional<UnitSystem> stated =
        config.file ? config.file->contents().stated_units : std::nullopt;
    if (stated && stated != library.units.stated)
      throw KeyError("forces.meam.file", "this states other units than the library has");
  }

  const MeamLibrary& library;
  double energy_unit;
  std::vector<MeamParameters::Line> lines;
  std::vector<const MeamLibrary::Entry*> listed;
  std::vector<std::string> names;
  ElementMap map;
  MeamModel model;
};

template <class Real>
class MeamTerm final : public ScatteringTerm<Real> {
 public:
  MeamTerm(const TermContext& context, const MeamChoice& choice)
      : ScatteringTerm<Real>(context, choice.model.reach(), choice.map),
        elements_(context.device, rounded_elements(choice)),
        screens_(
            context.device,
            mapped(choice.model.screens(),
                   [](const MeamScreen<double>& own) {
                     return MeamScreen<Real>{static_cast<Real>(own.least), static_cast<Real>(own.per_width)};
                   })),
        pairs_(context.device, cubics_in<Real>(choice.model.pair_cubics(choice.energy_unit))),
        blank_{.elements = elements_.data(),
               .screens = screens_.data(),
               .pairs = pairs_.data(),
               .distances = {static_cast<Real>(1 / choice.model.table_step()), MeamModel::table_points - 1},
               .interacting = static_cast<int32_t>(choice.map.used.size()),
               .cutoff = static_cast<Real>(choice.model.cutoff()),
               .per_taper = static_cast<Real>(1 / choice.model.taper()),
               .widest_ellipse = static_cast<Real>(choice.model.widest_ellipse()),
               .mixing = choice.model.mixing()} {}

 private:
  static std::vector<MeamElement<Real>> rounded_elements(const MeamChoice& choice) {
    std::vector<MeamElement<Real>> all = mapped(choice.model.elements(), [&](const MeamElement<double>& own) {
      return MeamElement<Real>{static_cast<Real>(own.density),
                               static_cast<Real>(own.per_distance),
                               rounded_to<Real>(own.decays),
                               rounded_to<Real>(own.weights),
                               static_cast<Real>(own.embedding * choice.energy_unit),
                               static_cast<Real>(own.per_background),
                               static_cast<Real>(own.smoothing),
                               own.form,
                               own.is_linear_below_zero};
    });
    all.resize(choice.map.count());
    return all;
  }

  void differentiate(const ForceRequest& request, int32_t count) override {
    screenings_.reserve(this->list_capacity());
    DifferentiateMeam<Real> op = blank_;
    op.centers = this->centers();
    op.screenings = screenings_.data();
    this->device().for_each(request.abort_flag, count, op);
  }

  Buffer<MeamElement<Real>> elements_;
  Buffer<MeamScreen<Real>> screens_;
  Buffer<Cubic<Real>> pairs_;
  Buffer<Real> screenings_{this->device()};
  DifferentiateMeam<Real> blank_;  ///< It lacks the particles' arrays, which may move.
};

class MeamTermKind final : public ManyBodyKind<MeamConfig> {
 public:
  MeamTermKind()
      : ManyBodyKind("meam", "The modified embedded-atom method, with first or second neighbours.",
                     ListUse::many_body_with_ghosts, EvaluationOrder::by_neighbor) {}

  std::vector<std::filesystem::path*> files(ForcesConfig& forces) const override {
    std::vector paths{&edit(forces)->library.path};
    if (edit(forces)->file) paths.push_back(&edit(forces)->file->path);
    return paths;
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    const MeamChoice choice(*config(forces), system);
    return {
        fmt::format("MEAM for {}, cutoff {:g}", choice.map.names_in(choice.names), choice.model.cutoff())};
  }

  TermReach reach(const ForcesConfig& forces, const System& system) const override {
    return {MeamChoice(*config(forces), system).model.reach(), "forces.meam"};
  }

  std::vector<std::optional<Element>> elements(const ForcesConfig& forces,
                                               const System& system) const override {
    const MeamChoice choice(*config(forces), system);
    return choice.map.spread(mapped(choice.listed, [](const MeamLibrary::Entry* entry) {
      return Element{entry->name, entry->mass};
    }));
  }

  /// Each neighbour has its screening too.
  double bytes_per_particle(const MemoryQuery& query) const override {
    return ScatteringTerm<float>::bytes_per_particle(query) + query.list_entries / 4 * query.position_bytes;
  }

  std::set<std::pair<size_t, size_t>> pairs_with_zbl(const ForcesConfig& forces,
                                                     const System& system) const override {
    const MeamChoice choice(*config(forces), system);
    return choice.map.pairs_of_types(
        [&](size_t one, size_t other) { return choice.model.has_zbl(one, other); });
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return make_in_precision<MeamTerm>(context, MeamChoice(*config(forces), replicas.front()));
  }
};

}  // namespace

void add_meam_term(TermKinds& kinds) { kinds.push_back(std::make_unique<MeamTermKind>()); }

}  // namespace mote
