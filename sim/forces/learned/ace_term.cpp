#include <fmt/format.h>

#include "kernels/learned/ace/ace_moments.hpp"
#include "kernels/learned/ace/ace_polynomials.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/learned/ace_model.hpp"
#include "sim/forces/manybody/center_term.hpp"
#include "sim/forces/term/kind_bases.hpp"

namespace mote {
namespace {

struct AceConfig {
  PotentialFile<AceFile> file;
  Named<std::string> elements;
};

void declare(Section& s, AceConfig& c) {
  s.key("file", c.file, "A .yace file, as LAMMPS's pair_style pace reads it.").required();
  declare_elements(s, c.elements);
}

/// The part of a file that one system needs.
struct AceChoice {
  AceChoice(const AceConfig& config, const System& system)
      : file(*with_key("forces.ace.file", [&] { return &config.file.contents(); })),
        energy_unit(with_key("forces.ace.file", [&] { return file.units.energy_unit(std::nullopt); })),
        map(with_key("forces.ace.elements",
                     [&] { return map_elements(config.elements, file.elements, system); })) {
    for (const size_t center : map.used) {
      for (const size_t other : map.used) cutoff = std::max(cutoff, file.bond(center, other).cutoff);
    }
    if (cutoff == 0) throw KeyError("forces.ace.file", "every cutoff of these elements is zero");
  }

  const AceFile& file;
  double energy_unit;
  ElementMap map;
  double cutoff = 0;
};

/// The moments are needed only for a while, so a large system takes turns at this much memory.
constexpr size_t ace_working_bytes = size_t{1} << 30;

template <class Real, int Densities>
class AceTerm final : public ScatteringTerm<Real> {
 public:
  using Evaluate = EvaluateAce<Real, Densities>;

  AceTerm(const TermContext& context, const AceChoice& choice, const AceModel& model)
      : ScatteringTerm<Real>(context, choice.cutoff, choice.map),
        rows_(model.rows()),
        roots_(model.roots()),
        has_zbl_(choice.file.bonds.front().core == AceFile::Core::zbl),
        groups_(context.device, model.groups()),
        nodes_(context.device, model.nodes()),
        coefficients_(context.device, coefficients_of(model, choice.map.count())),
        embeddings_(context.device, embeddings_of(choice)) {
    // In double these are LAMMPS's points. A table that is five times coarser is as close as a float's
    // offset, and fits the cache.
    constexpr double step = std::is_same_v<Real, double> ? 0.001 : 0.005;
    Cubics cubics;
    std::vector<AceBond> bonds(square(choice.map.count()));
    for (int32_t pair = 0; pair < square(choice.map.count()); ++pair) {
      bonds[pair] = model.tabulate(pair / choice.map.count(), pair % choice.map.count(), step, cubics);
    }
    bonds_ = {context.device, bonds};
    cubics_ = {context.device, cubics};
  }

 private:
  static std::vector<typename Evaluate::Coefficients> coefficients_of(const AceModel& model,
                                                                      size_t elements) {
    std::vector<typename Evaluate::Coefficients> all(model.nodes().size() * elements);
    for (size_t k = 0; k < all.size(); ++k) {
      for (int32_t p = 0; p < model.densities(); ++p)
        all[k].of.at(p) = model.coefficient(k / elements, k % elements, p);
    }
    return all;
  }

  static std::vector<AceEmbedding> embeddings_of(const AceChoice& choice) {
    std::vector<AceEmbedding> all =
        mapped(choice.map.used, [&](size_t place) { return choice.file.embeddings[place]; });
    for (AceEmbedding& embedding : all) embedding.energy_unit = choice.energy_unit;
    all.resize(choice.map.count());
    return all;
  }

  void differentiate(const ForceRequest& request, int32_t count) override {
    const size_t most = std::max<size_t>(ace_working_bytes / (2 * sizeof(Complex) * rows_), 1);
    const int32_t turns = std::max(static_cast<int32_t>(divide_up<size_t>(count, most)), 1);
    const int32_t in_turn = divide_up(count, turns);
    AceCenters<Real> ace{this->centers(), groups_.span(), bonds_.data(), cubics_.data(), rows_};
    ace.moments = moments_.make_room(room_for_rows(in_turn, rows_)).data();
    ace.slopes = slopes_.make_room(room_for_rows(in_turn, rows_)).data();
    for (; ace.first < count; ace.first += in_turn) {
      const auto launch = [&](const char* name, const auto& op) {
        const Activity activity(this->device(), name);
        this->device().for_each(request.abort_flag, std::min(in_turn, count - ace.first), op);
      };
      launch("forces.ace: moments", SumAceMoments<Real>{ace});
      launch("forces.ace: polynomials",
             Evaluate{ace, nodes_.data(), roots_, coefficients_.data(), embeddings_.data(), has_zbl_});
      launch("forces.ace: gradients", DifferentiateAce<Real>{ace});
    }
  }

  int32_t rows_, roots_;
  bool has_zbl_;
  Buffer<AceGroup> groups_;
  Buffer<AceNode> nodes_;
  Buffer<typename Evaluate::Coefficients> coefficients_;
  Buffer<AceEmbedding> embeddings_;
  Buffer<AceBond> bonds_{this->device()};
  Buffer<Cubic<double>> cubics_{this->device()};
  Buffer<Complex> moments_{this->device()}, slopes_{this->device()};
};

class AceTermKind final : public ManyBodyKind<AceConfig> {
 public:
  AceTermKind()
      : ManyBodyKind("ace", "An atomic cluster expansion.", ListUse::many_body_with_ghosts,
                     EvaluationOrder::by_neighbor) {}

  std::vector<std::filesystem::path*> files(ForcesConfig& forces) const override {
    return {&edit(forces)->file.path};
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    const AceChoice choice(*config(forces), system);
    size_t functions = 0;
    for (const size_t place : choice.map.used) functions += choice.file.functions[place].size();
    return {fmt::format("ACE for {}, with {} functions, cutoff {:g}",
                        choice.map.names_in(choice.file.elements), functions, choice.cutoff)};
  }

  TermReach reach(const ForcesConfig& forces, const System& system) const override {
    return {AceChoice(*config(forces), system).cutoff, "forces.ace"};
  }

  std::vector<std::optional<Element>> elements(const ForcesConfig& forces,
                                               const System& system) const override {
    const AceChoice choice(*config(forces), system);
    return choice.map.spread(choice.file.elements);
  }

  double bytes_per_particle(const MemoryQuery& query) const override {
    const AceChoice choice(*config(query.forces), query.system);
    return ScatteringTerm<float>::bytes_per_particle(query) +
           std::min(AceModel(choice.file, choice.map).rows() * 2.0 * sizeof(Complex),
                    static_cast<double>(ace_working_bytes) / query.system.size());
  }

  std::set<std::pair<size_t, size_t>> pairs_with_zbl(const ForcesConfig& forces,
                                                     const System& system) const override {
    const AceChoice choice(*config(forces), system);
    return choice.map.pairs_of_types(
        [&](size_t, size_t) { return choice.file.bonds.front().core == AceFile::Core::zbl; });
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    const AceChoice choice(*config(forces), replicas.front());
    const AceModel model(choice.file, choice.map);
    return with_key("forces.ace.file", [&] {
      return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
        if (model.densities() <= 4) return std::make_unique<AceTerm<Real, 4>>(context, choice, model);
        return std::make_unique<AceTerm<Real, ace_most_densities>>(context, choice, model);
      });
    });
  }
};

}  // namespace

void add_ace_term(TermKinds& kinds) { kinds.push_back(std::make_unique<AceTermKind>()); }

}  // namespace mote
