# shellcheck shell=sh
# Sourced by the scripts that need pinned tools.

# Installs PyPI and npm packages, each a space-separated list, into a folder, unless it has just those.
install_tools() {
    folder=$1 python_packages=$2 node_packages=$3
    [ "$(cat "$folder/installed" 2>/dev/null)" != "$python_packages $node_packages" ] || return 0
    mkdir -p "$folder"
    if [ -n "$python_packages" ]; then
        python3 -m venv "$folder"
        # shellcheck disable=SC2086 # one word for each package
        "$folder/bin/pip" install --quiet --disable-pip-version-check --no-compile $python_packages
    fi
    if [ -n "$node_packages" ]; then
        # shellcheck disable=SC2086
        npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel error $node_packages
    fi
    echo "$python_packages $node_packages" >"$folder/installed"
}

# Installs conda-forge's packages, a space-separated list, into a folder, unless it has just those. Needs micromamba.
install_programs() {
    folder=$1 packages=$2
    [ "$(cat "$folder/installed" 2>/dev/null)" != "$packages" ] || return 0
    rm -rf "$folder"
    # shellcheck disable=SC2086 # one word for each package
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge $packages
    echo "$packages" >"$folder/installed"
}
