#!/bin/sh
# make check-macos: compiles every source for both kinds of Mac, against the macOS headers that zig
# carries, and with the flags that the Makefile gives a Mac. Nothing is linked or run.
set -eu
build=$1 zig=$2
shift 2 # the rest are the libraries' flags
command -v "$zig" >/dev/null || { echo "make check-macos needs zig; name it with ZIG=PATH" >&2; exit 1; }

# The libraries' headers are copied, so that none of this system's own can stand in for a Mac's.
include=$build/include
mkdir -p "$include"
tiff= geos=
case " $* " in *" -DHAVE_TIFF "*) tiff=-DHAVE_TIFF ;; esac
case " $* " in *" -DHAVE_GEOS "*) geos=-DHAVE_GEOS ;; esac
# shellcheck disable=SC2086 # CC may be several words
for header in $(printf '#include <%s.h>\n' lauxlib lualib png zlib ${tiff:+tiffio} ${geos:+geos_c} | $CC "$@" -x c -M -); do
    case ${header##*/} in
    lua*.h | lauxlib.h | png*.h | zlib.h | zconf.h | tiff*.h | geos_c.h) cp -p "$header" "$include" ;;
    export.h) mkdir -p "$include/geos" && cp -p "$header" "$include/geos" ;;
    esac
done
cp -p "$(clang -print-resource-dir)/include/omp.h" "$include"

for processor in aarch64 x86_64; do
    echo "macOS on $processor"
    wide= # zig turns 512-bit vectors off by name, which Apple's clang does not
    [ $processor = aarch64 ] || wide=-mevex512
    $MAKE --no-print-directory objects SYSTEM=Darwin PROCESSOR=$processor BUILD="$build/$processor" \
        CC="$zig cc -target $processor-macos" CFLAGS="-O1 $wide" LIBRARY_FLAGS="-isystem $include $tiff $geos"
done
