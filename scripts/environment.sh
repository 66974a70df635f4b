# Sourced by `run`, `test` and CI, with $root set. `prepare FILE` makes $venv hold what that requirements file pins.

venv=${CONSERJE_VENV:-$root/.venv}
case $venv in /*) ;; *) venv=$PWD/$venv ;; esac

prepare() {
    # The same bytes as `fingerprint` in install.py. Comparing them here keeps a warm start free of Python.
    if [ -x "$venv/bin/conserje" ] && [ -x "$venv/bin/python" ] &&
        { printf '%s\n' "$root"; cat "$root/pyproject.toml" "$root/requirements.txt" "$root/$1"; } |
        cmp -s - "$venv/installed-$1"; then
        return
    fi
    for python in python3 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' </dev/null >/dev/null 2>&1; then
            "$python" -I "$root/scripts/install.py" "$root" "$venv" "$1" </dev/null >&2
            return
        fi
    done
    echo "Error: Conserje needs Python 3.11 to 3.13. Install one, and put it on PATH." >&2
    return 1
}
