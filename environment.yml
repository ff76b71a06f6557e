# For conda and Binder. pip installs the libraries that pyproject.toml lists, because conda-forge
# is behind its lower bounds for numpy, JupyterLab and others.
name: gradient-descent
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14 # Binder's repo2docker refuses 3.15, and does not recognise ">=".
  - pip
  - pip:
      - -e .
      - notebook>=7.7.1 # Binder preinstalls 7.5, which requires an older JupyterLab.
