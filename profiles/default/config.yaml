# selrate's fingerprints decide what is out of date, and tell Snakemake through file times.
rerun-triggers: mtime
# The Snakefile takes a lock that ends with its process, so a killed run needs no unlocking.
nolock: true
rerun-incomplete: true
scheduler: greedy
show-failed-logs: true
