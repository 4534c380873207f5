# Sourced by the entry points under tools/. Answers --help with the script's opening comment.
# shellcheck shell=bash
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck disable=SC2034
python=$root/.deps/venv/bin/python
export PYTHONPATH=$root/tools:$root/clients/python

say() { echo "==> $*" >&2; }

fail() {
  echo "$0: $*" >&2
  exit 1
}

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  sed -n '1d; /^# shellcheck/q; s/^# \?//p' "$0"
  exit 0
fi
