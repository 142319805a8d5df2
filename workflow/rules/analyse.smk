rule fit:
    input:
        RUN.inputs("fit"),
    output:
        "results/fits/{name}.csv",
    log:
        f"{LOGS}/fit/{{name}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        command=RUN.command("fit"),
    shell:
        JOB


rule analyse:
    input:
        RUN.inputs("analyse"),
    output:
        "results/analyses/{name}.csv",
    log:
        f"{LOGS}/analyse/{{name}}.log",
    threads: THREADS
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        command=RUN.command("analyse"),
    shell:
        JOB
