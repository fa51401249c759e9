// The compiled half of the package. mote/_core.pyi lists what it gives, and the other modules wrap that.
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <thread>

#include "app/python/python_potential.hpp"
#include "app/viewing/viewing.hpp"
#include "io/deck/sections/key_path.hpp"
#include "io/script/scripted_run.hpp"
#include "io/version.hpp"
#include "sim/base/unit_names.hpp"
#include "sim/observables/common/column_units.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// The interpreter's lock is let go during a run, so this keeps other threads and callbacks from spoiling it.
class PythonRun {
 public:
  template <class Source, class Where>
  PythonRun(Source source, Where where, const ScriptOptions& options)
      : run_(std::move(source), where, options) {}
  PythonRun(const PythonRun&) = delete;
  PythonRun& operator=(const PythonRun&) = delete;
  ~PythonRun() = default;

  template <class Work>
  auto read(const Work& work) {
    if (use_ == Use::busy || (use_ == Use::in_callback && thread_ != std::this_thread::get_id()))
      throw RunError("the simulation is running, and can be read only from its callback");
    const Turn turn(use_, Use::busy);
    return work(run_);
  }

  template <class Work>
  auto change(const Work& work) {
    if (use_ != Use::idle) throw RunError("the simulation is running; change it between two calls of run");
    thread_ = std::this_thread::get_id();
    return read(work);
  }

  /// An exception from either function stops the run at that step, and is then raised.
  bool run(const nb::object& stage, int64_t every, const nb::object& callback, const nb::object& progress) {
    std::exception_ptr error;
    const auto call = [&](Use use, const nb::object& function, auto... values) {
      const nb::gil_scoped_acquire lock;
      const Turn turn(use_, use);
      try {
        return !error && !function(values...).is(nb::bool_(false));
      } catch (const nb::python_error&) {
        error = std::current_exception();
        return false;
      }
    };
    ScriptCalls calls{.every = every, .on_progress = [&](size_t index, double share) {
                        return call(Use::busy, progress, index, share);
                      }};
    if (!callback.is_none()) calls.on_schedule = [&] { return call(Use::in_callback, callback); };
    const std::optional<Document> keys =
        stage.is_none() ? std::nullopt : std::optional(document_of(stage, "run()"));
    const bool is_done = change([&](ScriptedRun& own) {
      const nb::gil_scoped_release unlock;
      return own.run(keys, calls);
    });
    if (error) std::rethrow_exception(error);
    return is_done;
  }

 private:
  enum class Use { idle, busy, in_callback };

  class Turn {
   public:
    Turn(Use& use, Use during) : use_(use), before_(std::exchange(use, during)) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { use_ = before_; }

   private:
    Use& use_;
    Use before_;
  };

  ScriptedRun run_;
  Use use_ = Use::idle;
  std::thread::id thread_;
};

ScriptOptions script_options(DeviceKind device, std::optional<Precision> precision, int threads,
                             const std::optional<fs::path>& out, bool overwrite,
                             const nb::object& potential) {
  return {{device, precision, threads},
          out.value_or(""),
          overwrite,
          potential.is_none() ? nullptr : std::make_shared<PythonPotential>(potential),
          {.make_pictures = make_run_pictures}};
}

std::unique_ptr<PythonRun> start_run(const nb::object& deck, const nb::dict& changes,
                                     const ScriptOptions& options) {
  Document source;
  fs::path path;
  if (nb::try_cast(deck, path)) {
    std::ifstream text = open_input(path);
    source = read_deck_source(text, path, {});
  } else {
    source = document_of(deck, "deck");
  }
  if (!source.is_map())
    throw InputError(source.origin + ": a deck is a map of keys, or the path of a file with one");
  for (const auto [key, value] : changes)
    set_key(source, nb::cast<std::string>(key), document_of(value, "set"));
  return std::make_unique<PythonRun>(std::move(source), fs::absolute(path.parent_path() / "."), options);
}

/// checked_edges() has seen to their number and directions.
void set_box(State& state, const System& system, std::vector<Vec3d> edge) {
  if (!system.has_box) throw InputError("the system has no box to replace");
  if (system.dimensions == 2) edge.at(2) = state.box.edge(2);
  state.box = {state.box.origin,  {edge[0].x, edge[1].y, edge[2].z}, edge[1].x, edge[2].x, edge[2].y,
               state.box.boundary};
}

void set_state(ScriptedRun& run, const std::optional<HostVectors>& positions,
               const std::optional<HostVectors>& velocities, const std::optional<HostVectors>& edges) {
  run.change_state([&](State& state) {
    if (positions) state.position = vectors_of(*positions);
    if (velocities) state.velocity = vectors_of(*velocities);
    if (edges) set_box(state, run.system(), vectors_of(*edges));
  });
}

nb::tuple measured(ScriptedRun& run) {
  const Measurement now = run.measure();
  nb::dict energies;
  energies["kinetic"] = now.kinetic;
  energies["potential"] = now.potential();
  energies["total"] = now.kinetic + now.potential();
  for (const auto& [name, energy] : now.forces.energies) energies[name.c_str()] = energy;
  if (run.config().forces.has_periodic_gravity(run.system().state.box))
    return nb::make_tuple(energies, nb::none(), nb::none());
  const auto matrix = [](const Virial& virial) {
    const auto [xx, yy, zz, xy, xz, yz] = virial;
    return numpy_of<double>(std::vector<Vec3d>{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}});
  };
  const ForceTotals of_terms{.virial = now.forces.virial, .tail_virial = now.forces.tail_virial};
  return nb::make_tuple(energies, matrix(of_terms.whole_virial()), matrix(now.forces.whole_virial()));
}

