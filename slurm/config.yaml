# The profile behind `snakemake --cores 32 --profile slurm`; see docs/cluster.md.

# Paper scale is the default here. A `config:` key would be lost as soon as the user passed
# --config, and `configfile:` with --configfile, so it is set in the environment, which jobs inherit.
__use_yte__: true
__definitions__:
  - import os
  - os.environ.setdefault("FADERS_SCALE", "paper")

executor: slurm
jobs: 64
local-cores: 4
# A training that met its time limit resumes from its checkpoint.
retries: 2
keep-going: true
rerun-incomplete: true
latency-wait: 60
slurm-requeue: true
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5

default-resources:
  mem_mb: 2000
  runtime: 30
  # slurm_partition: your-partition
  # slurm_account: your-account
