# From the checkout: conda env create -f environment.yml && conda activate evalkit && evalkit demo
# vLLM is not in here: evalkit installs each build in an environment of its own.
name: evalkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - git
  - ipywidgets
  - jupyterlab
  - pip
  - pip:
      - --editable .
