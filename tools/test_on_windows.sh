#!/usr/bin/env bash
# Cross-builds the wheel for Windows, and runs tests on it in a Windows Python under Wine.
# Arguments go to pytest; with none, every test runs that needs no development tools.
# It needs x86-64 Linux with wine, xvfb-run and micromamba, and in $PYTHON a Python with the dev extra.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-$PWD/.venv/bin/python}
for program in wine xvfb-run micromamba "$python"; do
  command -v "$program" >/dev/null || { echo "$0 needs $program" >&2; exit 1; }
done
work=$(mktemp -d)
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe="
trap 'wineserver --kill 2>/dev/null || true; wineserver --wait || true; rm -rf "$work"' EXIT

micromamba create --quiet --yes --prefix "$work/python" --platform win-64 --override-channels -c conda-forge python=3.11
"$python" tools/build_wheels.py --windows-python "$work/python" --no-linux --out "$work/dist" >"$work/log" 2>&1 ||
  { cat "$work/log"; exit 1; }
# pip judges markers by this machine, and so would leave out colorama.
"$python" -m pip install --quiet --target "$work/python/Lib/site-packages" --upgrade --platform win_amd64 \
  --python-version 3.11 --no-warn-conflicts --only-binary :all: "$(echo "$work"/dist/*.whl)[audio,text,tiled]" pytest colorama

# With the wheel's package in place of the checkout's.
mkdir "$work/project"
cp -r LICENSE README.md CHANGELOG.md pyproject.toml benchmarks docs scenes tests "$work/python/Lib/site-packages/ecs_sprites" "$work/project"
cd "$work/project"
if [ $# = 0 ]; then
  set -- --ignore=tests/{kernels/test_build.py,hints,scene/test_schema.py}
fi
# Python cannot start under Wine unless its streams are pipes.
true | env -u PYTHONPATH xvfb-run --auto-servernum --server-args="-screen 0 1280x1024x24" \
  timeout 3000 wine "$work/python/python.exe" -m pytest -q "$@" 2>&1 | cat
