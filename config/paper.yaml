# Both studies at the papers' size. These values override config.yaml.

data: published

cluster:
  gpus: 1
