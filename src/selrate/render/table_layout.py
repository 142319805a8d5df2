from selrate.render.tables.layout import lay_out

__all__ = ["lay_out"]
