rule papers:
    input:
        exhibit_files(folders=PAPERS),


rule figures:
    input:
        exhibit_files(FIGURES),


rule tables:
    input:
        exhibit_files(TABLES),


rule confirm:
    input:
        tables_of(CONFIRMATIONS),


# Each folder of exhibits, such as a paper's, is a target too.
for folder in FOLDERS:
    if folder not in [known.name for known in workflow.rules]:

        rule:
            name:
                folder
            input:
                exhibit_files(folders=[folder]),
