"""What the workflow needs and Snakemake lacks. The rules themselves are in workflow/rules/."""
