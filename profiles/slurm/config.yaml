# ./run --profile profiles/slurm
# Rules ask for their own threads, memory, time and GPU. Copy this folder to add your site's needs:
#   default-resources: {slurm_account: my-account, slurm_partition: my-partition}
# Where GPUs have a partition of their own, name both in partitions.yaml, leave slurm_partition out, and add:
#   slurm-partition-config: profiles/slurm/partitions.yaml
executor: slurm
jobs: 100
# Each retry multiplies the rule's memory and runtime by the attempt's number.
retries: 2
keep-going: true
latency-wait: 60
# Jobs of a few seconds share a submission. A group waits for the inputs of all its jobs, so these
# rules need no model. Figures are grouped by the jobs that they wait for, in rules/resources.smk.
groups:
  build_sequences: sequences
  build_problems: problems
  read_example: examples
group-components:
  sequences: 6
  problems: 12
  examples: 2
  figures: 20
