# On top of profiles/default. docs/reference/workflow.md explains it.
executor: slurm
jobs: 100
# Merges, fits, tables, figures and the report take a second or so, and stay on this machine.
local-cores: 2
latency-wait: 60
# One Slurm job draws a shard, counts it and deletes its data, which so never wait in a queue.
groups:
  - generate=shard
  - estimate=shard
