# Every setting, at demo scale. cpu.yaml and paper.yaml override some of them; see README.md.

scale: demo # the preset: demo, cpu or paper
name: null # results go to results/<name>/; null means the scale
midi: null # your melodies: a folder, a .tar.gz or .zip, or a URL
sounds: null # your recordings: a folder (one set), or a folder of such folders
data: demo # used where you give no data: demo (built in) or published (downloaded)
studies: [] # melody, sound; empty means those you gave data for, or else both

downloads:
  table: null # a CSV like resources/downloads.csv, which null means
  copies: [] # files or folders that already hold some of the downloads
  retries: 3 # further attempts for each file

cluster:
  gpus: 0 # GPUs that a training job asks Slurm for: 0 or 1
  gpu_partition: null # the partition of those jobs, if not the profile's
