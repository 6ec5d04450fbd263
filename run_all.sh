#!/usr/bin/env bash
# ./run_all.sh            regenerate results/ from the real data, and print the table
# ./run_all.sh --test     run the tests; further arguments go to pytest
# ./run_all.sh ARGUMENTS  `offlang run ARGUMENTS`, written to results/local/ unless --out is given
# PYTHON names the interpreter that .venv is made with.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=$root/.venv
python=$venv/bin/python

install() {
  if ! "$python" -c 'import pip' 2>/dev/null; then
    local base=${PYTHON:-python3}
    if ! "$base" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "Python 3.11 or newer is needed, and $base is not. Try PYTHON=python3.12 $0" >&2
      exit 2
    fi
    "$base" -m venv --clear "$venv"
  fi
  # pip runs again only if the dependencies have changed or the checkout has moved.
  local stamp=$venv/installed-$1 wanted
  wanted=$(echo "$root" | cat - "$root/setup.cfg" | cksum)
  if [[ $(cat "$stamp" 2>/dev/null) != "$wanted" ]]; then
    echo "Installing into $venv" >&2
    "$python" -m pip install --quiet --disable-pip-version-check --editable "${root}[$1]" >&2
    echo "$wanted" >"$stamp"
  fi
}

if [[ ${1:-} == --test ]]; then
  shift
  install test
  cd "$root"
  # The tests start dozens of processes, which should not each compile the package.
  unset PYTHONDONTWRITEBYTECODE
  # Each process takes a run of neighbouring tests, which share what they train.
  exec "$python" -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal "$@"
fi

install all
if [[ " $* " =~ \ --out[\ =] ]]; then
  arguments=("$@")
elif (($#)); then
  arguments=(--out "$root/results/local" "$@")
elif [[ -n ${OFFLANG_DATA:-} || ${CI:-} =~ ^([Tt]rue|1)$ ]]; then
  arguments=(--out "$root/results")
else
  arguments=(--out "$root/results" --or-sample-into "$root/results/local")
fi
OFFLANG_DATA=${OFFLANG_DATA:-$root/data} exec "$python" -m baselines run "${arguments[@]}"
