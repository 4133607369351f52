# Snakemake reads this profile by itself. Anything given on the command line wins.
cores: all
resources: {gpu: 1}
# The GPU budget is for this machine's GPUs, and must not throttle a cluster.
set-resource-scopes: {gpu: local}
# `code` is left out because it goes by timestamps; rules put a hash of their code in `params`.
rerun-triggers: [mtime, params, input, software-env]
# Touching an input file reruns nothing if its content is the same.
max-checksum-file-size: 100MB
# After a kill, the same command carries on. The workflow holds a lock that dies with it.
rerun-incomplete: true
nolock: true
# A job that fails, such as a download, stops only those that need its output.
keep-going: true
scheduler: greedy
# All but `source-cache`, which Snakemake would make in a home folder that may be read-only.
shared-fs-usage:
  - input-output
  - persistence
  - software-deployment
  - software-deployment-cache
  - sources
  - storage-local-copies
