# Both studies in a few hours of a laptop's CPU. These values override config.yaml.
