# Written by envs/pin.py from requirements.lock.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
