from selrate.render.report.results import Results

__all__ = ["Results"]
