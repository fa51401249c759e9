#pragma once

#include "app/python/values.hpp"
#include "sim/forces/term/outside_potential.hpp"

namespace mote {

/// Calls the function that mote/potentials.py makes of a user's potential. It takes the interpreter's lock.
class PythonPotential final : public OutsidePotential {
 public:
  explicit PythonPotential(nb::object function) : function_(std::move(function)) {}

  void use_device(std::shared_ptr<Device> device) override { device_ = std::move(device); }
  OutsideForces evaluate(const Neighborhood& neighborhood) override;

 private:
  nb::object function_;
  std::shared_ptr<Device> device_;
  nb::object particles_;  ///< What does not change from call to call.
};

}  // namespace mote
