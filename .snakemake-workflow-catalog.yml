# https://snakemake.github.io/snakemake-workflow-catalog
# Rules run in the environment that holds selrate and Snakemake: see environment.yml.
usage:
  mandatory-flags:
    desc: None. Install selrate first, from environment.yml or with `make`.
    flags: ""
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
