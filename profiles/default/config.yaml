# The run takes a lock that ends with its process, so a killed run needs no unlocking.
nolock: true
rerun-incomplete: true
scheduler: greedy
show-failed-logs: true
quiet: host
