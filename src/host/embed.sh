#!/bin/sh
# Prints C source that holds the given files, each under its path.
set -eu
echo '#include "bind/library.h"'
echo 'const LuaFile lua_files[] = {'
for file in "$@"; do
    echo "{\"$file\", (const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "}, $(wc -c <"$file")},"
done
echo '{0}};'
