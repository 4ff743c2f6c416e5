#!/bin/sh
# Installs the Debian packages that the named jobs (make targets, or build) need and
# that are missing. Without apt, it says what to install.
set -eu

missing=
optional=
# need PACKAGE COMMAND...: the package is missing if the command fails.
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}
# want PACKAGE COMMAND...: the same, for a package that the job can do without.
want() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || optional="$optional $package"
}
has_lua() { pkg-config --exists lua5.4 || pkg-config --exists lua-5.4 || pkg-config --exists lua54 || pkg-config --exists 'lua >= 5.4' 'lua < 5.5'; }
# With apt, a module must be in Debian's own Python, where the others will be installed.
has_python() { /usr/bin/python3 -c "import $1" || { ! command -v apt-get && python3 -c "import $1"; }; }
has_fuzzer() { ls "$(clang -print-runtime-dir)"/libclang_rt.fuzzer*; }
has_compiler() { printf '#include <%s.h>\n' stdio omp | "$@" -E -; }

for job in "$@"; do
    case $job in
    build)
        # shellcheck disable=SC2086 # each may be several words
        need build-essential has_compiler ${CC:-cc} ${OPENMP:--fopenmp}
        need pkg-config command -v pkg-config
        need liblua5.4-dev has_lua
        need zlib1g-dev pkg-config --exists zlib
        need libpng-dev pkg-config --exists libpng
        want libtiff-dev pkg-config --exists libtiff-4
        want libgeos-dev pkg-config --exists 'geos >= 3.10'
        want libopenblas-serial-dev pkg-config --exists openblas
        ;;
    test | sanitize)
        need python3-pil has_python PIL
        need python3-vtk9 has_python vtkmodules
        need python3-ase has_python ase
        need ffmpeg command -v ffprobe
        need chromium command -v chromium
        need firefox-esr command -v firefox-esr
        need python3-scipy has_python scipy
        need python3-pandas has_python pandas
        need python3-matplotlib has_python matplotlib
        need python3-ipykernel has_python ipykernel
        need python3-nbclient has_python nbclient
        need python3-tifffile has_python tifffile
        need python3-ezdxf has_python ezdxf
        need libgeos-dev pkg-config --exists 'geos >= 3.10'
        need librsvg2-bin command -v rsvg-convert
        need rlwrap command -v rlwrap
        need lua5.4 command -v lua5.4
        need git command -v git
        ;;
    test-pip | test-fit)
        need python3-scipy has_python scipy
        need python3-pandas has_python pandas
        need python3-matplotlib has_python matplotlib
        need python3-venv has_python ensurepip
        need python3-setuptools has_python setuptools
        need python3-wheel has_python wheel
        need git command -v git
        ;;
    test-slurm)
        need slurm-wlm command -v sbatch
        need munge command -v munge
        need slurmdbd command -v slurmdbd
        need mariadb-server-core command -v mariadbd
        ;;
    fuzz)
        need clang command -v clang
        need libomp-dev has_compiler clang -fopenmp
        need libclang-rt-dev has_fuzzer
        need python3-pil has_python PIL
        need python3-tifffile has_python tifffile
        ;;
    check-macos)
        need clang command -v clang
        need libomp-dev has_compiler clang -fopenmp
        ;;
    lint)
        need clang command -v clang
        need libomp-dev has_compiler clang -fopenmp
        need clang-format command -v clang-format
        need clang-tidy command -v clang-tidy
        need lua-check command -v luacheck
        ;;
    bench)
        need lammps command -v lmp
        need openmpi-bin command -v mpirun
        need libopenmpi-dev pkg-config --exists ompi-cxx
        need g++ command -v g++
        need libplb-dev test -d /usr/include/palabos
        need python3-scipy has_python scipy
        need git command -v git
        ;;
    esac
done
[ -n "$missing$optional" ] || exit 0

without() { echo "Going on without$optional, which only TIFF masks (libtiff), filled drawings (GEOS) and sq.analysis.modes (OpenBLAS) need." >&2; }

if ! command -v apt-get >/dev/null; then
    [ -n "$missing" ] || { without; exit 0; }
    echo "Squishy needs a C11 compiler with OpenMP, pkg-config, and the headers of Lua 5.4, zlib and libpng." >&2
    echo "Install your system's equivalents of these Debian packages:$missing" >&2
    [ "$(uname -s)" != Darwin ] || echo "To build with Homebrew: brew install pkgconf libomp lua@5.4 libpng libtiff geos openblas" >&2
    exit 1
fi
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
echo "Installing$missing$optional"
# shellcheck disable=SC2086 # one word a package
$as_root apt-get update -qq &&
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing $optional &&
    exit 0
[ -z "$missing" ] || exit 1
without # as on a cluster, whose users are not root
