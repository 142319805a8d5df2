# From this folder: conda env create -f environment.yml
name: selrate
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - matplotlib-base>=3.11
  - numba>=0.62
  - numpy>=2.2
  - scipy>=1.15.3
  - jupytext>=1.17
  - pytest
  - pip
  # conda-forge has no Snakemake. pyproject.toml names the smaller dependencies.
  - pip:
      - snakemake>=9.27,<9.28
      - pandas>=3.1
      - --editable .
