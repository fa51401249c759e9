# shellcheck shell=bash
# Sourced by the scripts beside it. Leaves the shell in the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  if [[ -n ${CONDA_PREFIX:-} && -d $CONDA_PREFIX/include/yaml-cpp ]] || ! command -v dpkg-query >/dev/null; then
    return
  fi
  local missing=() package as_root=()
  for package in "$@"; do
    # A tool may be on the PATH by other means, such as a cluster's modules.
    command -v "${package%-build}" >/dev/null && continue
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
    echo "Could not install them. Trying with what is here; the README lists what Mote needs." >&2
}

install_build_packages() {
  install_packages g++ cmake ninja-build ccache libhdf5-dev zlib1g-dev libfftw3-dev libyaml-cpp-dev libcli11-dev libfmt-dev catch2 \
    libnetcdf-dev libpugixml-dev libopenmpi-dev openmpi-bin \
    libgl-dev libegl-dev libglfw3-dev libimgui-dev libstb-dev libpng-dev libegl-mesa0 libgl1-mesa-dri fonts-dejavu-core
}

# Puts a Python with tools/requirements.txt in build/venv.
install_python() {
  cmp -s tools/requirements.txt build/venv/requirements.txt && return
  install_packages python3-venv python3-dev
  python3 -m venv build/venv && build/venv/bin/pip install --quiet -r tools/requirements.txt &&
    cp tools/requirements.txt build/venv/
}

# Extra CMake options come from MOTE_CMAKE_OPTIONS.
configure() {
  local options
  read -ra options <<<"${MOTE_CMAKE_OPTIONS:-}"
  cmake --preset default --log-level=WARNING "${options[@]}" "$@"
}
