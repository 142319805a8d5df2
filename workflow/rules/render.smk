rule render_table:
    input:
        RUN.inputs("render_table"),
    output:
        reported("results/tables/{name}.csv"),
        "results/tables/{name}.tex",
        f"{WORK}/layouts/{{name}}.json",
    log:
        f"{LOGS}/render_table/{{name}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        command=RUN.command("render_table"),
        caption=caption,
    shell:
        JOB


rule render_figure:
    input:
        RUN.inputs("render_figure"),
    output:
        **figure_files(),
    log:
        f"{LOGS}/render_figure/{{name}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        command=RUN.command("render_figure"),
        caption=caption,
    shell:
        JOB


rule notebook:
    input:
        RUN.inputs("notebook"),
    output:
        "results/notebooks/{name}.ipynb",
    log:
        f"{LOGS}/notebook/{{name}}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        command=RUN.command("notebook"),
    shell:
        JOB
