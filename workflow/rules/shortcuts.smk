rule papers:
    input:
        exhibits("joo", "chaurasia"),


rule joo:
    input:
        exhibits("joo"),


rule chaurasia:
    input:
        exhibits("chaurasia"),


rule extensions:
    input:
        exhibits("extensions"),


rule figures:
    input:
        exhibits(rule="render_figure"),


rule tables:
    input:
        exhibits(rule="render_table"),


rule confirm:
    input:
        outputs(RUN.plan.confirmations),