nb::dict facts_of(const ScriptedRun& run) {
  const Config& config = run.config();
  const Units& units = units_of(config.units);
  const Box& box = run.simulation().engine().particles().box(0);
  const TimePoint now = run.simulation().progress().physical_now();
  nb::dict facts;
  facts["step"] = now.step;
  facts["time"] = now.time;
  facts["units"] = std::string(name_of(config.units));
  facts["mv2_to_energy"] = units.mv2_to_energy;
  facts["energy_density_to_pressure"] = units.energy_density_to_pressure;
  facts["box"] = run.system().has_box ? nb::cast(numpy_of(box)) : nb::none();
  facts["periodic"] = nb::make_tuple(box.periodic(0), box.periodic(1), box.periodic(2));
  facts["type_names"] = run.system().type_names;
  facts["dimensions"] = run.system().dimensions;
  facts["device"] = run.device_name();
  facts["out"] = run.out().empty() ? nb::none() : nb::cast(run.out());
  return facts;
}

nb::dict tables_of(const ScriptedRun& run, bool only_log) {
  nb::dict tables;
  for (const auto& [name, table] : run.tables().all()) {
    if (only_log && name != RunFolder::log) continue;
    nb::dict columns;
    for (const auto& [column, values] : table) columns[column.c_str()] = numpy_of<double>(values);
    tables[fs::path(name).stem().c_str()] = columns;
  }
  return tables;
}

void bind_run(nb::module_& module) {
  const auto reading = [](auto work) { return [work](PythonRun& self) { return self.read(work); }; };
  nb::class_<PythonRun>(module, "Run")
      .def_static("start", start_run)
      .def_static("resume",
                  [](const fs::path& checkpoint, const std::vector<std::string>& overrides,
                     const ScriptOptions& options) {
                    return std::make_unique<PythonRun>(checkpoint, std::span(overrides), options);
                  })
      .def("run", &PythonRun::run, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg())
      .def(
          "set_state",
          [](PythonRun& self, const std::optional<HostVectors>& positions,
             const std::optional<HostVectors>& velocities, const std::optional<HostVectors>& edges) {
            self.change([&](ScriptedRun& run) { set_state(run, positions, velocities, edges); });
          },
          nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def("save", [](PythonRun& self,
                      const fs::path& path) { self.read([&](ScriptedRun& run) { run.save(path); }); })
      .def("write", [](PythonRun& self,
                       const fs::path& path) { self.read([&](ScriptedRun& run) { run.write(path); }); })
      .def("on_device",
           [](PythonRun& self, ParticleVector which) {
             return self.read([&](ScriptedRun& run) {
               return DeviceArray{run.device(), run.on_device(which)};
             });
           })
      .def("count", reading([](ScriptedRun& run) { return run.system().size(); }))
      .def("positions", reading([](ScriptedRun& run) { return numpy_of<double>(run.state().position); }))
      .def("velocities", reading([](ScriptedRun& run) { return numpy_of<double>(run.state().velocity); }))
      .def("forces", reading([](ScriptedRun& run) { return numpy_of<double>(run.forces()); }))
      .def("charges", reading([](ScriptedRun& run) { return numpy_of<double>(run.system().charge); }))
      .def("ids", reading([](ScriptedRun& run) { return numpy_of<int64_t>(run.system().id); }))
      .def("types", reading([](ScriptedRun& run) { return numpy_of<int32_t>(run.system().type); }))
      .def("masses", reading([](ScriptedRun& run) { return numpy_of<double>(run.system().mass); }))
      .def("measure", reading(measured))
      .def("facts", reading(facts_of))
      .def("tables",
           [](PythonRun& self, bool only_log) {
             return self.read([&](ScriptedRun& run) { return tables_of(run, only_log); });
           })
      .def("take_warnings", reading([](ScriptedRun& run) { return run.take_warnings(); }));
}

}  // namespace
}  // namespace mote

NB_MODULE(_core, module) {
  using namespace mote;  // NOLINT(google-build-using-namespace)
  module.attr("version") = std::string(version);
  module.attr("first_particles") = ScriptedRun::first_particles;
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<RunError> run_error(module, "RunError", PyExc_RuntimeError);
  nb::enum_<DeviceKind>(module, "DeviceKind")
      .value("auto", DeviceKind::automatic)
      .value("gpu", DeviceKind::gpu)
      .value("cpu", DeviceKind::cpu);
  nb::enum_<Precision>(module, "Precision").value("mixed", Precision::mixed).value("double", Precision::full);
  nb::enum_<ParticleVector>(module, "Vector")
      .value("positions", ParticleVector::position)
      .value("velocities", ParticleVector::velocity)
      .value("forces", ParticleVector::force);
  nb::class_<DeviceArray>(module, "DeviceArray",
                          "An array on a simulation's device, for any library that takes DLPack.")
      .def("__dlpack__", [](const DeviceArray& self,
                            const nb::kwargs& keys) { return self.exported().attr("__dlpack__")(**keys); })
      .def("__dlpack_device__",
           [](const DeviceArray& self) { return self.exported().attr("__dlpack_device__")(); })
      .def("__len__", [](const DeviceArray& self) { return self.array.rows; })
      .def("numpy", &DeviceArray::to_numpy, "Returns a copy on the host.");
  const nb::class_<ScriptOptions> options(module, "Options");
  module.def("options", script_options, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg().none());
  bind_run(module);
  module.def("unit_of", [](const std::string& column, const std::string& units) {
    return unit_of(column, unit_system_named(units).value());
  });
  module.def("render", [](const std::string& file, const std::string& out, const std::string& size,
                          const std::vector<std::string>& overrides) {
    render_command({.view = {.path = file, .overrides = overrides}, .out = out, .size = size, .quiet = true});
  });
}
