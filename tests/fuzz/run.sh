#!/bin/sh
# make fuzz: each reader in turn, from the project's own samples. usage: run.sh BUILD SECONDS
set -eu
build=$1
mkdir -p "$build/checkpoint" "$build/table" "$build/mask"
for sample in tests/samples/*.sq; do
    python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.decompress(sys.stdin.buffer.read()[20:-4]))' \
        <"$sample" >"$build/checkpoint/$(basename "$sample")"
done
head -n 8 scenarios/wall_from_file.csv >"$build/table/path"
printf 'Run;;\r\n"T (s)";X;Y\r\n0;0,5;1\r\n1;2;3\r\n' >"$build/table/spreadsheet"
printf '0,0,4,0,4,1,0,3\n\n1,1,2,1,2,2\n' >"$build/table/outlines"
cp scenarios/from_image.png "$build/mask"
for reader in checkpoint table mask; do
    FUZZ_READER=$reader FUZZ_FILE=$build/input "$build/fuzzer" "$build/$reader" -max_total_time="$2" \
        -timeout=20 -artifact_prefix="$build/$reader-" 2>"$build/$reader.log" || { tail -n 40 "$build/$reader.log"; exit 1; }
    echo "$reader: $(tail -n 1 "$build/$reader.log")"
done
