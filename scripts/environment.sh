# Sourced by the other scripts: enters the virtual environment .venv, with the dependency group $1 installed.
export PYO3_BUILD_EXTENSION_MODULE=1 # So that building the module needs no libpython.
[ -d .venv ] || python3 -m venv .venv
if [ -d .venv/Scripts ]; then source .venv/Scripts/activate; else source .venv/bin/activate; fi
python -m pip install --quiet 'pip>=25.1'
python -m pip install --quiet --group "$1"
