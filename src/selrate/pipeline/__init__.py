"""The workflow's config, its jobs and their freshness."""
