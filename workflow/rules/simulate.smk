rule generate:
    input:
        RUN.inputs("generate"),
    output:
        temp(f"{SHARDS}/{{study}}/{{fingerprint}}/{{shard}}.data"),
    log:
        f"{LOGS}/generate/{{study}}/{{fingerprint}}/{{shard}}.log",
    threads: THREADS
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        command=RUN.command("generate"),
    shell:
        JOB


# Its priority empties each shard of data before more are drawn, which bounds the disk in use.
rule estimate:
    input:
        RUN.inputs("estimate"),
    output:
        f"{SHARDS}/{{study}}/{{fingerprint}}/{{shard}}.npz",
    log:
        f"{LOGS}/estimate/{{study}}/{{fingerprint}}/{{shard}}.log",
    priority: 1
    threads: THREADS
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        command=RUN.command("estimate"),
    shell:
        JOB


rule merge:
    input:
        RUN.inputs("merge"),
    output:
        "results/rates/{name}.csv",
        f"{WORK}/counts/{{name}}.npz",
    log:
        f"{LOGS}/merge/{{name}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        command=RUN.command("merge"),
    shell:
        JOB
