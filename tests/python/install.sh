#!/bin/sh
# make test-pip: installs the package from a wheel and from a git URL, and uses each outside the checkout.
# It takes the dependencies from the system's Python, so it needs no network.
set -eu
python=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset MAKEFLAGS SQUISHY_PROGRAM PYTHONPATH

mkdir "$work/origin"
tar -xzf "$2" -C "$work/origin" --strip-components 1
cd "$work"
git -C origin init -q
git -C origin add .
git -C origin -c user.name=test -c user.email=test@localhost commit -qm All

for kind in git wheel; do "$python" -m venv --system-site-packages "$kind"; done
git/bin/pip install -q --no-index --no-build-isolation "git+file://$work/origin#subdirectory=src/python"
wheel/bin/pip wheel -q --no-index --no-build-isolation --no-deps origin/src/python
[ -z "$(git -C origin status --porcelain)" ] || { echo "FAIL the build leaves files that git does not ignore"; exit 1; }
rm -rf origin
wheel/bin/pip install -q --no-index squishy-*.whl

for kind in git wheel; do
    "$kind/bin/squishy" list | grep '^squeeze ' >/dev/null
    "$kind/bin/python" -c '
import importlib.metadata, squishy
assert squishy.run("squeeze", {"samples": 3}).results["force"][-1] > 0
assert len(squishy.sweep("squeeze", {"samples": [1, 2]})) == 2
version = squishy.run(source="print(require \"squishy\".version)").stdout.strip()
assert version == importlib.metadata.version("squishy")' >/dev/null
    rm -r out
    echo "ok an install from $kind"
done
ls squishy-*.whl
