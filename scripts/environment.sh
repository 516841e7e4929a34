# Sourced by the other scripts: enters the virtual environment .venv, with the dependency group $1 installed.
[ -d .venv ] || python3 -m venv .venv
if [ -d .venv/Scripts ]; then source .venv/Scripts/activate; else source .venv/bin/activate; fi
python -m pip install --quiet 'pip>=25.1'
python -m pip install --quiet --group "$1"
