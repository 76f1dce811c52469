# conda env create --file envs/environment.yaml && conda activate faders
name: faders
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable ..
