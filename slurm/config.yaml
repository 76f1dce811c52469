# The profile behind `snakemake --cores 32 --profile slurm`; see docs/cluster.md.

# Paper scale is the default here. A `config:` key would be lost as soon as the user passed
# --config, and `configfile:` with --configfile, so it is set in the environment, which jobs inherit.
__use_yte__: true
__definitions__:
  - import os
  - os.environ.setdefault("FADERS_SCALE", "paper")
  - has_accounting = os.system("sacct --noheader --starttime now >/dev/null 2>&1") == 0

executor: slurm
jobs: 64
local-cores: 4
# A training that met its time limit resumes from its checkpoint.
retries: 2
keep-going: true
rerun-incomplete: true
latency-wait: 60
slurm-requeue: true
# squeue soon forgets a finished job, but without accounting the plugin would wait on sacct forever.
slurm-status-command: ?"sacct" if has_accounting else "squeue"
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5

default-resources:
  mem_mb: 2000
  runtime: 30
  # slurm_partition: your-partition
  # slurm_account: your-account
