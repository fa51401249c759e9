# Everything that Mote needs, from conda-forge, for building without root. See docs/clusters.md.
name: mote
channels: [conda-forge, nodefaults]
dependencies:
  - gcc_linux-64=13
  - gxx_linux-64=13
  - cmake>=3.25
  - ninja
  - ccache
  - hdf5=*=nompi*
  - zlib
  - libnetcdf=*=nompi*
  - pugixml
  - fftw
  - yaml-cpp
  - fmt
  - cli11
  - catch2
  - python>=3.11
  # For several ranks. On a cluster, leave it out and load the site's MPI, which knows the network.
  - openmpi
  # For the viewer.
  - libgl-devel
  - libegl-devel
  - glfw
  - imgui
  - libpng
  # Leave out the rest for a CPU-only build. The driver must support this CUDA version.
  - cuda-version=12.6
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-driver-dev
  - cuda-nvrtc-dev
  - libcufft-dev
  - libcurand-dev
